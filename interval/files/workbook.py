"""Reading and writing xlsx workbooks. Cells keep their types."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

from interval import limits
from interval.errors import AmbiguousSheet, unknown
from interval.files.archives import USE_CSV, check_workbook, intact
from interval.files.cells import as_text
from interval.files.grid import read_grid
from interval.files.header import Row
from interval.files.table import Stream

# Excel's own limits.
ROWS, COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_NOTE_ROWS = 30
_FORMATS = {
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    datetime: "yyyy-mm-dd hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


class _Shown(str):
    """A number, date or the like as it reads, which is what finding the header goes by."""

    value: Any


def _shown(cell: Any) -> str:
    if isinstance(cell, str) or hasattr(cell, "value"):  # an error, such as #N/A
        return getattr(cell, "value", cell)
    # A workbook stores every number as a float.
    value = int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**63 else cell
    shown = _Shown(as_text(value))
    shown.value = value
    return shown


def _only_table(book: Any, shown: str) -> str:
    """The sheet with the data. Others may be empty, hidden, or a few lines of notes."""
    names = (
        each.name for each in book.sheets_metadata if each.visible == type(each.visible).Visible
    )
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    shapes = {each.name: (each.height, each.width) for each in sheets if each.height}
    most, widest = max(((h * w, w) for h, w in shapes.values()), default=(0, 0))
    tables = [
        name
        for name, (height, width) in shapes.items()
        if height > _NOTE_ROWS or (height * width > most / 3 and (width > 1 or widest == 1))
    ]
    if len(tables) > 1:
        raise AmbiguousSheet(tables, shown)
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
    """The table on one sheet."""
    from python_calamine import CalamineError, CalamineWorkbook

    with intact(shown, CalamineError), path.open("rb") as file:
        check_workbook(path, shown)
        book = CalamineWorkbook.from_filelike(file)
        name = _only_table(book, shown) if sheet is None else _sheet_name(book, sheet)
        cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            False, preserve_errors=True
        )

    def rows() -> Iterator[tuple[int, Row]]:
        return enumerate((list(map(_shown, row)) for row in cells), 1)

    # A date is stored as its midnight, so only its column tells which of the two it is.
    timed = [datetime in map(type, column) for column in zip(*cells, strict=True)]
    for row in cells if any(timed) else ():
        for at in (at for at, cell in enumerate(row) if timed[at] and type(cell) is date):
            row[at] = datetime.combine(row[at], time())  # type: ignore[arg-type]
    columns, body = read_grid(rows, shown, header, hints)
    return columns, ([getattr(cell, "value", cell or None) for cell in row] for row in body)


def _write_cell(sheet: Any, row: int, column: int, cell: Any, formats: dict[type, Any]) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    # Excel keeps 15 digits, and has neither time zones nor early dates. Such cells become text.
    elif isinstance(cell, int | float | Decimal) and cell == cell and -(10**15) < cell < 10**15:
        sheet.write_number(row, column, cell)
    elif (
        type(cell) in formats
        and not getattr(cell, "tzinfo", 0)
        and getattr(cell, "year", 1901) > 1900
    ):
        sheet.write_datetime(row, column, cell, formats[type(cell)])
    elif text := as_text(cell):
        what = f"For xlsx, the cell in row {row:,}, column {column + 1}"
        limits.check(what, len(text), CELL_CHARACTERS, "characters", USE_CSV)
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would copy this into the sheet as markup, which could hold a formula.
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, column, text)


def write_workbook(path: Path, columns: list[str], rows: Iterable[list[Any]]) -> None:
    """One sheet with a frozen header. Texts are stored as strings, never as formulas or links."""
    import xlsxwriter

    limits.check("For xlsx, the table", len(columns), COLUMNS, "columns", USE_CSV)
    with tempfile.TemporaryDirectory() as scratch, path.open("wb") as file:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(file, options) as book:
                sheet = book.add_worksheet()
                sheet.freeze_panes(1, 0)
                sheet.set_column(0, len(columns) - 1, 19)  # narrower, a date would show as ####
                formats = {kind: book.add_format({"num_format": f}) for kind, f in _FORMATS.items()}
                for number, row in enumerate(chain([columns], rows)):
                    limits.check("For xlsx, the table", number, ROWS - 1, "rows or more", USE_CSV)
                    for column, cell in enumerate(row):
                        _write_cell(sheet, number, column, cell, formats)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError, which the caller reports
