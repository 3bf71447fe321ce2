"""What the classes' descriptions say about the texts, as far as the labels bear them out.

Axes: n texts, d features, k classes.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from interval import tuning
from interval.features.pool import Pool
from interval.task import one_hot, softmax
from interval.teachers.belief import Belief
from interval.teachers.evidence import Evidence
from interval.teachers.space import Space
from interval.teachers.votes import shares, some_labels
from interval.text.words import function_words, words
from interval.vectors import unit

_LABELS_READ = 300  # to judge the descriptions by; more would only take longer


@dataclass(frozen=True, eq=False)
class Described:
    """Class scores from similarity to the descriptions, refined on the sample by self-training.

    A catch-all is no topic, so it has no weights. Its constant is the bar that another class must
    clear, which starts where few texts do.
    """

    space: Space  # of the sample
    similarity_d_k: np.ndarray
    catch_all: int | None
    rare: bool  # the other classes, beside a catch-all

    @classmethod
    def of(cls, space: Space, evidence: Evidence) -> "Described":
        texts, classes = evidence.descriptions, len(evidence.classes)
        order = np.array(evidence.reading or range(classes))

        def compute() -> Described:
            told = space.project(texts, order.clip(0), tuning.DESCRIPTION_WORDING).T * (order >= 0)
            if evidence.examples:
                shown = space.project(texts, np.arange(classes, len(texts)))
                told += shown.T @ one_hot(evidence.examples, classes)
            return cls(space, told, evidence.catch_all, evidence.rare)

        return texts.memo(
            (space, *order, evidence.examples, evidence.catch_all, evidence.rare), compute
        )

    def _standard(self, weights_d_k: np.ndarray) -> np.ndarray:
        if self.catch_all is None:
            weights_d_k = weights_d_k - weights_d_k.mean(1, keepdims=True)
        topics = np.arange(weights_d_k.shape[1]) != self.catch_all
        return topics * weights_d_k / np.maximum(self.space.spread(weights_d_k), 1e-4)

    def _constant(self, weights_d_k: np.ndarray) -> np.ndarray:
        constant, topics = np.zeros(weights_d_k.shape[1], np.float32), weights_d_k.shape[1] - 1
        if self.catch_all is not None:
            best_n = np.delete(self.space.features @ weights_d_k, self.catch_all, 1).max(1)
            share = tuning.TOPIC_PRIOR * topics**1.15 if self.rare else topics / (topics + 2)
            share = min(share, tuning.TOPICS_PRIOR)
            constant[self.catch_all] = np.quantile(best_n, 1 - share)
        return constant

    @cached_property
    def _unrefined(self) -> np.ndarray:
        return self._standard(self.similarity_d_k)

    def refined(self, space: Space, products_d_k: np.ndarray) -> np.ndarray:
        """The weights after one step towards some guesses, given as `space.against` them."""
        fitted = self._standard(space.regress(products_d_k, tuning.DESCRIPTION_RIDGE))
        kept = tuning.DESCRIPTION_KEPT if self.catch_all is None else 1
        return self._standard(fitted + kept * self._unrefined)

    @cached_property
    def start(self) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the constants. Each class's scores have a spread of 1."""
        weights = self._unrefined
        # What is left over has no centre to hold a topic back, so topics would soon drift into it.
        for _ in range(tuning.DESCRIPTION_STEPS if self.catch_all is None else 1):
            scores = self.space.features @ weights + self._constant(weights)
            guesses = softmax(tuning.GUESS_SHARPNESS * scores)
            weights = self.refined(self.space, self.space.against(guesses))
        return weights, self._constant(weights)


def spread_of(evidence: Evidence) -> float:
    """What to multiply the descriptions' scores by. They give way as labels and guesses come."""
    if evidence.rare and evidence.catch_all is not None:
        return tuning.CATCH_ALL_SPREAD
    known = len(evidence.docs) + sum(map(len, evidence.guesses))
    fading = 1 / (1 + known / len(evidence.classes))
    return tuning.FADED_SPREAD + (tuning.DESCRIBED_SPREAD - tuning.FADED_SPREAD) * fading


def reread(pool: Pool, evidence: Evidence) -> tuple[tuple[int, ...], float]:
    """A `reading` that may fit the labels better, and the log of how much. Two descriptions are
    exchanged, or one is set aside, for as long as that makes the labels much likelier by the
    descriptions alone."""
    space, (docs, labels) = Space.of(pool, evidence.topical), some_labels(evidence, _LABELS_READ)
    weights, constant = Described.of(space, evidence).start
    classes, counts = len(constant), np.bincount(labels, minlength=len(constant))
    # The last column is for a class without a description.
    scores = np.pad(space.rows(pool, docs) @ weights + constant, ((0, 0), (0, 1)))
    odds = np.exp(scores.clip(-30, 30))

    def probs(reading: np.ndarray) -> np.ndarray:
        """With each class as common as among the labels: being rare is no description's fault."""
        own, common = odds[:, reading], np.ones(classes, np.float32)
        for _ in range(8):
            common *= (counts + 0.2) / (shares(own * common).sum(0) + 0.2)
        return shares(own * common)

    def fit(reading: np.ndarray) -> float:
        chances = probs(reading)[np.arange(len(labels)), labels]
        return float(np.log(chances + tuning.MISDESCRIBED / classes).sum())

    def changes(reading: np.ndarray) -> Iterator[np.ndarray]:
        told = odds[:, reading].argmax(1)
        confused = Counter(zip(labels[told != labels], told[told != labels], strict=True))
        for pair, _ in confused.most_common(8):
            topics = sorted(set(pair) - {evidence.catch_all})
            yield from (np.where(np.arange(classes) == each, -1, reading) for each in topics)
            swapped = reading.copy()
            swapped[topics] = reading[topics[::-1]]
            yield swapped

    reading, bar = np.arange(classes), np.log(classes)
    while fit(best := max(changes(reading), key=fit, default=reading)) > fit(reading) + bar:
        reading = best
    return tuple(reading.tolist()), fit(reading) - fit(np.arange(classes))


def contradicted(pool: Pool, evidence: Evidence, belief: Belief) -> dict[int, int | None]:
    """The descriptions that were moved or set aside, or that the teacher has come to disagree with;
    each with the class that it fits, if any."""
    space, reading = Space.of(pool, evidence.topical), evidence.reading
    told = space.features @ Described.of(space, replace(evidence, reading=())).start[0]
    probs = belief.probs(np.arange(len(told)))
    agreement_k_k = unit((told - told.mean(0)).T) @ unit((probs - probs.mean(0)).T).T
    found: dict[int, int | None] = {}
    for at, agreement in enumerate(agreement_k_k):
        if reading and reading[at] != at:
            found[at] = reading.index(at) if at in reading else None
        elif agreement[at] < 0 and (evidence.labels == at).sum() >= tuning.FEW_EXAMPLES:
            found[at] = int(agreement.argmax()) if agreement.max() > 0.5 else None
    return found


def stem(word: str) -> str:
    return word[: tuning.STEM].rstrip("s")


def cues(pool: Pool, evidence: Evidence) -> sparse.csr_array:
    """Docs × classes: how plainly a text uses the words of a class's name and description, from 0
    to 1. An encoder hardly tells "inhibits" from "activates"."""
    classes = len(evidence.classes)
    told = zip(evidence.classes, evidence.descriptions.texts, strict=False)
    texts = tuple(f"{name} {text}".replace("_", " ") for name, text in told)

    def compute() -> sparse.csr_array:
        dull, bag = function_words(pool.settings.language), pool.words
        own = [{stem(w) for w in words(text) if w.isalnum() and w not in dull} for text in texts]
        stems = {each: at for at, each in enumerate(sorted(set().union(*own)))}
        numbers = [-1 if name in dull else stems.get(stem(name), -1) for name in bag.names]
        found = np.array(numbers, np.int32)[bag.ids]
        cells = bag.owners[found >= 0], found[found >= 0]
        used = sparse.csr_array((np.ones(len(cells[0]), bool), cells), (len(pool), len(stems)))
        weights = np.zeros((len(stems), classes), np.float32)
        for position, each in enumerate(own):
            weights[[stems[word] for word in each], position] = position != evidence.catch_all
        # A word tells more if few texts use it, and few descriptions.
        counts = used.sum(0)[:, None]
        weights *= np.log((len(pool) + 1) / (counts + 1)) * (counts > 0)
        weights /= np.maximum((weights > 0).sum(1, keepdims=True), 1)
        best = np.maximum(weights.max(0, initial=0), 1e-6)
        plain = (used @ sparse.csr_array(weights / best)).minimum(1)
        return sparse.csr_array(plain.multiply(np.minimum(best / tuning.TELLING, 1)), dtype="f4")

    return pool.memo(("cues", texts, evidence.catch_all), compute)
