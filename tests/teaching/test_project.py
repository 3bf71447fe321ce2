import shutil
import sqlite3

import numpy as np
import pytest

import interval
from interval import IntervalError, Project
from interval.features.chunks import Chunked


def test_repeats_share_a_label_and_it_survives_a_restart(project):
    assert len(project) == 61
    project.label(60, " Billing ")
    assert Project.open(project.folder).labels == {0: "billing", 60: "billing"}
    project.label(0, None)
    assert project.labels == {}


def test_descriptions_alone_give_a_useful_model(project, tickets):
    right = np.equal(project.predict(list(tickets.gold)), list(tickets.gold.values()))
    assert right.mean() > 0.8


def test_labels_come_with_a_file_only_when_named(tmp_path):
    file = tmp_path / "t.csv"
    file.write_text(
        "text,label\nmy card was charged,Billing\nthe site is down,\nno refund yet, billing \n"
    )
    assert Project.create(tmp_path / "a", file, ["billing", "outage"]).labels == {}
    named = Project.create(tmp_path / "b", file, ["billing", "outage"], label_column="label")
    assert named.labels == {0: "billing", 2: "billing"}


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"classes": ["a"]}, "at least two"),
        ({"classes": "a,b"}, "list of names"),
        ({"classes": ["a", "A "]}, "repeats"),
        ({"classes": ["a", ""]}, "empty"),
        ({"classes": list(map(str, range(1001)))}, "limit"),
        ({"source": []}, "no "),
        ({"source": ["", " "]}, "no texts"),
        ({"source": "missing.csv"}, "missing.csv"),
        ({"source": ["x" * 200_001]}, "limit"),
        ({"labels": ["a", "c"]}, "Row 2.*'c'"),
        ({"labels": ["a"]}, "1 labels for 2"),
        ({"seed": -1}, "seed"),
        ({"templates": {"mood": "{text} no blank"}}, "blank"),
        ({"pipeline": "os"}, "not installed"),
        ({"text_colum": "text"}, "text_column"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(tmp_path, options, named):
    with pytest.raises(IntervalError, match=named):
        Project.create(
            tmp_path / "p", **{"source": ["one", "two"], "classes": ["a", "b"]} | options
        )
    assert list(tmp_path.iterdir()) == []


def test_nothing_overwrites_a_project(project, tickets):
    project.label(1, "billing")
    for attempt in (
        lambda: Project.create(project.folder, ["a", "b"], tickets.classes),
        lambda: project.export(project.folder),
        lambda: project.backup(project.folder),
        lambda: project.export_labels(project.folder / "project.db", "csv"),
        lambda: project.rules.save(project.folder / "project.db"),
    ):
        with pytest.raises(IntervalError):
            attempt()
    assert Project.open(project.folder).labels == {1: "billing"}


@pytest.mark.parametrize(
    ("text_id", "label"), [(61, "billing"), (-1, "billing"), ("3", "billing"), (0, "x")]
)
def test_a_bad_label_is_refused(project, text_id, label):
    with pytest.raises(IntervalError):
        project.label(text_id, label)
    assert project.labels == {}


def test_the_log_cannot_be_changed(project):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        project.store.write("DELETE FROM events")


def test_renaming_and_merging_keep_every_answer(project):
    project.label(1, "billing")
    project.label(21, "outage")
    project.add_rule('ngram("down") -> outage')
    project.rename_class("billing", "money")
    project.add_class("other", "anything else")
    project.merge_classes("outage", "other")
    assert project.labels == {1: "money", 21: "other"}
    assert [str(rule) for rule in project.rules] == ['ngram("down") -> other']
    assert project.predict(["the server is down", "charged twice"]) == ["other", "money"]


def test_added_texts_keep_ids_labels_and_columns(project):
    project.label(0, "billing")
    ids = project.add_texts(
        [
            {"body": "Hello, my card was charged twice.", "from": "web"},
            {"body": "The zebra crossing is down"},
        ],
        text_column="body",
    )
    assert list(ids) == [61, 62]
    assert project.labels[61] == "billing"
    assert project.matches('ngram("zebra") and pos(NOUN)') == [62]
    frame = project.to_frame("polars")
    assert frame.columns == ["text", "from", "label", "confidence", "source"]
    assert frame.row(61) == (project.text(0), "web", "billing", 1.0, "expert")


def test_the_same_log_gives_the_same_model_after_a_move_without_caches(project, tickets, tmp_path):
    project.label(1, "billing")
    project.add_rule('ngram("parcel") -> shipping')
    project.backup(tmp_path / "copy")
    shutil.move(tmp_path / "copy", tmp_path / "moved")
    with Project.open(tmp_path / "moved") as moved:
        assert len(moved.current.snapshot().settings.encoder.revision) == 40
        np.testing.assert_allclose(
            moved.predict_proba(tickets.texts), project.predict_proba(tickets.texts), atol=1e-6
        )


def test_reopening_recomputes_nothing(folder, monkeypatch):
    def refuse(*_):
        raise AssertionError("recomputed")

    monkeypatch.setattr(Chunked, "save", refuse)
    monkeypatch.setattr("interval.teaching.training.train", refuse)
    with Project.open(folder) as project:
        project.wait()
        assert project.session(3).next().kind == "instance"


def test_a_new_template_computes_only_itself(project):
    cache = project.folder / "cache" / "features"
    before = set(cache.iterdir())
    project.configure(templates={"team": "{text} Send this to the {blank} team."})
    assert project.matches('prompt(team, "support")')
    assert len(set(cache.iterdir()) - before) == 1


def test_rules_round_trip_through_files(project, folder, tmp_path):
    project.add_rule('regex("a\\"b, c") -> billing')
    project.rules.add('ngram("down") -> outage', "usually")
    project.rules.add('ngram("the") -> outage', "no")
    project.rules.add('regex("one\ntwo\u2028") -> outage', "always")
    project.rules.switch(project.rules.add('ngram("card") -> billing', "always").id, False)
    off = project.rules.add('ngram("late") -> shipping')
    project.rules.switch(off.id, False)
    for name in ("rules.txt", "rules.csv", "rules.xlsx"):
        project.rules.save(tmp_path / name)
        other = Project.create(tmp_path / name.replace(".", "-"), ["a b", "c d"], project.classes)
        assert other.rules.load(tmp_path / name) == 6
        assert [(k.rule, k.verdict, k.enabled) for k in other.rules.known] == [
            (k.rule, k.verdict, k.enabled) for k in project.rules.known
        ]


def test_a_faulty_rule_file_adds_nothing(project, tmp_path):
    (tmp_path / "r.txt").write_text('ngram("a") -> billing\n\nngram( -> x\nngram("b") -> nope')
    with pytest.raises(IntervalError, match="Line 3.*Line 4.*'nope'"):
        project.rules.load(tmp_path / "r.txt")
    assert len(project.rules) == 0


def test_an_edit_replaces_the_rule(project):
    known = project.rules.add('ngram("down") -> billing', "always")
    edited = project.rules.edit(known.id, 'ngram("is down") -> outage')
    assert project.rules.known == [edited]
    assert (str(edited.rule), edited.verdict) == ('ngram("is down") -> outage', "always")


@pytest.mark.parametrize("texts", [["just one text"], ["same"] * 5, ["", "good", "", "bad"]])
def test_the_smallest_pools(tmp_path, texts):
    with Project.create(tmp_path / "p", texts, ["good", "bad"], language="en") as project:
        session = project.session(10, rules=False)
        asked = []
        for query in session:
            asked.append(query.text)
            session.answer(query, label="good")
        assert sorted(asked) == sorted(set(texts) - {""})
        assert np.isfinite(project.predict_proba(["x", ""])).all()


def test_fewer_than_ten_names_are_exported():
    assert len([getattr(interval, name) for name in interval.__all__]) < 10
