"""Whether a class accounts for each topic. The model is no guide to that: it is often sure of texts
that no class was meant for."""

from collections import Counter

import numpy as np

from interval import tuning
from interval.features.pool import Pool
from interval.history.events import Labelled, Skipped
from interval.selection.topics import Split
from interval.students.model import Known
from interval.task import Label, Tags
from interval.teaching.training import Trained


def fits_of(now: Trained, docs: np.ndarray, sample: Pool, split: Split) -> list[tuple[Label, str]]:
    """For each topic of a sample of these docs, its commonest label and its `Topic.fit`."""
    state, corpus, topics = now.state, now.corpus, split.nearness(sample.embedding).argmax(1)
    known = Known(len(corpus), lambda some: sample.encoded(docs.searchsorted(some)))
    decided = now.model.decide(corpus, corpus.first_row[docs], known, False, False)
    other = state.classes.catch_all.name if state.classes.catch_all else Tags()
    described = split.nearness(sample.encoder.embed(state.described)).max(0)

    def nearness(some: list[int]) -> np.ndarray:
        chosen = np.array(some[-tuning.DRAWN :], int)
        return (
            split.nearness(now.pool.encoded(chosen)[1]) if some else np.zeros((0, len(described)))
        )

    def counts(near: np.ndarray) -> np.ndarray:
        return np.bincount(
            near.argmax(1)[near.max(1) > tuning.TOPIC_MEMBER], minlength=len(described)
        )

    rest = [said for said in state.labels.values() if state.name(said) == other]
    labels = nearness([doc for doc, said in state.labels.items() if state.name(said) != other])
    ignored = counts(nearness([s.doc for s in rest if type(s) is Labelled and s.session is None]))
    skips = counts(nearness([s.doc for s in state.of_kind(Skipped) if s.doc is not None]))
    like = (described >= tuning.TOPIC_DESCRIBED) | (labels.max(0, initial=0) >= tuning.TOPIC_NEAR)
    vouched = counts(labels) + 2 * like > skips

    def fit(topic: int) -> tuple[Label, str]:
        own = topics == topic
        label, texts = Counter(decided.labels[own].tolist() or [other]).most_common(1)[0]
        if ignored[topic] > counts(labels)[topic]:
            return label, "ignored"
        if label == other and 2 * texts > own.sum():
            return label, "catch-all"
        ruled = 2 * (decided.rules[own] >= 0).sum() > own.sum()
        return label, "class" if vouched[topic] or ruled else "none"

    return list(map(fit, range(len(described))))
