"""Reading and writing xlsx workbooks."""

import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from interval import limits
from interval.errors import IntervalError, quote, unknown
from interval.files.cells import as_text
from interval.files.grid import read_grid
from interval.files.header import Row
from interval.files.table import Stream

# Excel's own limits.
ROWS, COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# The reader takes 32 bytes for each cell up to the furthest one in use, however few are filled.
_CELLS = limits.WORKBOOK_BYTES // 32
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^<>]*?\br=["']([A-Z]+)(\d{1,9})["'][^<>/]*>""")
_NOTE_ROWS = 30
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"
_USE_CSV = "Use CSV or Parquet instead."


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


def _check_size(path: Path, shown: str) -> None:
    def check(size: int) -> None:
        limits.check(f"Unpacked, {shown}", size, limits.WORKBOOK_BYTES, "bytes", _USE_CSV)

    with zipfile.ZipFile(path) as archive:
        check(sum(part.file_size for part in archive.infolist()))
        archive.getinfo("xl/workbook.xml")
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
                check(sum(lengths[int(cell.findtext("{*}v") or 0)] for cell in cells))


def _load(book: Any, name: str) -> Any:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")


def _only_table(book: Any, shown: str) -> str:
    """The sheet with the data. Others may be empty, hidden, or a few lines of notes."""
    sheets = (_load(book, name) for name in book.sheet_names)
    shapes = {s.name: (s.height, s.width) for s in sheets if s.visible == "visible" and s.height}
    most, widest = max(((h * w, w) for h, w in shapes.values()), default=(0, 0))
    tables = [
        name
        for name, (height, width) in shapes.items()
        if height > _NOTE_ROWS or (height * width > most / 3 and (width > 1 or widest == 1))
    ]
    if len(tables) > 1:
        listed = ", ".join(map(quote, tables[:20]))
        raise IntervalError(f"{shown} has data on several sheets. Name one of them: {listed}.")
    return (tables or book.sheet_names)[0]


def _sheet_name(book: Any, sheet: str | int) -> str:
    for number, name in enumerate(book.sheet_names, 1):
        numbered = str(sheet) == str(number) and str(sheet) not in book.sheet_names
        if numbered or name.strip().casefold() == str(sheet).strip().casefold():
            return name
    raise unknown("sheet", sheet, book.sheet_names)


def read_workbook(
    path: Path, shown: str, sheet: str | int | None, header: bool | None, hints: Sequence[str]
) -> Stream:
    """The table on one sheet, with every cell as text."""
    import fastexcel
    import polars as pl

    damage = (zipfile.BadZipFile, zlib.error, LookupError, EOFError, RuntimeError, ValueError)
    try:
        _check_size(path, shown)
        book = fastexcel.read_excel(path.read_bytes())
        name = _only_table(book, shown) if sheet is None else _sheet_name(book, sheet)
        frame = _load(book, name).to_polars()
    except (*damage, ElementTree.ParseError, fastexcel.FastExcelError) as error:
        raise IntervalError(
            f"{shown} is damaged, or is an archive and not an xlsx workbook. "
            "Unpack it, or save it again as xlsx or CSV."
        ) from error
    # A workbook stores a date as its midnight.
    frame = frame.select(pl.all().fill_null("").str.replace(_MIDNIGHT, "$1"))

    def rows() -> Iterator[tuple[int, Row]]:
        return enumerate(map(list, frame.iter_rows()), 1)

    return read_grid(rows, shown, header, hints)


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float) and abs(cell) < 1e15:  # Excel keeps 15 digits
        sheet.write_number(row, column, cell)
    elif text := as_text(cell):
        what = f"For xlsx, the cell in row {row:,}, column {column + 1}"
        limits.check(what, len(text), CELL_CHARACTERS, "characters", _USE_CSV)
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would copy this into the sheet as markup, which could hold a formula.
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, column, text)


def write_workbook(path: Path, columns: list[str], rows: Iterable[list[Any]]) -> None:
    """One sheet with a frozen header. Texts are stored as strings, never as formulas or links."""
    import xlsxwriter

    limits.check("For xlsx, the table", len(columns), COLUMNS, "columns", _USE_CSV)
    with tempfile.TemporaryDirectory() as scratch, path.open("wb") as file:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(file, options) as book:
                sheet = book.add_worksheet()
                sheet.freeze_panes(1, 0)
                for number, row in enumerate(chain([columns], rows)):
                    limits.check("For xlsx, the table", number, ROWS - 1, "rows or more", _USE_CSV)
                    for column, cell in enumerate(row):
                        _write_cell(sheet, number, column, cell)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError, which the caller reports
