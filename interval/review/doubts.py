"""Labels that deserve a second look."""

from dataclasses import replace

import numpy as np

from interval.engine.state import State
from interval.project import Project
from interval.review.views import PAGE, Page, View, about_text, paged, usable_pool
from interval.rules.wording import Segment
from interval.selection.turn import Fit

_FOLDS = 5
# Another class must be this likely, and this many times likelier than the label.
_SURE, _TIMES = 0.7, 8
_KNOWN = 2  # a model that has seen fewer texts of a class is in no position to doubt one


class Doubt(View):
    text_id: int
    excerpt: list[Segment]
    label: str
    expert: str
    suggested: str
    confidence: float  # in the suggested class


def _held_out(fit: Fit) -> list[tuple[int, int, float]]:
    """The doc, rival class and its probability for each doubted label, most doubted first. A model
    tends to agree with what it was taught, so each label is judged by one that has not seen it."""
    from interval.learning.posterior import bayesian

    docs, labels, found = fit.evidence.docs, fit.evidence.labels, []
    for fold in range(min(_FOLDS, len(docs))):
        out = np.arange(len(docs)) % _FOLDS == fold
        belief = bayesian(fit.pool, replace(fit.evidence, docs=docs[~out], labels=labels[~out]))
        taught = np.bincount(labels[~out], minlength=len(fit.evidence.classes))
        for doc, label, probs in zip(docs[out], labels[out], belief.probs(docs[out]), strict=True):
            if taught[label] >= _KNOWN and probs.max() >= max(_SURE, _TIMES * probs[label]):
                found.append((int(doc), int(probs.argmax()), float(probs.max())))
    return sorted(found, key=lambda doubt: -doubt[2])


def _looked_at_twice(state: State, doc: int) -> bool:
    return len(state.votes[doc]) > 1 and state.labels[doc].kind == "settle"


def doubted_labels(project: Project, offset: int = 0, limit: int = PAGE) -> Page[Doubt]:
    """Labels that all the other answers speak against. Giving the text a label again with
    `project.label`, even the same one, takes it off the list."""
    engine = project.engine
    if not engine.state().labels or len(engine.state().classes) < 2:
        return Page[Doubt](items=[], total=0, offset=offset, limit=limit)
    usable_pool(engine)
    state, fit = engine.fit(fresh=True)
    doubts = fit.pool.memo(("doubts", state.last.id), lambda: _held_out(fit))

    def view(doubt: tuple[int, int, float]) -> Doubt:
        doc, rival, confidence = doubt
        return Doubt(
            **about_text(engine, doc),
            label=state.classes.of(state.labels[doc].class_id).name,
            expert=state.labels[doc].expert,
            suggested=state.classes.names[rival],
            confidence=round(confidence, 4),
        )

    still_open = [doubt for doubt in doubts if not _looked_at_twice(state, doubt[0])]
    return Page[Doubt](**paged(still_open, offset, limit, view))
