"""Catch-alls, examples, guesses, programs, audits and operating points, through a project."""

import csv
import json

import numpy as np
import pytest

import interval
from interval import IntervalError, review
from interval.bulk import predict_file
from interval.project import recognise_catch_all


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        ({"fraud": "", "Other": ""}, 1),
        ({"x": "Anything else.", "y": "a bill"}, 0),
        ({"fraud": "", "not_fraud": ""}, 1),
        ({"out-of-scope": "", "bill": "", "card": ""}, 0),
        ({"Rechnung": "", "Sonstiges": ""}, 1),
        ({"misc": "stationery", "rest": "everything else"}, 1),
        ({"other_bank_transfer": "money from any other bank", "mother": ""}, None),
        ({"delivered": "", "not delivered": "", "late": ""}, None),
        ({"fraud": "", "other": "a question that is not about fraud"}, 1),
        ({"rude": "an insult", "other": "a factual tweet"}, None),
        ({}, None),
    ],
)
def test_a_catch_all_is_recognised(classes, expected):
    assert recognise_catch_all(list(classes.items())) == expected


def test_her_choice_of_catch_all_stands_and_follows_its_class(project):
    assert project.status().catch_all is None
    project.add_class("other")
    assert project.status().catch_all == "other"
    project.set_catch_all(None)
    assert project.status().catch_all is None
    project.set_catch_all("shipping")
    project.rename_class("shipping", "parcels")
    project.merge_classes("parcels", "outage")
    assert project.status().catch_all == "outage"
    assert project.current.fitted().fit.evidence.catch_all == 1


def test_an_example_seeds_a_class_and_can_be_taken_back(project):
    project.rename_class("shipping", "k3", "k3")
    project.add_example("The courier lost my package", "billing")
    project.add_example("The courier lost my package", "k3")
    assert project.predict(["my parcel has not arrived yet"]) == ["k3"]
    (answer,) = review.history(project).items
    assert (answer.kind, answer.label, len(project), project.labels) == ("example", "k3", 61, {})
    nearest = review.Explorer(project).search(like="lost package", limit=1).items[0]
    assert "package" in project.text(nearest.text_id)
    project.take_back(answer.id)
    assert project.current.fitted().fit.evidence.examples == ()
    with pytest.raises(IntervalError, match="empty"):
        project.add_example(" ", "k3")


def test_swapped_descriptions_are_pointed_out(project, tickets):
    for text_id in range(0, 60, 4):
        project.label(text_id, tickets.gold[tickets.texts[text_id]])
    assert review.doubted_descriptions(project) == []
    project.rename_class("billing", None, tickets.classes["outage"])
    project.rename_class("outage", None, tickets.classes["billing"])
    doubts = review.doubted_descriptions(project)
    assert [(d.label, d.fits) for d in doubts] == [("billing", "outage"), ("outage", "billing")]
    assert project.predict(["the server is down again"]) == ["outage"]


def test_guesses_teach_but_are_never_labels(tickets, tmp_path):
    codes = {"billing": "k1", "outage": "k2", "shipping": "k3"}
    rows = [{"text": text, "old": codes[label]} for text, label in tickets.gold.items()]
    rows[0]["old"], rows[1]["old"], rows[2]["old"] = "k2", "unsure", None
    options = {"guess_column": "old", "prompt_model": None}
    with interval.Project.create(tmp_path / "p", rows, ["k1", "k2", "k3"], **options) as project:
        status, frame = project.status(), project.to_frame("polars")
        assert (status.guesses, status.labels, project.labels) == (58, 0, {})
        assert set(frame["source"]) == {"model"}
        assert (
            frame["label"].to_numpy() == [codes[label] for label in tickets.gold.values()]
        ).sum() >= 55
        assert project.audit().accuracy.total == 0
        project.merge_classes("k1", "k2")
        assert list(map(len, project.current.fitted().fit.evidence.guesses)) == [38, 20]
        with pytest.raises(IntervalError, match="Most of the guesses name no class"):
            project.add_texts(["a new text"], guesses=["billing"])
        assert len(project) == 60


def test_a_programs_answers_are_not_hers(project, tickets):
    project.session(5, audit=True).run(lambda query: "billing")
    assert project.audit().accuracy.total == 0
    project.session(60, rules=False).run(lambda query: "billing")
    session = project.session(12, rules=False)
    for query in session:
        session.answer(query, label=tickets.gold[query.text])
    assert session.spent == 12
    assert review.disagreements(project).total == 0
    assert all(
        tickets.gold[project.text(a)] == b for a, b in project.labels.items() if b != "billing"
    )
    assert project.predict(["the server is down", "my parcel is late"]) == ["outage", "shipping"]
    project.add_rule('ngram("courier") -> shipping', "always")
    frame = project.to_frame("polars")
    assert set(frame.filter(frame["text"].str.contains("courier"))["label"]) == {"shipping"}


def test_an_audit_asks_what_teaching_skipped_and_reports_recall(project, tickets):
    teaching = project.session(rules=False)
    skipped = teaching.next()
    teaching.skip(skipped)
    session, seen = project.session(100, audit=True), []
    session.skip(passed := session.next())
    for query in session:
        seen.append(query.text)
        session.answer(query, label=tickets.gold[query.text])
    assert sorted([*seen, passed.text]) == sorted(tickets.gold)
    audit, outages = project.audit(), [text for text in seen if tickets.gold[text] == "outage"]
    found = project.predict(outages).count("outage")
    assert (audit.recall["outage"].right, audit.recall["outage"].total) == (found, len(outages))


def test_easy_labels_are_no_reason_to_stop(project, tickets):
    for text_id in range(40):
        project.label(text_id, tickets.gold[tickets.texts[text_id]])
    assert review.progress(project).hint.stage == "missing"
    for text_id in range(60):
        project.label(text_id * 7 % 60, tickets.gold[tickets.texts[text_id * 7 % 60]])
    assert review.progress(project).hint.stage == "unproven"


@pytest.mark.parametrize("student", ["default", "tiny"])
def test_the_operating_point_holds_everywhere(project, tickets, tmp_path, student):
    project.label(0, "billing")
    texts, before = tickets.texts[1:60], project.model(student)
    project.choose_operating_point("outage", 0.999, review_below=0.6)
    project.export(tmp_path / "model", student)
    model = interval.load(tmp_path / "model")
    labels = model.predict(texts)
    assert labels.count("outage") > before.predict(texts).count("outage")
    assert model.predict_proba(texts) == pytest.approx(before.predict_proba(texts), abs=1e-3)
    frame = project.to_frame("polars", student)[1:60]
    assert frame["label"].to_list() == labels
    assert frame["review"].to_list() == (frame["confidence"] < 0.6).to_list()
    assert frame["review"].any()

    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    predict_file(tmp_path / "model", tmp_path / "in.jsonl", tmp_path / "o.csv", probabilities=True)
    with (tmp_path / "o.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["predicted"] for row in rows] == labels
    assert [row["review"].lower() == "true" for row in rows] == frame["review"].to_list()
    written = [[float(row[f"p_{name}"]) for name in model.classes_] for row in rows]
    assert np.allclose(written, model.predict_proba(texts), atol=1e-3)

    project.choose_operating_point()
    assert project.model(student).predict(texts) == before.predict(texts)


@pytest.mark.parametrize(
    "given", [{"catch": "outage"}, {"recall": 0.9}, {"review_below": 80}, {"review_below": "0.8"}]
)
def test_a_bad_operating_point_is_refused(project, given):
    with pytest.raises(IntervalError, match="Give a"):
        project.choose_operating_point(**given)
