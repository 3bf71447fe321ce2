"""Reading and writing Parquet, a batch at a time. Columns keep their exact types."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from interval.errors import IntervalError
from interval.files.table import Table, portable


def read_parquet(path: Path, shown: str, rows: int) -> Iterator[Table]:
    import polars as pl

    try:
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        for start in range(0, max(1, scan.select(pl.len()).collect().item()), rows):
            yield Table.of(scan.slice(start, rows).collect(), start)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise IntervalError(f"{shown} is not a whole Parquet file. Export it again.") from error


def write_parquet(path: Path, tables: Iterable[Table]) -> None:
    """Batches wait on disk, as a column's type is only known once the last has been seen."""
    import polars as pl

    seen: dict[str, set[Any]] = {}
    inexact: set[str] = set()  # columns with whole numbers that a float would round

    def common(name: str) -> Any:
        if seen[name] == {pl.Int64, pl.Float64} and name not in inexact:
            return pl.Float64
        kinds = seen[name] - {pl.List(pl.Null)} or seen[name]  # a batch's lists may all be empty
        return next(iter(kinds)) if len(kinds) == 1 else pl.String

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        parts: list[Path] = []
        for table in tables:
            frame = pl.DataFrame(list(map(portable, table.frame)))
            for each in frame:
                seen.setdefault(each.name, set()).update({each.dtype} - {pl.Null})
                if each.dtype == pl.Int64 and (each.cast(pl.Float64).abs() >= 2**53).any():
                    inexact.add(each.name)
            parts.append(Path(scratch, str(len(parts))))
            frame.write_parquet(parts[-1])
        for part in parts:
            frame = pl.read_parquet(part.read_bytes())
            if any(each.dtype != common(each.name) for each in frame):
                pl.DataFrame([portable(s, common(s.name)) for s in frame]).write_parquet(part)
        with path.open("wb") as file:
            pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(file)
