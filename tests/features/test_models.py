"""The fast paths against the libraries that they stand in for."""

import subprocess
import sys

import numpy as np
import pytest

from interval import IntervalError
from interval.features import entities, layout, prompts
from interval.features.encoder import PlainEncoder, load_encoder
from interval.features.entities import Tagger, installed_pipelines
from interval.features.hub import ModelRef
from interval.features.network import by_length
from interval.features.prompts import Prompter, open_prompter
from interval.features.settings import ENGLISH, TOPIC_ENCODER, detect_language

TEXTS = ["The striker scored twice.", "Shares fell after the profit warning. " * 150, "Ça va 好"]
TEMPLATE = "{text} This text is about {blank}."


@pytest.fixture(scope="module")
def encoder():
    return load_encoder(ModelRef(ENGLISH["encoder"]).pinned())


@pytest.fixture(scope="module")
def prompter():
    return open_prompter(ModelRef(ENGLISH["prompts"]).pinned())


@pytest.fixture(scope="module")
def stock(encoder):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(ENGLISH["encoder"], device="cpu")
    return model.encode(TEXTS, prompt="query: ", normalize_embeddings=True)


def test_embeddings_agree_with_sentence_transformers(encoder, stock):
    assert (encoder.embed(TEXTS) * stock).sum(axis=1).min() > 0.995
    exact = encoder.embed(TEXTS, exact=True)
    np.testing.assert_allclose(exact, stock, atol=1e-4)


def test_the_topic_encoder_agrees_with_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    ours = PlainEncoder(ModelRef(TOPIC_ENCODER).pinned().folder())
    theirs = SentenceTransformer(TOPIC_ENCODER, device="cpu").encode(TEXTS)
    np.testing.assert_allclose(ours.embed(TEXTS, exact=True), theirs, atol=1e-4)


def test_the_general_back_end_agrees(encoder, prompter, stock, monkeypatch):
    monkeypatch.setattr(layout, "is_bert", lambda *_: False)
    assert (PlainEncoder(encoder.folder, "query: ").embed(TEXTS) * stock).sum(axis=1).min() > 0.999
    general, _ = Prompter(prompter.network.folder).fill(TEXTS[:1], TEMPLATE, 10)
    monkeypatch.undo()
    assert len(set(general.names) & set(prompter.fill(TEXTS[:1], TEMPLATE, 10)[0].names)) >= 8


def test_prompt_words_agree_with_the_fill_mask_pipeline(prompter):
    from transformers import pipeline

    filled = pipeline("fill-mask", ENGLISH["prompts"], top_k=10, device="cpu")(
        TEMPLATE.format(text=TEXTS[0], blank="<mask>")
    )
    theirs = {each["token_str"].strip().lower() for each in filled}
    assert len(theirs & set(prompter.fill(TEXTS[:1], TEMPLATE, 10)[0].names)) >= len(theirs) - 1


@pytest.mark.parametrize("template", [TEMPLATE, "A {blank} story: {text}"])
def test_there_is_one_blank_whatever_the_text(prompter, template):
    for row in prompter.rows(["word " * 30_000, "my <mask> is </s> here", ""], template):
        assert row.count(prompter.mask) == 1
        assert len(row) < 200


def test_batches_hold_every_text_once_and_stay_small():
    lengths = np.random.default_rng(0).integers(1, 300, 500).tolist()
    batches = list(by_length(lengths, 1024))
    assert sorted(np.concatenate(batches)) == list(range(500))
    assert max(len(batch) * max(lengths[i] for i in batch) for batch in batches) <= 1024


@pytest.mark.parametrize(
    ("text", "tag", "marked"),
    [
        ("pay £12.50 now", "MONEY", "£12.50"),
        ("see www.example.com today", "URL", "www.example.com"),
        ("mail help@example.com", "EMAIL", "help@example.com"),
        ("call +44 20 7946 0000 now", "PHONE", "+44 20 7946 0000"),
        ("due 2026-03-01.", "DATE", "2026-03-01"),
        ("due 3 March", "DATE", "3 March"),
        ("返金は1000円です", "MONEY", "1000円"),
        ("es kostet 12,50 € mehr", "MONEY", "12,50 €"),
        ("seit dem 3. März 2024", "DATE", "3. März"),
        ("od 3. března 2024 nic", "DATE", "3. března 2024"),
        ("2024年3月3日から", "DATE", "2024年3月"),
        ("エラー500が出ます", "CARDINAL", "500"),
        ("割引は20％です", "PERCENT", "20％"),
        ("%20 indirim", "PERCENT", "%20"),
        ("朝9:30から", "TIME", "9:30"),
        ("連絡はhelp@example.comまで", "EMAIL", "help@example.com"),
        ("詳細はhttps://example.com/aです", "URL", "https://example.com/a"),
        ("just seven", "CARDINAL", "seven"),
    ],
)
def test_pattern_entities_need_no_trained_pipeline(text, tag, marked):
    tags, spans = Tagger("en", None).tag([text])
    start, stop = spans[tags.ids.tolist().index(tags.numbers[f"entity:{tag}"])]
    assert text[start:stop] == marked


def test_only_tags_that_a_pipeline_has_are_offered(tmp_path, monkeypatch):
    (package := tmp_path / "de_fake").mkdir()
    (package / "__init__.py").touch()
    (package / "meta.json").write_text('{"labels": {"ner": ["LOC", "PER"], "tagger": []}}')
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(entities, "installed_pipelines", lambda: ["de_fake"])
    tags = entities.findable("de_fake")
    assert {"entity:LOC", "entity:PERSON", "entity:MONEY", "pos:VERB"} <= tags
    assert "entity:GPE" not in tags and "pos:VERB" not in entities.findable(None)


def test_set_up_installed_the_trained_pipeline():
    assert "en_core_web_sm" in installed_pipelines()


def test_a_pipeline_name_cannot_import_any_module():
    with pytest.raises(IntervalError, match="not installed"):
        Tagger("en", "antigravity")


def test_language_detection():
    english, german = ["where is my parcel, it is late"], ["Mein Paket ist noch nicht angekommen"]
    assert detect_language(english * 40) == "en"
    assert detect_language(german * 40) == "de"
    assert detect_language(english * 20 + german * 20) == "de"


def test_the_runtime_loads_no_telemetry_and_no_torch():
    code = "import interval.features.bert, sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "openvino" in loaded.split()
    assert not {"openvino_telemetry", "torch"} & set(loaded.split())


@pytest.mark.parametrize(("width", "k"), [(12, 12), (700, 10), (5_003, 600)])
def test_the_top_words_are_those_of_a_full_sort(width, k):
    logits = np.random.default_rng(0).standard_normal((9, width)).round(2)
    assert (prompts._top(logits, k) == np.argsort(-logits, kind="stable")[:, :k]).all()
