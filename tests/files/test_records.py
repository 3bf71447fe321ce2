"""JSON, other tools' exports, and Python objects."""

import datetime
import json
import subprocess
import sys

import numpy as np
import pytest

from interval.errors import IntervalError
from interval.files import Table, read_batches, read_table

RECORDS = [{"text": "first one", "n": 1}, {"text": "second one", "n": None}]
TABLE = Table(["text", "n"], [["first one", 1], ["second one", None]])


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
@pytest.mark.parametrize(
    "content", [json.dumps(RECORDS), json.dumps(RECORDS, indent=2), lines(RECORDS) + " \n"]
)
def test_json_is_known_by_its_contents(save, name, content):
    assert read_table(save(content, name, "utf-8-sig")) == TABLE


@pytest.mark.parametrize(
    "document",
    [
        {"count": 2, "items": RECORDS},
        {"data": {"items": RECORDS}},
        {"text": ["first one", "second one"], "n": [1, None]},
        {"text": {"0": "first one", "1": "second one"}, "n": {"0": 1, "1": None}},
        {"columns": TABLE.columns, "index": [0, 1], "data": TABLE.rows},
    ],
)
def test_shapes_of_json(save, document):
    assert read_table(save(json.dumps(document), "a.json")) == TABLE


def test_a_lone_line_is_one_record(save):
    table = read_table(save('{"body": "hello", "tags": ["a", "b"]}', "a.jsonl"))
    assert table.rows == [["hello", ["a", "b"]]]


def test_a_field_first_seen_in_the_last_line_is_in_every_batch(save):
    path = save(lines([*RECORDS, {"late": {"a": [True]}}]), "a.jsonl")
    batches = list(read_batches(path, rows=2))
    assert [batch.columns for batch in batches] == [["text", "n", "late"]] * 2
    assert batches[1].rows == [[None, None, {"a": [True]}]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lines(RECORDS) + '{"text": "cut', "Line 3 .* not valid JSON"),
        ('[\n"a",\n]', "Line [23] .* not valid JSON"),
        ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
        ("[" * 200 + "]" * 200, "levels of nesting"),
        (json.dumps({"train": RECORDS, "test": RECORDS}), "several lists"),
        (json.dumps({"a": ["x"], "b": ["y", "z"]}), "different lengths"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json(save, content, cause):
    with pytest.raises(IntervalError, match=cause):
        read_table(save(content, "a.json"))


def annotation(*choices, **more):
    return {"result": [{"type": "choices", "value": {"choices": list(choices)}}], **more}


def test_label_studio_counts_only_settled_annotations(save):
    cases = [
        {"annotations": [annotation("a"), annotation("a"), annotation("b", was_cancelled=True)]},
        {"annotations": [annotation("a"), annotation("b", ground_truth=True)]},
        {"annotations": [annotation("a"), annotation("b")]},
        {"annotations": [], "predictions": [annotation("a")]},
    ]
    tasks = [{"id": n, "data": {"review": f"text {n}"}, **case} for n, case in enumerate(cases)]
    table = read_table(save(json.dumps(tasks), "a.json"))
    assert table.columns == ["text", "label", "id", "labels"]
    assert table.column("label") == ["a", "b", "", ""]
    assert table.rows[2] == ["text 2", None, 2, ["a", "b"]]


def test_prodigy_counts_only_accepted_answers(save):
    tasks = [
        {"text": "w", "label": "a", "answer": "accept", "_task_hash": 1},
        {"text": "x", "label": "a", "answer": "reject"},
        {"text": "y", "options": [{"id": "b"}], "accept": ["b"], "answer": "accept"},
        {"text": "z", "accept": ["b"], "answer": "ignore"},
    ]
    table = read_table(save(lines(tasks), "a.jsonl"))
    assert table.column("label") == ["a", "", "b", ""]
    assert table.column("label_original") == ["", "a", "", ""]


@pytest.mark.parametrize("field", ["text", "data"])
def test_doccano(save, field):
    records = [{"id": 1, field: "x", "label": ["a"]}, {"id": 2, field: "y", "label": []}]
    table = read_table(save(lines(records), "a.jsonl"))
    assert table == Table(["text", "label", "id"], [["x", "a", 1], ["y", None, 2]])


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array])
def test_every_item_of_a_list_keeps_its_position(kind):
    texts = ["text", "", " ", "a, b"]
    assert read_table(kind(texts)) == Table(["text"], [[text] for text in texts])


def test_values_become_pythons_own():
    record = {"a": np.int64(3), "b": float("nan"), "c": datetime.date(2026, 1, 2), 4: np.ones(1)}
    assert repr(read_table([record]).rows) == "[[3, None, datetime.date(2026, 1, 2), [1.0]]]"


def test_nothing_and_nonsense():
    assert read_table([]) == Table(["text"], [])
    for source in (None, 5, b"bytes"):
        with pytest.raises(IntervalError, match="Give a path, a list or a data frame"):
            read_table(source)


@pytest.mark.parametrize("kind", ["pandas", "polars", "datasets"])
def test_frames_go_out_and_in(kind):
    pytest.importorskip(kind)
    frame = TABLE.with_columns({"mixed": [1, "x"]}).to_frame(kind)
    table = read_table(frame)
    assert [table.column(name) for name in ("n", "mixed")] == [["1", ""], ["1", "x"]]
    assert read_table(frame["text"]).rows == [["first one"], ["second one"]]


def test_a_data_set_gives_its_class_names():
    datasets = pytest.importorskip("datasets")
    data = datasets.Dataset.from_dict({"text": ["x", "y"], "label": [1, -1]})
    data = data.cast_column("label", datasets.ClassLabel(names=["bad", "good"]))
    assert read_table(data).column("label") == ["good", ""]
    with pytest.raises(IntervalError, match="splits"):
        read_table(datasets.DatasetDict(train=data))


def test_reading_a_csv_file_does_not_import_pandas(save):
    code = "import sys, interval.files as f; f.read_table(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, save("text\nhi")], text=True)
    assert not {"pandas", "python_calamine"} & set(loaded.split())
