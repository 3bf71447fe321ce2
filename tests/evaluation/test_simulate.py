import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from typer.testing import CliRunner

import interval
from interval.cli import app
from interval.evaluation.scoring import Score
from interval.evaluation.simulate import simulate

QUICK = {"prompt_model": None, "pipeline": None}


def write(path, rows, header=("text", "label")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def files(tickets, tmp_path):
    rows = list(tickets.gold.items())
    train = [row for at, row in enumerate(rows) if at % 5]
    return write(tmp_path / "train.csv", train), write(tmp_path / "test.csv", rows[::5])


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1))
def test_macro_f1_is_scikit_learns(pairs):
    gold, predicted = zip(*pairs, strict=True)
    expected = 100 * f1_score(gold, predicted, average="macro", zero_division=0)
    assert Score.of(gold, predicted).macro_f1 == pytest.approx(expected, abs=0.01)


def test_the_command_reports_a_curve_and_exports_what_it_scored(files, tickets, tmp_path):
    (tmp_path / "classes.json").write_text(json.dumps(tickets.classes))
    arguments = ["simulate", files[0], "--test", files[1], "--budget", 14, "--min-rules", 3]
    arguments += ["--classes", tmp_path / "classes.json", "--prompt-model", "none", "--json"]
    arguments += ["--pipeline", "none", "--project", tmp_path / "p", "--export", tmp_path / "m"]
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    result = json.loads(done.stdout)
    assert result["expert"] == "simulated" and result["macro_f1"] >= 90
    assert [point["spent"] for point in result["curve"]] == [0, 10, 14]
    assert result["rules_asked"] >= 3 and result["texts_asked"] + result["rules_asked"] == 14
    texts, model = list(tickets.gold)[::5], interval.load(tmp_path / "m")
    assert (
        Score.of([*map(tickets.gold.get, texts)], model.predict(texts)).macro_f1
        == result["macro_f1"]
    )
    with interval.Project.open(tmp_path / "p") as project:
        assert project.predict(texts) == model.predict(texts)
        assert len(project.labels) == result["texts_asked"]
        assert project.store.get("columns") == ["text"]  # no gold label got in


def test_free_labels_are_outside_the_budget_and_runs_repeat(files, tmp_path):
    options = QUICK | {"free_labels": 2, "rules": False, "noise": 0.3, "seed": 3}
    result = simulate(*files, 4, folder=tmp_path / "p", **options)
    assert (result.texts_asked, result.rules_asked) == (4, 0)
    assert result == simulate(*files, 4, **options)
    with interval.Project.open(tmp_path / "p") as project:
        assert len(project.labels) == 3 * 2 + 4


@pytest.mark.parametrize("recipe", ["interval", "saisho"])
def test_the_published_recipes_run(files, recipe):
    result = simulate(*files, 4, recipe=recipe, free_labels=2, student="tiny", **QUICK)
    assert result.accepted_rules and result.texts_asked + result.rules_asked == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": -1}, "budget is -1"),
        ({"recipe": "best"}, "recipe 'best'"),
        ({"student": "huge"}, "student 'huge'"),
        ({"pool_size": 0}, "size is 0"),
        ({"free_labels": 1.5}, "labels is 1.5"),
        ({"bugdet": 1}, "option 'bugdet'"),
        ({"label_column": "topic"}, "'topic'"),
        ({"classes": ["billing", "outage"]}, "class 'shipping'"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(files, tmp_path, options, message):
    with pytest.raises(interval.IntervalError, match=message):
        simulate(*files, **{"budget": 5} | options, folder=tmp_path / "p")
    assert not (tmp_path / "p").exists()


def test_every_row_needs_a_label(files, tmp_path):
    gap = write(tmp_path / "gap.csv", [("the server is down", "outage"), ("refund me now", "")])
    with pytest.raises(interval.IntervalError, match="Row 2 has no 'label'"):
        simulate(gap, files[1], 5)
    other = write(tmp_path / "other.csv", [("the server is down", "outage")], ("text", "team"))
    with pytest.raises(interval.IntervalError, match="Name the label column"):
        simulate(other, files[1], 5)
