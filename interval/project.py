"""A folder of texts being taught: the Python interface, which the other interfaces call."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from interval import cluster, files
from interval.atomic import replacing
from interval.corpus.incoming import Incoming
from interval.corpus.texts import Corpus
from interval.errors import Conflict, IntervalError, NotFound, quote
from interval.features.settings import AUTO
from interval.history import revising
from interval.history.catch_all import recognise_catch_all
from interval.history.classes import ClassId
from interval.history.events import (
    OWNER,
    Answer,
    Imported,
    Settled,
    Undone,
)
from interval.history.known import KnownRule
from interval.rules import Condition, Rule, matching
from interval.rules.wording import Segment
from interval.store import FILE, Store, require_plain_target, rows, sessions
from interval.store.batches import Batch, listed
from interval.store.invitations import Invitation, Invitations
from interval.task import Label
from interval.teaching import batches, choices, functions, importing, topic_classes, topics
from interval.teaching.auditing import AuditReport, audit
from interval.teaching.current import Current
from interval.teaching.groups import Group, pick_group
from interval.teaching.indexing import Progress
from interval.teaching.queries import Example
from interval.teaching.rulebook import Rulebook
from interval.teaching.session import Session
from interval.teaching.status import Status, status
from interval.teaching.topic_classes import Choice as TopicChoice
from interval.teaching.topics import Topic
from interval.text.folding import loose

if TYPE_CHECKING:  # it loads SciPy, which `status` and `label` have no use for
    from interval.students.explaining import TextExplanation
    from interval.students.model import Model

# The plain values that a project takes and gives, for the interfaces above it.
__all__ = [
    "OWNER",
    "AuditReport",
    "Batch",
    "ClassId",
    "Example",
    "Group",
    "KnownRule",
    "Project",
    "Segment",
    "Status",
    "Topic",
    "TopicChoice",
    "recognise_catch_all",
]

PathLike = str | os.PathLike[str]
Name = str | int  # a class's name, or its `ClassId`
Given = Name | Sequence[Name]  # a text's class, or its tags


def contents(folder: Path) -> str:
    """What a folder holds: a "project", a "model", "nothing" yet, or "other" things."""
    if (folder / FILE).is_file():
        return "project"
    from interval.students.export import is_model

    return "model" if is_model(folder) else "nothing" if importing.is_vacant(folder) else "other"


class Project:
    """Make one with `create` or `open`. Threads and processes may use one project at once."""

    def __init__(self, folder: PathLike, live: bool = False) -> None:
        self.folder = Path(folder).resolve()
        if not (self.folder / FILE).is_file():
            raise NotFound(
                f"There is no project in {quote(str(folder))}. Check the path, or create one "
                "with 'interval new'."
            )
        self.store = Store(self.folder / FILE)
        self.current = Current(self.store, live)  # the source of snapshots
        self.log, self.rules = self.current.log, Rulebook(self.current)
        self.invitations = Invitations(self.store)

    @classmethod
    def create(
        cls,
        folder: PathLike,
        source: Any,
        classes: Mapping[str, str] | Sequence[Any] | Path | None = None,
        seed: int = 0,
        *,
        encoder: str = AUTO,
        prompt_model: str | None = AUTO,
        pipeline: str | None = AUTO,
        language: str = AUTO,
        templates: Mapping[str, Any] | Path | None = None,
        top_k: int = 10,
        topic_encoder: str | None = AUTO,
        catch_all: str | None = importing.RECOGNISED,
        renamed: Mapping[str, str] | None = None,
        multi_label: bool = False,
        **reading: Any,
    ) -> "Project":
        """Import a file, a list of texts or a data frame. `reading` takes text_column,
        label_column, labels, guess_column, guesses, blank_is_none, header, encoding, sheet, and
        batch to name these texts. `renamed` gives the class for labels that call it something else.
        With `multi_label` the classes are tags, and a text has any number of them."""
        importing.require_vacant(Path(folder))
        importing.create(
            Path(folder),
            Incoming.read(source, **reading),
            classes,
            seed,
            catch_all,
            renamed or {},
            multi_label,
            topic_encoder=topic_encoder,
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
        return cls(folder, live)

    def close(self) -> None:
        """Stop background work. Nothing is lost without this."""
        self.current.close()

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Project {str(self.folder)!r} of {len(self):,} texts>"

    def __len__(self) -> int:
        return rows.count_rows(self.store)

    def text(self, text_id: int) -> str:
        corpus = self.current.snapshot().corpus
        return corpus.texts[corpus.doc(text_id)]

    def add_texts(self, source: Any, **reading: Any) -> range:
        """Append another file's rows; returns their ids. `reading` is as in `create`."""
        incoming = Incoming.read(source, prefer=self.store.get("text_columns"), **reading)
        arriving = Corpus.of(incoming.table, incoming.texts)
        with self.log.writing() as (state, said):
            first = len(self)
            for rule in (known.rule for known in state.rules if known.in_use):
                matching.check_columns(rule.condition, arriving)
            said += importing.extend(self.store, incoming, state)
        return range(first, first + len(incoming.texts))

    @property
    def batches(self) -> list[Batch]:
        """The files that the rows came from, oldest first."""
        return listed(self.store)

    def batch(self, name: str | int) -> Batch:
        """By its name, or by its id as a number."""
        return batches.find(self.batches, name)

    def remove_batch(self, batch: str | int | Batch) -> None:
        """Take out its rows, with all that was said of texts that no other batch has. The rows
        after it move up, and so get other ids."""
        with self.log.writing() as (state, said):
            said.append(batches.remove(self.store, state, batch))

    def configure(self, **changes: Any) -> None:
        """Change a model, named as in `create`, or add templates. Answers are kept."""
        settings = self.current.snapshot().settings.changed(**changes)
        with self.log.writing() as (state, _):
            for rule in (known.rule for known in state.rules if known.in_use):
                if faults := matching.faults(rule.condition, settings, state.function_votes):
                    raise Conflict(f"The rule {rule} is in use. Switch it off first. {faults}")
            self.store.set(settings=asdict(settings), revision=self.store.get("revision") + 1)

    def status(self) -> Status:
        return status(self.current)

    def index(
        self, progress: Progress | None = None, engine: str = "local", scheduler: str | None = None
    ) -> None:
        """Compute the features that are missing, here or on a Dask cluster."""
        indexer = self.current.indexer
        with cluster.mapping(engine, scheduler) as mapper:
            usual, indexer.mapper = indexer.mapper, mapper
            try:
                indexer.wait(None, progress)
            finally:
                indexer.mapper = usual

    def wait(self, progress: Progress | None = None) -> None:
        """Return once indexing and training have caught up."""
        if len(self.current.indexed(None, progress).state.classes) >= 2:
            self.model()

    def backup(self, folder: PathLike) -> None:
        """Copy the project, without its caches, to a new folder. It may be in use meanwhile."""
        importing.require_vacant(Path(folder))
        with replacing(Path(folder) / FILE) as draft:
            self.store.copy_to(draft)

    @property
    def classes(self) -> list[str]:
        """The class names, sorted: the order of `predict_proba`."""
        return sorted(self.log.state().classes.names)

    @property
    def multi_label(self) -> bool:
        """Whether the classes are tags."""
        return self.log.state().classes.task.multi_label

    def topics(
        self,
        batch: str | int | None = None,
        count: int | None = None,
        missing: bool = True,
        whole: bool = True,
        progress: Progress | None = None,
    ) -> list[Topic]:
        """The texts' topics, largest first. Once there are classes, only those that fit none or lie
        in the catch-all, unless `missing` is off. Without `whole`, only a sample is read."""
        chosen = None if batch is None else self.batch(batch)
        return topics.find(self.current, chosen, count, missing, whole, progress)

    def name_topics(self, classes: Mapping[str, Any], ignore: Any = ()) -> None:
        """Put a topic, or a list of them, in each class. A new class is described by their phrases,
        and their `examples` get its label. Those of the topics to `ignore` go to the catch-all."""
        with self.log.writing() as (_, said):
            said += topic_classes.naming(self.current.snapshot(), classes, ignore)

    def add_class(self, name: str, description: str = "") -> None:
        with self.log.writing() as (state, said):
            said += state.classes.additions([(name, description)])

    def rename_class(
        self, name: Name, new_name: str | None, description: str | None = None
    ) -> None:
        """Give a class a new name, a new description or both."""
        with self.log.writing() as (state, said):
            old = state.classes.named(name, merged=False)
            new_name = old.name if new_name is None else new_name
            description = old.description if description is None else description
            said.append(state.classes.naming(old.id, new_name, description))

    def merge_classes(self, name: Name, into: Name) -> None:
        with self.log.writing() as (state, said):
            said += choices.merging(state, name, into)

    def set_catch_all(self, name: Name | None) -> None:
        """Say which class is for anything else, or that none is."""
        with self.log.writing() as (state, said):
            said.append(state.classes.choosing_catch_all(name))

    def add_example(self, text: str, label: Name, expert: str = OWNER) -> None:
        """Show what a class's texts are like, with one that need not be among the project's."""
        with self.log.writing() as (state, said):
            said += choices.exemplifying(state, text, label, expert)

    def choose_operating_point(
        self,
        catch: Name | None = None,
        recall: float | None = None,
        review_below: float | None = None,
    ) -> None:
        """Have the model find the share `recall` of the class `catch`, and mark for a person what
        it is less sure of than `review_below`. This replaces the last choice as a whole."""
        with self.log.writing() as (state, said):
            said.append(choices.choosing_point(state, catch, recall, review_below))

    def label(self, text_id: int, label: Given | None, expert: str = OWNER) -> None:
        """Settle a text's label outside any budget: no vote overturns it. None removes it."""
        now = self.current.snapshot()
        doc = now.corpus.doc(text_id)
        with self.log.writing() as (state, said):
            if state.withdrawn != now.state.withdrawn:
                raise Conflict("A batch was removed just now. Look up the text's id again.")
            class_id = None if label is None else state.classes.meant(label)
            said.append(Settled(expert=expert, doc=doc, class_id=class_id))

    @property
    def labels(self) -> dict[int, Label]:
        """The labels given, after undos, by text id. Repeats of a text share its label."""
        now = self.current.snapshot()
        ids = now.corpus.rows(list(now.state.labels))
        pairs = zip(ids.tolist(), now.corpus.of_row[ids].tolist(), strict=True)
        return {row: now.state.name(now.state.labels[doc]) for row, doc in pairs}

    def change_answer(
        self,
        answer_id: int,
        label: Given | None = None,
        verdict: str | None = None,
        expert: str = OWNER,
        session: int | None = None,
    ) -> Answer:
        """Give an answer another class or verdict, free of charge; returns it, with its new id.
        With a `session`, only that session's answers can be changed."""
        with self.log.writing() as (state, said):
            old = revising.find(state, answer_id, session)
            said += revising.revision(state, old, label, verdict, expert)
        versions = (each for each in self.log.state().given.values() if each.place == old.place)
        return next(versions, old)

    def take_back(self, answer_id: int, expert: str = OWNER, session: int | None = None) -> None:
        """Undo any answer. Its session gets the cost back."""
        with self.log.writing() as (state, said):
            said.append(Undone(expert=expert, target=revising.find(state, answer_id, session).id))

    def add_rule(
        self, rule: str | Rule, verdict: str | Group | None = None, group: Group | None = None
    ) -> Rule:
        """Add a rule outside any budget; "always" makes it bind. Given its `group`, in either
        place, the time that it took is recorded."""
        if isinstance(verdict, Group):
            group, verdict = verdict, None
        return self.rules.add(rule, verdict or "written", seconds=_seconds(group)).rule

    def matches(
        self, condition: str | Rule | Condition, progress: Progress | None = None
    ) -> list[int]:
        """The ids of all the texts that a rule or condition holds for."""
        checked = self.current.snapshot().condition(condition)
        return self.current.exact(checked, progress=progress).rows(checked).tolist()

    def group(self, offset: int = 0) -> Group:
        """Five similar texts that are worth a rule."""
        self.current.ready()
        return pick_group(self.current.fitted(), offset)

    def check_function(
        self,
        function: Callable[..., Any],
        group: Group | None = None,
        classes: Sequence[str] | None = None,
    ) -> dict[int, Label | None]:
        """A labelling function's vote on each of a group's texts, or on all. Nothing is saved."""
        applier = functions.Applier(self.current, function, classes)
        return applier.votes(group.text_ids if group else None)

    def add_function(
        self,
        function: Callable[..., Any],
        name: str | None = None,
        group: Group | None = None,
        classes: Sequence[str] | None = None,
    ) -> None:
        """Store a function's votes. It returns a class, a position in `classes`, or None or -1."""
        functions.Applier(self.current, function, classes).save(name, _seconds(group))

    def vote_matrix(self, classes: Sequence[str] | None = None) -> np.ndarray:
        """The rules' votes in Snorkel's form: texts × rules, with -1 where a rule abstains."""
        return functions.vote_matrix(self.current, classes)

    def session(
        self,
        budget: float | None = None,
        expert: str = OWNER,
        recipe: str | None = None,
        **options: Any,
    ) -> Session:
        """Start a session; `options` are those of `teaching.options.Options`."""
        return Session.start(self.current, expert, recipe, budget=budget, **options)

    def invite(self, expert: str, **options: Any) -> tuple[Invitation, str]:
        """A session for someone else, with the token that lets her use it."""
        if loose(expert) in (OWNER, Imported.expert):  # her votes would replace theirs
            raise IntervalError(f"The name {quote(expert)} is taken. Give the expert another.")
        return self.invitations.add(self.session(expert=expert, **options).id)

    def resume(self, session_id: int) -> Session:
        return Session(self.current, session_id)

    def sessions(self) -> list[Session]:
        """Newest first."""
        return list(map(self.resume, sessions.newest_first(self.store)))

    def model(self, student: str = "default") -> "Model":
        """The up-to-date student: "default", "tiny" or "finetune"."""
        return self.current.trained(student).model

    def predict(self, texts: Any) -> list[Any]:
        return self.model().predict(texts)

    def predict_proba(self, texts: Any) -> np.ndarray:
        return self.model().predict_proba(texts)

    def explain(self, text: str, columns: Mapping[str, Any] | None = None) -> "TextExplanation":
        return self.model().explain(text, columns)

    def audit(self, student: str = "default", batch: str | int | None = None) -> AuditReport:
        """The model's accuracy, precision and recall on the labels from `session(audit=True)`, and
        which texts those stand for."""
        chosen = None if batch is None else self.batch(batch)
        now = self.current.trained(student) if self.log.state().tests else self.current.snapshot()
        return audit(now, chosen)

    def export(self, folder: PathLike, student: str = "default", onnx: bool = False) -> None:
        """Write the model, for `interval.load`."""
        from interval.teaching.exporting import export_model

        export_model(self.current, Path(folder), student, onnx)

    def _labelled(
        self, student: str, mapper: cluster.Mapper = starmap, progress: Progress | None = None
    ) -> Iterator[files.Table]:
        from interval.teaching.exporting import labelled_tables

        yield from labelled_tables(self.current.trained(student), self.store, mapper, progress)

    def export_labels(
        self,
        path: PathLike,
        format: str | None = None,
        student: str = "default",
        engine: str = "local",
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Write every row with its label, confidence and source."""
        target, columns = require_plain_target(Path(path)), self.store.get("text_columns")
        with cluster.mapping(engine, scheduler) as mapper:
            files.write_table(
                target, self._labelled(student, mapper, progress), format, text=columns
            )

    def to_frame(self, kind: str = "pandas", student: str = "default") -> Any:
        """The labelled rows for "pandas", "polars" or "datasets"."""
        tables = list(self._labelled(student))
        cells = [row for table in tables for row in table.rows]
        return files.Table(tables[0].columns, cells).to_frame(kind)


def _seconds(group: Group | None) -> float | None:
    return round(time.time() - group.shown_at, 1) if group else None
