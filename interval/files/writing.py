"""Writing tables, a batch at a time, so that a file appears whole or not at all."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from interval.atomic import replacing
from interval.errors import IntervalError, quote, unknown
from interval.files.cells import FORMULA, LIVE_FORMULA, as_column, as_json, as_text, escape
from interval.files.labels import guessed_rows
from interval.files.parquet import write_parquet
from interval.files.prose import text_columns
from interval.files.table import Table
from interval.files.tools import TOOLS, Record
from interval.files.workbook import write_workbook

_BY_EXTENSION = ("csv", "tsv", "xlsx", "jsonl", "json", "parquet")
FORMATS = (*_BY_EXTENSION, *TOOLS)


def _write_delimited(path: Path, separator: str, rows: Iterable[list[Any]], bom: bool) -> None:
    with path.open("w", encoding="utf-8-sig" if bom else "utf-8", newline="") as file:
        formula = FORMULA if bom else LIVE_FORMULA
        cells = ([escape(as_text(cell), formula) for cell in row] for row in rows)
        csv.writer(file, delimiter=separator).writerows(cells)


def _write_json(path: Path, records: Iterable[Record], as_list: bool) -> None:
    lines = map(as_json, records)
    with path.open("w", encoding="utf-8", newline="") as file:
        if as_list:
            file.write("[")
            file.writelines(f"{',' if at else ''}\n{line}" for at, line in enumerate(lines))
            file.write("\n]\n")
        else:
            file.writelines(f"{line}\n" for line in lines)


def _for_tool(tool: str, table: Table, texts: list[str], label: str | None) -> Iterator[Record]:
    cells = table.cells(label) if label else [""] * len(table)
    labels = [cell if isinstance(cell, list) else as_column([cell])[0] for cell in cells]
    used = {table.position(name) for name in [*texts, label] if name}
    rest = [(at, name) for at, name in enumerate(table.columns) if at not in used]
    guessed = guessed_rows(table, label) if label else [False] * len(table)
    others = ({name: row[at] for at, name in rest} for row in table.rows)
    return map(TOOLS[tool], table.texts(texts, shown=False), labels, guessed, others)


def _joined(rows: Iterable[list[Any]], at: int) -> Iterator[list[Any]]:
    """With the tags in one column as people write them in a spreadsheet."""
    for row in rows:
        if isinstance(tags := row[at], list) and "|" not in "".join(map(str, tags)):
            row[at] = "|".join(map(str, tags))
        yield row


def _alike(first: Table, rest: Iterable[Table]) -> Iterator[Table]:
    for table in chain([first], rest):
        if table.columns != first.columns:
            raise IntervalError(
                f"Cannot write the columns {quote(table.columns)} below {quote(first.columns)}. "
                "Give tables with the same columns."
            )
        yield table


def _format(path: Path, format: str | None) -> str:
    if path.is_dir():
        raise IntervalError(f"{quote(str(path))} is a folder. Give a file name, such as out.csv.")
    if format is not None and format.lower() not in FORMATS:
        raise unknown("format", format, FORMATS)
    if format is None and path.suffix[1:].lower() not in _BY_EXTENSION:
        endings = ", ".join(f".{extension}" for extension in _BY_EXTENSION)
        raise IntervalError(f"Cannot tell the format of {quote(path.name)}. End it in {endings}.")
    return (format or path.suffix[1:]).lower()


def write_table(
    path: str | os.PathLike[str],
    tables: Table | Iterable[Table],
    format: str | None = None,
    *,
    text: str | Sequence[str] | None = None,
    label: str | None = "label",
    bom: bool = True,
) -> None:
    """Write tables with the same columns as one file, in `format` or as its extension says.

    `text` and `label` name the columns for Label Studio, Prodigy and doccano; a spreadsheet joins
    the tags in `label`. `bom` makes a CSV fit for Excel. Without it, the file is for programs, and
    only a live formula is escaped.
    """
    format = _format(Path(path), format)
    given = iter([tables] if isinstance(tables, Table) else tables)
    first = next(given, Table(["text"], []))
    columns, batches = first.columns, _alike(first, given)
    rows: Iterable[list[Any]] = (row for table in batches for row in table.rows)
    if label in columns and format in ("csv", "tsv", "xlsx"):
        rows = _joined(rows, columns.index(label))
    with replacing(path) as draft:
        if format in ("csv", "tsv"):
            _write_delimited(draft, "," if format == "csv" else "\t", chain([columns], rows), bom)
        elif format == "xlsx":
            write_workbook(draft, columns, rows)
        elif format == "parquet":
            write_parquet(draft, batches)
        elif format in TOOLS:
            texts = text_columns(first, text, exclude=[label] if label else [])
            records = (r for table in batches for r in _for_tool(format, table, texts, label))
            _write_json(draft, records, as_list=format == "label-studio")
        else:
            records = (dict(zip(columns, row, strict=True)) for row in rows)
            _write_json(draft, records, as_list=format == "json")
