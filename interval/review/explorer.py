"""Finding texts, and saying why one got its class."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pydantic import Field

from interval.engine.exporting import source_of
from interval.features.pool import Pool
from interval.project import Project
from interval.review import views
from interval.review.predictions import Predicted, Predictions
from interval.review.search import Search
from interval.review.views import Page, View
from interval.rules import matching, wording
from interval.rules.wording import Segment

_NEAREST, _LIKELIEST = 5, 5


class Filters(View):
    q: str = Field("", max_length=200, description='Words that must occur; "quotes" for a phrase.')
    rule: str = Field("", description="A rule or condition that must hold.")
    similar_to: int | None = Field(None, description="A text's id. The nearest come first.")
    predicted: str | None = Field(None, description="The model's class.")
    min_confidence: float = Field(0, ge=0, le=1)
    max_confidence: float = Field(1, ge=0, le=1)
    labelled: bool | None = None
    order: Literal["file", "least_sure", "most_sure"] = "file"

    @property
    def need_predictions(self) -> bool:
        bounded = (self.min_confidence, self.max_confidence) != (0, 1)
        return bounded or bool(self.predicted) or self.order != "file"


class TextRow(View):
    text_id: int
    excerpt: list[Segment]
    repeats: int  # rows with this text
    label: str | None = None
    source: str | None = None
    predicted: str | None = None  # None until the text is indexed and a model is trained
    confidence: float | None = None


class Found(Page[TextRow]):
    partial: bool  # some texts could not be considered, since they are not indexed yet


class FiredRule(View):
    id: int
    label: str
    sentence: list[Segment]


class Explanation(View):
    text_id: int
    text: str
    marked: list[Segment]  # the whole text, with the rules' evidence marked
    label: str | None
    source: str | None
    predicted: str
    likeliest: list[tuple[str, float]]
    rules: list[FiredRule]
    nearest: list[TextRow]  # labelled texts, nearest first


class Explorer:
    """Keep one for each open project: it remembers the model's predictions between calls."""

    def __init__(self, project: Project) -> None:
        self._project, self._engine = project, project.engine
        self._predictions = Predictions(project)

    def search(self, q: str = "", offset: int = 0, limit: int = views.PAGE, **more: Any) -> Found:
        """Distinct texts that pass all the `Filters`."""
        engine, filters, search = self._engine, Filters(q=q, **more), Search(q)
        library = engine.library()
        kept, reach = np.ones(len(library), bool), [len(library)]
        kept[list(library.docs.empty)] = False
        rank: np.ndarray = library.docs.first_row
        marks: list[Callable[[int], list[tuple[int, int]]]] = []

        def narrow(mask: np.ndarray) -> None:
            """Masks cover the first docs only while the rest are being indexed."""
            size = min(len(mask), len(kept))
            kept[:size] &= mask[:size]
            kept[size:] = False
            reach.append(size)

        if search:
            narrow(search.mask(library.pool() if library.complete else library.corpus))
            marks.append(lambda doc: search.spans(library.docs.texts[doc]))
        if filters.rule.strip():
            condition = engine.condition(filters.rule)
            matched, corpus = views.matches(engine, condition)
            narrow(np.isin(np.arange(len(corpus)), matched))
            marks.append(lambda doc: wording.evidence(condition, corpus, doc))
        if filters.labelled is not None:
            given = [*engine.state().labels, *engine.state().audited]
            narrow(np.isin(np.arange(len(library)), given) == filters.labelled)
        if filters.need_predictions:
            engine.require_classes()
        predicted = self._predictions.get(wait=filters.need_predictions)
        if predicted and filters.need_predictions:
            narrow(self._passing(predicted, filters))
            if filters.order != "file":
                rank = predicted.confidence * (1 if filters.order == "least_sure" else -1)
        if filters.similar_to is not None:
            origin = library.docs.doc(filters.similar_to)
            rank = -self._similarity(views.usable_pool(engine), origin)
            narrow(np.arange(len(rank)) != origin)

        def row(doc: int) -> TextRow:
            return self._row(int(doc), predicted, [span for mark in marks for span in mark(doc)])

        docs = np.flatnonzero(kept)
        page = views.paged(docs[np.argsort(rank[docs], kind="stable")], offset, limit, row)
        return Found(**page, partial=min(reach) < len(library))

    def _passing(self, predicted: Predicted, filters: Filters) -> np.ndarray:
        sure = predicted.confidence
        mask = (filters.min_confidence <= sure) & (sure <= filters.max_confidence)
        if filters.predicted:
            classes = self._engine.state().classes
            mask &= predicted.best == classes.position(classes.named(filters.predicted).id)
        return mask

    def _similarity(self, pool: Pool, doc: int) -> np.ndarray:
        if doc < len(pool):
            return pool.similarity(pool.embedding[doc].astype(np.float32))
        return pool.similarity(pool.encoder.embed([self._engine.library().docs.texts[doc]])[0])

    def _given(self, doc: int) -> dict[str, Any]:
        state = self._engine.state()
        if entry := state.labels.get(doc) or state.audited.get(doc):
            return {"label": state.classes.of(entry.class_id).name, "source": source_of(entry)}
        return {"label": None, "source": None}

    def _row(self, doc: int, predicted: Predicted | None, spans: list[tuple[int, int]]) -> TextRow:
        docs, fields = self._engine.library().docs, self._given(doc)
        if predicted and doc < len(predicted.best):
            fields["predicted"] = predicted.classes[predicted.best[doc]]
            fields["confidence"] = round(float(predicted.confidence[doc]), 4)
        return TextRow(
            text_id=int(docs.first_row[doc]),
            excerpt=wording.marked(docs.texts[doc], spans),
            repeats=int(docs.repeats[doc]),
            **fields,
        )

    def explain(self, text_id: int) -> Explanation:
        """The model's view of a text, the rules that hold for it and the nearest labelled texts."""
        engine, students = self._engine, self._project.students
        state, texts = engine.state(), engine.library().docs
        doc, pool, model = texts.doc(text_id), views.usable_pool(engine), students.get(fresh=False)
        probs = students.proba(model, [doc])[0]
        likeliest = [(model.classes_[at], probs[at]) for at in np.argsort(-probs)[:_LIKELIEST]]
        corpus = pool if doc < len(pool) else engine.library().corpus
        usable = [
            known
            for known in state.rules
            if known.in_use and (corpus is pool or not matching.needs_models(known.rule.condition))
        ]
        found = matching.match_all([k.rule.condition for k in usable], corpus, state.function_votes)
        fired = {k.id: k.rule for k, docs in zip(usable, found, strict=True) if doc in docs}
        spans = [
            s for rule in fired.values() for s in wording.evidence(rule.condition, corpus, doc)
        ]
        others = np.array([each for each in state.labels if doc != each < len(pool)], np.int64)
        nearest = others[np.argsort(-self._similarity(pool, doc)[others])[:_NEAREST]]
        return Explanation(
            text_id=text_id,
            text=texts.texts[doc],
            marked=wording.marked(texts.texts[doc], spans, None),
            predicted=likeliest[0][0],
            likeliest=likeliest,
            rules=[
                FiredRule(
                    id=at, label=r.label, sentence=views.in_words(engine, r.condition, r.label)
                )
                for at, r in fired.items()
            ],
            nearest=[self._row(each, None, []) for each in nearest.tolist()],
            **self._given(doc),
        )

    def close(self) -> None:
        """Stop predicting in the background."""
        self._predictions.close()
