"""Any encoder gives sentence-transformers' vectors, and a broken one is refused."""

import json
import os
import shutil

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

import interval
from interval import IntervalError
from interval.features import layout, transformer
from interval.features.encoder import PlainEncoder, load_encoder, open_encoder
from interval.features.hub import ModelRef
from interval.features.settings import ENGLISH, TOPIC_ENCODER

TEXTS = ["The Striker scored twice.", " Shares fell after the warning. " * 30, "Ça va <div> 好"]
SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
}


def small(folder, kind="bert", **config):
    """A model of random weights, with a real tokenizer."""
    source = ModelRef(ENGLISH["prompts" if kind == "roberta" else "encoder"]).folder()
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    torch.manual_seed(0)
    shape = {"d_model": 32, "d_ff": 32, "num_layers": 1} if kind == "t5" else SMALL
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **shape, **config)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def built(folder, pooling="mean", dense=False, length=None, kind="bert", pooled=(), **options):
    body = modules.Transformer(small(folder / "body", kind), max_seq_length=length or 256)
    steps = [body, modules.Pooling(32, pooling, *pooled), *[modules.Dense(32, 8)] * dense]
    SentenceTransformer(modules=steps, **options).save(str(folder / "model"))
    return folder / "model"


def changed(folder, name, **values):
    (folder / name).write_text(json.dumps(layout.read_config(folder, name) | values))
    return folder


def static(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(small(folder / "body"))
    SentenceTransformer(modules=[modules.StaticEmbedding(tokenizer, embedding_dim=8)]).save(
        str(folder / "m")
    )
    return folder / "m"


PROMPTED = {"prompts": {"q": "topic: "}, "default_prompt_name": "q"}
KINDS = {
    "mean": built,
    "first token": lambda folder: built(folder, "cls"),
    "length beside the tokenizer": lambda folder: built(folder, length=16),
    "roberta": lambda folder: built(folder, kind="roberta"),
    "distilbert": lambda folder: built(folder, kind="distilbert"),
    "max": lambda folder: built(folder, "max"),
    "last token": lambda folder: built(folder, "lasttoken"),
    "dense": lambda folder: built(folder, dense=True),
    "default prompt": lambda folder: built(folder, **PROMPTED),
    "prompt not pooled": lambda folder: built(folder, pooled=[False], **PROMPTED),
    "cased after all": lambda f: changed(built(f), "tokenizer_config.json", do_lower_case=False),
    "t5": lambda folder: built(folder, kind="t5"),
    "static": static,
}


@pytest.mark.parametrize("kind", KINDS)
def test_vectors_are_the_librarys(tmp_path, kind):
    folder = KINDS[kind](tmp_path)
    theirs = SentenceTransformer(str(folder)).encode(TEXTS, normalize_embeddings=True)
    ours = load_encoder(ModelRef(str(folder)).pinned())
    np.testing.assert_allclose(ours.embed(TEXTS, exact=True), theirs, atol=1e-4)
    assert isinstance(ours, PlainEncoder) == (list(KINDS).index(kind) < 5)
    assert not layout.is_measured(folder)


def test_such_an_encoder_is_tuned_and_exported(tmp_path, tickets):
    import onnxruntime

    folder = built(tmp_path, "max", dense=True, **PROMPTED)
    models = {"encoder": str(folder), "prompt_model": None, "pipeline": None}
    with interval.Project.create(
        tmp_path / "p", tickets.texts, tickets.classes, **models
    ) as project:
        project.export(tmp_path / "out", "finetune", onnx=True)
        expected = project.model("finetune").predict_proba(TEXTS[:1])
    shutil.rmtree(folder)
    model = interval.load(tmp_path / "out")
    np.testing.assert_allclose(model.predict_proba(TEXTS[:1]), expected, atol=1e-5)
    ids = [model.reader.pieces(TEXTS[:1]).ids.tolist()]
    graph = onnxruntime.InferenceSession(tmp_path / "out/onnx/model.onnx")
    (probs,) = graph.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})
    np.testing.assert_allclose(probs, expected, atol=1e-3)


def test_a_link_names_the_model_as_well_as_its_target(tmp_path):
    (link := tmp_path / "e5-small").symlink_to(built(tmp_path))
    assert ModelRef(str(link)).pinned().prefix == "query: "


@pytest.mark.parametrize("pooling", ["mean", "max"])
@pytest.mark.parametrize("fault", ["missing", "nan"])
def test_broken_weights_are_refused(tmp_path, pooling, fault):
    file = built(tmp_path, pooling) / "model.safetensors"
    weights = load_file(file)
    gone = weights.pop("encoder.layer.1.output.dense.weight")
    save_file(
        weights
        | ({"encoder.layer.1.output.dense.weight": gone * np.nan} if fault == "nan" else {}),
        file,
    )
    with pytest.raises(IntervalError, match="damaged"):
        open_encoder(file.parent).embed(TEXTS)


def test_an_encoder_is_no_prompt_model():
    with pytest.raises(IntervalError, match="no weights for filling a blank"):
        ModelRef(TOPIC_ENCODER).pinned(masked=True)


def test_a_folder_cannot_name_code(tmp_path):
    folder = built(tmp_path, dense=True)
    changed(folder, "2_Dense/config.json", activation_function="antigravity.fly")
    with pytest.raises(IntervalError, match="has code"):
        open_encoder(folder)


@pytest.mark.parametrize("gone", ["trees", "snapshots/*/1_Pooling"])
def test_a_cache_that_another_program_left_is_completed(tmp_path, monkeypatch, gone):
    whole = ModelRef(TOPIC_ENCODER).folder().parents[1]
    copy = shutil.copytree(whole, tmp_path / whole.name, symlinks=True, copy_function=os.symlink)
    for folder in {*copy.glob(gone), *copy.glob("snapshots/*/1_Pooling")}:
        shutil.rmtree(folder)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    folder = ModelRef(TOPIC_ENCODER).pinned().folder()
    assert folder.is_relative_to(tmp_path) and (folder / "1_Pooling/config.json").exists()


def test_a_gpu_that_cannot_be_used_is_passed_over(monkeypatch):
    def ones(*shape, device):
        if device != "cpu":
            raise RuntimeError("no kernel image is available")
        return torch.zeros(shape)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    assert transformer.best_device.__wrapped__() == "cpu"
    monkeypatch.setenv("INTERVAL_DEVICE", "cuda")
    with pytest.raises(IntervalError, match="Set it to cpu"):
        transformer.best_device.__wrapped__()
