"""A project of tags, through Python and the command line."""

import csv
import json

import numpy as np
import pytest

import interval
from interval import IntervalError, review
from interval.evaluation.expert import SimulatedExpert
from interval.evaluation.scoring import Score
from interval.task import TAGS

NEW = {
    "the parcel is late and I want a refund": ["billing", "shipping"],
    "the website is down": ["outage"],
    "have a good day": [],
}


@pytest.fixture
def taught(tag_project, tagged):
    session, expert = tag_project.session(25), SimulatedExpert(tag_project, [*tagged.gold.values()])
    for query in session:
        session.answer(query, **expert(query))
    return tag_project


def test_a_session_teaches_every_tag(taught, tagged):
    assert taught.predict(list(NEW)) == list(NEW.values())
    assert Score.of(list(tagged.gold.values()), taught.predict(tagged.texts)).macro_f1 > 90
    assert taught.status().multi_label
    assert taught.predict_proba(list(NEW))[0].sum() > 1.2


def test_no_tag_is_an_answer_and_can_be_undone_and_changed(tag_project):
    session = tag_project.session(3, rules=False)
    query = session.next()
    assert sorted(query.likely) == tag_project.classes
    session.answer(query, label=[])
    session.answer(query, label=[])
    assert (tag_project.labels, session.spent) == ({query.text_id: []}, 1)
    changed = tag_project.change_answer(session.answers[0].id, ["outage", "billing", "outage"])
    assert tag_project.labels == {query.text_id: ["billing", "outage"]}
    tag_project.take_back(changed.id)
    assert (tag_project.labels, session.spent) == ({}, 0)


def test_what_suits_only_the_other_task_is_refused(project, tag_project):
    for refused in (
        lambda: project.label(0, ["billing", "outage"]),
        lambda: project.add_rule('ngram("x") -> billing', "never"),
        lambda: tag_project.label(0, ["billing", "nonsense"]),
        lambda: tag_project.set_catch_all("billing"),
        lambda: tag_project.session(recipe="saisho"),
    ):
        with pytest.raises(IntervalError):
            refused()
    assert not (project.labels or tag_project.labels or project.rules.known)


def test_rules_add_and_forbid_their_own_tag_everywhere(taught, tmp_path):
    taught.add_rule('ngram("website") -> billing', "always")
    taught.add_rule('ngram("late") -> not shipping')
    expected = [["billing"], ["billing", "outage"], []]
    taught.export(tmp_path / "model")
    model = interval.load(tmp_path / "model")
    assert taught.predict(list(NEW)) == model.predict(list(NEW)) == expected
    assert (
        "never: " in (tmp_path / "model/README.md").read_text() and "never: " in taught.rules.text()
    )
    assert [each.overruled for each in model.explain(next(iter(NEW))).rules if each.binds][
        0
    ] is False
    free = [row for row in taught.matches('ngram("late")') if row not in taught.labels]
    assert free and not any("shipping" in own for own in taught.to_frame("polars")["label"][free])
    report = {row.condition: row for row in review.rule_report(taught)}['ngram("late")']
    assert report.binds and "never get the tag" in report.sentence[-2][0]
    assert report.overruled == report.labelled - report.agreeing


def test_the_narrower_rule_wins_and_a_label_beats_both(tag_project, tagged):
    tag_project.add_rule('ngram("parcel") -> outage', "always")
    tag_project.add_rule('ngram("parcel in the rain") -> outage', "never")
    wet, lost = tag_project.predict(["a parcel in the rain", "a lost parcel"])
    assert "outage" not in wet and "outage" in lost
    tag_project.label(row := tag_project.matches('ngram("parcel has")')[0], [])
    assert tag_project.predict([tagged.texts[row]]) == [[]]


def test_a_merge_joins_tags_and_settles_a_disagreement(tag_project):
    for expert, tags in [("a", ["billing", "outage"]), ("b", ["outage"])]:
        session = tag_project.session(1, expert, overlap=1)
        session.answer(query := session.next(), tags)
    (split,) = review.disagreements(tag_project).items
    assert [vote.label for vote in split.votes] == [["billing", "outage"], ["outage"]]
    tag_project.add_rule('ngram("down") -> not billing')
    tag_project.merge_classes("billing", "outage")
    assert tag_project.predict(["the server is down"]) == [["outage"]]
    assert tag_project.labels == {query.text_id: ["outage"]}
    assert not review.disagreements(tag_project).items
    assert tag_project.predict([query.text]) == [["outage"]]


def test_an_audit_counts_each_tag_and_suggests_none(taught, tagged):
    session = taught.session(30, audit=True)
    for query in session:
        assert not query.likely
        session.answer(query, tagged.gold[query.text])
    audit, tests = (
        taught.audit(),
        [each.label for each in review.history(taught, session.id, 0, 99).items],
    )
    assert audit.accuracy.total == 30 and audit.accuracy.value > 0.7
    assert audit.recall["billing"].total == sum("billing" in tags for tags in tests) > 0


def test_every_view_works(taught, tagged):
    explorer = review.Explorer(taught)
    found = explorer.search(predicted="outage", limit=99).items
    assert len(found) > 20 and all("outage" in each.predicted for each in found)
    row = next(each.text_id for each in found if each.label is None)
    assert explorer.explain(row).words and "outage" in str(taught.explain(tagged.texts[row]))
    assert sum(review.progress(taught).points[-1].shares) > 1.1
    assert review.trade_offs(taught, "outage").catching[-1].flagged > 0.3
    assert len(taught.group()) == 5 and review.doubted_descriptions(taught) == []
    taught.label(0, ["outage", "shipping"])
    assert review.doubted_labels(taught).items[0].suggested == ["billing"]
    taught.choose_operating_point("outage", 0.5)
    assert len(explorer.search(predicted="outage", limit=99).items) < len(found)


def test_a_function_may_vote_for_several_tags(tag_project):
    tag_project.add_function(lambda text: ["billing", "outage"] if "503" in text else [], "both")
    assert tag_project.vote_matrix().max(0).tolist() == [0, 1]


@pytest.mark.parametrize("student", ["default", "tiny", "finetune"])
def test_every_student_exports_and_onnx_agrees(taught, tagged, tmp_path, student):
    onnxruntime = pytest.importorskip("onnxruntime")
    from tokenizers import Tokenizer

    taught.export(tmp_path / "model", student, onnx=True)
    model, texts = interval.load(tmp_path / "model"), [f"{text} today" for text in tagged.texts]
    assert Score.of(list(tagged.gold.values()), model.predict(texts)).macro_f1 > 85
    graph = onnxruntime.InferenceSession(tmp_path / "model/onnx/model.onnx")
    batch = Tokenizer.from_file(str(tmp_path / "model/onnx/tokenizer.json")).encode_batch(texts)
    ids, mask = [each.ids for each in batch], [each.attention_mask for each in batch]
    (probs,) = graph.run(None, {"input_ids": ids, "attention_mask": mask})
    given = probs >= json.loads(graph.get_modelmeta().custom_metadata_map["thresholds"])
    free = model.ruled(model.rows(texts)) < 0
    assert (TAGS.labels(given, model.classes_) == model.decide(texts).labels)[free].all()


def test_the_command_line_from_teaching_to_dask(cli, tag_folder, tagged, tmp_path):
    cli("teach", tag_folder, "--budget", 3, "--no-rules", input="1 3\n\n-\nbilling, outage\n")
    with interval.Project.open(tag_folder) as project:
        assert sorted(project.labels.values()) == [
            [],
            ["billing", "outage"],
            ["billing", "shipping"],
        ]
        project.export(tmp_path / "model", "tiny")
        expected = ["|".join(tags) for tags in project.model("tiny").predict(tagged.texts)]
    (tmp_path / "new.txt").write_text("\n".join(tagged.texts))
    paths = tmp_path / "model", tmp_path / "new.txt", "-o", tmp_path / "out.csv"
    cli("predict", *paths, "--engine", "dask")
    with (tmp_path / "out.csv").open() as written:
        assert [row["predicted"] for row in csv.DictReader(written)] == expected


def test_a_simulation_finds_that_a_file_has_tags(tagged):
    rows = [{"text": text, "labels": "|".join(tags)} for text, tags in tagged.gold.items()]
    small = {"prompt_model": None, "pipeline": None, "topic_encoder": None}
    result = interval.simulate(rows[::2], rows[1::2], 20, classes=tagged.classes, **small)
    assert result.micro_f1 > max(85, result.curve[0][1].micro_f1)


def test_thresholds_give_the_best_expected_f1():
    probs = np.random.default_rng(0).beta([0.5, 0.2], [1, 1], (2000, 2))

    def f1(bar):
        return 2 * (probs * (probs >= bar)).sum(0) / ((probs >= bar).sum(0) + probs.sum(0))

    best = np.max([f1(bar) for bar in np.linspace(0, 1, 201)], 0)
    np.testing.assert_allclose(f1(TAGS.thresholds(probs)), best, atol=1e-3)
