"""Classes. The log refers to them by id, so renaming or merging one loses no answer."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from interval import limits
from interval.errors import IntervalError, NotFound, quote, unknown
from interval.history.catch_all import recognise_catch_all
from interval.history.events import CatchAllChosen, ClassNamed, Ids, Merged, TagsChosen
from interval.task import ONE_CLASS, TAGS, Label, Tags, Task
from interval.text.folding import loose, spelling


def checked_line(what: str, value: object, limit: int = limits.NAME_CHARACTERS) -> str:
    """A name or description as one tidy line."""
    line = " ".join(str(value).split())
    limits.check(f"The {what} {quote(line)}", len(line), limit, "characters", "Shorten it.")
    if value is None or not line or re.search("[\0-\x1f\x7f-\x9f\ud800-\udfff]", line):
        raise IntervalError(f"The {what} {quote(value)} is empty or not printable. Give another.")
    return line


class ClassId(int):
    """A class's id, where a name is also taken. A plain number there is the name of a class."""


@dataclass(frozen=True)
class Class:
    id: ClassId
    name: str
    description: str = ""


@dataclass(frozen=True)
class Classes:
    """The current classes, in the order in which they were added."""

    by_id: Mapping[int, Class] = field(default_factory=dict)
    merged: Mapping[int, int] = field(default_factory=dict)  # former id to current id
    grown_at: Mapping[int, int] = field(default_factory=dict)  # by class: its last merge's event
    version: int = 0  # the id of the last event that changed them
    chosen: CatchAllChosen | None = None
    task: Task = ONE_CLASS

    @classmethod
    def called(cls, names: Iterable[str]) -> "Classes":
        return cls({at: Class(ClassId(at), name) for at, name in enumerate(names)})

    def after(self, event: ClassNamed | Merged | CatchAllChosen | TagsChosen) -> "Classes":
        if isinstance(event, TagsChosen):
            return replace(self, task=TAGS)
        if isinstance(event, CatchAllChosen):
            return replace(self, chosen=event, version=event.id)
        if isinstance(event, ClassNamed):
            named = Class(ClassId(event.class_id), event.name, event.description)
            return replace(self, by_id={**self.by_id, named.id: named}, version=event.id)
        gone, kept = event.class_id, event.into
        merged = {old: kept if now == gone else now for old, now in self.merged.items()}
        by_id = {id_: each for id_, each in self.by_id.items() if id_ != gone}
        grown_at = {**self.grown_at, kept: event.id}
        return Classes(by_id, merged | {gone: kept}, grown_at, event.id, self.chosen, self.task)

    def __len__(self) -> int:
        return len(self.by_id)

    @cached_property
    def all(self) -> list[Class]:
        return list(self.by_id.values())

    @cached_property
    def names(self) -> list[str]:
        return [each.name for each in self.all]

    @cached_property
    def in_words(self) -> list[str]:
        """What the models read: each description, or else the name with its words apart."""
        return [c.description or re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", c.name) for c in self.all]

    @cached_property
    def catch_all(self) -> Class | None:
        """The class for anything else. Among tags, that is to have none."""
        if self.task.multi_label:
            return None
        if self.chosen:
            return None if self.chosen.class_id is None else self.of(self.chosen.class_id)
        found = recognise_catch_all([(each.name, each.description) for each in self.all])
        return None if found is None else self.all[found]

    @cached_property
    def _positions(self) -> dict[int | None, int]:
        positions: dict[int | None, int] = {id_: at for at, id_ in enumerate(self.by_id)}
        return positions | {old: positions[now] for old, now in self.merged.items()}

    @cached_property
    def _by_name(self) -> list[tuple[Callable[[object], str], dict[str, Class]]]:
        """From the strictest way to compare names to the loosest."""
        return [
            (way, {way(each.name): each for each in self.all}) for way in (str, loose, spelling)
        ]

    @cached_property
    def _taken(self) -> dict[str, Class]:
        return {loose(each.name): each for each in self.all}

    def position(self, class_id: int | None) -> int:
        """Where a class, or the one that it was merged into, stands in `all`."""
        return self._positions[class_id]

    def of(self, class_id: int | None) -> Class:
        return self.all[self._positions[class_id]]

    def each(self, said: Ids | None) -> list[Class]:
        """The classes of an answer, as they are today."""
        return list(dict.fromkeys(map(self.of, said if isinstance(said, list) else [said])))

    def ids(self, said: Ids) -> Ids:
        return sorted(c.id for c in self.each(said)) if isinstance(said, list) else self.of(said).id

    def label(self, said: Ids | None) -> Label:
        if isinstance(said, list):
            return Tags(each.name for each in self.each(said))
        return self.of(said).name

    def answers(self, said: Iterable[Ids | None]) -> np.ndarray:
        """In the form that the task computes with."""
        positions = [[self.position(each.id) for each in self.each(own)] for own in said]
        return self.task.answers(positions, len(self))

    def meant(self, given: Any) -> Ids:
        """An answer about a text: a name or a `ClassId` or, for tags, any number of them."""
        several = isinstance(given, list | tuple | set | frozenset | np.ndarray)
        if self.task.multi_label:
            return sorted({self.named(each).id for each in (given if several else [given])})
        if several:
            raise IntervalError(
                f"The label is {quote(given)}, but each text has one class here. Give one, or "
                "start a project of tags."
            )
        return self.named(given).id

    def check_verdict(self, verdict: object, among: Iterable[str]) -> None:
        """Only a tag can be forbidden: a text must have some class."""
        allowed = [each for each in among if each != "never"] + ["never"] * self.task.multi_label
        if verdict not in allowed:
            raise unknown("verdict", verdict, allowed)

    def find(self, name: object) -> Class | None:
        found = (table.get(way(name)) for way, table in self._by_name)
        return None if name is None else next(filter(None, found), None)

    def name_of(self, label: str) -> str | None:
        return found.name if (found := self.find(label)) else None

    def named(self, name: object, merged: bool = True) -> Class:
        """The class with this name or `ClassId`. An id follows its class if that was `merged`."""
        if isinstance(name, ClassId):
            if name not in (self._positions if merged else self.by_id):
                raise NotFound(f"There is no class {name}. List the classes to see their ids.")
            return self.of(name)
        if found := self.find(name):
            return found
        raise unknown("class", name, self.names)

    def naming(self, class_id: int, name: object, description: Any) -> ClassNamed:
        """The event that gives a class this name and description."""
        line = checked_line("class name", name)
        if (taken := self._taken.get(loose(line))) and taken.id != class_id:
            raise IntervalError(
                f"The class name {quote(line)} repeats {quote(taken.name)}. "
                "Give each class its own name, or merge the two."
            )
        if described := str(description or "").strip():
            described = checked_line("description", described, limits.DESCRIPTION_CHARACTERS)
        return ClassNamed(class_id=class_id, name=line, description=described)

    def choosing_catch_all(self, name: object) -> CatchAllChosen:
        if name is not None and self.task.multi_label:
            raise IntervalError("Tags have no catch-all. Give a text that fits none no tag.")
        return CatchAllChosen(class_id=None if name is None else self.named(name).id)

    def additions(self, given: Iterable[tuple[Any, Any]]) -> list[ClassNamed]:
        """The events that add classes with these names and descriptions."""
        pairs = list(given)
        remedy = "Merge some, or check that the right column holds the labels."
        limits.check("The project", len(self) + len(pairs), limits.CLASSES, "classes", remedy)
        classes, events = self, []
        for name, description in pairs:
            events.append(classes.naming(len(classes) + len(classes.merged), name, description))
            classes = classes.after(events[-1])
        return events
