"""Whether a class accounts for each topic. The model is no guide to that: it is often sure of texts
that no class was meant for.

Axes: n texts, t topics.
"""

from collections import Counter

import numpy as np

from interval import tuning, vectors
from interval.features.pool import Pool
from interval.history.events import Labelled, Skipped
from interval.students.model import Known
from interval.task import Label, Tags, one_hot
from interval.teachers import views
from interval.teaching.training import Trained


def fits_of(
    now: Trained, docs: np.ndarray, sample: Pool, topics_n: np.ndarray
) -> list[tuple[Label, str]]:
    """For each topic of the `sample` of these docs: its commonest label, and its `Topic.fit`."""
    state, count = now.state, topics_n.max() + 1
    known = Known(len(now.corpus), lambda some: sample.encoded(docs.searchsorted(some)))
    decided = now.model.decide(now.corpus, now.corpus.first_row[docs], known, False, False)
    # Among one batch's texts alone, what sets them all apart would not show.
    everything = np.vstack([now.pool.embedding[: tuning.SAMPLE], sample.embedding])
    project = views.components(everything, tuning.TOPIC_COMPONENTS)
    centres = vectors.unit(one_hot(topics_n, count).T @ project(sample.embedding))

    def nearness(some: list[int]) -> np.ndarray:
        return project(now.pool.encoded(np.array(some[-tuning.DRAWN :], int))[1]) @ centres.T

    def members(near_n_t: np.ndarray) -> np.ndarray:
        return np.bincount(near_n_t.argmax(1), near_n_t.max(1) > tuning.TOPIC_MEMBER, count)

    other = state.classes.catch_all.name if state.classes.catch_all else Tags()
    rest = [said for said in state.labels.values() if state.name(said) == other]
    labels = nearness([doc for doc, said in state.labels.items() if state.name(said) != other])
    # Only `name_topics` gives such labels. One from a session may be for want of a better class.
    ignored = nearness([s.doc for s in rest if type(s) is Labelled and s.session is None])
    skips = nearness([skip.doc for skip in state.of_kind(Skipped) if skip.doc is not None])
    described = (project(sample.encoder.embed(state.described)) @ centres.T).max(0)
    like = (described >= tuning.TOPIC_DESCRIBED) | (labels.max(0, initial=0) >= tuning.TOPIC_NEAR)
    # Being like something taught counts for two labels, so that one odd skip cannot outweigh it.
    vouched = members(labels) + 2 * like > members(skips)
    dismissed = members(ignored) > members(labels)

    def fit(topic: int) -> tuple[Label, str]:
        own = topics_n == topic
        label, texts = Counter(decided.labels[own].tolist() or [other]).most_common(1)[0]
        if dismissed[topic]:
            return label, "ignored"
        if label == other and 2 * texts > own.sum():
            return label, "catch-all"
        ruled = 2 * (decided.rules[own] >= 0).sum() > own.sum()
        return label, "class" if vouched[topic] or ruled else "none"

    return list(map(fit, range(count)))
