import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import interval
from interval import IntervalError
from interval.students.tokens import Vocabulary

AWKWARD = ["", "ÇA VA<br />好 👍 ｆｕｌｌ", "refund refund refund", "down " * 3000, "a\nb"]
AWKWARD += [
    "<html><style>p {color: red}</style><p>re<b>fund</b> me</p>a &amp; b",
    "a <div> is down",
]


@pytest.fixture
def taught(project):
    project.label(1, "billing")
    project.add_rule('ngram("parcel") -> shipping')
    return project


@pytest.mark.parametrize("student", ["default", "tiny"])
def test_an_export_predicts_as_its_project_in_python_and_in_onnx(
    taught, tickets, tmp_path, student
):
    import onnxruntime
    from tokenizers import Tokenizer

    texts = tickets.texts[::4] + AWKWARD
    expected = taught.model(student).predict_proba(texts)
    taught.export(tmp_path / "model", student, onnx=True)
    shutil.rmtree(taught.folder / "cache")
    model = interval.load(tmp_path / "model")
    np.testing.assert_allclose(model.predict_proba(texts), expected, atol=1e-6)

    graph = onnxruntime.InferenceSession(tmp_path / "model/onnx/model.onnx")
    encoded = Tokenizer.from_file(str(tmp_path / "model/onnx/tokenizer.json")).encode_batch(texts)
    inputs = {
        "input_ids": [e.ids for e in encoded],
        "attention_mask": [e.attention_mask for e in encoded],
    }
    (probs,) = graph.run(None, inputs)
    classes = json.loads(graph.get_modelmeta().custom_metadata_map["classes"])
    assert [classes[best] for best in probs.argmax(axis=1)] == model.predict(texts)
    np.testing.assert_allclose(probs, expected, atol=1e-4 if student == "tiny" else 0.1)


@pytest.mark.parametrize(
    ("student", "absent"), [("default", set()), ("tiny", {"openvino", "tokenizers"})]
)
def test_a_model_is_data_and_runs_without_the_teachers_libraries(taught, tmp_path, student, absent):
    taught.export(tmp_path / "model", student)
    suffixes = {file.suffix for file in (tmp_path / "model").rglob("*") if file.is_file()}
    assert suffixes == {".json", ".md", ".safetensors"}
    code = "import interval, sys; print(*interval.load('model').predict(['refund']), *sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    label, *loaded = done.stdout.split()
    assert label == "billing"
    assert not ({"spacy", "sqlite_utils", "interval.features.prompts"} | absent) & set(loaded)


def test_close_calls_do_not_depend_on_the_processors_arithmetic(taught, tickets):
    """With the boundary moved to pass beside a text, any rounding of its vector could flip it."""
    model = taught.model()
    for text in tickets.texts[::6]:
        tokens, exact = model.reader.pieces([text]), model.reader.embed([text], exact=True)
        for winner in (0, 1):
            bias = model.head.bias - model.head.logits(tokens, exact)[0]
            bias[winner] += 1e-3
            head = type(model.head)(**vars(model.head) | {"bias": bias})
            moved = interval.Model(model.classes, head, model.reader)
            assert moved.predict([text]) == [model.classes[winner]]


def test_the_card_says_what_the_model_learned_from(taught, tickets, tmp_path):
    for query in (audit := taught.session(5, audit=True)):
        audit.answer(query, tickets.gold[query.text])
    taught.export(tmp_path / "model")
    card = (tmp_path / "model" / "README.md").read_text("utf-8")
    for fact in ("e5-small-v2", "1 labels", 'ngram("parcel")', "| outage |", "of 5)"):
        assert fact in card


def test_an_export_replaces_only_an_export(taught, tmp_path):
    taught.export(tmp_path / "model")
    taught.export(tmp_path / "model", "tiny")
    assert not (tmp_path / "model" / "encoder").exists()
    (tmp_path / "model" / "notes.txt").write_text("mine")
    with pytest.raises(IntervalError, match="not replaced"):
        taught.export(tmp_path / "model")
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"


def test_a_newer_or_damaged_model_is_refused(taught, tmp_path):
    taught.export(tmp_path / "m", "tiny")
    head, manifest = tmp_path / "m" / "head.safetensors", tmp_path / "m" / "model.json"
    head.write_bytes(head.read_bytes()[:-9] + b"\xff" * 9)
    with pytest.raises(IntervalError, match="damaged"):
        interval.load(tmp_path / "m")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 7}))
    with pytest.raises(IntervalError, match="format 7"):
        interval.load(tmp_path / "m")


@pytest.mark.parametrize("student", ["default", "tiny"])
def test_damage_to_any_file_is_refused(taught, tmp_path, student):
    taught.export(folder := tmp_path / "m", student)
    files = [f for f in folder.rglob("*") if f.is_file() and f.name != "README.md"]
    assert len(files) >= 4
    for file in files:
        whole = file.read_bytes()
        half = len(whole) // 2
        zeroed = whole[:half] + bytes(len(whole) - half)
        file.write_bytes(
            whole.replace(b'"billing"', b'"x"', 1) if b'"billing"' in whole else zeroed
        )
        with pytest.raises(IntervalError, match="damaged"):
            interval.load(folder)
        file.write_bytes(whole.replace(b"\n", b"\r\n") if file.suffix == ".json" else whole)
    assert interval.load(folder).predict(["refund"]) == ["billing"]
    with pytest.raises(IntervalError, match="Unzip"):
        interval.load(shutil.make_archive(tmp_path / "model", "zip", tmp_path, "m/model.json"))


@given(st.text(st.sampled_from("ΣΟσς.'İIßẞǅ ́好ーก１²\x1c\x85­a_"), max_size=8))
def test_tiny_splits_alike_in_python_and_beside_onnx(text):
    words = Vocabulary.learn([text, "a"])
    assert words.tokenizer.encode(text).ids == words.pieces([text]).ids.tolist()


def test_what_predict_takes(taught):
    assert taught.predict([]) == []
    assert taught.predict(text for text in ["refund \ud83d"]) == ["billing"]
    for bad in ("one text", [None], 3):
        with pytest.raises(IntervalError):
            taught.predict(bad)
