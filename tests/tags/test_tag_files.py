"""Tags come in as people write them, and go out so that they come back the same."""

import json
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interval import IntervalError, Project, files
from interval.corpus.labels import read_labels
from interval.files.labels import items
from interval.review.file_preview import preview_file

SMALL = {"prompt_model": None, "pipeline": None, "language": "en", "topic_encoder": None}
TEXTS = ["my card was charged twice", "late and charged twice", "thank you", "the parcel is late"]
TAGS = [["refund"], ["late", "refund"], [], ["late"]]
pytestmark = pytest.mark.filterwarnings("ignore::interval.errors.Notice")


def imported(tmp_path, name, content, **options):
    (tmp_path / name).write_text(content, "utf-8")
    options = {"label_column": "label", "multi_label": True} | SMALL | options
    with Project.create(tmp_path / "p", tmp_path / name, **options) as project:
        return project.classes, project.labels


def table(cells):
    return "text,label\n" + "".join(f'{t},"{c}"\n' for t, c in zip(TEXTS, cells, strict=True))


@pytest.mark.parametrize("joint", ["|", ",", ";", "#", " | ", ", ", "; "])
def test_joined_cells(tmp_path, joint):
    found = imported(tmp_path, "a.csv", table(map(joint.join, TAGS)))
    assert found == (["late", "refund"], dict(enumerate(TAGS)))


@pytest.mark.parametrize("written", [repr, lambda tags: json.dumps(tags).replace('"', '""')])
def test_list_cells(tmp_path, written):
    assert imported(tmp_path, "a.csv", table(map(written, TAGS)))[1] == dict(enumerate(TAGS))


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("TRUE", "FALSE"), ("1.0", "0.0"), ("x", "")])
def test_a_column_for_each_tag(tmp_path, yes, no):
    flags = [[yes if tag in own else no for tag in ("late", "refund")] for own in TAGS]
    rows = "".join(f"{text},{a},{b}\n" for text, (a, b) in zip(TEXTS, flags, strict=True))
    found = imported(
        tmp_path, "a.csv", f"text,late,refund\n{rows}", label_column=["late", "refund"]
    )
    assert found == (["late", "refund"], dict(enumerate(TAGS)))
    assert preview_file(tmp_path / "a.csv", None, None, None).flag_columns == ["late", "refund"]


def test_a_column_for_a_tag_holds_nothing_else(tmp_path):
    content = "text,late,refund\nsome words,1,0\nmore words,maybe,1\n"
    with pytest.raises(IntervalError, match="Row 2 has 'maybe'"):
        imported(tmp_path, "a.csv", content, label_column=["late", "refund"])


def test_blanks_below_where_the_labelling_stopped_are_not_answers(tmp_path):
    rest = "".join(f"another text {n},\n" for n in range(30))
    labels = imported(tmp_path, "a.csv", table(map("|".join, TAGS)) + rest)[1]
    assert labels == dict(enumerate(TAGS))


@pytest.mark.parametrize(("is_none", "count"), [(True, 4), (False, 3)])
def test_what_a_blank_means_can_be_said(tmp_path, is_none, count):
    content = table(map("|".join, TAGS))
    assert len(imported(tmp_path, "a.csv", content, blank_is_none=is_none)[1]) == count


def test_several_classes_in_a_cell_offer_tags_and_are_never_one_class(tmp_path):
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        found = imported(tmp_path, "a.csv", table(map("|".join, TAGS)), multi_label=False)
    assert found == (["late", "refund"], {0: "refund", 3: "late"})
    assert any("project of tags" in str(note.message) for note in notes)
    preview = preview_file(tmp_path / "a.csv", None, "label", None)
    assert (preview.multi_label, preview.classes) == (True, ["late", "refund"])


@given(st.lists(st.sets(st.sampled_from(["a b", "c", "d_e"])), min_size=1), st.sampled_from("|;,#"))
def test_joined_tags_read_back(rows, joint):
    read = read_labels([joint.join(row) or "none" for row in rows], None, tagged=True)
    assert read.of_row == list(map(sorted, rows))


FORMATS = [(name, None) for name in ("csv", "xlsx", "jsonl", "parquet")]
FORMATS += [("json", "label-studio"), ("jsonl", "prodigy"), ("jsonl", "doccano")]


@pytest.mark.parametrize(("ending", "tool"), FORMATS)
def test_labels_come_back_and_guesses_never_as_labels(tag_project, tagged, tmp_path, ending, tool):
    given = {row: tagged.gold[tagged.texts[row]] for row in (0, 15, 35, 50, len(tagged.texts) - 1)}
    for row, tags in given.items():
        tag_project.label(row, tags)
    tag_project.export_labels(file := tmp_path / f"out.{ending}", tool)
    options = {"label_column": "label", "multi_label": True, **SMALL}
    with Project.create(tmp_path / "again", file, tagged.classes, **options) as again:
        # doccano writes "no tag" just as it does "not labelled".
        assert again.labels == {r: t for r, t in given.items() if t or tool != "doccano"}


@given(st.lists(st.text("ab '\",:", min_size=1).map(lambda name: f"x{name}x"), min_size=1))
def test_lists_as_python_and_numpy_print_them(names):
    printed = [repr(names), repr(set(names)), str(np.array(names)), repr({"choices": names})]
    assert {frozenset(row) for row in items(printed, names.__contains__)} == {frozenset(names)}


def test_a_batch_without_any_tag_leaves_parquet_its_lists(tmp_path):
    batches = [files.Table(["text", "label"], [["some words", tags]]) for tags in ([], ["late"])]
    files.write_table(tmp_path / "out.parquet", batches)
    assert files.read_table(tmp_path / "out.parquet").cells("label") == [[], ["late"]]
