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
from interval.features.prompts import load_prompter
from interval.features.settings import Settings
from interval.rules import Predicate, matching

SIZES = {"trec": 1000, "agnews": 1000, "imdb": 150}
PROMPT_SIZES = {"trec": 200, "agnews": 200, "imdb": 50}
_BACKENDS = [
    "torch==2.13.0",
    "sentence-transformers[onnx]",
    "optimum-intel[openvino]",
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
    prompter = load_prompter(settings().prompt_model)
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


def embedding() -> None:
    encoder = load_encoder(settings().encoder)
    groups = {name: texts(name, count) for name, count in SIZES.items()}
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "texts.json")).write_text(json.dumps(groups))
        script = Path(__file__).with_name("backends.py")
        run = [backends_python(), script, encoder.folder, file, scratch]
        subprocess.run(run, check=True, stdout=subprocess.DEVNULL, stderr=sys.stderr)
        backends = json.loads(Path(scratch, "times.json").read_text())
    for name, group in groups.items():
        encoder.embed(group[:8])
        what = f"embedding, {len(group):,} {name}"
        ours = seconds(partial(encoder.embed, group), 3)
        compare(what, ours, "sentence-transformers", seconds(partial(stock_encoder(), group)))
        best = min(backends[name], key=backends[name].get)
        compare(what, ours, f"its best back end, {best}", backends[name][best])
        plain = [text.replace("<br />", " ") for text in group[:50]]  # we drop tags; it does not
        agreement = (encoder.embed(plain) * stock_encoder()(plain)).sum(axis=1)
        print(f"lowest cosine with the peer: {agreement.min():.4f}")


def prompts() -> None:
    prompter, template = load_prompter(settings().prompt_model), settings().templates["topic"].text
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
        prompted = [p for t in settings().templates.values() for p in as_prompts(group, t.text)]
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
    ours = seconds(lambda: matching.search_patterns(conditions, Texts(group)), 3)
    compare(f"{len(patterns)} patterns, {len(group):,} sms", ours, "Snorkel", theirs)


def students() -> None:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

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

        for data, count in SIZES.items():
            pool, test = common.rows(data)[:3000], texts(data, count, "test.csv")
            own, gold = [row["text"] for row in pool], {row["text"]: row["label"] for row in pool}
            project = interval.Project.create(scratch / data, own, common.classes(data))
            common.reuse_features(project.folder)
            project.wait()
            project.session(100, rules=False).run(lambda query: gold[query.text])  # noqa: B023
            (model := project.model()).predict(test)
            ours, theirs = (seconds(partial(m.predict, test)) for m in (model, setfit))
            compare(f"prediction, {len(test):,} {data}", ours, "SetFit", theirs)

            tiny, many = project.model("tiny"), texts(data, 5000)
            ours = seconds(partial(tiny.predict, many), 5)
            for longest, terms in ((2, "words and pairs, like ours"), (1, "words only")):
                tfidf = make_pipeline(
                    TfidfVectorizer(ngram_range=(1, longest)), LogisticRegression()
                )
                theirs = seconds(partial(tfidf.fit(own, [gold[t] for t in own]).predict, many), 3)
                compare(f"tiny, {len(many):,} {data}", ours, f"scikit-learn, {terms}", theirs)
