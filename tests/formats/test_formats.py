"""Projects and models saved in each released format open, whole. Never remake these files."""

import shutil
from pathlib import Path

import pytest

import interval
from interval.features.hub import ModelRef
from interval.store import database
from interval.students import export

HERE = Path(__file__).parent
TEXTS = ["please refund my payment", "the server is down"]


@pytest.mark.parametrize("version", range(1, database.FORMAT + 1))
def test_a_project_opens(version, tmp_path):
    with interval.Project.open(
        shutil.copytree(HERE / f"project-{version}", tmp_path / "p")
    ) as project:
        status = project.status()
        assert (status.texts, status.distinct, status.audited) == (9, 8, 1)
        assert status.classes == ["money", "outage"]
        assert project.labels == {0: "money", 3: "outage", 6: "outage", 8: "money"}
        assert [(str(k.rule), k.verdict, k.enabled) for k in project.rules.known] == [
            ('ngram("refund") -> money', "always", True),
            ('regex("5\\d\\d") -> outage', "written", False),
            ('ngram("the") -> outage', "no", True),
            ('function("mine", "outage") -> outage', "written", True),
        ]
        assert project.matches('function("mine", "outage")') == [3, 4]
        assert (project.resume(1).spent, project.resume(1).expert) == (1, "support desk")
        assert project.to_frame("polars")["id"].to_list() == [f"00{row}" for row in range(9)]
        assert project.predict(TEXTS) == ["money", "outage"]


@pytest.mark.parametrize("version", range(1, export.FORMAT + 1))
def test_models_predict_as_they_did(version, tmp_path):
    tiny = interval.load(HERE / f"model-{version}-tiny")
    assert tiny.predict_proba(TEXTS)[:, 0] == pytest.approx([0.87064, 0.03235], abs=1e-4)
    # The encoder is too large to keep here, so it is put back from its pinned revision.
    folder = shutil.copytree(HERE / f"model-{version}-default", tmp_path / "model")
    encoder = ModelRef("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
    export.copy_encoder(encoder.folder(), folder / "encoder")
    assert interval.load(folder).predict_proba(TEXTS)[:, 0] == pytest.approx(
        [0.939, 0.016], abs=0.03
    )


def test_changed_answers_and_switches_of_format_1_stand_as_they_did(tmp_path):
    folder = shutil.copytree(HERE / "project-1-changed", tmp_path / "p")
    with interval.Project.open(folder) as project:
        assert [(str(k.rule), k.verdict, k.enabled) for k in project.rules.known] == [
            ('ngram("Refund") -> billing', "usually", True),  # a verdict switched it on again
            ('ngram("slow") -> outage', "always", False),
            ('ngram("is down") -> outage', "written", True),
            ('ngram("invoice") -> billing', "written", True),
        ]
        assert (project.labels, project.status().recipe) == ({3: "outage"}, "interval")
        session = project.resume(project.invitations.newest_first()[0].session)
        label, rule = session.answers
        assert (session.spent, label.changed_by, label.original, rule.seconds) == (
            2,
            "owner",
            4,
            2.5,
        )
        session.undo(label.query)
        assert project.labels == {}


def test_the_rules_and_labels_of_model_format_2_hold():
    model = interval.load(HERE / "model-2-tiny")
    texts = ["refund my zebra", "a zebra  was billed", "the server is down"]
    assert model.predict(texts) == ["outage", "money", "outage"]
    assert model.predict([{"text": texts[2], "stars": 5}]) == ["money"]


def test_the_files_of_format_1_become_batches_and_its_audit_is_found_out_of_date(tmp_path):
    with interval.Project.open(
        shutil.copytree(HERE / "project-1-added", tmp_path / "p")
    ) as project:
        assert [each.text_ids for each in project.batches] == [range(14), range(14, 24)]
        audit = project.audit("tiny")
        assert (audit.accuracy.total, audit.batches, audit.uncovered) == (3, ["file 1"], ["file 2"])
        project.remove_batch("file 1")
        assert (len(project), project.labels) == (10, {6: "billing"})
