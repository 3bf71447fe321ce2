"""Finding texts, and saying why one got its class."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from interval.errors import unknown
from interval.history.events import source_of
from interval.history.known import KnownRule
from interval.project import Name, Project
from interval.review.paging import PAGE, Page
from interval.review.search import Search
from interval.rules import wording
from interval.rules.wording import Segment
from interval.students.explaining import has_a_say, likeliest, weighty_words
from interval.students.model import Decisions
from interval.task import names_in
from interval.teaching.snapshot import Snapshot

ORDERS = {"file": 0, "least_sure": 1, "most_sure": -1}
_NEAREST = 5
Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class TextRow:
    text_id: int
    excerpt: list[Segment]
    repeats: int  # rows with this text, and the same outcome
    label: str | list[str] | None
    source: str | None
    predicted: str | list[str] | None = None  # None until it is indexed and a model is trained
    confidence: float | None = None
    decided_by: str | None = None  # what gave that class: a "label", a "rule" or the "model"


@dataclass(frozen=True)
class Found(Page[TextRow]):
    rows: int  # `total` counts a repeated text once, and this each time
    partial: bool  # some texts could not be considered, since they are not indexed yet
    considered: int  # how many distinct texts could be
    growing: bool  # more can be, later
    stale: bool  # the model has yet to learn the latest answers, or to see a text on this page


@dataclass(frozen=True)
class FiredRule:
    id: int
    label: str
    sentence: list[Segment]
    binds: bool
    overruled: bool  # the text got another class


@dataclass(frozen=True)
class Explanation:
    text_id: int
    text: str
    marked: list[Segment]  # the whole text, with the rules' evidence marked
    label: str | list[str] | None
    source: str | None
    predicted: str | list[str]
    decided_by: str  # a "label", a "rule" or the "model"
    rule: str | None  # the one that did
    words: list[tuple[str, float]]  # if the model did: those that weighed most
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
        like: str = "",
        predicted: Name | None = None,
        min_confidence: float = 0,
        max_confidence: float = 1,
        labelled: bool | None = None,
        order: str = "file",
    ) -> Found:
        """Distinct texts that pass all the filters. `predicted` and the bounds are the model's.
        Rows with one text are listed apart where different rules decide them. `like` lists the
        nearest to any words first, as `similar_to` does for a text's id."""
        if order not in ORDERS:
            raise unknown("order", order, ORDERS)
        current, search = self._current, Search(q)
        by_model = bool(predicted or ORDERS[order]) or (min_confidence, max_confidence) != (0, 1)
        now = current.snapshot()
        condition = now.condition(rule) if rule.strip() else None
        expected = by_model or len(now.state.classes) > 1
        trained = current.surveyed(wait=by_model) if expected else None
        by_likeness = similar_to is not None or bool(like.strip())
        if by_likeness:
            current.ready(whole=True)
        now = current.able(*filter(None, [condition]), whole=True)
        trained = trained if trained and trained.corpus is now.corpus else None  # texts were added
        corpus, overview = now.corpus, trained.overview if trained else None
        docs, ids = corpus.of_row, np.arange(len(corpus.of_row))
        kept, rank, considered = ~corpus.blank[docs], ids, len(corpus)
        if search:
            kept &= search.mask(now.among())[docs]
        if condition:
            kept &= np.isin(ids, now.rows(condition))
            considered = len(now.among(condition))
        if labelled is not None:
            kept &= np.isin(docs, [*now.state.labels, *now.state.audited]) == labelled
        if trained and overview and by_model:
            sure, considered = overview.confidence, min(considered, len(trained.pool))
            kept &= (min_confidence <= sure) & (sure <= max_confidence)
            if predicted:
                kept &= trained.model.gives(overview, now.state.classes.named(predicted).name)
            rank = sure * ORDERS[order] if ORDERS[order] else rank
        if by_likeness:
            origin = None if similar_to is None else corpus.doc(similar_to)
            near = _similarity(now, like if origin is None else origin)
            considered = min(considered, len(near))
            kept &= (docs < len(near)) & (docs != origin)
            rank = -near[np.minimum(docs, len(near) - 1)]
        ids = ids[kept]
        outcome = docs[ids] << 20 | (overview.rules[ids] + 1 if overview else 0)
        _, first, repeats = np.unique(outcome, return_index=True, return_counts=True)
        ids = ids[first]

        def row(at: int) -> TextRow:
            spans = search.spans(corpus.texts[doc := docs[ids[at]]])
            spans += now.spans(doc, condition) if condition else []
            shown = _row(now, int(ids[at]), int(repeats[at]), spans)
            if trained and doc >= corpus.held:  # it will never be in the overview
                return _decided(shown, trained.decide([shown.text_id]), 0)
            return _decided(shown, overview, shown.text_id) if overview else shown

        found = Found.of(
            np.lexsort((ids, rank[ids])),
            offset,
            limit,
            row,
            rows=int(kept.sum()),
            partial=considered < len(corpus),
            considered=considered,
            growing=considered < corpus.held,
            stale=False,
        )
        unseen = any(each.predicted is None for each in found.items)
        return replace(found, stale=expected and (not trained or trained.stale or unseen))

    def explain(self, text_id: int) -> Explanation:
        """What decided a row's class, the rules that hold for it and the nearest labelled texts."""
        doc = self._current.snapshot().corpus.doc(text_id)
        now = self._current.surveyed()
        assert now
        corpus, decided = now.corpus, now.decide([text_id], with_probs=True)
        text, probs, label = corpus.texts[doc], decided.probs[0], decided.labels[0]
        fired = [k for k in now.state.rules if k.in_use and text_id in now.rows(k.rule.condition)]
        spans = [span for known in fired for span in now.spans(doc, known.rule.condition)]
        others = np.array([each for each in now.state.labels if doc != each < len(now.pool)], int)
        nearest = corpus.first_row[others[np.argsort(-_similarity(now, doc)[others])[:_NEAREST]]]

        def view(known: KnownRule) -> FiredRule:
            sentence = now.sentence(known.rule.condition, own := known.rule.label, known.forbids)
            overruled = (own in names_in(label)) == known.forbids
            return FiredRule(known.id, own, sentence, known.binds, overruled)

        source, first = decided.source(0), decided.rules[0]
        return Explanation(
            text_id,
            text,
            wording.marked(text, spans, None),
            predicted=label,
            decided_by=source,
            rule=str(now.model.said.binding[first]) if first >= 0 else None,
            words=weighty_words(now.model, text, label) if has_a_say(now.model, source) else [],
            likeliest=likeliest(now.model, probs),
            rules=list(map(view, fired)),
            nearest=[_row(now, each, 1, []) for each in nearest.tolist()],
            stale=now.stale,
            **_given(now, doc),
        )


def _similarity(now: Snapshot, to: int | str) -> np.ndarray:
    """Of each text in the pool, to a doc or to any words."""
    pool = now.pool
    assert pool
    vectors = pool.encoder.embed([to]) if isinstance(to, str) else pool.encoded(np.array([to]))[1]
    return pool.similarity(vectors[0])


def _given(now: Snapshot, doc: int) -> dict[str, Any]:
    label = now.state.labels.get(doc) or now.state.audited.get(doc)
    return {"label": label and now.state.name(label), "source": label and source_of(label)}


def _row(now: Snapshot, row: int, repeats: int, spans: Spans) -> TextRow:
    doc = now.corpus.doc(row)
    return TextRow(row, wording.marked(now.corpus.texts[doc], spans), repeats, **_given(now, doc))


def _decided(row: TextRow, decided: Decisions, at: int) -> TextRow:
    if decided.labels[at] is None:
        return row
    sure = float(decided.confidence[at])
    return replace(
        row, predicted=decided.labels[at], confidence=sure, decided_by=decided.source(at)
    )
