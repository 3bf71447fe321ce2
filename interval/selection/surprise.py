"""What a surprising label suggests: that some phrase decides the class, whatever the text is about.

Each phrase and class has a few hypotheses: the phrase raises the class's log odds in the texts that
have it by nothing, a little, a lot or beyond all doubt, which is a policy. The labels weigh them. A
label that the teacher foresaw supports none, and one that it thought unlikely supports the strong
ones. A question is worth the share of all texts that its answer is expected to put right.

Axes: n texts of the sample, l labelled texts, r phrases, h hypotheses, k classes.
"""

import numpy as np
from scipy.special import expit, logit

from interval import tuning
from interval.selection.catalogue import Catalogue
from interval.selection.turn import Fit, Turn
from interval.task import softmax
from interval.teachers.posterior import Posterior


def label_worth(fit: Fit) -> float:
    """The share of all texts that one more label is expected to put right."""
    assert isinstance(fit.belief, Posterior)
    wrong = (
        (1 - fit.belief.sample_probs.max(1))
        @ _weights(fit.belief)[fit.belief.sample_probs.argmax(1)]
        / len(fit.belief.sample_probs)
    )
    return (
        tuning.LABEL_WORTH
        * (wrong + 0.02)
        * (1 + tuning.EARLY_LABELS / (len(fit.evidence.docs) + 1))
    )


def _weights(belief: Posterior) -> np.ndarray:
    """What a text of each class counts for. Macro-F1 makes more of a mistake in a rare one."""
    shares = belief.sample_probs.mean(0)
    weights = (shares + 0.1 / len(shares)) ** -tuning.RARITY
    return weights / (weights @ shares)


def _prior(fit: Fit, lengths_r: np.ndarray) -> np.ndarray:
    """Phrases × hypotheses. Where one policy was found, more are likely."""
    prior_h = np.array(tuning.BOOST_CHANCES) / len(fit.evidence.classes)
    sizes = Catalogue.of(fit.pool).sizes[list(Catalogue.of(fit.pool).common_words.values())]
    common = (sizes >= 0.01 * min(len(fit.pool), tuning.SAMPLE)).sum()
    prior_h[-1] *= (1 + tuning.MORE_POLICIES * min(fit.evidence.policies, 2)) * min(
        1, 60 / (common + 1)
    )
    prior_r_h = prior_h * np.where(lengths_r == 1, 1, tuning.LONG_PHRASE)[:, None]
    return np.hstack([1 - prior_r_h.sum(1, keepdims=True), prior_r_h])


def _with_slips(chance: np.ndarray, classes: int) -> np.ndarray:
    return np.log((1 - tuning.SLIP) * chance + tuning.SLIP / classes)


def _free(turn: Turn, size: int) -> np.ndarray:
    """Which texts of the sample no rule has decided."""
    free_n = np.ones(size, bool)
    free_n[turn.decided[turn.decided < size]] = False
    return free_n


def of_phrases(
    fit: Fit, turn: Turn, rows: np.ndarray, doc: int, label: int
) -> tuple[np.ndarray, np.ndarray]:
    """For catalogue rows that hold for a labelled doc: the worth of each as a rule for its class,
    and the harm expected from its being accepted by mistake."""
    belief, catalogue = fit.belief, Catalogue.of(fit.pool)
    assert isinstance(belief, Posterior) and belief.foreseen
    covers_r_n, (docs, labels, probs) = catalogue.matches[rows].astype(np.float32), belief.foreseen
    own = probs[docs == doc] if doc in docs else belief.probs(np.array([doc]))
    others = (docs != doc) & (docs < covers_r_n.shape[1])
    probs_l_k, labels_l = np.vstack([own, probs[others]]), np.append(label, labels[others])
    holds_r_l = np.hstack([np.ones((len(rows), 1)), covers_r_n[:, docs[others]].toarray()])
    factor_h = np.exp([0, *tuning.BOOSTS])
    given = (
        probs_l_k[np.arange(len(labels_l)), labels_l, None]
        * factor_h ** (labels_l == label)[:, None]
    )
    given /= 1 + probs_l_k[:, [label]] * (factor_h - 1)
    evidence_r_h = holds_r_l @ _with_slips(given, probs_l_k.shape[1])
    chance_r_h = softmax(np.log(_prior(fit, catalogue.lengths[rows])) + evidence_r_h)

    now_n = belief.sample_probs[:, [label]].clip(1e-4, 1)
    total_n_h = 1 + now_n * (factor_h - 1)
    share_r_h = covers_r_n @ (now_n * factor_h / total_n_h) / catalogue.sizes[rows, None]
    accepted_r_h = chance_r_h * expit(
        (logit(share_r_h.clip(0.01, 0.99)) - logit(tuning.USUALLY)) / tuning.VAGUENESS
    )
    free_n = _free(turn, len(now_n))
    best_n = belief.sample_probs.max(1, keepdims=True)
    mended_n_h = (
        np.maximum(now_n * factor_h - best_n, 0) / total_n_h * ((now_n < best_n) & free_n[:, None])
    )
    spoiled_r = (1 - accepted_r_h.sum(1)) * (covers_r_n @ ((1 - now_n[:, 0]) * free_n))
    mended_r = (accepted_r_h * (covers_r_n @ mended_n_h)).sum(1)
    return _weights(belief)[label] * mended_r / len(now_n), tuning.VERDICT_SLIP * spoiled_r / len(
        now_n
    )


def of_texts(fit: Fit, turn: Turn) -> np.ndarray:
    """The worth of each text's label as a test of policies about its words. It is high for common
    words that no label has tested yet, and far higher after a lone surprise."""
    belief, catalogue = fit.belief, Catalogue.of(fit.pool)
    assert isinstance(belief, Posterior) and belief.foreseen
    place = {key: at for at, key in enumerate(catalogue.common_words)}
    covers_r_n = catalogue.matches[list(catalogue.common_words.values())].astype(np.float32)
    sampled, classes = belief.foreseen.docs < covers_r_n.shape[1], len(fit.evidence.classes)
    docs, labels, probs = (part[sampled] for part in belief.foreseen)
    followed_l_k = _with_slips(fit.evidence.task.targets(labels, classes), classes)
    usual_l = _with_slips(probs[np.arange(len(docs)), labels], classes)
    prior = _prior(fit, np.ones(1))[0, -1]
    chance_r_k = expit(logit(prior) + covers_r_n[:, docs] @ (followed_l_k - usual_l[:, None]))
    for key, label in [*turn.passed, *((key, slice(None)) for key in turn.offered)]:
        if key in place:
            chance_r_k[place[key], label] = 0
    free_n = _free(turn, covers_r_n.shape[1])
    otherwise_n_k = (1 - belief.sample_probs) * free_n[:, None]
    stakes_r_k = chance_r_k.astype(np.float32) * (covers_r_n @ otherwise_n_k) / len(free_n)
    return np.einsum("nk,nk->n", covers_r_n.T @ stakes_r_k, otherwise_n_k)
