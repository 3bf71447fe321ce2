"""A folder of texts being taught: the Python interface, which the other interfaces call."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from interval import cluster, files
from interval.atomic import replacing
from interval.engine import functions, importing
from interval.engine.core import Engine
from interval.engine.groups import Group, pick_group
from interval.engine.indexing import Progress
from interval.engine.state import OWNER
from interval.engine.status import Status, status
from interval.errors import IntervalError, quote
from interval.features.settings import AUTO
from interval.rules import Condition, Rule, matching, parse_condition
from interval.session import Session
from interval.store import FILE, Entry, docs

if TYPE_CHECKING:  # these load SciPy, which `status` and `label` have no use for
    from interval.engine.rulebook import Rulebook
    from interval.engine.training import Students
    from interval.learning.audit import Audit
    from interval.learning.model import Model

PathLike = str | os.PathLike[str]


class Project:
    """Make one with `create` or `open`. Threads and processes may use one project at once."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.folder = engine, engine.folder

    @classmethod
    def create(
        cls,
        folder: PathLike,
        source: Any,
        classes: Mapping[str, str] | Sequence[str] | None = None,
        seed: int = 0,
        *,
        encoder: str = AUTO,
        prompt_model: str | None = AUTO,
        pipeline: str | None = AUTO,
        language: str = AUTO,
        templates: Mapping[str, Any] | None = None,
        top_k: int = 10,
        **reading: Any,
    ) -> "Project":
        """Import a file, a list of texts or a data frame. `reading` takes text_column,
        label_column, labels, header, encoding and sheet."""
        importing.require_vacant(Path(folder))
        importing.create(
            Path(folder),
            importing.Incoming.read(source, **reading),
            classes,
            seed,
            language=language,
            encoder=encoder,
            prompt_model=prompt_model,
            pipeline=pipeline,
            templates=templates,
            top_k=top_k,
        )
        return cls.open(folder)

    @classmethod
    def open(cls, folder: PathLike, live: bool = False) -> "Project":
        """`live` suits a person waiting: it uses what is ready and does the rest meanwhile."""
        return cls(Engine(Path(folder), live))

    def close(self) -> None:
        """Stop background work. Nothing is lost without this."""
        if "students" in self.__dict__:
            self.students.close()
        self.engine.close()

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Project {str(self.folder)!r} of {len(self):,} texts>"

    def __len__(self) -> int:
        return docs.count_rows(self.engine.store)

    def text(self, text_id: int) -> str:
        texts = self.engine.library().docs
        return texts.texts[texts.doc(text_id)]

    def add_texts(self, source: Any, **reading: Any) -> range:
        """Append another file's rows; returns their ids."""
        store = self.engine.store
        incoming = importing.Incoming.read(source, prefer=store.get("text_columns"), **reading)
        with self.engine.writing() as (state, entries):
            first = len(self)
            entries += importing.extend(store, incoming, state.classes)
        return range(first, first + len(incoming.texts))

    def configure(self, **changes: Any) -> None:
        """Change the encoder, prompt_model or pipeline, or add templates. Answers are kept."""
        engine = self.engine
        settings = engine.library().settings.changed(**changes)
        with engine.writing() as (state, _):
            for condition in state.seen_conditions:
                matching.check(parse_condition(condition), settings, state.function_votes)
            engine.store.set(settings=asdict(settings), revision=engine.store.get("revision") + 1)

    def status(self) -> Status:
        return status(self.engine)

    def index(
        self, progress: Progress | None = None, engine: str = "local", scheduler: str | None = None
    ) -> None:
        """Compute the features that are missing, here or on a Dask cluster."""
        indexer = self.engine.indexer
        with cluster.mapping(engine, scheduler) as mapper:
            usual, indexer.mapper = indexer.mapper, mapper
            try:
                indexer.wait(None, progress)
            finally:
                indexer.mapper = usual

    def wait(self, progress: Progress | None = None) -> None:
        """Return once indexing and training have caught up."""
        self.engine.pool(None, progress)
        if len(self.classes) >= 2:
            self.model()

    def backup(self, folder: PathLike) -> None:
        """Copy the project, without its caches, to a new folder. It may be in use meanwhile."""
        importing.require_vacant(Path(folder))
        with replacing(Path(folder) / FILE) as draft:
            self.engine.store.copy_to(draft)

    @property
    def classes(self) -> list[str]:
        """The class names, sorted: the order of `predict_proba`."""
        return sorted(self.engine.state().classes.names)

    def add_class(self, name: str, description: str = "") -> None:
        with self.engine.writing() as (state, entries):
            entries += state.classes.additions([(name, description)], OWNER)

    def rename_class(self, name: str, new_name: str | None, description: str | None = None) -> None:
        """Give a class a new name, a new description or both."""
        with self.engine.writing() as (state, entries):
            old = state.classes.named(name)
            new_name = old.name if new_name is None else new_name
            description = old.description if description is None else description
            entries.append(state.classes.entry(old.id, new_name, description, OWNER))

    def merge_classes(self, name: str, into: str) -> None:
        with self.engine.writing() as (state, entries):
            gone, kept = state.classes.named(name), state.classes.named(into)
            if gone == kept or len(state.classes) <= 2:
                raise IntervalError(
                    f"Cannot merge {quote(name)} into {quote(into)}. Choose two different "
                    "classes, and keep at least two."
                )
            entries.append(Entry("merge", OWNER, class_id=gone.id, target=kept.id))

    def label(self, text_id: int, label: str | None, expert: str = OWNER) -> None:
        """Label a text outside any budget, whatever it had before. None removes its label."""
        doc = self.engine.library().docs.doc(text_id)
        with self.engine.writing() as (state, entries):
            class_id = None if label is None else state.classes.named(label).id
            entries.append(Entry("settle", expert, doc, class_id))

    @property
    def labels(self) -> dict[int, str]:
        """The labels given, after undos, by text id. Repeats of a text share its label."""
        state, texts = self.engine.state(), self.engine.library().docs
        rows = texts.rows(list(state.labels))
        pairs = zip(rows.tolist(), texts.of_row[rows].tolist(), strict=True)
        return {row: state.classes.of(state.labels[doc].class_id).name for row, doc in pairs}

    @cached_property
    def rules(self) -> "Rulebook":
        from interval.engine.rulebook import Rulebook

        return Rulebook(self.engine)

    def add_rule(self, rule: str | Rule, group: Group | None = None) -> Rule:
        """Add a rule outside any budget. Given its `group`, the time that it took is recorded."""
        return self.rules.add(rule, seconds=_seconds(group)).rule

    def matches(self, condition: str | Rule | Condition) -> list[int]:
        """The ids of all the texts that a rule or condition holds for."""
        found, _ = self.engine.match(self.engine.condition(condition))
        return self.engine.library().docs.rows(found).tolist()

    def group(self, offset: int = 0) -> Group:
        """Five similar texts that are worth a rule."""
        return pick_group(self.engine, offset)

    def check_function(
        self,
        function: Callable[..., Any],
        group: Group | None = None,
        classes: Sequence[str] | None = None,
    ) -> dict[int, str | None]:
        """A labelling function's vote on each of a group's texts, or on all. Nothing is saved."""
        return functions.Applier(self.engine, function, classes).votes(
            group.text_ids if group else None
        )

    def add_function(
        self,
        function: Callable[..., Any],
        name: str | None = None,
        group: Group | None = None,
        classes: Sequence[str] | None = None,
    ) -> None:
        """Store a function's votes. It returns a class, a position in `classes`, or None or -1."""
        functions.Applier(self.engine, function, classes).save(name, OWNER, _seconds(group))

    def vote_matrix(self, classes: Sequence[str] | None = None) -> np.ndarray:
        """The rules' votes in Snorkel's form: texts × rules, with -1 where a rule abstains."""
        return functions.vote_matrix(self.engine, classes)

    def session(
        self,
        budget: float | None = None,
        expert: str = OWNER,
        recipe: str | None = None,
        **options: Any,
    ) -> Session:
        """Start a session; `options` are those of `engine.options.Options`."""
        return Session.start(self.engine, expert, recipe, budget=budget, **options)

    def resume(self, session_id: int) -> Session:
        return Session(self.engine, session_id)

    @cached_property
    def students(self) -> "Students":
        from interval.engine.training import Students

        return Students(self.engine)

    def model(self, student: str = "default") -> "Model":
        """The up-to-date student: "default", "tiny" or "finetune"."""
        return self.students.get(student)

    def predict(self, texts: Any) -> list[str]:
        return self.model().predict(texts)

    def predict_proba(self, texts: Any) -> np.ndarray:
        return self.model().predict_proba(texts)

    def audit(self, student: str = "default") -> "Audit":
        """The model's accuracy and precision on the labels from `session(audit=True)`."""
        return self.students.audit(student)

    def export(self, folder: PathLike, student: str = "default", onnx: bool = False) -> None:
        """Write the model, for `interval.load`."""
        from interval.engine.exporting import export_model

        export_model(self.engine, self.students, Path(folder), student, onnx)

    def export_labels(
        self, path: PathLike, format: str | None = None, student: str = "default"
    ) -> None:
        """Write every row with its label, confidence and source."""
        from interval.engine.exporting import export_labels

        export_labels(self.engine, self.students, Path(path), format, student)

    def to_frame(self, kind: str = "pandas", student: str = "default") -> Any:
        """The labelled rows for "pandas", "polars" or "datasets"."""
        from interval.engine.exporting import labelled_tables

        tables = list(labelled_tables(self.engine, self.students, student))
        rows = [row for table in tables for row in table.rows]
        return files.Table(tables[0].columns, rows).to_frame(kind)


def _seconds(group: Group | None) -> float | None:
    return round(time.time() - group.shown_at, 1) if group else None
