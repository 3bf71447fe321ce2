"""The one reader: it tells what a source is and hands it to that format's module."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from interval.errors import IntervalError, quote
from interval.files import archives
from interval.files.cells import encodable
from interval.files.decoding import TextFile, existing, readable
from interval.files.delimited import read_delimited
from interval.files.parquet import read_parquet
from interval.files.records import LINE_SUFFIXES, looks_like_json, read_json, read_object
from interval.files.table import Stream, Table
from interval.files.workbook import read_workbook

BATCH_ROWS = 10_000
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain xlsx or CSV",
    b"\x1f\x8b": "compressed. Unpack it first",
    b"%PDF-": "a PDF document. Save its texts as CSV or xlsx",
    b"{\\rtf": "a rich-text document. Save it as plain text",
    b"SQLite format 3\0": "a database. Export its texts as CSV",
    b"<!doctype html": "a web page. Download the file itself, or save the table as CSV",
    b"<?xml": "an XML document. Save its texts as CSV or xlsx",
}


class _How(NamedTuple):
    rows: int
    header: bool | None
    encoding: str | None
    sheet: str | int | None
    hints: Sequence[str]


def natural(name: str) -> list[Any]:
    """Orders 2.txt before 10.txt, as file managers do."""
    parts = re.split(r"([0-9]{1,100})", name)
    return [[int(part) if at % 2 else part.casefold() for at, part in enumerate(parts)], name]


def _read_folder(folder: Path, shown: str, encoding: str | None) -> Stream:
    """A row for each .txt file. Where they lie in subfolders, those often name the classes."""
    found = (p.relative_to(folder) for p in folder.rglob("*.[tT][xX][tT]") if p.is_file())
    files = [p for p in found if not any(n[0] == "." for n in p.parts)]
    files.sort(key=lambda file: natural(file.as_posix()))
    if not files:
        raise IntervalError(f"The folder {shown} has no .txt files. Name a file inside it.")
    columns = ["file", "text", "folder"][: 3 if any(file.parent.name for file in files) else 2]

    def row(file: Path) -> list[str]:
        name = encodable(file.as_posix())
        text = TextFile.open(folder / file, quote(name), encoding).text().strip()
        return [name, text, name.rpartition("/")[0]][: len(columns)]

    return columns, map(row, files)


def _read_file(path: Path, shown: str, suffix: str, how: _How) -> Iterator[Table]:
    if not path.is_file():
        raise IntervalError(f"{shown} is a pipe or device. Save its contents to a file first.")
    with path.open("rb") as raw:
        start = raw.read(32)
    # Contents come before names: people rename files to get them past a filter.
    if start.startswith(b"PK\x03\x04") and archives.is_workbook(path, shown):
        yield from _batches(
            read_workbook(path, shown, how.sheet, how.header, how.hints), how, shown
        )
    elif start.startswith(b"PK\x03\x04"):
        with archives.unpacked(path, shown, how.sheet) as file:
            yield from _batches(_read_text(file, shown, file.suffix.lower(), how), how, shown)
    elif start.startswith(b"PAR1\x15") or suffix == ".parquet":
        yield from read_parquet(path, shown, how.rows)
    else:
        for mark, kind in _OTHER_FILES.items():
            if start.lower().startswith(mark.lower()):
                raise IntervalError(f"{shown} is {kind}.")
        if suffix == ".xlsx" and start:
            raise IntervalError(f"{shown} is not an xlsx workbook. If it is text, name it .csv.")
        yield from _batches(_read_text(path, shown, suffix, how), how, shown)


def _read_text(path: Path, shown: str, suffix: str, how: _How) -> Stream:
    file = TextFile.open(path, shown, how.encoding)
    if suffix in (".json", *LINE_SUFFIXES) or looks_like_json(file):
        return read_json(file, suffix)
    return read_delimited(file, suffix, how.header, how.hints)


def _batches(stream: Stream, how: _How, shown: str) -> Iterator[Table]:
    (columns, rows), start = stream, 0
    if not columns:
        raise IntervalError(f"{shown} is empty. Give a file with one text in each row.")
    while (batch := list(islice(rows, how.rows))) or not start:
        yield Table(columns, batch, start)
        start += how.rows


def read_batches(
    source: Any,
    *,
    rows: int = BATCH_ROWS,
    name: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    hints: Sequence[str] = (),
) -> Iterator[Table]:
    """`read_table` in parts of `rows` rows, all with the same columns. There is at least one."""
    if rows < 1:
        raise IntervalError(f"A batch cannot have {quote(rows)} rows. Give 1 or more.")
    how = _How(rows, header, encoding, sheet, [str(hint) for hint in hints if hint])
    if not isinstance(source, str | os.PathLike):
        columns, stream = read_object(source)
        yield from _batches((columns or ["text"], stream), how, "")
        return
    path, shown = existing(source)
    shown = quote(name) if name else shown
    with readable(shown):
        if path.is_dir():
            yield from _batches(_read_folder(path, shown, encoding), how, shown)
        else:
            yield from _read_file(path, shown, Path(name or path).suffix.lower(), how)


def read_table(
    source: Any,
    *,
    name: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    hints: Sequence[str] = (),
) -> Table:
    """The table in a local file or folder, a list, a data frame or a Hugging Face Dataset.

    `name` is the user's name for a file that was saved under another. `hints` are column
    names that the user gave, which help to recognise a header.
    """
    (table,) = read_batches(
        source, rows=2**31, name=name, header=header, encoding=encoding, sheet=sheet, hints=hints
    )
    return table
