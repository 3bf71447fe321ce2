"""Columns: finding, joining and adding them."""

import numpy as np
import pytest

from interval.errors import IntervalError
from interval.files import AmbiguousColumn, Table, text_columns


def table(**lengths):
    """Twelve rows whose cells all differ, and have so many words."""
    rows = [[f"w{n} " * length or str(n) for length in lengths.values()] for n in range(12)]
    return Table(list(lengths), rows)


def test_a_column_is_found_despite_case_and_spaces_or_by_number():
    given = Table(["Ticket Text", "1"], [["a", 2.0], [None, True]])
    assert given.column(" ticket  TEXT") == ["a", ""]
    assert given.column("1") == given.column("2") == ["2", "true"]
    with pytest.raises(IntervalError, match="Unknown column 'txt'.*'Ticket Text'"):
        given.column("txt")


def test_texts_are_joined_and_can_be_stored():
    given = Table(["a", "b"], [["x", "y"], ["", "y\0"], ["half \ud83d", None]])
    assert given.texts(["a", "b"]) == ["x\ny", "y", "half \ufffd"]


def test_an_added_column_moves_the_inputs_aside():
    given = Table(["label", "label_original"], [["a", "b"]])
    added = given.with_columns({"label": ["c"], "confidence": np.array([0.5], np.float32)})
    assert added.columns == ["label_original_2", "label_original", "label", "confidence"]
    assert added.rows == [["a", "b", "c", 0.5]] and type(added.rows[0][3]) is float
    assert given.rows == [["a", "b"]]


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [
        ({"id": 0, "author": 2, "v2": 12}, ["v2"]),
        ({"text": 3, "notes": 30}, ["text"]),
        ({"message": 12, "reply": 20}, ["message"]),
        ({"subject": 5, "body": 30, "id": 0}, ["subject", "body"]),
        ({"body": 30, "subject": 5}, ["subject", "body"]),
        ({"column_1": 0, "column_2": 7, "column_3": 30}, ["column_2", "column_3"]),
        ({"Summary": 4, "Description": 200, "Job Title": 3}, ["Summary", "Description"]),
        ({"short_description": 6, "description": 40}, ["short_description", "description"]),
        (
            {"product_title": 9, "review_headline": 3, "review_body": 40},
            ["review_headline", "review_body"],
        ),
        ({"reviewText": 4, "owner_response": 40}, ["reviewText"]),
        ({"title": 8, "id": 0}, ["title"]),
        ({"phrase": 2, "label": 2}, ["phrase"]),
    ],
)
def test_the_prose_is_found(lengths, expected):
    assert text_columns(table(**lengths)) == expected


@pytest.mark.parametrize(
    "lengths",
    [
        {"comment": 3, "What went wrong?": 15},
        {"description": 30, "Response": 8},
        {"question": 10, "answer": 40},
        {"column_1": 10, "column_2": 12},
        {"id": 0, "kind": 1},
    ],
)
def test_real_ambiguity_lists_the_choices(lengths):
    with pytest.raises(AmbiguousColumn, match=repr(next(iter(lengths)))) as caught:
        text_columns(table(**lengths))
    assert caught.value.choices == list(lengths)


def test_wanted_then_preferred_then_found():
    given = table(question=10, answer=12)
    assert text_columns(given, "ANSWER", prefer=["question"]) == ["answer"]
    assert text_columns(given, prefer=["Question"]) == ["question"]
    assert text_columns(given, exclude=["question"], prefer=["gone"]) == ["answer"]
    assert text_columns(table(column_1=9, column_2=1), prefer=["column_2"]) == ["column_1"]


def test_labels_do_not_stand_in_for_missing_texts():
    with pytest.raises(IntervalError, match="'text' has no texts"):
        text_columns(Table(["text", "kind"], [["", "a"], ["", "b"]]))
    with pytest.raises(IntervalError, match="no rows below the header"):
        text_columns(Table(["a", "b"], []))
