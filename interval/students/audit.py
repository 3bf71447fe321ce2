"""How good a model is, judged from an expert's labels on a random sample.

Texts that the model gives a rare class are drawn more often, and then count for less.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from interval.task import Label, as_objects, having

_QUANTILES = (np.arange(200) + 0.5) / 200


def strata(answers: np.ndarray) -> np.ndarray:
    """What texts are drawn by, from 1 on: their class, or the rarest of their tags."""
    if answers.ndim == 1:
        return answers + 1
    return ((answers / (1 + answers.sum(0))).argmax(1) + 1) * answers.any(1)


def draw(
    predicted: np.ndarray, unlabelled: np.ndarray, free: np.ndarray, rng: np.random.Generator
) -> tuple[int, float]:
    """One of the `free` docs, and its weight. Half of the draws are from all `unlabelled` docs
    alike, and half from each predicted class alike. Both are masks."""
    sizes = np.bincount(predicted[unlabelled], minlength=predicted.max() + 1)
    shares, left = sizes / sizes.sum(), np.isin(np.arange(len(sizes)), predicted[free])
    chances = (shares + 1 / left.sum()) * left
    chances /= chances.sum()
    chosen = rng.choice(len(sizes), p=chances)
    doc = rng.choice(np.flatnonzero(free & (predicted == chosen)))
    return int(doc), float(shares[chosen] / chances[chosen])


def stratified(
    predicted: Sequence[Label], weights: Any, shares: Mapping[Label, float] | None
) -> np.ndarray:
    """`shares` are those of the predicted classes among all unlabelled texts. Once each of them has
    a label, it counts for exactly its share."""
    weight = np.array(weights, float)
    if shares and shares.keys() == set(predicted):
        for label, share in shares.items():
            own = np.array([each == label for each in predicted])
            weight[own] *= share / weight[own].sum()
    return weight


def _bounds(right: np.ndarray, weights: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, ...]:
    """Quantiles of a weighted share's lower and upper bound. They are Clopper and Pearson's, for
    the number of equal labels that would be as precise (Korn and Graubard 1998)."""
    from scipy.special import betaincinv

    worth = weights.sum() / max(weights @ weights, 1e-12)
    yes, no = worth * weights[right].sum(), worth * weights[~right].sum()
    low = betaincinv(yes, no + 1, at) if yes else np.zeros_like(at)
    return low, betaincinv(yes + 1, no, at) if no else np.ones_like(at)


@dataclass(frozen=True)
class Estimate:
    """A share with its 95% interval. `value` is None where there is nothing to count. It weighs
    the labels, so it need not be `right / total`."""

    right: int
    total: int
    value: float | None
    low: float
    high: float

    @classmethod
    def of(cls, right: np.ndarray, weights: np.ndarray) -> "Estimate":
        low, high = _bounds(right, weights, np.array([0.025, 0.975]))
        value = float(weights[right].sum() / weights.sum()) if len(right) else None
        return cls(int(right.sum()), len(right), value, float(low[0]), float(high[1]))

    def __str__(self) -> str:
        if self.value is None:
            return "not measured"
        return f"{self.value:.0%} (95% interval {self.low:.0%}–{self.high:.0%}, of {self.total})"


def _recall(predicted: np.ndarray, given: np.ndarray, weights: np.ndarray) -> Estimate:
    """From masks of one class. Its misses hide among the texts that were given other classes, so
    the interval melds the bounds of both parts (Fay, Proschan and Brittain 2015): finding no miss
    in a few of those does not show that there are none."""
    if not given.any():
        return Estimate(0, 0, None, 0, 1)
    found, missed = (
        np.array(_bounds(given[part], weights[part], _QUANTILES)) * weights[part].sum()
        for part in (predicted, ~predicted)
    )
    low, high = (
        np.quantile(ours[:, None] / np.maximum(ours[:, None] + theirs, 1e-12), level)
        for ours, theirs, level in [(found[0], missed[1], 0.025), (found[1], missed[0], 0.975)]
    )
    plain = Estimate.of(predicted[given], weights[given])
    # If either part has no label at all, nothing is known of it.
    low, high = low * (~predicted).any(), high if predicted.any() else plain.high
    return Estimate(plain.right, plain.total, plain.value, float(low), float(high))


@dataclass(frozen=True)
class Audit:
    accuracy: Estimate  # for tags: that a text gets exactly its own
    precision: dict[str, Estimate]  # by class
    recall: dict[str, Estimate]

    @classmethod
    def of(
        cls,
        classes: Sequence[str],
        predicted: Sequence[Label] = (),
        given: Sequence[Label] = (),
        weights: Sequence[float] = (),
    ) -> "Audit":
        weight, right = np.array(weights, float), as_objects(predicted) == as_objects(given)
        masks = {name: (having(predicted, name), having(given, name)) for name in classes}
        return cls(
            Estimate.of(right, weight),
            {n: Estimate.of(theirs[mine], weight[mine]) for n, (mine, theirs) in masks.items()},
            {name: _recall(*both, weight) for name, both in masks.items()},
        )
