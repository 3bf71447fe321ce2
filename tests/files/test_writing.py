"""What is written reads back the same, and is safe to open."""

import csv
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interval.errors import IntervalError, TooLarge
from interval.files import FORMATS, Table, read_batches, read_table, workbook, write_table

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "'=1", "{=1}", "<r><f>1</f></r>"]
AWKWARD = st.text(st.sampled_from("ab1 ,;|\t\n\r\"'=-\\é中😀")) | st.text()
QUICK = settings(derandomize=True, deadline=None, database=None, max_examples=60)


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "json", "parquet"])
@QUICK
@given(texts=st.lists(AWKWARD, min_size=1, max_size=6))
def test_any_text_reads_back_whole_or_in_batches(tmp_path_factory, format, texts):
    path = tmp_path_factory.getbasetemp() / f"any.{format}"
    table = Table(["text", "label"], [[text, "a"] for text in texts])
    write_table(path, [table])
    assert read_table(path) == table
    assert [row for batch in read_batches(path, rows=2) for row in batch.rows] == table.rows


@QUICK
@given(content=st.binary() | AWKWARD.map(str.encode), suffix=st.sampled_from(["csv", "json", ""]))
def test_any_bytes_give_a_table_or_a_message(tmp_path_factory, content, suffix):
    path = tmp_path_factory.getbasetemp() / f"bytes.{suffix}"
    path.write_bytes(content)
    try:
        table = read_table(path)
    except IntervalError as error:
        assert "\n" not in str(error)
    else:
        assert all(len(row) == len(set(table.columns)) for row in table.rows)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_keeps_texts_labels_and_order(tmp_path, format):
    texts = [*FORMULAS, "007", "مرحبا", "a\nb", "_x000D_", "bell\x07"]
    rows = [[text, "x" if n % 2 else ""] for n, text in enumerate(texts)]
    columns = ["text", "label"]
    write_table(tmp_path / "out", (Table(columns, part) for part in (rows[:3], rows[3:])), format)
    table = read_table(tmp_path / "out")
    assert [table.column(name) for name in columns] == list(map(list, zip(*rows, strict=True)))


def test_csv_holds_no_formula_and_opens_in_excel(tmp_path):
    write_table(tmp_path / "a.csv", Table(["=a"], [[cell] for cell in [*FORMULAS[:6], "-5", -0.5]]))
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["\ufeff'=a", *(f"'{cell}" for cell in FORMULAS[:6]), "-5", "-0.5"]


def test_a_csv_for_programs_escapes_only_what_could_run(tmp_path):
    live, harmless = ["=1+1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+3"], ["@bob hi", "- a", "+1 2"]
    write_table(path := tmp_path / "a.csv", Table(["text"], zip(live + harmless)), bom=False)
    assert path.read_text().splitlines()[1:] == [f"'{cell}" for cell in live] + harmless
    assert read_table(path).column("text") == live + harmless


def test_parquet_keeps_its_exact_types(tmp_path):
    import polars as pl

    frame = pl.select(
        small=pl.lit(1, pl.Int8),
        price=pl.lit("1.10").cast(pl.Decimal(9, 2)),
        at=pl.datetime(2026, 3, 1, 9, 2, time_zone="Asia/Tokyo", time_unit="ns"),
        **{"^odd.*$": pl.lit("a", pl.Enum(["a", "b"]))},
    )
    frame.write_parquet(tmp_path / "a.parquet")
    write_table(tmp_path / "b.parquet", read_batches(tmp_path / "a.parquet"))
    copy = pl.read_parquet(tmp_path / "b.parquet")
    assert (copy.schema, copy.rows()) == (frame.schema, frame.rows())


def test_xlsx_holds_no_formula_or_link(tmp_path):
    write_table(
        tmp_path / "a.xlsx", Table(["=a"], [[c] for c in [*FORMULAS, "http://example.com"]])
    )
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml").decode()
    assert "=1+1" in sheet and "<f>" not in sheet and "<hyperlink" not in sheet


def test_xlsx_refuses_what_it_would_cut_off(tmp_path, monkeypatch):
    with pytest.raises(TooLarge, match="row 1, column 1 has 32,768 characters"):
        write_table(tmp_path / "a.xlsx", Table(["text"], [["x" * 32_768]]))
    monkeypatch.setattr(workbook, "ROWS", 3)
    write_table(tmp_path / "b.xlsx", Table(["text"], [["x"]] * 2))
    with pytest.raises(TooLarge, match="rows"):
        write_table(tmp_path / "a.xlsx", Table(["text"], [["x"]] * 3))
    assert [path.name for path in tmp_path.iterdir()] == ["b.xlsx"]


def test_parquet_types_suit_every_batch(tmp_path):
    columns = ["late", "number", "mixed", "nested", "uneven", "huge"]
    first = Table(columns, [[None, 1, 1, {"a": [1]}, [1, "x"], 2**70]])
    second = Table(columns, [[True, 0.5, "x", {"a": [2]}, {}, 1]])
    write_table(tmp_path / "a [1].parquet", [first, second])
    assert read_table(tmp_path / "a [1].parquet").rows == [
        [None, 1.0, "1", {"a": [1]}, '[1, "x"]', str(2**70)],
        [True, 0.5, "x", {"a": [2]}, "{}", "1"],
    ]


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
def test_a_table_with_no_rows_keeps_its_columns(tmp_path, format):
    write_table(tmp_path / f"a.{format}", Table(["text", "label"], []))
    assert read_table(tmp_path / f"a.{format}") == Table(["text", "label"], [])


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_leaves_the_old_file(save, tmp_path, format):
    path = save("old")
    with pytest.raises(IntervalError, match="same columns"):
        write_table(path, [Table(["text", "label"], [["a", "b"]]), Table(["b"], [])], format)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_other_tools_get_the_records_they_import(tmp_path):
    def written(tool):
        table = Table(["id", "body", "predicted"], [[7, "hi", "a"]])
        write_table(tmp_path / "out", table, tool, text="body", label="predicted")
        return json.loads((tmp_path / "out").read_text())

    assert written("doccano") == {"text": "hi", "label": ["a"], "id": 7}
    assert written("prodigy") == {"text": "hi", "label": "a", "answer": "accept", "meta": {"id": 7}}
    [task] = written("label-studio")
    assert task["data"] == {"text": "hi", "id": 7}
    assert task["annotations"][0]["result"] == [
        {"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": ["a"]}}
    ]


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [("a.doc", None, "End it in .csv"), ("a.csv", "excel", "Unknown format"), ("", None, "folder")],
)
def test_a_bad_target(tmp_path, name, format, cause):
    with pytest.raises(IntervalError, match=cause):
        write_table(tmp_path / name, Table(["text"], []), format)
