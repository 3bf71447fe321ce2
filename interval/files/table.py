"""The one shape that every file is read into and written from."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from itertools import count
from typing import Any

from interval import limits
from interval.errors import IntervalError, quote, unknown
from interval.files.cells import as_text, encodable, plain

# What each format's reader gives: the column names, and the rows still to be read.
Stream = tuple[list[str], Iterator[list[Any]]]


def key(name: str) -> str:
    """A column's name without differences of case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def unused(name: str, taken: Collection[str]) -> str:
    """`name`, or else the first of name_2, name_3… that is free."""
    if name not in taken:
        return name
    return next(free for n in count(2) if (free := f"{name}_{n}") not in taken)


def column_names(given: Iterable[object]) -> list[str]:
    """Unique names, with column_N for those left blank."""
    names: dict[str, None] = {}
    for position, name in enumerate(given, 1):
        names[unused(encodable(str(name)).strip() or f"column_{position}", names)] = None
    return list(names)


def as_column(cells: Iterable[Any]) -> list[str]:
    # Frames turn whole numbers into floats when some are missing: class 1 is not "1.0".
    return [as_text(int(c) if type(c) is float and c.is_integer() else c) for c in cells]


def _typed(cells: list[Any]) -> list[Any]:
    """A frame's column has one type, so one that mixes them becomes text."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {int, float}:
        return [None if cell is None else float(cell) for cell in cells]
    if len(kinds) > 1 or kinds == {str}:
        return [None if cell is None else as_text(cell) for cell in cells]
    return cells


@dataclass(frozen=True)
class Table:
    """Named columns and rows of JSON values. `start` counts the rows of earlier batches."""

    columns: list[str]
    rows: list[list[Any]] = field(repr=False)
    start: int = field(default=0, compare=False)

    def __len__(self) -> int:
        return len(self.rows)

    def position(self, name: str | int) -> int:
        """Where a column is, from 0, given its name or its number from 1."""
        if name in self.columns:
            return self.columns.index(str(name))
        keys, wanted = list(map(key, self.columns)), key(str(name))
        numbers = [str(n + 1) for n in range(len(keys))]
        for choices in (keys, numbers):
            if wanted in choices:
                return choices.index(wanted)
        raise unknown("column", name, self.columns)

    def column(self, name: str | int) -> list[str]:
        """A column's cells as text, with "" for the empty ones."""
        at = self.position(name)
        return as_column(row[at] for row in self.rows)

    def texts(self, columns: str | Sequence[str]) -> list[str]:
        """One text for each row: its cells in `columns`, one to a line."""
        parts = [self.column(name) for name in ([columns] if isinstance(columns, str) else columns)]
        joined = ("\n".join(filter(None, cells)) for cells in zip(*parts, strict=True))
        # Fixed-width exports pad with NUL, at which SQLite's search would stop.
        texts = [text.replace("\0", "") for text in joined]
        if texts:
            longest = max(texts, key=len)
            what = f"The text in row {self.start + texts.index(longest) + 1:,}"
            remedy = "Shorten it or split it up."
            limits.check(what, len(longest), limits.TEXT_CHARACTERS, "characters", remedy)
        return texts

    def with_columns(self, added: Mapping[str, Iterable[Any]]) -> "Table":
        """The table with more columns. One of its own in their way becomes NAME_original."""
        columns = list(self.columns)
        for name in added:
            if name in columns:
                columns[columns.index(name)] = unused(f"{name}_original", [*columns, *added])
        values = [map(plain, cells) for cells in added.values()]
        rows = [row + cells for row, *cells in zip(self.rows, *values, strict=True)]
        return Table([*columns, *added], rows, self.start)

    def to_frame(self, kind: str = "pandas") -> Any:
        """The table as a "pandas" or "polars" frame, or as a Hugging Face "datasets" Dataset."""
        if kind not in (kinds := ("pandas", "polars", "datasets")):
            raise unknown("kind of frame", kind, kinds)
        try:
            library = import_module(kind)
        except ImportError:
            raise IntervalError(
                f"The package {quote(kind)} is not installed. Run 'pip install {kind}'."
            ) from None
        data = {
            name: _typed([row[at] for row in self.rows]) for at, name in enumerate(self.columns)
        }
        if kind == "datasets":
            return library.Dataset.from_dict(data)
        return library.DataFrame(data, **({"strict": False} if kind == "polars" else {}))
