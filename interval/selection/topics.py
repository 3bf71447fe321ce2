"""Splitting texts into topics, and naming each by its telling phrases.

Axes: n texts, t topics, p phrases, d dimensions.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy

from interval import tuning, vectors
from interval.features.pool import Pool
from interval.selection.catalogue import listing_of
from interval.task import one_hot
from interval.teachers import views
from interval.teachers.descriptions import stem
from interval.text.words import words

_STEPS = 5  # of k-means, which tidy the edges; more would drift away from the graph's groups
_LEAST_LIKENESS = 0.03  # so that a word which the encoder does not know can still name a topic


@dataclass(frozen=True, eq=False)
class Split:
    """A text belongs to the topic whose centre is nearest."""

    project: Callable[[np.ndarray], np.ndarray]
    centres_t_d: np.ndarray

    @classmethod
    def of(cls, embedding: np.ndarray, count: int) -> "Split":
        """Ward's method on where the texts lie in the graph of their neighbours. That keeps a
        small, tight group whole, where k-means alone would sooner halve a large one."""
        project = views.components(embedding, tuning.TOPIC_COMPONENTS)
        points = project(embedding)
        if count < 2:
            return cls(project, vectors.unit(points[:1]))
        enough = len(points) >= 2 * count * tuning.NEIGHBOURS
        tree = hierarchy.ward(views.neighbourhoods(points)[0] if enough else points)
        topics = hierarchy.fcluster(tree, count, "maxclust") - 1
        return cls(project, vectors.centres(points, topics, _STEPS))

    def nearness(self, embedding: np.ndarray) -> np.ndarray:
        """Texts × topics."""
        return self.project(embedding) @ self.centres_t_d.T


def telling_phrases(sample: Pool, topics_n: np.ndarray, count: int) -> list[list[str]]:
    """For each topic, the phrases that many of its texts have and few others do, best first. Among
    few texts many do that by chance, so a phrase must also mean something like them."""
    listing = listing_of(sample, "ngram")
    rows, members = np.flatnonzero(listing.whole), one_hot(topics_n, count)
    within_p_t = listing.matches[rows] @ members
    share, usual = within_p_t / np.maximum(members.sum(0), 1), within_p_t.sum(1) / len(sample)
    scores = share**0.75 * np.log((share + 1e-3) / (usual[:, None] + 1e-3)) * (within_p_t >= 2)
    best = np.unique(np.argsort(-scores, axis=0)[: 3 * tuning.TOPIC_PHRASES])
    if not len(best):
        return [[] for _ in range(count)]
    phrases = [listing.predicate(row).args[0].replace(". ", ".") for row in rows[best]]
    meanings, texts = sample.encoder.embed(phrases), sample.embedding.astype(np.float32)
    centres = vectors.unit(members.T @ (texts - texts.mean(0)))
    likeness = (vectors.unit(meanings - meanings.mean(0)) @ centres.T).clip(_LEAST_LIKENESS)
    # "credit limit" says more than either of its words, which are a little commoner.
    lengths = np.array([len(words(phrase)) ** 0.25 for phrase in phrases])
    return [_distinct(phrases, own) for own in scores[best].T * likeness.T * lengths]


def _distinct(phrases: list[str], scores: np.ndarray) -> list[str]:
    """The best few, of which no two share a word."""
    chosen, used = [], set[str]()
    most = min(3 * tuning.TOPIC_PHRASES, (scores > 0).sum())
    for at in np.argsort(-scores, kind="stable")[:most]:
        stems = {stem(word) for word in words(phrases[at]) if word.isalnum()}
        if not stems & used:
            chosen.append(phrases[at])
            used |= stems
    return chosen[: tuning.TOPIC_PHRASES]
