"""What an answer about a text is: one class, or a set of tags.

Many answers are one array: a class's position for each text or, for tags, a row of flags.
Axes: n texts, k classes, d dimensions of the embedding.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from interval import tuning


class Tags(list[str]):
    """A text's tags, sorted. It is never changed, so it can be counted like a class's name."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        super().__init__(sorted(set(names)))

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))


Label = str | Tags


def names_in(label: Label | list[str] | None) -> Sequence[str]:
    return [label] if isinstance(label, str) else label or ()


def in_words(label: Label | list[str]) -> str:
    return ", ".join(names_in(label)) or "no tag"


def as_objects(labels: Sequence[Any]) -> np.ndarray:
    """NumPy would take lists of tags for rows."""
    return np.fromiter(labels, object, len(labels))


def having(labels: Iterable[Label | None], name: str) -> np.ndarray:
    return np.array([name in names_in(label) for label in labels], bool)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Over the last axis. SciPy's is several times slower for a few classes."""
    by_class = np.ascontiguousarray(np.moveaxis(scores, -1, 0))
    raised = np.exp(by_class - by_class.max(0))
    return np.moveaxis(raised / raised.sum(0), 0, -1)


def one_hot(labels: Sequence[int] | np.ndarray, classes: int) -> np.ndarray:
    return (np.asarray(labels)[:, None] == np.arange(classes)).astype(np.float32)


def blur(variance: np.ndarray | float) -> np.ndarray:
    """What to divide scores by so that probabilities allow for their variance (MacKay 1992)."""
    return np.sqrt(1 + np.float32(np.pi / 4) * variance)


class Task:
    """Each text has exactly one class."""

    multi_label = False
    unknown: Sequence[int] = (-1,)  # the positions for a text that has no answer

    def answers(self, positions: Sequence[Sequence[int]], classes: int) -> np.ndarray:
        """From the positions of each text's classes."""
        return np.array([own[0] for own in positions], np.int64)

    def labels(self, answers: np.ndarray, names_k: np.ndarray) -> np.ndarray:
        return names_k[answers]

    def targets(self, answers: np.ndarray, classes: int) -> np.ndarray:
        """Answers as rows of probabilities."""
        return one_hot(answers, classes)

    def have(self, answers: np.ndarray, position: int) -> np.ndarray:
        return answers == position

    def differ(self, answers: np.ndarray, others: np.ndarray) -> np.ndarray:
        return answers != others

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores)

    def chance(self, probs_n_k: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """That each answer is right."""
        return probs_n_k[np.arange(len(answers)), answers]

    def rival(self, probs_n_k: np.ndarray, position: int) -> np.ndarray:
        """The probability that a class must beat to be given."""
        return np.delete(probs_n_k, position, 1).max(1)

    def doubt(self, probs_n_k: np.ndarray) -> np.ndarray:
        """The curvature of the likelihood: 0 for a sure class, and 1/2 from an even pair on."""
        return np.clip(1 - np.einsum("nk,nk->n", probs_n_k, probs_n_k), 0, 0.5)

    def likelihood(
        self,
        targets_n_k: np.ndarray,
        mean_n_k: np.ndarray,
        variance_n: np.ndarray,
        trust_n: np.ndarray | float = 1,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The slope and curvature of each answer's log probability, given Gaussian scores. An
        answer that is very unlikely is taken for a slip, and pulls less. So does one that is
        not trusted."""
        scale = blur(variance_n)
        probs = softmax(mean_n_k / scale[:, None])
        right = np.einsum("nk,nk->n", probs, targets_n_k) * trust_n
        trust = right / (right + (1 - trust_n + tuning.SLIP) / targets_n_k.shape[1])
        slope = (targets_n_k - probs) * (trust / scale)[:, None]
        return slope, trust * self.doubt(probs) / scale**2

    def loss(self, probs_n_k: np.ndarray, targets_n_k: np.ndarray) -> np.ndarray:
        """Each text's cross-entropy. Its slope in the scores is `probs - targets`."""
        return -(targets_n_k * np.log(probs_n_k + 1e-30)).sum(1)

    def thresholds(self, probs_n_k: np.ndarray) -> np.ndarray | None:
        """The probability from which each class is given, unless the likeliest one is."""
        return None

    def decision(
        self, probs_n_k: np.ndarray, factors_k: np.ndarray | float = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each text's answer, when classes are favoured by a factor, and the confidence in it."""
        best = (probs_n_k * factors_k).argmax(1)
        return best, self.chance(probs_n_k, best)

    def margins(self, logits_n_k: np.ndarray, factors_k: np.ndarray) -> np.ndarray:
        """How far each decision is from changing, with the factors or without."""
        both = np.stack([logits_n_k, logits_n_k + np.log(factors_k)])
        return np.diff(np.partition(both, -2, axis=2)[:, :, -2:])[:, :, 0].min(0)

    def leads(self, logits_n_k: np.ndarray, weights_d_k: np.ndarray) -> np.ndarray:
        """How far each text's embedding would have to move for its decision to change."""
        best, gram = logits_n_k.argmax(axis=1), weights_d_k.T @ weights_d_k
        apart = np.sqrt(np.abs(np.diag(gram)[:, None] + np.diag(gram) - 2 * gram))
        leads = (logits_n_k.max(axis=1, keepdims=True) - logits_n_k) / (apart[best] + 1e-12)
        leads[np.arange(len(best)), best] = np.inf
        return leads.min(axis=1)


class Tagging(Task):
    """Each text has any number of the classes, which are then called tags."""

    multi_label, unknown = True, ()

    def answers(self, positions: Sequence[Sequence[int]], classes: int) -> np.ndarray:
        flags = np.zeros((len(positions), classes), bool)
        for row, own in zip(flags, positions, strict=True):
            row[list(own)] = True
        return flags

    def labels(self, answers: np.ndarray, names_k: np.ndarray) -> np.ndarray:
        packed = np.packbits(answers, axis=1).view(f"V{-(-len(names_k) // 8)}")[:, 0]
        _, first, inverse = np.unique(packed, return_index=True, return_inverse=True)
        return as_objects([Tags(names_k[answers[at]]) for at in first])[inverse]

    def targets(self, answers: np.ndarray, classes: int) -> np.ndarray:
        return answers[:, :classes].astype(np.float32)

    def have(self, answers: np.ndarray, position: int) -> np.ndarray:
        return answers[:, position]

    def differ(self, answers: np.ndarray, others: np.ndarray) -> np.ndarray:
        return (answers != others).any(1)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-scores.clip(-40, 40)))

    def chance(self, probs_n_k: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return np.where(answers, probs_n_k, 1 - probs_n_k).prod(1)

    def rival(self, probs_n_k: np.ndarray, position: int) -> np.ndarray:
        return 1 - probs_n_k[:, position]

    def loss(self, probs_n_k: np.ndarray, targets_n_k: np.ndarray) -> np.ndarray:
        return super().loss(probs_n_k, targets_n_k) + super().loss(1 - probs_n_k, 1 - targets_n_k)

    def thresholds(self, probs_n_k: np.ndarray) -> np.ndarray:
        """For the best F1 that is expected of each tag. That is at half of this F1 (Lipton, Elkan
        and Naryanaswamy 2014), which a few steps from 1/2 find."""
        bar_k = np.full(probs_n_k.shape[1], 0.5, np.float32)
        for _ in range(4):
            given = probs_n_k >= bar_k
            both = given.sum(0) + probs_n_k.sum(0) + 1e-6
            bar_k = ((probs_n_k * given).sum(0) / both).clip(tuning.LEAST_THRESHOLD, 0.5)
        return bar_k

    def decision(
        self, probs_n_k: np.ndarray, factors_k: np.ndarray | float = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        given = probs_n_k * factors_k >= 1 - probs_n_k
        return given, self.chance(probs_n_k, given)

    def margins(self, logits_n_k: np.ndarray, factors_k: np.ndarray) -> np.ndarray:
        return np.abs(logits_n_k + np.log(factors_k)).min(1)

    def leads(self, logits_n_k: np.ndarray, weights_d_k: np.ndarray) -> np.ndarray:
        return (np.abs(logits_n_k) / (np.linalg.norm(weights_d_k, axis=0) + 1e-12)).min(1)


ONE_CLASS, TAGS = Task(), Tagging()
