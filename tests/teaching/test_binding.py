"""An `always` rule holds everywhere, a label beats it, and the model learns around it."""

import csv
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import interval
from interval import IntervalError, Project, review
from interval.bulk import predict_file

URGENT = 'ngram("urgent") -> outage'  # against the meaning of two thirds of its matches


@pytest.fixture
def channels(project, tickets):
    """The project with its first two texts twice more, in rows that have other columns."""
    cells = [("vip", 5), ("web", 4.0), (" VIP", None), ("web", 1)]
    texts = tickets.texts[:2] * 2
    rows = [{"text": t, "channel": c, "stars": s} for t, (c, s) in zip(texts, cells, strict=True)]
    project.add_texts(rows)
    return project


@pytest.mark.parametrize("student", ["default", "tiny"])
def test_every_match_gets_the_class_unless_it_is_labelled(project, tickets, tmp_path, student):
    project.add_rule(URGENT, "always")
    first, *rest = project.matches(URGENT)
    project.label(first, "shipping")
    project.export(tmp_path / "model", student)
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in tickets.texts)])
    predict_file(tmp_path / "model", tmp_path / "in.csv", tmp_path / "out.csv")
    frame, model = project.to_frame("polars", student), interval.load(tmp_path / "model")
    explored = {r.text_id: r.predicted for r in review.Explorer(project).search(limit=99).items}
    in_bulk = pl.read_csv(tmp_path / "out.csv")["predicted"]
    for labels in (frame["label"], model.predict(tickets.texts), explored, in_bulk):
        assert [labels[row] for row in (first, *rest)] == ["shipping", *["outage"] * 11]
    assert frame["source"][[first, *rest]].to_list() == ["expert", *["rule"] * 11]
    assert model.predict_proba(["URGENT! refund me"]).tolist() == [[0, 1, 0]]


def test_an_audit_checks_what_rules_decide_and_teaching_does_not(project, tickets):
    project.add_rule(URGENT, "always")
    asked = []
    project.session(99, rules=False).run(lambda query: asked.append(query.text))
    assert sorted(asked) == sorted(text for text in tickets.gold if "Urgent" not in text)
    for query in (audit := project.session(99, "auditor", audit=True)):
        audit.answer(query, tickets.gold[query.text])
    assert (
        project.audit().precision["outage"].total - project.audit().precision["outage"].right == 8
    )


def test_of_two_rules_that_disagree_the_narrower_wins(project):
    narrow = project.rules.add('ngram("last payment") -> shipping', "always")
    broad = project.rules.add('ngram("refund") -> outage', "always")
    assert project.predict(["refund it", "refund my last payment"]) == ["outage", "shipping"]
    report = {row.id: (row.overruled, row.outranked) for row in review.rule_report(project)}
    assert report == {narrow.id: (0, 0), broad.id: (5, 5)}
    why = project.explain("refund my last payment")
    assert (why.source, why.rule) == ("rule", str(narrow.rule))
    assert [(r.label, r.overruled) for r in why.rules] == [("shipping", False), ("outage", True)]
    project.rules.switch(narrow.id, False)
    assert project.predict(["refund my last payment"]) == ["outage"]


def test_a_policy_and_its_labels_leave_other_texts_as_they_were(project, tickets):
    others = [text for text in tickets.gold if "Urgent" not in text]
    before = project.predict_proba(others)
    project.add_rule(URGENT, "always")
    for row in project.matches(URGENT)[:4]:
        project.label(row, "outage")
    np.testing.assert_allclose(project.predict_proba(others), before, atol=1e-4)
    today = review.progress(project).points[-1]
    assert (today.answers, today.coverage, today.shares[1]) == pytest.approx(
        (5, 0.2, 28 / 60), abs=0.04
    )


def test_a_policy_that_only_usually_holds_is_learned_by_its_word(project, tickets):
    project.rules.add('ngram("sadly") -> outage', "usually")
    sad = [text for text in tickets.gold if "Sadly" in text]
    assert project.predict(sad).count("outage") >= 9
    others = [text for text, label in tickets.gold.items() if text not in sad and label != "outage"]
    assert "outage" not in project.predict(others)


def test_a_rule_that_an_export_cannot_check_only_guides(project, tmp_path):
    known = project.rules.add("entity(GPE) -> billing", "always")
    (row,) = review.rule_report(project)
    assert (known.binds, row.can_bind, row.precision) == (False, False, None)
    assert not review.try_rule(project, known.rule).can_bind
    assert "rule" not in set(project.to_frame("polars")["source"])
    project.export(tmp_path / "model", "tiny")
    assert json.loads((tmp_path / "model/rules.json").read_text())["binding"] == []
    assert "Rules that guide" in (tmp_path / "model/README.md").read_text()


def test_an_export_with_changed_rules_is_refused(project, tmp_path):
    project.add_rule(URGENT, "always")
    project.export(tmp_path / "model", "tiny")
    file = tmp_path / "model/rules.json"
    file.write_text(file.read_text().replace("urgent", "calm"))
    with pytest.raises(IntervalError, match="damaged"):
        interval.load(tmp_path / "model")


def test_a_column_rule_is_decided_row_by_row(channels):
    channels.add_rule('column("Channel", "vip") -> shipping', "always")
    assert channels.matches('column("channel", "vip")') == [61, 63]
    assert channels.matches('column("stars") >= 4 and not column("stars", 5)') == [62]
    frame = channels.to_frame("polars")[[0, 61, 62]]
    assert frame["label"].to_list() == ["billing", "shipping", "billing"]
    assert frame["source"].to_list() == ["model", "rule", "model"]
    explorer = review.Explorer(channels)
    found = explorer.search("hello card").items
    assert [(r.text_id, r.repeats, r.decided_by) for r in found] == [
        (0, 2, "model"),
        (61, 2, "rule"),
    ]
    assert [explorer.explain(row).predicted for row in (0, 61)] == ["billing", "shipping"]
    (row,) = review.rule_report(channels)
    assert (row.coverage, row.overruled) == (2, 0)
    assert 0 not in channels.current.indexed().decided  # its other rows are still the model's


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_model_takes_a_frame_and_misses_its_column(channels, frame, tmp_path):
    channels.add_rule('column("stars") > 4.5 -> shipping', "always")
    channels.export(tmp_path / "model", "tiny")
    model, texts = interval.load(tmp_path / "model"), ["refund my payment"] * 2
    assert model.predict(frame({"stars": [5, 4], "text": texts})) == ["shipping", "billing"]
    assert model.predict(texts) == ["billing"] * 2 and model.columns == ["stars"]
    (tmp_path / "in.csv").write_text("text,rating\nrefund my payment,5\n")
    for lacking in (
        lambda: model.predict(frame({"text": texts})),
        lambda: predict_file(tmp_path / "model", tmp_path / "in.csv", tmp_path / "out.csv"),
        lambda: channels.add_texts(tmp_path / "in.csv"),
    ):
        with pytest.raises(IntervalError, match="reads the column 'stars'"):
            lacking()
    assert not (tmp_path / "out.csv").exists() and len(channels) == 65
    with pytest.raises(IntervalError, match="column 'nope'"):
        channels.add_rule('column("nope", "x") -> billing')


def test_a_function_that_reads_a_column_votes_row_by_row_and_says_what_it_can_do(channels):
    with pytest.warns(UserWarning, match=r'reads the column "channel".*column\("channel"'):
        channels.add_function(lambda row: "outage" if row.channel == "web" else None, "web")
    assert channels.matches('function("web", "outage")') == [62, 64]
    assert np.flatnonzero(channels.vote_matrix()[:, 0] >= 0).tolist() == [62, 64]


def test_any_text_is_explained(project, tickets):
    project.add_rule('ngram("please") -> outage')
    project.label(1, "billing")
    why = project.explain("Please look into the invoice today")
    assert (why.label, why.source, why.words[0][0]) == ("billing", "model", "invoice")
    assert [(rule.binds, rule.overruled) for rule in why.rules] == [(False, True)]
    assert "invoice" in str(why) and "Overruled" in str(why)
    assert project.explain(tickets.texts[1]).source == "label"
    long = project.model("tiny").explain(" ".join(f"word{n}" for n in range(200)) + " parcel")
    assert [word for word, _ in long.words] == ["parcel"]
    assert project.explain("").words == []


def test_a_surprise_is_followed_by_asking_why(tickets, tmp_path):
    texts = [f"{text} {n}" for n in range(5) for text in tickets.gold]
    small = {"prompt_model": None, "pipeline": None}
    with Project.create(tmp_path / "p", texts, tickets.classes, **small) as project:
        project.wait()
        session, policy = project.session(30), interval.parse_rule(URGENT)
        for query in session:
            if not query.rule:
                gold = tickets.gold[query.text[:-2]]
                session.answer(query, "outage" if "Urgent" in query.text else gold)
            elif policy in [query.rule, *query.alternatives]:
                break
            else:
                session.answer(query, verdict="none")
                assert project.rules.known == []
        assert "Urgent" in query.text and len(query.alternatives) <= 7
        assert all(query.text_id in project.matches(rule) for rule in query.alternatives)
        spent = session.spent
        session.answer(query, verdict="always", rule=policy)
        assert (session.spent, list(project.rules)) == (spent + 1, [policy])
