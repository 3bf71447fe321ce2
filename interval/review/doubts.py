"""Labels and descriptions that deserve a second look."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from interval.history.classes import Class
from interval.history.events import Settled
from interval.project import Project
from interval.review.paging import PAGE, Page
from interval.rules.wording import Segment
from interval.selection.turn import Fit
from interval.task import Label

_FOLDS = 5
# Another class must be this likely, and this many times likelier than the label.
_SURE, _TIMES = 0.7, 8
_KNOWN = 2  # a model that has seen fewer texts of a class is in no position to doubt one


@dataclass(frozen=True)
class Doubt:
    label: str | list[str]
    class_id: int | list[int]
    expert: str
    suggested: str | list[str]
    suggested_id: int | list[int]
    confidence: float  # in what is suggested
    text_id: int
    excerpt: list[Segment]


def _held_out(fit: Fit) -> list[tuple[int, Label, float]]:
    """The doc, likelier label and its probability for each doubted label, most doubted first. A
    model agrees with what it was taught, so each label is judged by one that has not seen it."""
    from interval.selection.recipes import choose_recipe

    evidence, task = fit.evidence, fit.evidence.task
    found: list[tuple[int, Label, float]] = []
    docs, names = evidence.docs, np.array(evidence.classes, object)
    targets = task.targets(evidence.labels, len(names))
    for fold in range(min(_FOLDS, len(docs))):
        out = np.arange(len(docs)) % _FOLDS == fold
        belief = choose_recipe("default", task).teacher(fit.pool, evidence.with_labels(~out))
        best, sure = task.decision(probs := belief.probs(docs[out]))
        doubted = sure >= np.maximum(_SURE, _TIMES * task.chance(probs, evidence.labels[out]))
        doubted &= targets[out] @ (targets[~out].sum(0) < _KNOWN) == 0
        said = docs[out].tolist(), task.labels(best, names), sure.tolist()
        found += compress(zip(*said, strict=True), doubted)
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

    def view(doubt: tuple[int, Label, float]) -> Doubt:
        (doc, other, confidence), classes = doubt, state.classes
        given = state.labels[doc]
        own = state.name(given), classes.meant(state.name(given))
        said = (*own, given.author, other, classes.meant(other))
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

    if not (state := project.log.state()).labels or len(state.classes) < 2 or project.multi_label:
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
