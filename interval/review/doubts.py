"""Labels and descriptions that deserve a second look."""

from dataclasses import dataclass

import numpy as np

from interval.history.classes import Class
from interval.history.events import Settled
from interval.project import Project
from interval.review.paging import PAGE, Page
from interval.rules.wording import Segment
from interval.selection.turn import Fit

_FOLDS = 5
# Another class must be this likely, and this many times likelier than the label.
_SURE, _TIMES = 0.7, 8
_KNOWN = 2  # a model that has seen fewer texts of a class is in no position to doubt one


@dataclass(frozen=True)
class Doubt:
    label: str
    class_id: int
    expert: str
    suggested: str
    suggested_id: int
    confidence: float  # in the suggested class
    text_id: int
    excerpt: list[Segment]


def _held_out(fit: Fit) -> list[tuple[int, int, float]]:
    """The doc, likelier class and its probability for each doubted label, most doubted first. A
    model agrees with what it was taught, so each label is judged by one that has not seen it."""
    from interval.teachers.posterior import bayesian

    docs, labels, found = fit.evidence.docs, fit.evidence.labels, []
    for fold in range(min(_FOLDS, len(docs))):
        out = np.arange(len(docs)) % _FOLDS == fold
        belief = bayesian(fit.pool, fit.evidence.with_labels(~out))
        taught = np.bincount(labels[~out], minlength=len(fit.evidence.classes))
        for doc, label, probs in zip(docs[out], labels[out], belief.probs(docs[out]), strict=True):
            if taught[label] >= _KNOWN and probs.max() >= max(_SURE, _TIMES * probs[label]):
                found.append((int(doc), int(probs.argmax()), float(probs.max())))
    return sorted(found, key=lambda doubt: -doubt[2])


def doubted_labels(project: Project, offset: int = 0, limit: int = PAGE) -> Page[Doubt]:
    """Labels that all the other answers speak against. Giving the text a label again with
    `project.label`, even the same one, takes it off the list."""
    if not (state := project.log.state()).labels or len(state.classes) < 2:
        return Page.of([], offset, limit)
    project.current.ready()
    now = project.current.fitted(fresh=True)
    state = now.state
    doubts = now.pool.memo(("doubts", state.taught), lambda: _held_out(now.fit))

    def view(doubt: tuple[int, int, float]) -> Doubt:
        doc, position, confidence = doubt
        given, other = state.classes.of(state.labels[doc].class_id), state.classes.all[position]
        said = (given.name, given.id, state.labels[doc].author, other.name, other.id)
        return Doubt(*said, round(confidence, 4), **now.excerpt(doc))

    def confirmed(doc: int) -> bool:
        return len(state.votes[doc]) > 1 and isinstance(state.labels[doc], Settled)

    return Page.of([doubt for doubt in doubts if not confirmed(doubt[0])], offset, limit, view)


@dataclass(frozen=True)
class DoubtedDescription:
    label: str
    class_id: int
    fits: str | None  # the class that the labels say it describes, if any
    text: str  # the same, as a sentence


def doubted_descriptions(project: Project) -> list[DoubtedDescription]:
    """The classes whose descriptions the labels contradict. The teacher already goes by that."""
    from interval.teachers.descriptions import contradicted

    if not (state := project.log.state()).labels or len(state.classes) < 2:
        return []
    now = project.current.fitted(fresh=True)
    classes, fit = now.state.classes.all, now.fit

    def view(own: Class, other: int | None) -> DoubtedDescription:
        fits = None if other is None else classes[other].name
        found = f"fits the texts labelled “{fits}”" if fits else "does not fit its labelled texts"
        text = f"The description of “{own.name}” {found}."
        return DoubtedDescription(own.name, own.id, fits, text)

    doubts = contradicted(fit.pool, fit.evidence, fit.belief).items()
    return [view(classes[at], other) for at, other in doubts if classes[at].description]
