"""Each stage beside its peer: the same texts and models, both loaded and warm."""

import json
import re
import subprocess
import sys
import tempfile
import venv
from functools import cache, partial
from pathlib import Path

import numpy as np

import interval
from benchmarks.speed import common
from benchmarks.speed.common import compare, seconds, texts
from interval.corpus.texts import Texts
from interval.features.cache import FeatureCache
from interval.features.encoder import load_encoder
from interval.features.prompts import open_prompter
from interval.features.settings import Settings
from interval.rules import Predicate, matching

SIZES = {"trec": 500, "agnews": 1000, "imdb": 150}
PROMPT_SIZES = {"trec": 200, "agnews": 200, "imdb": 50}
_BACKENDS = [
    "torch==2.13.0",
    "sentence-transformers==5.1.2",
    "optimum-onnx[onnxruntime]==0.1.0",
    "optimum-intel[openvino]==1.27.0",
    "nncf",
    "datasets",
]


@cache
def settings() -> Settings:
    return Settings.choose([], language="en")


@cache
def stock_encoder():
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(settings().encoder.name)
    model.encode(["warm"])
    return partial(model.encode, prompt="query: ")


@cache
def stock_prompter():
    from transformers import pipeline

    filler = pipeline("fill-mask", settings().prompt_model.name, top_k=10)
    filler("Warm <mask>.")
    return filler


def as_prompts(group: list[str], template: str) -> list[str]:
    """Long texts are cut for the peer just as for us."""
    prompter = open_prompter(settings().prompt_model)
    rows = prompter.rows(group, template)
    return [prompter.tokenizer.decode(row[1:-1], skip_special_tokens=False) for row in rows]


def backends_python() -> Path:
    folder = common.CACHE / "backends"
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True)
        pip = [folder / "bin" / "python", "-m", "pip", "-q"]
        subprocess.run([*pip, "install", "--no-compile", *_BACKENDS], check=True)
        subprocess.run([*pip, "uninstall", "-y", "torchvision"], check=True)
        (folder / "ready").touch()
    return folder / "bin" / "python"


@cache
def _groups() -> dict[str, list[str]]:
    return {name: texts(name, count, "test.csv") for name, count in SIZES.items()}


@cache
def _best_backends() -> dict[str, tuple[str, float]]:
    """By data set, the fastest one and its seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "texts.json")).write_text(json.dumps(_groups()))
        script = Path(__file__).with_name("backends.py")
        run = [backends_python(), script, settings().encoder.folder(), file, scratch]
        subprocess.run(run, check=True, stdout=subprocess.DEVNULL, stderr=sys.stderr)
        times = json.loads(Path(scratch, "times.json").read_text())
    return {name: min(own.items(), key=lambda pair: pair[1]) for name, own in times.items()}


def _beside_the_library(what: str, name: str, ours: float) -> None:
    group, (best, took) = _groups()[name], _best_backends()[name]
    what = f"{what}, {len(group):,} {name}"
    compare(what, ours, "sentence-transformers", seconds(partial(stock_encoder(), group)))
    compare(what, ours, f"its best back end, {best}", took)


def embedding() -> None:
    encoder, groups = load_encoder(settings().encoder), _groups()
    for name, group in groups.items():
        encoder.embed(group[:8])
        _beside_the_library("embedding", name, seconds(partial(encoder.embed, group), 3))
        plain = [text.replace("<br />", " ") for text in group[:50]]  # we drop tags; it does not
        agreement = (encoder.embed(plain) * stock_encoder()(plain)).sum(axis=1)
        print(f"lowest cosine with the peer: {agreement.min():.4f}")


def prompts() -> None:
    prompter, template = open_prompter(settings().prompt_model), settings().templates["topic"].text
    for name, count in PROMPT_SIZES.items():
        group = texts(name, count)
        words, _ = prompter.fill(group, template, 10)
        ours = seconds(partial(prompter.fill, group, template, 10), 3)
        filler, prompted, filled = stock_prompter(), as_prompts(group, template), []
        theirs = seconds(lambda: filled.extend(filler(prompted)))  # noqa: B023
        compare(f"one prompt, {count} {name}", ours, "fill-mask pipeline", theirs)
        tops = [{prompter.word(each["token"]) for each in top} for top in filled]
        same = [len(t & {words.names[w] for w in words[i]}) / len(t) for i, t in enumerate(tops)]
        print(f"share of the peer's top words that we have too: {np.mean(same):.3f}")


def whole_index() -> None:
    import spacy

    nlp = spacy.load(settings().pipeline, exclude=["parser", "lemmatizer"])

    def index(group: list[str]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            FeatureCache(Path(scratch), group, settings()).pool(len(group))

    def stock(group: list[str], prompted: list[str]) -> None:
        stock_encoder()(group), stock_prompter()(prompted), list(nlp.pipe(group))

    for name, count in PROMPT_SIZES.items():
        group = texts(name, count // 2 + count)[count // 2 :]
        taught = [t for own, t in settings().templates.items() if own != "topic"]
        prompted = [p for template in taught for p in as_prompts(group, template.text)]
        index(group[:4]), stock(group[:2], prompted[:2])
        ours, theirs = seconds(partial(index, group), 3), seconds(partial(stock, group, prompted))
        compare(f"whole index, {count} {name}", ours, "those two and spaCy", theirs)


def batchbald() -> None:
    import torch
    from batchbald_redux.batchbald import get_batchbald_batch

    from interval.selection.batchbald import batchbald as pick

    random = np.random.default_rng(0)
    logits = 2 * random.normal(size=(5000, 1, 6)) + random.normal(size=(5000, 100, 6))
    log_probs = torch.log_softmax(torch.tensor(logits), 2)
    probs, found = log_probs.exp().float().numpy(), []
    theirs = seconds(lambda: found.append(get_batchbald_batch(log_probs, 5, 10_000, torch.double)))
    ours = seconds(lambda: pick(probs, 5, random), 5)
    compare("batchBALD, 5,000 × 100 × 6, batch of 5", ours, "batchbald_redux", theirs)
    print("same picks:", pick(probs, 5, random)[0] == found[0].indices)


def regex_rules() -> None:
    import pandas
    from snorkel.labeling import LabelingFunction, PandasLFApplier

    group, patterns = texts("sms", 5000), [row["regex"] for row in common.rows("sms", "rules.csv")]

    def vote(x, pattern):
        return 0 if pattern.search(x.text) else -1

    resources = [{"pattern": re.compile(pattern, re.IGNORECASE)} for pattern in patterns]
    applier = PandasLFApplier([LabelingFunction(str(i), vote, r) for i, r in enumerate(resources)])
    theirs = seconds(lambda: applier.apply(pandas.DataFrame({"text": group}), False), 3)
    conditions = [Predicate("regex", (pattern,)) for pattern in patterns]
    ours = seconds(lambda: matching.search_together(conditions, Texts(group)), 3)
    compare(f"{len(patterns)} patterns, {len(group):,} sms", ours, "Snorkel", theirs)


def refit() -> None:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    with tempfile.TemporaryDirectory(dir=common.CACHE) as name:
        scratch = Path(name)
        file, classes = common.mixed(10_000, scratch), common.classes("agnews")
        project = interval.Project.create(scratch / "mixed", file, classes)
        common.borrow_features(project.folder)
        project.wait()
        project.session(40).run(lambda q: "usually" if q.rule else project.classes[q.id % 4])

        def answer() -> None:
            project.label(len(project.labels), "World")
            project.current.fitted()

        ours, given = seconds(answer, 9), common.rows("agnews")[:16]
        setfit = SetFitModel.from_pretrained(settings().encoder.name)
        arguments = TrainingArguments(name, report_to="none", save_strategy="no")
        trainer = Trainer(setfit, arguments, Dataset.from_list(given))
        compare("refit, 10,000 texts", ours, "SetFit, 16 labels", seconds(trainer.train))


def prediction() -> None:
    """On texts that the project has not seen, after 100 true labels."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    for name, test in _groups().items():
        pool = common.rows(name)[:3000]
        own, gold = [row["text"] for row in pool], [row["label"] for row in pool]
        with (
            tempfile.TemporaryDirectory(dir=common.CACHE) as scratch,
            interval.Project.create(Path(scratch, "p"), own, common.classes(name)) as project,
        ):
            common.reuse_features(project.folder)
            project.wait()
            project.session(100, rules=False).run(lambda query: gold[query.text_id])  # noqa: B023
            model, tiny = project.model(), project.model("tiny")
        model.predict(test)
        _beside_the_library("prediction", name, seconds(partial(model.predict, test), 3))
        logits = model.cascade.logits(model.reader.pieces(test))
        settled = model.task.margins(logits, model.factors) >= model.cascade.gate
        print(f"settled by words: {settled.mean():.0%}")

        many = texts(name, 5000)
        ours = seconds(partial(tiny.predict, many), 5)
        tfidf = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression())
        theirs = seconds(partial(tfidf.fit(own, gold).predict, many), 3)
        compare(f"tiny, {len(many):,} {name}", ours, "scikit-learn on words and pairs", theirs)
