"""Zip files: telling a workbook from a packed table, and refusing one that is too large."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree import ElementTree

from interval import limits
from interval.errors import AmbiguousSheet, IntervalError, unknown

USE_CSV = "Use CSV or Parquet instead."
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".txt")
# The reader takes 32 bytes for each cell up to the furthest one in use, however few are filled.
_CELLS = limits.WORKBOOK_BYTES // 32
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^<>]*?\br=["']([A-Z]+)(\d{1,9})["'][^<>/]*>""")
_DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, EOFError, RuntimeError, ValueError)


@contextmanager
def intact(shown: str, *more: type[Exception]) -> Iterator[None]:
    faults: tuple[type[Exception], ...] = (*_DAMAGE, ElementTree.ParseError, *more)
    try:
        yield
    except faults as error:
        raise IntervalError(
            f"{shown} is damaged, or holds no table. Save it again as xlsx or CSV."
        ) from error


def _check(shown: str, size: int) -> None:
    limits.check(f"Unpacked, {shown}", size, limits.WORKBOOK_BYTES, "bytes", USE_CSV)


def is_workbook(path: Path, shown: str) -> bool:
    with intact(shown), zipfile.ZipFile(path) as archive:
        _check(shown, sum(part.file_size for part in archive.infolist()))
        return "xl/workbook.xml" in archive.namelist()


@contextmanager
def unpacked(path: Path, shown: str, name: str | int | None) -> Iterator[Path]:
    """The table in a zip file such as doccano's; among several, the one with this name."""
    with tempfile.TemporaryDirectory() as scratch:
        with intact(shown), zipfile.ZipFile(path) as archive:
            paths = (PurePosixPath(each) for each in archive.namelist())
            tables = [str(p) for p in paths if p.suffix.lower() in _TABLES and p.name[0] != "."]
            if name is None and tables[1:]:
                raise AmbiguousSheet(tables, shown)
            if name is not None and name not in tables:
                raise unknown("sheet", name, tables)
            chosen = str(name or tables[0])
            file = Path(scratch, f"table{PurePosixPath(chosen).suffix}")
            with archive.open(chosen) as packed, file.open("wb") as copy:
                shutil.copyfileobj(packed, copy)
        yield file


@contextmanager
def unpacked_folder(path: Path, shown: str, marker: str) -> Iterator[Path]:
    """The folder in a zip file that holds a file called `marker`. Any other path stays as it is."""
    if not path.is_file():
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                size = sum(part.file_size for part in archive.infolist())
                limits.check(
                    f"Unpacked, {shown}", size, limits.WORKBOOK_BYTES, "bytes", "Unzip it."
                )
                archive.extractall(scratch)
            found = min(Path(scratch).rglob(marker), key=lambda file: len(file.parts))
        except (*_DAMAGE, NotADirectoryError, IsADirectoryError, FileExistsError) as error:
            raise IntervalError(
                f"{shown} is not a zip file with a model in it. Give the one that was downloaded."
            ) from error
        yield found.parent


def _span(part: IO[bytes]) -> int:
    """The number of cells from A1 to the last row and column in use."""
    rows, letters, tail = 0, {b""}, b""
    while block := part.read(1 << 20):
        if cells := _FILLED_CELL.findall(tail + block):
            letters.update(column for column, _ in cells)
            rows = max(rows, *(int(row) for _, row in cells))
        tail = block[-200:]
    last = max(letters, key=lambda column: (len(column), column))[:7]
    return rows * sum((letter - 64) * 26**n for n, letter in enumerate(reversed(last)))


def _elements(part: IO[bytes], tag: str) -> Iterator[ElementTree.Element]:
    for _, element in ElementTree.iterparse(part):
        if element.tag.rpartition("}")[2] == tag:
            yield element
            element.clear()


def check_workbook(path: Path, shown: str) -> None:
    """Refuse one that would exhaust memory, although its parts are small."""
    with zipfile.ZipFile(path) as archive:
        lengths: list[int] = []
        for name in archive.namelist():
            if name.lower().endswith("sharedstrings.xml"):
                strings = _elements(archive.open(name), "si")
                lengths += (sum(map(len, string.itertext())) for string in strings)
        # Reading each part to its end also exposes one that understates its size.
        for part in archive.infolist():
            remedy = "Delete stray cells far from the table, or save it as CSV."
            span = _span(archive.open(part))
            limits.check(f"A sheet of {shown}", span, _CELLS, "cells", remedy)
            # A string is stored once, but is unpacked for each cell that refers to it.
            if span * max(lengths, default=0) > limits.WORKBOOK_BYTES:
                cells = (c for c in _elements(archive.open(part), "c") if c.get("t") == "s")
                _check(shown, sum(lengths[int(cell.findtext("{*}v") or 0)] for cell in cells))
