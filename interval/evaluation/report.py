"""Scoring a model against a user's own labelled file."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from interval import files
from interval.corpus.labels import Find
from interval.corpus.texts import Corpus
from interval.errors import IntervalError, listed, unknown
from interval.evaluation.gold import read_labelled
from interval.evaluation.scoring import Score
from interval.history.classes import Classes
from interval.project import PathLike, Project, contents
from interval.store import require_plain_target
from interval.students import export
from interval.students.audit import Estimate
from interval.students.model import Model
from interval.task import Label, names_in

NO_TAG = ""  # in the confusion matrix; no class has that name


@dataclass(frozen=True)
class Percent:
    """From 0 to 100, with its 95% interval. `value` is None where there is nothing to count."""

    value: float | None
    low: float
    high: float
    right: int
    total: int

    @classmethod
    def of(cls, right: int, total: int) -> "Percent":
        share = Estimate.of(np.arange(total) < right, np.ones(total))
        value = None if share.value is None else round(100 * share.value, 2)
        return cls(value, round(100 * share.low, 2), round(100 * share.high, 2), right, total)

    def __str__(self) -> str:
        return "-" if self.value is None else f"{self.value:.1f} ({self.low:.0f}–{self.high:.0f})"


@dataclass(frozen=True)
class ClassScore:
    precision: Percent
    recall: Percent
    f1: float


@dataclass(frozen=True)
class Mistake:
    row: int  # counted from 1, without the header
    text: str
    label: str | list[str]
    predicted: str | list[str]
    confidence: float
    source: str  # a "rule" or the "model"


@dataclass(frozen=True)
class Evaluation(Score):
    accuracy_interval: tuple[float, float]
    multi_label: bool
    scored: int  # rows
    taught: int | None  # rows left out, as the model was taught them; None if it has no record
    unlabelled: int  # rows left out for want of a label or a text
    classes: dict[str, ClassScore]
    confusion: dict[str, dict[str, int]]  # by label, and then by prediction; zeros are left out
    mistakes: list[Mistake]  # those that the model was surest of first
    notes: list[str]

    def __repr__(self) -> str:
        scores = f"accuracy {self.accuracy:.1f}, macro-F1 {self.macro_f1:.1f}"
        return f"<Evaluation on {self.scored:,} rows: {scores}>"

    def save_mistakes(self, path: PathLike) -> None:
        table = files.Table(
            list(Mistake.__dataclass_fields__), [list(vars(m).values()) for m in self.mistakes]
        )
        files.write_table(require_plain_target(Path(path)), table, text=["text"])


def evaluate(
    model: Model | Project | PathLike,
    source: Any,
    text_column: str | Sequence[str] | None = None,
    label_column: str | Sequence[str] | None = None,
    *,
    student: str | None = None,
    blank_is_none: bool = True,
    **reading: Any,
) -> Evaluation:
    """Score a model, a project's `student`, or the folder of either, on a labelled file or frame.
    Among tags, a blank cell means that a text has none, unless `blank_is_none` is off."""
    if isinstance(model, str | os.PathLike) and contents(Path(model)) == "project":
        with Project.open(model) as opened:
            options: Any = reading | {"student": student, "blank_is_none": blank_is_none}
            return evaluate(opened, source, text_column, label_column, **options)
    find: Find
    if isinstance(model, Project):
        (state := model.log.state()).require_classes()
        find, columns, tagged = state.name_today, model.store.get("text_columns"), model.multi_label
    elif student:
        raise IntervalError("An exported model is one student already. Name none, or a project.")
    else:
        model = model if isinstance(model, Model) else export.load(model)
        find, columns = Classes.called(model.classes).name_of, model.text_columns
        tagged = model.task.multi_label
    # The file first, for a project may have to be trained.
    incoming = read_labelled(source, text_column, label_column, find, prefer=columns, **reading)
    incoming = replace(incoming, blank_is_none=blank_is_none)
    given, _ = incoming.classified(find, model.classes, tagged)
    model = model.model(student or "default") if isinstance(model, Project) else model
    return _scored(model, Corpus.of(incoming.table, incoming.texts), given.of_row, given.notes)


def _scored(model: Model, corpus: Corpus, given: list[Label], notes: list[str]) -> Evaluation:
    labelled = [row for row, label in enumerate(given) if label != "" and not corpus.blank[row]]
    rows = [row for row in labelled if not model.said.taught(corpus.texts[row])]
    if not rows:
        raise IntervalError(
            f"No row is left to score: the model was taught {len(labelled):,}, and "
            f"{len(given) - len(labelled):,} have no label that a person gave. Use other texts."
        )
    gold = [given[row] for row in rows]
    wanted = Counter(name for label in gold for name in names_in(label))
    strays = [name for name, _ in wanted.most_common() if name not in model.position]
    if strays and len(strays) == len(wanted):
        error = unknown("class", strays[0], model.classes)
        raise IntervalError(f"None of the file's labels is a class of the model. {error}")
    if strays:
        notes = [*notes, f"The model has no class {listed(strays)}, so those texts count as wrong."]
    if model.said.hinted is None:
        notes = [*notes, "This model does not record what it was taught, so that is not left out."]
    decided = model.decide(corpus, np.array(rows), with_probs=False)
    predicted = decided.labels.tolist()
    pairs = Counter(pair for both in zip(gold, predicted, strict=True) for pair in _pairs(*both))
    made = Counter(name for label in predicted for name in names_in(label))
    names = [name for name in [*model.classes_, *strays] if wanted[name] + made[name]]

    def by_class(name: str) -> ClassScore:
        right = pairs[name, name]
        f1 = round(200 * right / (wanted[name] + made[name]), 2)
        return ClassScore(Percent.of(right, made[name]), Percent.of(right, wanted[name]), f1)

    confusion: dict[str, dict[str, int]] = {name: {} for name in [*names, NO_TAG]}
    for (label, prediction), texts in pairs.most_common():
        confusion[label][prediction] = texts
    wrong = [
        at for at in np.argsort(-decided.confidence, kind="stable") if gold[at] != predicted[at]
    ]
    accuracy, sure = Percent.of(len(rows) - len(wrong), len(rows)), decided.confidence.tolist()
    return Evaluation(
        **vars(Score.of(gold, predicted)),
        accuracy_interval=(accuracy.low, accuracy.high),
        multi_label=model.task.multi_label,
        scored=len(rows),
        taught=None if model.said.hinted is None else len(labelled) - len(rows),
        unlabelled=len(given) - len(labelled),
        classes={name: by_class(name) for name in names},
        confusion={label: row for label, row in confusion.items() if row},
        mistakes=[
            Mistake(
                rows[at] + 1,
                corpus.texts[rows[at]],
                gold[at],
                predicted[at],
                sure[at],
                decided.source(at),
            )
            for at in wrong
        ],
        notes=notes,
    )


def _pairs(label: Label, predicted: Label) -> Iterator[tuple[str, str]]:
    """A text's cells in the confusion matrix. Each tag that was missed is paired with each that was
    given in error, or with `NO_TAG`."""
    wanted, made = set(names_in(label)), set(names_in(predicted))
    yield from ((name, name) for name in sorted(wanted & made))
    if wanted != made:
        yield from product(sorted(wanted - made) or [NO_TAG], sorted(made - wanted) or [NO_TAG])
