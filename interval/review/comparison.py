"""A project's model beside an earlier export."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from interval import tuning
from interval.errors import IntervalError, quote
from interval.features.encoder import Encoder
from interval.files.archives import unpacked_folder
from interval.project import PathLike, Project
from interval.rules.wording import Segment
from interval.students import export
from interval.students.audit import Estimate
from interval.students.model import Model
from interval.task import Label, Tags, as_objects
from interval.teaching.auditing import Sample, predictions
from interval.teaching.training import Trained, fair_rows

_EXAMPLES = 3


@dataclass(frozen=True)
class Excerpt:
    text_id: int
    excerpt: list[Segment]


@dataclass(frozen=True)
class Change:
    """The texts that had one class, and now get another."""

    old: str | list[str]
    new: str | list[str]
    text_ids: list[int] = field(repr=False)
    examples: list[Excerpt] = field(repr=False)


@dataclass(frozen=True)
class Duel:
    """Both models on the same audit labels. Only the texts on which they differ tell them apart."""

    old: Estimate
    new: Estimate
    only_old: int  # texts that it alone gets right
    only_new: int
    better: Literal["old", "new"] | None  # None if the difference may well be chance
    taught: int  # labels left out, as the old model was taught their texts
    out_of_date: bool
    scope: str


@dataclass(frozen=True)
class Comparison:
    compared: int  # rows
    partial: bool  # those are a random sample of the project's
    changed: int
    changes: list[Change]  # the commonest first
    audit: Duel | None  # None until there are audit labels
    summary: str

    def __str__(self) -> str:
        return self.summary


@contextmanager
def _opened(now: Trained, path: Path, upload: str | None) -> Iterator[Model]:
    """The export at a path. A copy of the project's encoder is not loaded, so that the project's
    features will do."""
    with unpacked_folder(path, quote(upload or str(path)), export.MANIFEST) as folder:
        shared = export.has_encoder(folder, now.pool.encoder)
        if upload and not shared and not export.is_tiny(folder):
            raise IntervalError(
                f"{quote(upload)} does not have this project's encoder, and an upload's own is "
                "never run. Use 'interval compare'."
            )
        try:
            yield export.load(folder, now.pool.encoder if shared else None)
        except IntervalError as error:  # a scratch folder's name would mean nothing to her
            shown = quote(upload or str(path))
            raise IntervalError(str(error).replace(quote(str(folder)), shown)) from None


def compare(
    project: Project, earlier: Model | PathLike, student: str = "default", upload: str | None = None
) -> Comparison:
    """`earlier` is a model, or its folder or zip file. `upload` names one that was sent to us."""
    project.log.state().require_classes()
    if not isinstance(earlier, Model):
        with _opened(project.current.trained(student), Path(earlier), upload) as model:
            return compare(project, model, student)
    if earlier.task.multi_label != project.multi_label:
        raise IntervalError(
            "One of the two models gives tags, and the other one class. Choose another."
        )
    now = project.current.trained(student)
    models, corpus = (earlier, now.model), now.corpus
    # Those indexed so far would be no fair sample, for the latest batch comes last.
    at_hand = len(now.pool) == len(corpus) and all(
        model.reads_with(now.pool.encoder) for model in models if isinstance(model.reader, Encoder)
    )
    filled = np.flatnonzero(~corpus.blank[corpus.of_row])
    rows = filled if at_hand else np.sort(fair_rows(now, tuning.SAMPLE, ~corpus.blank))
    moved = defaultdict(list)
    for row, old, new in zip(rows.tolist(), *_labels(now, models, rows, False), strict=True):
        if old != new:
            moved[old, new].append(row)

    def change(pair: tuple[Any, Any]) -> Change:
        docs = dict.fromkeys(np.sort(corpus.of_row[moved[pair]]).tolist())  # in random order
        shown = [Excerpt(**now.excerpt(doc)) for doc in list(docs)[:_EXAMPLES]]
        return Change(*pair, moved[pair], shown)

    changed, duel = sum(map(len, moved.values())), _duel(now, earlier)
    changes = list(map(change, sorted(moved, key=lambda pair: -len(moved[pair]))))
    partial = len(rows) < len(filled)
    among = f"{len(rows):,} texts{' in a random sample' * partial}"
    what = "tags" if project.multi_label else "class"
    summary = (
        f"{changed:,} of the {among} change {what} ({changed / len(rows):.1%}). {_verdict(duel)}"
    )
    return Comparison(len(rows), partial, changed, changes, duel, summary)


def _labels(
    now: Trained, models: tuple[Model, Model], rows: np.ndarray, recheck: bool
) -> list[np.ndarray]:
    """The earlier model's and the new one's, under the names that the classes have today."""

    def today(label: Label) -> Label:
        if isinstance(label, str):
            return now.state.name_today(label) or label
        return Tags(now.state.name_today(name) or name for name in label)

    old, new = (now.decide(rows, recheck, model=model).labels for model in models)
    names = {label: today(label) for label in set(old)}
    return [as_objects([names[label] for label in old]), new]


def _duel(now: Trained, earlier: Model) -> Duel | None:
    sample = Sample.of(now)
    fair = [not earlier.said.taught(now.corpus.texts[label.doc]) for label in sample.labels]
    if not any(fair):
        return None
    labels, weights = as_objects(sample.labels)[fair], predictions(now, sample)[1][fair]
    rows = now.corpus.first_row[[label.doc for label in labels]]
    given = as_objects(list(map(now.state.name, labels)))
    old, new = (each == given for each in _labels(now, (earlier, now.model), rows, True))
    wins = Estimate.of(new[old != new], weights[old != new])  # a sign test
    return Duel(
        Estimate.of(old, weights),
        Estimate.of(new, weights),
        wins.total - wins.right,
        wins.right,
        "new" if wins.low > 0.5 else "old" if wins.high < 0.5 else None,
        fair.count(False),
        sample.out_of_date,
        sample.scope,
    )


def _verdict(duel: Duel | None) -> str:
    if duel is None:
        return "Run an audit to learn which model is right more often."
    said = {
        "new": "The new model is right more often",
        "old": "The earlier model is right more often",
        None: "The audit cannot tell which is better",
    }
    alone = (
        f"{duel.only_new} that only the new one gets right, and {duel.only_old} only the earlier"
    )
    return f"{said[duel.better]}: of its {duel.new.total:,} texts, there are {alone}. {duel.scope}"
