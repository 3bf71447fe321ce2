"""Classes. The log refers to them by id, so renaming or merging one loses no answer."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from interval import limits
from interval.errors import IntervalError, quote, unknown
from interval.store import Entry


def loose(name: object) -> str:
    """Names match despite case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def checked_line(what: str, value: object, limit: int = limits.NAME_CHARACTERS) -> str:
    """A name or description as one tidy line."""
    line = " ".join(str(value).split())
    limits.check(f"The {what} {quote(line)}", len(line), limit, "characters", "Shorten it.")
    if value is None or not line or re.search("[\0-\x1f\x7f-\x9f\ud800-\udfff]", line):
        raise IntervalError(f"The {what} {quote(value)} is empty or not printable. Give another.")
    return line


@dataclass(frozen=True)
class Class:
    id: int
    name: str
    description: str = ""

    @property
    def in_words(self) -> str:
        """What the models read: the description, or else the name with its words apart."""
        return self.description or re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", self.name)


@dataclass(frozen=True)
class Classes:
    """The current classes, in the order in which they were added."""

    by_id: Mapping[int, Class] = field(default_factory=dict)
    merged: Mapping[int, int] = field(default_factory=dict)  # former id to current id
    merged_at: int = 0  # the id of the last merge's log entry

    def after(self, entry: Entry) -> "Classes":
        assert entry.class_id is not None
        gone, kept = entry.class_id, entry.target
        if kept is None:
            return replace(self, by_id={**self.by_id, gone: Class(gone, **entry.extra)})
        merged = {old: kept if now == gone else now for old, now in self.merged.items()}
        by_id = {id_: each for id_, each in self.by_id.items() if id_ != gone}
        return Classes(by_id, merged | {gone: kept}, entry.id)

    def __len__(self) -> int:
        return len(self.by_id)

    @cached_property
    def all(self) -> list[Class]:
        return list(self.by_id.values())

    @cached_property
    def names(self) -> list[str]:
        return [each.name for each in self.all]

    @cached_property
    def _positions(self) -> dict[int | None, int]:
        positions: dict[int | None, int] = {id_: at for at, id_ in enumerate(self.by_id)}
        return positions | {old: positions[now] for old, now in self.merged.items()}

    @cached_property
    def _by_name(self) -> dict[str, Class]:
        return {loose(each.name): each for each in self.all}

    def position(self, class_id: int | None) -> int:
        """Where a class, or the one that it was merged into, stands in `all`."""
        return self._positions[class_id]

    def of(self, class_id: int | None) -> Class:
        return self.all[self._positions[class_id]]

    def find(self, name: object) -> Class | None:
        return None if name is None else self._by_name.get(loose(name))

    def named(self, name: object) -> Class:
        if found := self.find(name):
            return found
        raise unknown("class", name, self.names)

    def entry(self, class_id: int, name: object, description: Any, expert: str) -> Entry:
        """The log entry that gives a class this name and description."""
        line = checked_line("class name", name)
        if (taken := self.find(line)) and taken.id != class_id:
            raise IntervalError(
                f"The class name {quote(line)} repeats {quote(taken.name)}. "
                "Give each class its own name, or merge the two."
            )
        described = str(description or "").strip()
        limit = limits.DESCRIPTION_CHARACTERS
        extra = {
            "name": line,
            "description": described and checked_line("description", described, limit),
        }
        return Entry("class", expert, class_id=class_id, extra=extra)

    def additions(self, given: Iterable[tuple[Any, Any]], expert: str) -> list[Entry]:
        """The log entries that add classes with these names and descriptions."""
        pairs = list(given)
        remedy = "Merge some, or check that the right column holds the labels."
        limits.check("The project", len(self) + len(pairs), limits.CLASSES, "classes", remedy)
        classes, entries = self, []
        for name, description in pairs:
            class_id = len(classes) + len(classes.merged)
            entries.append(classes.entry(class_id, name, description, expert))
            classes = classes.after(entries[-1])
        return entries
