"""Only what an answer needs is computed, and a pool need not fit in memory."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
from tokenizers import Tokenizer

import interval
from interval import Project, review, tuning
from interval.features.encoder import PlainEncoder

SMALL = {"prompt_model": None, "topic_encoder": None, "language": "en"}
ENDS = ["", "Thanks", "Call me", "Second time", "From Anna", "Not good", "Order 7", "Be quick"]


@pytest.fixture(scope="module")
def gold(tickets):
    made = itertools.product(tickets.gold.items(), ENDS, ENDS[:3])
    return {f"{start} {text} {end}".strip(): label for (text, label), end, start in made}


@pytest.fixture(scope="module")
def exported(tickets, gold, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cascade")
    with Project.create(folder / "p", list(gold), tickets.classes, pipeline=None, **SMALL) as made:
        made.session(9, rules=False).run(lambda query: gold[query.text])
        made.export(folder / "model", onnx=True)
    return folder / "model"


def new_texts(tickets):
    return [f"{text} Bye" for text in tickets.gold] + ["wire fee", "a van never came", "", "zzz"]


def test_the_encoder_reads_only_what_words_leave_in_doubt(exported, tickets, monkeypatch):
    model, texts, read, embed = interval.load(exported), new_texts(tickets), [], PlainEncoder.embed
    whole = model.classes_[model.scores(texts).argmax(1)].tolist()
    monkeypatch.setattr(PlainEncoder, "embed", lambda e, t, *a: read.extend(t) or embed(e, t, *a))
    assert model.predict(texts) == whole
    assert "wire fee" in read and len(set(read)) < len(texts) / 2


def test_a_class_depends_neither_on_the_batch_nor_on_the_arithmetic(exported, tickets, monkeypatch):
    model, texts = interval.load(exported), new_texts(tickets)
    together = model.predict_proba(texts)
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(alone, together, atol=0.05)
    assert (alone.argmax(1) == together.argmax(1)).all()
    monkeypatch.setenv("INTERVAL_PRECISION", "f32")
    assert (alone.argmax(1) == interval.load(exported).predict_proba(texts).argmax(1)).all()


def test_onnx_takes_the_same_stage(exported, tickets, monkeypatch):
    import onnxruntime

    monkeypatch.setenv("INTERVAL_PRECISION", "f32")
    texts, graph = new_texts(tickets), onnxruntime.InferenceSession(exported / "onnx/model.onnx")
    batch = Tokenizer.from_file(str(exported / "onnx/tokenizer.json")).encode_batch(texts)
    ids, mask = [each.ids for each in batch], [each.attention_mask for each in batch]
    (probs,) = graph.run(None, {"input_ids": ids, "attention_mask": mask})
    np.testing.assert_allclose(probs, interval.load(exported).predict_proba(texts), atol=2e-3)


def test_a_served_model_loads_neither_torch_nor_spacy(exported):
    script = f"""
import sys
from interval.web import create_app
client = create_app({str(exported)!r}, "t").test_client()
sent = {{"json": {{"texts": ["wire fee"]}}, "headers": {{"Authorization": "Bearer t"}}}}
assert client.post("/api/predict", **sent).status_code == 200
assert "openvino" in sys.modules and not {{"torch", "spacy", "transformers"}} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.fixture
def streamed(tickets, gold, tmp_path, monkeypatch):
    """1,440 texts, of which 600 are held in memory, 400 embedded for a student and 200 sampled."""
    for name, value in {"POOL_TEXTS": 600, "NEEDED_TEXTS": 400, "SAMPLE": 200}.items():
        monkeypatch.setattr(tuning, name, value)
    with Project.create(tmp_path / "p", list(gold), tickets.classes, **SMALL) as project:
        yield project


def test_texts_left_on_disk_are_labelled_searched_and_ruled(streamed, gold):
    texts, now = list(gold), streamed.current.snapshot()
    assert len(now.corpus.texts.held) == 600 < len(now.corpus) == len(gold)
    streamed.label(far := int(now.corpus.first_row[-1]), gold[texts[far]])
    streamed.add_rule('ngram("from anna") -> outage', "always")
    frame = streamed.to_frame("polars")
    expected = ["outage" if "From Anna" in t and t != texts[far] else gold[t] for t in texts]
    assert frame["text"].to_list() == texts and frame["source"][far] == "expert"
    assert np.mean(frame["label"].to_numpy() == expected) > 0.9
    assert frame["label"].to_list() == streamed.predict(texts)
    found = review.Explorer(streamed).search("anna", limit=999)
    assert found.total == 180 and not found.partial and all(t.predicted for t in found.items)


def test_entities_are_found_beyond_the_sample_only_for_a_rule(streamed, gold, tmp_path):
    streamed.export_labels(tmp_path / "out.csv")
    cache, steps = streamed.current.cache, []
    assert cache.computed("tags") < 400 <= cache.computed("embedding") < 600
    money = [row for row, text in enumerate(gold) if "$40" in text]
    assert set(money) <= set(streamed.matches("entity(MONEY)", lambda *done: steps.append(done)))
    assert steps[-1][0] > 600 and cache.computed("tags") == 600


def test_dask_writes_the_same_labelled_file(streamed, tmp_path):
    streamed.export_labels(tmp_path / "here.csv")
    streamed.export_labels(tmp_path / "there.csv", engine="dask")
    assert (tmp_path / "here.csv").read_bytes() == (tmp_path / "there.csv").read_bytes()
