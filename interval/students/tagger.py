"""A model that gives each text any number of tags."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from interval.corpus.texts import Corpus
from interval.rules import binding
from interval.students.model import Model, Outcome
from interval.task import TAGS, Tags


class Tagger(Model):
    """`predict` gives a list of tags for each text, and `predict_proba` each tag's own chance."""

    task = TAGS

    def predict(self, texts: Any) -> Any:
        return list(map(list, self.decide(texts, with_probs=False).labels))

    def score(self, texts: Any, labels: Any, sample_weight: Any = None) -> float:
        """The share of texts that get exactly their tags."""
        right = [a == Tags(map(str, b)) for a, b in zip(self.predict(texts), labels, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def _outcome(
        self,
        corpus: Corpus,
        rows: np.ndarray,
        rules: np.ndarray,
        student: Callable[[np.ndarray], Iterator[np.ndarray]],
        with_probs: bool,
    ) -> Outcome:
        """A rule adds or forbids its own tag, and leaves the others to the student."""
        unique, inverse = np.unique(corpus.of_row[rows], return_inverse=True)
        parts = [np.zeros((0, len(self.classes)), "f4"), *(p.astype("f4") for p in student(unique))]
        probs = np.vstack(parts)[inverse]
        for tag in {rule.label for rule in self.said.binding}:
            own = [rule for rule in self.said.binding if rule.label == tag]
            first = binding.deciding(own, corpus, corpus)[rows]
            adds = np.array([rule not in self.said.forbidding for rule in own])
            probs[first >= 0, self.position[tag]] = adds[first[first >= 0]]
        given, confidence = self.task.decision(probs, self.factors)
        return (
            given,
            confidence.astype(float),
            probs[:, : probs.shape[1] * with_probs].astype(float),
        )
