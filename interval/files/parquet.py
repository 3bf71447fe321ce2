"""Reading and writing Parquet, a batch at a time."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from interval.errors import IntervalError
from interval.files.cells import as_text, plain
from interval.files.table import Stream, Table, column_names

_BATCH_ROWS = 50_000


@contextmanager
def _intact(shown: str) -> Iterator[None]:
    from polars.exceptions import PanicException, PolarsError

    try:
        yield
    except (PolarsError, PanicException) as error:
        raise IntervalError(f"{shown} is not a whole Parquet file. Export it again.") from error


def read_parquet(path: Path, shown: str) -> Stream:
    import polars as pl

    with _intact(shown):
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        names, height = scan.collect_schema().names(), scan.select(pl.len()).collect().item()

    def rows() -> Iterator[list[Any]]:
        with _intact(shown):
            for start in range(0, height, _BATCH_ROWS):
                for row in scan.slice(start, _BATCH_ROWS).collect().iter_rows():
                    yield list(map(plain, row))

    return column_names(names), rows()


def _type(cells: list[Any]) -> Any:
    """The Parquet type that holds these cells unchanged, or else String."""
    import polars as pl

    kinds = set(map(type, cells)) - {type(None)}
    if str in kinds or (len(kinds) > 1 and kinds != {int, float}):
        return pl.String
    try:
        series = pl.Series(cells, dtype=pl.Float64 if float in kinds else None)
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        return pl.String
    # Parquet has neither integers of 128 bits nor structures without fields.
    portable = not any(odd in str(series.dtype) for odd in ("Int128", "Object", "Struct({})"))
    return series.dtype if portable and series.to_list() == cells else pl.String


def _common(types: set[Any]) -> Any:
    import polars as pl

    types = types - {pl.Null}
    if types == {pl.Int64, pl.Float64}:
        return pl.Float64
    return types.pop() if len(types) == 1 else pl.String


def write_parquet(path: Path, columns: list[str], tables: Iterable[Table]) -> None:
    """Batches wait on disk, as a column's type is only known once the last has been seen."""
    import polars as pl

    types: list[set[Any]] = [set() for _ in columns]
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        parts = []
        for number, table in enumerate(tables):
            data = [[row[at] for row in table.rows] for at in range(len(columns))]
            for seen, cells in zip(types, data, strict=True):
                seen.add(_type(cells))
            parts.append(Path(scratch, str(number)))
            parts[-1].write_text(json.dumps(data), "ascii")
        schema = dict(zip(columns, map(_common, types), strict=True))
        for part in parts:
            data = json.loads(part.read_text("ascii"))
            for cells, kind in zip(data, schema.values(), strict=True):
                if kind == pl.String:
                    cells[:] = [None if cell is None else as_text(cell) for cell in cells]
            pl.DataFrame(data, schema=schema, orient="col").write_parquet(part)
        with path.open("wb") as file:
            pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(file)
