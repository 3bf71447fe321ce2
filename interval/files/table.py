"""The one shape that every file is read into and written from: a Polars frame, with names."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import count
from typing import Any

from interval import limits
from interval.errors import IntervalError, quote, unknown
from interval.files.cells import as_column, as_text, encodable, plain
from interval.text.folding import loose
from interval.text.markup import visible

# What each format's reader gives: the column names, and the rows still to be read.
Stream = tuple[list[str], Iterator[Sequence[Any]]]


def key(name: str) -> str:
    """A column's name without differences of case, spacing and Unicode form."""
    return loose(name.replace("_", " "))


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


def _series(name: str, given: Iterable[Any]) -> Any:
    """Of the type that holds every cell unchanged. Cells of mixed types stay Python's objects."""
    import polars as pl

    cells = list(given)
    if set(map(type, cells)) == {str}:
        with suppress(UnicodeError):
            return pl.Series(name, cells, pl.String)
    cells = list(map(plain, cells))
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) < 2:
        with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            typed = pl.Series(name, cells)
            # Parquet has neither integers of 128 bits nor structures without fields.
            odd = any(kind in str(typed.dtype) for kind in ("Int128", "Object", "Struct({})"))
            if not odd and (
                kinds <= {str, int, float} or as_column(typed.to_list()) == as_column(cells)
            ):
                return typed
    return pl.Series(name, cells, pl.Object)


def portable(series: Any, kind: Any = None) -> Any:
    """In a type that other programs have: `kind`, or else its own. Mixed cells become text, or
    floats if those hold them exactly."""
    import polars as pl

    if series.dtype != pl.Object and kind != pl.String:
        return series if kind is None else series.cast(kind)
    cells = series.to_list()
    numbers = all(type(c) is float or (type(c) is int and abs(c) < 2**53) for c in cells if c)
    if numbers and kind != pl.String:
        with suppress(TypeError):
            return pl.Series(series.name, cells, pl.Float64)
    return pl.Series(series.name, [None if c is None else as_text(c) for c in cells], pl.String)


class Table:
    """Named columns of cells, which keep their types. `start` counts earlier batches' rows."""

    def __init__(
        self, columns: Sequence[str], rows: Iterable[Sequence[Any]], start: int = 0
    ) -> None:
        import polars as pl

        cells = list(zip(*rows, strict=True)) or [()] * len(columns)
        self.frame: Any = pl.DataFrame(list(map(_series, columns, cells)))
        self.start = start

    @classmethod
    def of(cls, series: Iterable[Any], start: int = 0) -> "Table":
        """From Polars series, which are not copied."""
        table, given = cls([], [], start), list(series)
        names = column_names(each.name for each in given)
        table.frame = type(table.frame)([s.alias(n) for s, n in zip(given, names, strict=True)])
        return table

    @property
    def columns(self) -> list[str]:
        return self.frame.columns

    @property
    def rows(self) -> list[list[Any]]:
        return list(map(list, zip(*(each.to_list() for each in self.frame), strict=True)))

    def __len__(self) -> int:
        return self.frame.height

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.columns, self.rows) == (other.columns, other.rows)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows in {quote(self.columns)}>"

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

    def cells(self, name: str | int, step: int = 1) -> list[Any]:
        return self.frame.to_series(self.position(name)).gather_every(step).to_list()

    def column(self, name: str | int) -> list[str]:
        """A column's cells as text, with "" for the empty ones."""
        return as_column(map(plain, self.cells(name)))

    def texts(self, columns: str | Sequence[str], shown: bool = True) -> list[str]:
        """One text for each row: its cells in `columns`, one to a line, and unless `shown` is off,
        as a person sees them."""
        names = [columns] if isinstance(columns, str) else columns
        parts = [map(visible if shown else str, self.column(name)) for name in names]
        joined = ("\n".join(filter(None, cells)) for cells in zip(*parts, strict=True))
        # Fixed-width exports pad with NUL, at which SQLite's search would stop.
        texts = [text.replace("\0", "") for text in joined]
        if texts and shown:
            longest = max(texts, key=len)
            what = f"The text in row {self.start + texts.index(longest) + 1:,}"
            remedy = "Shorten it or split it up."
            limits.check(what, len(longest), limits.TEXT_CHARACTERS, "characters", remedy)
        return texts

    def with_columns(self, added: Mapping[str, Iterable[Any]]) -> "Table":
        """The table with more columns. One of its own in their way becomes NAME_original."""
        columns = self.columns
        for name in added:
            if name in columns:
                columns[columns.index(name)] = unused(f"{name}_original", [*columns, *added])
        own = (each.alias(name) for each, name in zip(self.frame, columns, strict=True))
        return Table.of([*own, *map(_series, added, added.values())], self.start)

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
        typed = list(map(portable, self.frame))
        if kind == "polars":
            return library.DataFrame(typed)
        if kind == "datasets":
            return library.Dataset.from_dict({each.name: each.to_list() for each in typed})

        def column(each: Any) -> Any:  # by itself, pandas rounds whole numbers that have gaps
            gaps = each.dtype.is_integer() and each.has_nulls()
            return library.Series(each.to_list(), dtype=str(each.dtype) if gaps else None)

        return library.DataFrame({each.name: column(each) for each in typed})
