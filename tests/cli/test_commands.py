import csv
import json
import subprocess
import sys

import pytest

import interval


def test_from_a_file_to_predictions(cli, tickets, tmp_path):
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("id", "message"), *((f"00{i}", t) for i, t in enumerate(tickets.texts))]
        )
    (tmp_path / "classes.json").write_text(json.dumps(tickets.classes))

    def run(*arguments, **options):
        return cli(*arguments, cwd=tmp_path, **options).stdout

    assert "from the column message" in run("new", "p", "in.csv", "--classes", "classes.json")
    run("rules", "add", "p", 'ngram("refund") -> billing')
    assert "10 of 61 texts mention refund" in run("rules", "test", "p", 'ngram("refund")')
    taught = run("teach", "p", "--budget", 2, "--no-rules", input="nope\n1\nu\ns\noutage\n3\n")
    assert "Unknown class 'nope'" in taught and "2 spent" in taught
    status = json.loads(run("status", "p", "--json"))
    assert [status[key] for key in ("texts", "labels", "rules")] == [61, 2, 1]
    assert status["classes"] == list(tickets.classes)
    run("export", "p", "--model", "m", "--labels", "labelled.jsonl", "--rules", "rules.txt")
    run("predict", "m", "in.csv", "-o", "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[7]) == ["id", "message", "predicted", "confidence"] and rows[7]["id"] == "007"
    assert [row["predicted"] for row in rows] == interval.Project.open(tmp_path / "p").predict(
        tickets.texts
    )
    labelled = [json.loads(line) for line in (tmp_path / "labelled.jsonl").read_text().splitlines()]
    assert [row["message"] for row in labelled] == tickets.texts
    assert {row["source"] for row in labelled} == {"expert", "model"}
    assert (tmp_path / "rules.txt").read_text() == 'ngram("refund") -> billing\n'


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["new", "p", "missing.csv", "--classes", "a,b"], "missing.csv"),
        (["status", "nowhere"], "nowhere"),
        (["teach", "tickets", "--budget", "-5"], "-5"),
        (["teach", "tickets", "--budget", "many"], "--budget"),
        (["rules", "add", "tickets", 'ngram("a") -> biling'], "'billing'"),
        (["rules", "add", "tickets", "ngram(("], "position 7"),
        (["export", "tickets"], "--model"),
        (["predict", "tickets", "a.csv", "-o", "b.csv"], "no model"),
        (["frobnicate"], "frobnicate"),
    ],
)
def test_a_mistake_is_one_line(folder, arguments, named):
    command = [sys.executable, "-m", "interval", *arguments]
    done = subprocess.run(command, cwd=folder.parent, capture_output=True, text=True)
    assert done.returncode in (1, 2)
    assert len(done.stderr.splitlines()) == 1 and named in done.stderr
    assert [file.name for file in folder.parent.iterdir()] == ["tickets"]


def test_users_text_cannot_drive_the_terminal(cli, tmp_path):
    interval.Project.create(
        tmp_path / "p", ["the evil \x1b[2J [red]text \u202e"], ["a", "b"], language="en"
    )
    shown = cli("rules", "test", tmp_path / "p", 'ngram("evil")').stdout
    assert r"\x1b[2J [red]text \u202e" in shown


@pytest.mark.parametrize("arguments", [["--help"], ["status", "tickets"]])
def test_quick_commands_load_no_neural_library(folder, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "interval", *arguments]
    done = subprocess.run(command, cwd=folder.parent, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "transformers", "spacy", "openvino", "tokenizers", "sklearn"}


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("spam.csv", 5572),
        ("SMSSpamCollection", 5574),
        ("Youtube01-Psy.csv", 350),
        ("ag_news_test.csv", 500),
    ],
)
def test_real_files_import_with_nothing_but_classes(cli, shared, tmp_path, name, rows):
    said = cli("new", tmp_path / "p", shared / "files" / name, "--classes", "a,b").stdout
    assert f"Imported {rows:,} texts" in said and "Language: en" in said


def test_a_catch_all_an_example_and_an_operating_point(cli, folder, tmp_path):
    cli("classes", "catch-all", folder, "shipping")
    cli("classes", "example", folder, "outage", "Nothing loads")
    assert "shipping is for anything else" in cli("status", folder).stdout
    shown = cli(
        "decide", folder, "--catch", "outage", "--recall", 0.9, "--review-below", 0.8
    ).stdout
    assert "Chosen: catch 90% of outage; a person reviews what it is under 80% sure of" in shown
    cli("export", folder, tmp_path / "model", "--student", "tiny")
    (tmp_path / "in.csv").write_text("text\nthe server is down\n")
    cli(
        "predict",
        tmp_path / "model",
        tmp_path / "in.csv",
        "-o",
        out := tmp_path / "o.csv",
        "--probabilities",
    )
    assert out.read_text().startswith(
        "text,predicted,confidence,review,p_billing,p_outage,p_shipping"
    )


def test_topics_and_batches(cli, folder, tmp_path):
    new = [f"the {thing} in room {n} is broken" for thing in ("chair", "lamp") for n in range(10)]
    (file := tmp_path / "more.txt").write_text("\n".join(new))
    assert "batches" in cli("add", folder, file, "--batch", "Next month").stdout
    assert json.loads(cli("batches", folder, "next month", "--json").stdout)["shifted"]
    (topic,) = json.loads(cli("topics", folder, "--batch", "Next month", "--json").stdout)
    assert (topic["text_ids"], topic["fit"]) == (list(range(61, 81)), "none")
    assert "no topic 'zebra'" in cli("topics", folder, "--name", "a=zebra", code=1).stderr
    chosen = cli("topics", folder, "--batch", "Next month", "--name", f"a=b={topic['id']}")
    assert topic["examples"][0] in chosen.stdout
    said = cli("teach", folder, "--audit", "--batch", "Next month", "--budget", 2, input="4\n4\n")
    assert "stands for the 20 texts of “Next month”" in said.stdout
    assert json.loads(cli("audit", folder, "--json").stdout)["uncovered"] == ["texts"]
    cli("remove", folder, "Next month")
    assert [each["texts"] for each in json.loads(cli("batches", folder, "--json").stdout)] == [61]
