"""A whole session, answered from gold labels and scored on a test file."""

import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from interval import files
from interval.errors import IntervalError, quote, unknown
from interval.evaluation.expert import SimulatedExpert, check_noise
from interval.evaluation.gold import gold_labels, read_labelled
from interval.evaluation.scoring import HeldOut, Score
from interval.features.encoder import load_encoder
from interval.history.classes import Classes
from interval.history.events import Judged, Labelled, TagsChosen, Unexplained
from interval.history.state import State
from interval.project import PathLike, Project
from interval.rules.language import predicates
from interval.selection.recipes import choose_recipe
from interval.task import Label, having
from interval.teaching.current import STUDENTS
from interval.teaching.importing import class_pairs
from interval.teaching.options import Options
from interval.teaching.session import Session

Progress = Callable[[float, float], None]  # of the texts while indexing, then of the budget
Curve = list[tuple[float, Score]]

_MODEL_OPTIONS = {
    "encoder",
    "topic_encoder",
    "prompt_model",
    "pipeline",
    "language",
    "templates",
    "top_k",
}
_MARKS = [first * 10**power for power in range(1, 7) for first in (1, 2, 5)]


@dataclass(frozen=True)
class Result:
    curve: Curve  # the score after spending so much
    recipe: str
    texts_asked: int
    rules_asked: int
    accepted_rules: list[str]
    families: dict[str, int]  # how many accepted rules use each kind of predicate

    @classmethod
    def of(cls, project: Project, session: Session, curve: Curve) -> "Result":
        asked = Counter(map(type, session.answers))
        rules = list(project.rules)
        kinds = (kind for rule in rules for kind in {p.kind for p in predicates(rule.condition)})
        families = dict(sorted(Counter(kinds).items()))
        accepted = list(map(str, rules))
        return cls(
            curve,
            session.options.recipe,
            asked[Labelled],
            asked[Judged] + asked[Unexplained],
            accepted,
            families,
        )

    @property
    def macro_f1(self) -> float:
        return self.curve[-1][1].macro_f1

    @property
    def accuracy(self) -> float:
        return self.curve[-1][1].accuracy

    @property
    def micro_f1(self) -> float:
        return self.curve[-1][1].micro_f1

    def to_json(self) -> dict[str, Any]:
        curve = [{"spent": spent, **asdict(score)} for spent, score in self.curve]
        return curve[-1] | {"expert": "simulated"} | asdict(self) | {"curve": curve}


def give_free_labels(project: Project, gold: Sequence[Label], per_class: int, seed: int) -> None:
    """Label random texts of each class, outside the budget."""
    rng = np.random.default_rng([seed, 3])
    for name in project.classes:
        for row in rng.permutation(np.flatnonzero(having(gold, name)))[:per_class].tolist():
            project.label(row, gold[row])


def teach(
    session: Session,
    expert: Callable[[Any], Any],
    score: Callable[[], Score],
    marks: Sequence[float] = (),
    progress: Progress | None = None,
) -> Curve:
    """Answer every query, scoring on reaching each of the ascending `marks` and at the end."""
    curve, ahead = [], list(marks)

    def answer(query: Any) -> Any:
        if ahead and session.spent >= ahead[0]:
            curve.append((session.spent, score()))
            ahead[:] = [mark for mark in ahead if mark > session.spent]
        if progress:
            progress(session.spent, session.budget or 0)
        return expert(query)

    session.run(answer)
    return [*(point for point in curve if point[0] < session.spent), (session.spent, score())]


def _named(classes: Any) -> Classes:
    return State().after(Classes().additions(class_pairs(classes))).classes


def _check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise IntervalError(f"{name} is {quote(value)}. Give a whole number, {least} or more.")


def simulate(
    train: Any,
    test: Any,
    budget: float,
    *,
    classes: Mapping[str, str] | Sequence[str] | Path | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | Sequence[str] | None = None,
    multi_label: bool | None = None,
    seed: int = 0,
    free_labels: int = 0,
    noise: float = 0.0,
    from_examples: bool = False,
    student: str = "default",
    pool_size: int | None = None,
    folder: PathLike | None = None,
    export: PathLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Teach on the first `pool_size` rows of `train`, and score the student on `test`.

    The classes are tags if `multi_label` says so, or else if some text has several.
    `free_labels` per class are given first. The project is kept in `folder` and the model in
    `export`, if named. `options` are those of `Project.create` and `Project.session`.
    """
    models = {name: options.pop(name) for name in _MODEL_OPTIONS & options.keys()}
    # Mistakes are caught before indexing, which takes minutes.
    if stray := options.keys() - Options.__dataclass_fields__:
        raise unknown("option", min(stray), [*Options.__dataclass_fields__, *_MODEL_OPTIONS])
    choose_recipe(recipe := Options(budget, **options).recipe)
    if student not in STUDENTS:
        raise unknown("student", student, STUDENTS)
    check_noise(noise)
    _check_count("The number of free labels", free_labels, 0)
    _check_count("The pool's size", 1 if pool_size is None else pool_size, 1)
    taught = read_labelled(train, text_column, label_column)
    tested = read_labelled(test, text_column, label_column, prefer=taught.text_columns)
    named = Classes() if classes is None else _named(classes)
    if multi_label is None:
        multi_label = taught.classified(named.name_of if named else None, [])[0].several > 0
    names = class_pairs(
        taught.classified(None, [], multi_label)[0].classes if classes is None else classes
    )
    known = _named(names).after(TagsChosen()) if multi_label else _named(names)
    choose_recipe(recipe, known.task)
    gold = gold_labels(taught, known)[:pool_size]
    held_out = HeldOut(tested.texts, gold_labels(tested, known))
    models["multi_label"] = multi_label
    # The project gets the texts alone, so no gold label can reach the teacher.
    cells = zip(*(taught.table.column(c)[:pool_size] for c in taught.text_columns), strict=True)
    texts = files.Table(taught.text_columns, list(map(list, cells)))

    with ExitStack() as stack:
        folder = folder or Path(stack.enter_context(tempfile.TemporaryDirectory())) / "project"
        project = Project.create(folder, texts, names, seed, text_column=texts.columns, **models)
        stack.enter_context(project)
        encoder = load_encoder(project.current.indexed(None, progress).settings.encoder)
        give_free_labels(project, gold, free_labels, seed)
        session = project.session(budget, "simulated", **options)
        curve = teach(
            session,
            SimulatedExpert(project, gold, recipe, noise, from_examples, seed),
            lambda: held_out.score(project.model(student), encoder),
            [] if student == "finetune" else [0, *_MARKS],
            progress,
        )
        if export:
            project.export(export, student)
        return Result.of(project, session, curve)
