"""Finding texts, and saying why one got its class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from interval.errors import unknown
from interval.history.events import source_of
from interval.project import Name, Project
from interval.review.paging import PAGE, Page
from interval.review.search import Search
from interval.rules import wording
from interval.rules.wording import Segment
from interval.students.model import Decisions
from interval.teaching.snapshot import Snapshot

ORDERS = {"file": 0, "least_sure": 1, "most_sure": -1}
_NEAREST, _LIKELIEST = 5, 5
Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class TextRow:
    text_id: int
    excerpt: list[Segment]
    repeats: int  # rows with this text
    label: str | None
    source: str | None
    predicted: str | None = None  # None until the text is indexed and a model is trained
    confidence: float | None = None


@dataclass(frozen=True)
class Found(Page[TextRow]):
    partial: bool  # some texts could not be considered, since they are not indexed yet
    stale: bool  # the model has yet to learn the latest answers, or to see a text on this page


@dataclass(frozen=True)
class FiredRule:
    id: int
    label: str
    sentence: list[Segment]


@dataclass(frozen=True)
class Explanation:
    text_id: int
    text: str
    marked: list[Segment]  # the whole text, with the rules' evidence marked
    label: str | None
    source: str | None
    predicted: str
    likeliest: list[tuple[str, float]]
    rules: list[FiredRule]
    nearest: list[TextRow]  # labelled texts, nearest first
    stale: bool  # the model has yet to learn the latest answers


class Explorer:
    def __init__(self, project: Project) -> None:
        self._current = project.current

    def search(
        self,
        q: str = "",
        offset: int = 0,
        limit: int = PAGE,
        *,
        rule: str = "",
        similar_to: int | None = None,
        predicted: Name | None = None,
        min_confidence: float = 0,
        max_confidence: float = 1,
        labelled: bool | None = None,
        order: str = "file",
    ) -> Found:
        """Distinct texts that pass all the filters. `predicted` and the bounds are the model's."""
        if order not in ORDERS:
            raise unknown("order", order, ORDERS)
        current, search = self._current, Search(q)
        by_model = bool(predicted or ORDERS[order]) or (min_confidence, max_confidence) != (0, 1)
        now = current.snapshot()
        condition = now.condition(rule) if rule.strip() else None
        expected = by_model or len(now.state.classes) > 1
        trained = current.surveyed(wait=by_model) if expected else None
        now = current.able(*filter(None, [condition])) if similar_to is None else current.ready()
        corpus, overview = now.corpus, trained.overview if trained else None
        masks = [~np.isin(np.arange(len(corpus)), list(corpus.empty))]
        rank: np.ndarray = corpus.first_row
        marks: list[Callable[[int], Spans]] = [lambda doc: search.spans(corpus.texts[doc])]
        if search:
            masks.append(search.mask(now.among()))
        if condition:
            masks.append(np.isin(np.arange(len(now.among(condition))), now.match(condition)))
            marks.append(lambda doc: wording.evidence(condition, now.among(condition), doc))
        if labelled is not None:
            given = [*now.state.labels, *now.state.audited]
            masks.append(np.isin(np.arange(len(corpus)), given) == labelled)
        if overview and by_model:
            sure = overview.confidence
            masks.append((min_confidence <= sure) & (sure <= max_confidence))
            if predicted:
                masks.append(overview.labels == now.state.classes.named(predicted).name)
            rank = sure * ORDERS[order] if ORDERS[order] else rank
        if similar_to is not None:
            rank = -_similarity(now, origin := corpus.doc(similar_to))
            masks.append(np.arange(len(rank)) != origin)

        def row(doc: int) -> TextRow:
            return _row(now, int(doc), overview, [span for mark in marks for span in mark(doc)])

        reach = min(map(len, masks))  # some cover the first docs only, while the rest are indexed
        docs = np.flatnonzero(np.all([mask[:reach] for mask in masks], axis=0))
        docs = docs[np.argsort(rank[docs], kind="stable")]
        unseen = (
            not trained
            or trained.stale
            or docs[offset:][:limit].max(initial=0) >= len(trained.pool)
        )
        return Found.of(
            docs, offset, limit, row, partial=reach < len(corpus), stale=expected and bool(unseen)
        )

    def explain(self, text_id: int) -> Explanation:
        """The model's view of a text, the rules that hold for it and the nearest labelled texts."""
        doc = self._current.snapshot().corpus.doc(text_id)
        now = self._current.surveyed()
        assert now
        decided, text = now.decide([doc]), now.corpus.texts[doc]
        probs = decided.probs[0]
        best = np.argsort(-probs)[:_LIKELIEST]
        rules = [known for known in now.state.rules if known.in_use]
        found = now.match_all([known.rule.condition for known in rules])
        fired = {
            known.id: known.rule for known, docs in zip(rules, found, strict=True) if doc in docs
        }
        conditions = [rule.condition for rule in fired.values()]
        spans = [span for c in conditions for span in wording.evidence(c, now.among(c), doc)]
        others = np.array([each for each in now.state.labels if doc != each < len(now.pool)], int)
        nearest = others[np.argsort(-_similarity(now, doc)[others])[:_NEAREST]]
        return Explanation(
            text_id,
            text,
            wording.marked(text, spans, None),
            predicted=decided.labels[0],
            likeliest=list(zip(now.model.classes_[best], probs[best].tolist(), strict=True)),
            rules=[
                FiredRule(at, r.label, now.sentence(r.condition, r.label))
                for at, r in fired.items()
            ],
            nearest=[_row(now, each, None, []) for each in nearest.tolist()],
            stale=now.stale,
            **_given(now, doc),
        )


def _similarity(now: Snapshot, doc: int) -> np.ndarray:
    assert now.pool
    return now.pool.similarity(now.pool.encoded(np.array([doc]))[1][0])


def _given(now: Snapshot, doc: int) -> dict[str, Any]:
    label = now.state.labels.get(doc) or now.state.audited.get(doc)
    return {"label": label and now.state.name(label), "source": label and source_of(label)}


def _row(now: Snapshot, doc: int, overview: Decisions | None, spans: Spans) -> TextRow:
    corpus, fields = now.corpus, _given(now, doc)
    if overview and doc < len(overview.labels):
        fields |= {"predicted": overview.labels[doc], "confidence": float(overview.confidence[doc])}
    excerpt = wording.marked(corpus.texts[doc], spans)
    return TextRow(int(corpus.first_row[doc]), excerpt, int(corpus.repeats[doc]), **fields)
