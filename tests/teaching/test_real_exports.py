"""Files shaped like real exports read right or ask, and cells come back as they went in."""

import csv
import json
import shutil
import sqlite3
import subprocess
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest
import xlsxwriter

from interval import IntervalError, Project, review
from interval.bulk import predict_file
from interval.files import FORMATS, read_table

pytestmark = pytest.mark.filterwarnings("ignore::interval.errors.Notice")
CASES = Path(__file__).parents[1] / "cases"
TWO = ["billing", "outage"]
LIGHT = {"language": "en", "prompt_model": None, "pipeline": None, "topic_encoder": None}


@pytest.fixture
def create(tmp_path):
    made = []

    def create(source, classes=None, **options):
        source = CASES / source if isinstance(source, str) else source
        made.append(Project.create(tmp_path / f"p{len(made)}", source, classes, **LIGHT, **options))
        return made[-1]

    yield create
    for project in made:
        project.close()


def texts(project):
    return [project.text(row) for row in range(len(project))]


def test_html_mail_is_its_visible_text_and_leaves_as_it_came(create):
    mail, plain = create("mail.csv", TWO), create("mail_plain.csv", TWO)
    html = read_table(CASES / "mail.csv").column("text")
    assert texts(mail) == texts(plain)
    assert mail.matches('ngram("font")') == mail.matches('regex("font")') == [6]
    assert (mail.predict_proba(html) == plain.predict_proba(texts(plain))).all()
    assert list(mail.to_frame()["text"]) == html


def test_html_in_a_project_of_format_1_becomes_visible(tmp_path):
    folder = shutil.copytree(CASES.with_name("formats") / "project-1", tmp_path / "p")
    with sqlite3.connect(folder / "project.db") as db:
        db.execute("UPDATE docs SET text = '<p>same</p>'")
    with Project.open(folder) as project:
        project.add_texts(["a new one", "same"])
        assert texts(project) == ["same"] * 9 + ["a new one", "same"]


@pytest.mark.parametrize(
    ("name", "columns", "rows"),
    [
        ("play.csv", ["Review Text"], 8),
        ("zendesk.json", ["subject", "description"], 6),
        ("qualtrics.csv", ["Q2"], 6),
    ],
)
def test_the_texts_are_found(create, name, columns, rows):
    status = create(name).status()
    assert (status.text_columns, status.texts) == (columns, rows)


@pytest.mark.parametrize(
    "header",
    [
        "Respondent ID,Start Date,What went wrong?\n,,Open-Ended Response\n",
        "id,StartDate,Q2\nResponse number,Start Date,What went wrong in your own words?\n",
    ],
)
def test_more_header_rows_are_not_texts(tmp_path, header):
    answers = [f"it broke on day {n} of my trip" for n in range(1, 6)]
    rows = "".join(f"{n},2026-03-0{n},{text}\n" for n, text in enumerate(answers, 1))
    (file := tmp_path / "a.csv").write_text(header + rows)
    assert read_table(file).column(3) == answers


@pytest.mark.parametrize(
    ("name", "column", "given", "classes", "labelled"),
    [
        ("qualtrics.csv", "Q1", None, ["Satisfied", "Unsatisfied"], 6),
        ("doccano_multi.csv", "label", None, TWO, 3),
        ("doccano_multi.csv", "label", TWO, TWO, 3),
        ("ls_multi.csv", "topic", None, TWO, 4),
        ("zendesk.json", "tags", None, TWO, 6),
        ("float_labels.csv", "label", ["0", "1"], ["0", "1"], 4),
        ("label_period.csv", "label", None, ["account", "billing", "bug", "feature", "outage"], 20),
        ("turkish.csv", "label", None, ["Arıza", "İade"], 6),
        ("na_labels.csv", "label", None, TWO, 3),
        ("na_labels.csv", "label", ["NA", *TWO], ["NA", *TWO], 6),
        ("exported.csv", "label", None, TWO, 4),
        ("ls_taxonomy.json", "label", None, TWO, 6),
        ("ls_two_questions.json", "topic", None, TWO, 6),
    ],
)
def test_labels_are_read(create, name, column, given, classes, labelled):
    project = create(name, given, label_column=column)
    assert (project.classes, len(project.labels)) == (classes, labelled)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["a|b", "a", "['b']", "['a' 'b']", '["A"]'], ["", "a", "b", "", "a"]),
        (["a, b", "b", "a;b", "a"], ["", "b", "", "a"]),
        (["top-up", "Top_up", "top_up", "top_up", "x"], ["top_up"] * 4 + ["x"]),
        (["C", "C#", "C++", ".NET", "-1", "1"], ["C", "C#", "C++", ".NET", "-1", "1"]),
        (["Yes", "Yes, definitely", "None"], ["Yes", "Yes, definitely", "None"]),
        (["Kit|Printer", "Kit|Screen"], ["Kit|Printer", "Kit|Screen"]),
    ],
)
def test_a_cell_is_taken_apart_only_where_its_parts_are_classes(create, cells, labels):
    project = create([f"text {n}" for n in range(len(cells))], labels=cells)
    assert [project.labels.get(row, "") for row in range(len(cells))] == labels
    assert set(project.classes) == set(labels) - {""}


def test_what_is_not_taken_as_written_is_said(cli, tmp_path):
    said = cli("new", tmp_path / "p", CASES / "doccano_multi.csv", "--label-column", "label").stderr
    assert said == (
        "Note: 2 rows with several classes will be left unlabelled."
        " To keep them, start a project of tags.\n"
    )


def test_two_questions_are_asked_about(create):
    with pytest.raises(IntervalError, match="'topic', 'urgency'"):
        create("ls_two_questions.json", label_column="label")


def test_doccanos_zip(create, tmp_path):
    with zipfile.ZipFile(file := tmp_path / "export.zip", "w") as archive:
        archive.write(CASES / "ids.jsonl", "admin.jsonl")
    assert len(create(file, label_column="label").labels) == 4
    with zipfile.ZipFile(file, "a") as archive:
        archive.write(CASES / "na_labels.csv", "other.csv")
    with pytest.raises(IntervalError, match="'admin.jsonl', 'other.csv'"):
        create(file)
    assert len(create(file, label_column="label", sheet="other.csv").labels) == 3


def test_prodigys_option_ids_and_rejections(create):
    options = [{"id": 0, "text": "billing"}, {"id": 1, "text": "outage"}]
    chosen = [
        {"text": f"t {n}", "options": options, "accept": [n], "answer": "accept"} for n in (0, 1)
    ]
    assert create(chosen, label_column="label").labels == {0: "billing", 1: "outage"}
    binary = [{"text": a, "label": "spam", "answer": a} for a in ("accept", "reject", "ignore")]
    assert create(binary, label_column="label").labels == {0: "spam", 1: "not spam"}
    assert create(binary, ["ham", "spam"], label_column="label").labels == {0: "spam", 1: "ham"}


def test_a_guess_never_returns_as_a_label(create, tmp_path):
    project = create("ids.jsonl", label_column="label")
    project.rules.add('ngram("offices") -> outage', "always")
    for format in FORMATS:
        project.export_labels(file := tmp_path / format, format)
        assert create(file, label_column="label").labels == project.labels, format
    project.export(tmp_path / "model", "tiny")
    predict_file(tmp_path / "model", CASES / "mail_plain.csv", tmp_path / "out.csv")
    assert create(tmp_path / "out.csv", TWO, label_column="predicted").labels == {}

    # Once a person has confirmed it in the other tool, it is a label.
    tasks = json.loads((tmp_path / "label-studio").read_text())
    assert tasks[4]["annotations"] == [] and tasks[4]["predictions"][0]["score"] < 1
    tasks[4]["annotations"] = tasks[4]["predictions"]
    assert len(create(tasks, label_column="label").labels) == 5


def test_long_ids_survive_pandas(create):
    frame = create("ids.jsonl", label_column="label").to_frame("pandas")
    assert frame["reply_to"].dropna().tolist() == [1790000000000000101 + n for n in (0, 2, 4)]
    assert frame["zip"][0] == "00012"


TYPED = [
    7,
    1.5,
    date(2026, 3, 1),
    time(9, 2),
    datetime(2026, 3, 1, 9, 2),
    timedelta(hours=30),
    True,
]


@pytest.fixture
def typed(tmp_path):
    formats = ["0", "0.0", "yyyy-mm-dd", "hh:mm", "yyyy-mm-dd hh:mm", "[h]:mm", "General"]
    with xlsxwriter.Workbook(file := tmp_path / "typed.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [*"abcdefg", "mixed", "text"])
        for row, (mixed, text) in enumerate([("007", "=1+1 refund"), (7, "@bob it is down")], 1):
            for column, (cell, shown) in enumerate(zip(TYPED, formats, strict=True)):
                sheet.write(row, column, cell, book.add_format({"num_format": shown}))
            sheet.write(row, 7, mixed)
            sheet.write_string(row, 8, text)
    return file


def test_cells_keep_their_types(create, typed, tmp_path):
    project = create(typed, TWO)
    project.export_labels(tmp_path / "labelled.xlsx")
    project.export_labels(tmp_path / "labelled.parquet")
    project.export(tmp_path / "model", "tiny")
    predict_file(tmp_path / "model", typed, tmp_path / "predicted.xlsx")
    for name in ("typed.xlsx", "labelled.xlsx", "predicted.xlsx", "labelled.parquet"):
        table = read_table(tmp_path / name)
        assert repr(table.rows[0][:7]) == repr(TYPED), name
        assert table.cells("mixed") == ["007", "7" if "parquet" in name else 7]


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_a_download(create, typed, tmp_path):
    create(typed, TWO).export_labels(file := tmp_path / "labelled.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    as_shown = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true"
    command = ["soffice", profile, "--headless", "--convert-to", as_shown, file]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    _, first, second = csv.reader((tmp_path / "labelled.csv").read_text().splitlines())
    assert first[:6] == ["7", "1.5", "2026-03-01", "09:02:00", "2026-03-01 09:02:00", "30:00:00"]
    assert (first[6:9], second[8]) == (["TRUE", "007", "=1+1 refund"], "@bob it is down")


def test_the_last_file_is_taken_out_with_all_that_was_said_of_it(project, tickets):
    project.label(1, "billing")
    before = project.status(), project.labels, project.to_frame("polars").rows()
    with pytest.raises(IntervalError, match="all of the project's texts"):
        project.remove_batch("texts")
    rows = [
        {"text": text, "kind": "outage"} for text in ["all is dark", "no reply", tickets.texts[3]]
    ]
    project.add_texts(rows, label_column="kind", guesses=["outage"] * 3)
    with pytest.warns(UserWarning, match="in the project already"):
        project.add_texts(rows[::-1])
    project.remove_batch("texts (3)")
    project.label(61, "shipping")
    project.label(62, None)
    project.predict(["trained on them"])
    project.remove_batch("texts (2)")
    assert (project.labels, project.to_frame("polars").rows()) == before[1:]
    assert project.status() == before[0] and review.history(project).total == 1
    project.add_texts(["something else"])
    assert Project.open(project.folder).labels == before[1]


def test_damaged_settings_name_the_remedy(folder):
    with sqlite3.connect(folder / "project.db") as db:
        db.execute("UPDATE meta SET value = '{}' WHERE key = 'settings'")
    with pytest.raises(IntervalError, match="damaged.*backup"):
        Project.open(folder).status()
