"""Workbooks as they are really saved, and ones that would exhaust memory."""

import datetime
import zipfile

import pytest
import xlsxwriter

from interval import limits
from interval.errors import IntervalError, TooLarge
from interval.files import read_table

ROWS = [["text", "code"], *([f"message number {n}", "007"] for n in range(9))]


@pytest.fixture
def workbook(tmp_path):
    def workbook(corner=(0, 0), **sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(corner[0] + number, corner[1], row)
        return path

    return workbook


def test_cells_read_as_typed(workbook):
    cells = ["NA", "null", "007", 7, 1.5, 4915112345678, datetime.date(2026, 1, 2), " a\nb "]
    table = read_table(workbook(a=[["text"], *([cell] for cell in cells)]))
    assert table.column(1) == [*cells[:3], "7", "1.5", "4915112345678", "2026-01-02", " a\nb "]


def test_a_title_margins_and_empty_rows(workbook):
    table = read_table(workbook((2, 1), a=[["Our tickets"], [], *ROWS[:3], [], *ROWS[3:]]))
    assert [table.columns, *table.rows] == ROWS


def test_notes_are_passed_over_but_a_second_table_is_not(workbook):
    assert len(read_table(workbook(empty=[], notes=[["Read me"]], data=ROWS))) == 9
    path = workbook(May=ROWS, June=ROWS[:6])
    with pytest.raises(IntervalError, match="several sheets.*'May', 'June'"):
        read_table(path)
    assert len(read_table(path, sheet="june")) == len(read_table(path, sheet=2)) == 5
    with pytest.raises(IntervalError, match="Unknown sheet 'July'"):
        read_table(path, sheet="July")
    with pytest.raises(IntervalError, match="is empty"):
        read_table(workbook(empty=[]))


def test_a_workbook_that_unpacks_past_the_limit(workbook, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1_000_000)
    path = workbook(a=ROWS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(1_000_000))
    with pytest.raises(TooLarge, match="Unpacked"):
        read_table(path)


def test_a_part_that_understates_its_size(workbook):
    path = workbook(a=ROWS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(1_000_000))
        archive.getinfo("xl/padding.xml").file_size = 10
    with pytest.raises(IntervalError, match="damaged"):
        read_table(path)


def test_a_stray_cell_in_the_far_corner(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("AZ1048576", "x")
    with pytest.raises(TooLarge, match="stray cells"):
        read_table(tmp_path / "a.xlsx")
