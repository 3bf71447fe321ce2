"""Scoring against a user's labelled file, and comparing with an earlier export."""

import json
import pickle
import zipfile
from pathlib import Path

import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import interval
from interval import IntervalError, review
from interval.evaluation import evaluate
from interval.files import read_table


def zipped(folder):
    with zipfile.ZipFile(folder.with_suffix(".zip"), "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder.parent))
    return folder.with_suffix(".zip")


def rows_of(gold, column="label"):
    return [{"text": text, column: label} for text, label in gold.items()]


def test_the_figures_are_scikit_learns_without_the_texts_that_were_taught(
    project, tickets, tmp_path
):
    project.label(0, "billing")
    project.session(2, rules=False).run(lambda query: tickets.gold[query.text])
    project.add_rule('ngram("urgent") -> outage', "always")
    project.export(tmp_path / "model")
    rows = [
        *rows_of(tickets.gold),
        {"text": "no label", "label": ""},
        {"text": "", "label": "outage"},
    ]
    rows[0]["text"] = f"  {rows[0]['text']}"
    result = evaluate(tmp_path / "model", rows)
    assert (result.scored, result.taught, result.unlabelled) == (57, 3, 2)
    assert result == evaluate(project.folder, rows) == evaluate(project, rows)

    texts = [text for row, text in enumerate(tickets.gold) if row not in project.labels]
    gold, predicted = list(map(tickets.gold.get, texts)), list(project.predict(texts))
    assert result.accuracy == round(100 * metrics.accuracy_score(gold, predicted), 2) < 100
    assert result.macro_f1 == round(100 * metrics.f1_score(gold, predicted, average="macro"), 2)
    precision, recall, *_ = metrics.precision_recall_fscore_support(gold, predicted)
    figures = [[each.precision.value, each.recall.value] for each in result.classes.values()]
    assert sum(figures, []) == pytest.approx(
        [100 * share for pair in zip(precision, recall, strict=True) for share in pair], abs=0.01
    )
    matrix = [[result.confusion[a].get(b, 0) for b in project.classes] for a in project.classes]
    assert matrix == metrics.confusion_matrix(gold, predicted).tolist()
    exact = binomtest(57 - len(result.mistakes), 57).proportion_ci()
    assert result.accuracy_interval == pytest.approx([100 * end for end in exact], abs=0.01)
    first = result.mistakes[0]
    assert (first.source, first.predicted, first.text) == (
        "rule",
        "outage",
        rows[first.row - 1]["text"],
    )


def test_tags_are_scored_tag_by_tag(tag_project, tagged):
    tag_project.label(0, tagged.gold[tagged.texts[0]])
    tag_project.add_rule('ngram("weekend") -> outage', "always")
    cells = {text: "|".join(tags) for text, tags in tagged.gold.items()}
    result = evaluate(tag_project, rows_of(cells, "themes"))
    flags = MultiLabelBinarizer(classes=tag_project.classes).fit_transform
    gold, predicted = (
        flags(list(tagged.gold.values())[1:]),
        flags(tag_project.predict(tagged.texts[1:])),
    )
    assert (result.scored, result.taught) == (len(gold), 1)
    for kind in ("macro", "micro"):
        expected = 100 * metrics.f1_score(gold, predicted, average=kind)
        assert getattr(result, f"{kind}_f1") == pytest.approx(expected, abs=0.01)
    assert result.accuracy == pytest.approx(100 * metrics.accuracy_score(gold, predicted), abs=0.01)
    assert [each.recall.total for each in result.classes.values()] == gold.sum(0).tolist()
    assert result.confusion[""]["outage"] >= 4


def test_labels_are_read_as_people_write_them_and_strange_ones_are_named(project, tickets):
    project.rename_class("billing", "money")
    spelled = {text: f"{label.title()}." for text, label in tickets.gold.items()}
    plain = evaluate(project, rows_of(tickets.gold), student="tiny")
    assert plain.classes["money"].recall.total == 20 and not plain.notes
    result = evaluate(project, rows_of(spelled | {"hi": "greeting"}, "team"), student="tiny")
    assert result.classes["money"].recall == plain.classes["money"].recall
    assert result.classes["greeting"].recall.value == 0 and "'greeting'" in result.notes[0]
    for rows, message in [
        (rows_of({"hi": "greeting"}), "None of the file's labels"),
        ([{"text": "the site is down"}], "Name the label column"),
        (project.to_frame("polars", "tiny"), "no label that a person gave"),
    ]:
        with pytest.raises(IntervalError, match=message):
            evaluate(project, rows, student="tiny")


def test_a_model_of_format_1_says_what_it_cannot_know():
    model = interval.load(Path(__file__).parents[1] / "formats" / "model-1-tiny")
    result = evaluate(model, rows_of({"please refund my payment": "money"}))
    assert (result.accuracy, result.taught) == (100, None) and "not record" in result.notes[0]
    assert "Export it again" in str(model.shift(["anything"]))


def test_the_commands_score_and_report_shift(cli, project, tickets, tmp_path):
    project.label(0, "billing")
    project.export(model := tmp_path / "model")
    lines = [f'"{text}",{label}' for text, label in tickets.gold.items()]
    (file := tmp_path / "gold.csv").write_text(
        "\n".join(["text,label", *lines, "=1+1 refund,outage"])
    )
    result = json.loads(
        cli("evaluate", model, file, "--json", "--mistakes", tmp_path / "m.csv").stdout
    )
    assert 80 < result["accuracy"] < 100 and 80 < result["macro_f1"] < 100
    assert "=1+1 refund" in read_table(tmp_path / "m.csv").column("text")
    assert "Left out: 1 that the model was taught" in cli("evaluate", project.folder, file).stdout
    assert "would replace" in cli("evaluate", model, file, "--mistakes", file, code=1).stderr
    other = [f"{who} scored {n} goals on Sunday" for who in ("She", "He") for n in range(10)]
    (news := tmp_path / "news.txt").write_text("\n".join(other))
    said = cli("predict", model, news, "-o", tmp_path / "out.csv").stdout
    assert "100% of these texts are unlike anything taught" in said
    assert str(pickle.loads(pickle.dumps(project.model())).shift(other)) in said


def test_a_new_model_is_compared_with_an_earlier_export(project, tickets, tmp_path):
    wrong = project.rules.add('ngram("parcel") or ngram("refund") -> outage', "always")
    project.export(earlier := tmp_path / "earlier" / "model")
    project.rename_class("billing", "money")
    same = review.compare(project, earlier)
    assert (same.compared, same.changed, same.audit) == (61, 0, None)

    project.rules.remove(wrong.id)
    for query in (session := project.session(60, audit=True)):
        session.answer(query, label=tickets.gold[query.text].replace("billing", "money"))
    packed = zipped(earlier)
    result = review.compare(project, packed, upload="model.zip")
    changes = {(each.old, each.new): each.text_ids for each in result.changes}
    assert changes["outage", "money"] == project.matches('ngram("refund")')
    assert changes["outage", "shipping"] == project.matches('ngram("parcel")')
    assert (result.audit.better, result.audit.only_new, result.audit.only_old) == ("new", 20, 0)
    assert result.audit.new == project.audit().accuracy
    assert review.compare(project, interval.load(earlier)).changed == result.changed


def test_an_upload_that_is_no_model_of_ours_is_refused(project, tag_project, tmp_path):
    project.export(folder := tmp_path / "model")
    (folder / "encoder" / "modules.json").write_text("[]")
    tag_project.export(tmp_path / "tagger", "tiny")
    (tmp_path / "text.zip").write_text("not a zip")
    for path, message in [
        (zipped(folder), "never run"),
        (tmp_path / "text.zip", "not a zip file with a model"),
        (tmp_path / "tagger", "gives tags"),
    ]:
        with pytest.raises(IntervalError, match=message):
            review.compare(project, path, upload="mine.zip")
