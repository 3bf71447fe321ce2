"""Saisho's soft-attention Bayesian network, which learns from written rules (equations 1 to 5).

Axes: n texts, d features, h hidden units, l rules, k classes, s dropout masks.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from interval.features.pool import Pool
from interval.task import one_hot, softmax
from interval.teachers.evidence import Evidence
from interval.teachers.space import Space
from interval.teachers.votes import Majority, coverage_of, majority, shares, supported

HIDDEN, RATE, DRAWS, EPOCHS, PATIENCE = 128, 0.001, 100, 1_000, 100  # the paper's table 1
DROPOUT, HELD_OUT, PROGRESS = 0.2, 0.1, 0.01
MOST_TEXTS = 400


def _features(pool: Pool, docs: np.ndarray) -> np.ndarray:
    space = Space.of(pool)
    return space.views[0](pool, docs) * space.widths[0] ** 0.5


def _masks(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return (rng.random(shape) >= DROPOUT).astype(np.float32) / (1 - DROPOUT)


@dataclass(frozen=True, eq=False)
class Attention:
    pool: Pool
    rules: Majority
    reliability_l: np.ndarray
    first_d_h: np.ndarray
    second_h_k: np.ndarray
    speaks: bool
    seed: int

    def draws(self, docs: np.ndarray) -> np.ndarray:
        """Docs × masks × classes. Every doc meets the same masks: consistent MC dropout."""
        rng, features = np.random.default_rng(self.seed), _features(self.pool, docs)
        masks = zip(
            _masks(rng, DRAWS, features.shape[1], 1), _masks(rng, DRAWS, HIDDEN, 1), strict=True
        )
        scores = [
            np.maximum(features @ (self.first_d_h * inner), 0) @ (self.second_h_k * outer)
            for inner, outer in masks
        ]
        return softmax(np.stack(scores, axis=1))

    def probs(self, docs: np.ndarray) -> np.ndarray:
        """The rules' weighted vote where there is one, and the classifier's view elsewhere."""
        tally = self.rules.tally(docs, self.reliability_l)
        hidden = np.maximum(_features(self.pool, docs) @ self.first_d_h, 0)
        guess = softmax(hidden @ self.second_h_k * self.speaks)
        return np.where(tally.any(1, keepdims=True), shares(tally), guess)


def _train(
    weights: list[np.ndarray],
    features_n_d: np.ndarray,
    fired_n_l: np.ndarray,
    votes_l_k: np.ndarray,
    truth_n_k: np.ndarray,
    rng: np.random.Generator,
) -> tuple[list[np.ndarray], np.ndarray]:
    """The weights that did best on held-out pseudo-labels, and the rules' mean reliabilities."""
    import torch
    from torch.nn.functional import cross_entropy

    trained = [torch.tensor(w, requires_grad=True) for w in weights]
    c1, c2, a1, a2 = trained
    d, b, e, truth = map(torch.from_numpy, (features_n_d, fired_n_l, votes_l_k, truth_n_k))
    v = b * (e.argmax(1) + 2) - 1  # the class, counted from 1, or -1 for no vote
    held = int(HELD_OUT * len(d))
    train, valid = slice(held, None), slice(held or None)

    def forward(rows: slice, masks: list[Any], mean: Any = None) -> tuple[Any, Any]:
        dropped = d[rows] * masks[0]
        by_classifier = ((dropped @ c1).relu() * masks[1]) @ c2  # (1)
        a = (((torch.cat([dropped, v[rows]], 1) @ a1).tanh() * masks[2]) @ a2).softmax(1)  # (2)
        by_attention = (b[rows] * a) @ e  # (3)
        mean = (b[rows] * a).mean(0).detach() + 1e-9 if mean is None else mean  # (4)
        # An expert's label outvotes the rules, whose reliabilities sum to at most 1.
        tally = (b[rows] * mean) @ e + 2 * truth[rows]
        tied = (tally >= 0.999 * tally.max(1, keepdim=True).values).float()  # (5)
        pseudo = tied / tied.sum(1, keepdim=True)
        return cross_entropy(by_classifier, pseudo) + cross_entropy(by_attention, pseudo), mean

    optimiser = torch.optim.RAdam(trained, RATE)
    least, best_epoch, best = np.inf, 0, (weights, np.ones(len(e), np.float32))
    for epoch in range(EPOCHS):
        masks = [torch.from_numpy(_masks(rng, size)) for size in (d.shape[1], HIDDEN, HIDDEN)]
        loss, mean = forward(train, masks)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if epoch % 10 == 0:
            with torch.no_grad():
                checked = float(forward(valid, [1, 1, 1], mean)[0])
            if checked < least - PROGRESS:
                least, best_epoch = checked, epoch
                best = [w.detach().numpy().copy() for w in trained], mean.numpy()
            elif epoch - best_epoch >= PATIENCE:
                break
    return best


def soft_attention(pool: Pool, evidence: Evidence) -> Attention:
    """The network trained on the texts that have a vote or a label."""
    rng, rules = np.random.default_rng(evidence.seed), majority(pool, evidence)
    space, count = Space.of(pool), len(rules.rules)
    width = space.widths[0]
    shapes = [(width, HIDDEN), (HIDDEN, rules.classes), (width + count, HIDDEN), (HIDDEN, count)]
    weights = [(rng.uniform(-1, 1, shape) / shape[0] ** 0.5).astype(np.float32) for shape in shapes]
    weights[3] *= 0  # all rules start equally reliable, so that chance breaks no tie
    reliability = np.ones(count, np.float32)
    # With one class to learn from, the classifier would claim every text for it, so it abstains.
    # It is trained even so: its doubt is then what leads to the texts of another class.
    speaks = len(supported(evidence)) > 1
    voted = np.flatnonzero(rules.tally(np.arange(len(space.features))).any(1))
    docs = rng.permutation(np.union1d(voted, evidence.docs).astype(int))[:MOST_TEXTS]
    if len(docs):
        known = dict(zip(evidence.docs.tolist(), evidence.labels.tolist(), strict=True))
        truth = one_hot([known.get(doc, -1) for doc in docs.tolist()], rules.classes)
        fired = coverage_of([rule.docs for rule in rules.rules], docs).toarray()
        weights, reliability = _train(
            weights, _features(pool, docs), fired, rules.votes, truth, rng
        )
    return Attention(pool, rules, reliability, weights[0], weights[1], speaks, evidence.seed)
