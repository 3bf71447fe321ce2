"""The baselines of the quality benchmark: margin sampling, a search loop, Snorkel and SetFit."""

import tempfile
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from quality_runs import Figures, add_published_rules, needles_found

import data
from interval.evaluation.scoring import Score
from interval.features.settings import ENGLISH
from interval.students.model import Model
from interval.students.training import train_head
from interval.task import TAGS, as_objects, having
from interval.vectors import unit


@cache
def _features(name: str, kind: str) -> tuple[Any, np.ndarray, Any]:
    """The distinct texts' features and gold labels, and the test texts' features."""
    task = data.task(name)
    with data.project(task) as project:
        pool = project.current.indexed().pool
        gold = as_objects(task.gold)[project.current.snapshot().corpus.first_row]
    if kind == "tfidf":
        from sklearn.feature_extraction.text import TfidfVectorizer

        terms = TfidfVectorizer(min_df=2, sublinear_tf=True)
        return terms.fit_transform(pool.texts), gold, terms.transform(task.test_texts)
    centre = pool.embedding.mean(0, np.float32)
    test = data.held_out(task, pool.settings).features[1]
    return unit(pool.embedding - centre), gold, unit(test - centre)


def margin(
    name: str,
    seed: int,
    marks: tuple[int, ...] = (),
    free: int = 0,
    noise: float = 0,
    features: str = "embedding",
) -> Figures:
    """Logistic regression that asks for the text with the closest two classes, 100 times. It asks
    at random until it has seen two classes."""
    from sklearn.linear_model import LogisticRegression

    warnings.filterwarnings("ignore", "The number of unique classes")
    (pool, gold, test), rng = _features(name, features), np.random.default_rng(seed)
    classes, test_gold = np.unique(gold), data.task(name).test_gold
    docs = [doc for c in classes for doc in rng.permutation(np.flatnonzero(gold == c))[:free]]
    labels, curve = list(gold[docs]), []
    for spent in range(101):
        model, gaps = None, rng.random(len(gold))
        if len(set(labels)) > 1:
            model = LogisticRegression(C=10, class_weight="balanced").fit(pool[docs], labels)
            top = np.partition(model.predict_proba(pool), -2, axis=1)
            gaps = top[:, -1] - top[:, -2]
        if spent == 100 or (spent and spent in marks):
            predicted = model.predict(test).tolist() if model else labels[:1] * len(test_gold)
            curve.append({"spent": spent, "macro_f1": Score.of(test_gold, predicted).macro_f1})
        gaps[docs] = np.inf
        docs.append(gaps.argmin())
        right = gold[docs[-1]]
        labels.append(rng.choice(classes[classes != right]) if rng.random() < noise else right)
    return curve[-1] | {"curve": curve}


def one_vs_rest(name: str, seed: int) -> Figures:
    """A logistic regression for each tag. It asks about 20 random texts, and then about 80 more,
    five at a time, with the most doubt over all their tags."""
    from sklearn.linear_model import LogisticRegression

    task, (pool, gold, test) = data.task(name), _features(name, "embedding")
    flags = np.array([having(gold, tag) for tag in task.classes]).T
    docs = np.random.default_rng(seed).permutation(len(gold))[:20].tolist()

    def probs(rows: np.ndarray) -> np.ndarray:
        found = np.zeros((len(rows), flags.shape[1]))
        for at in np.flatnonzero(np.ptp(flags[docs].astype(int), axis=0)):
            model = LogisticRegression(C=10, class_weight="balanced")
            found[:, at] = model.fit(pool[docs], flags[docs, at]).predict_proba(rows)[:, 1]
        return found

    while len(docs) < 100:
        doubt = (0.5 - np.abs(probs(pool) - 0.5)).sum(1)
        doubt[docs] = -1
        docs += np.argsort(-doubt)[:5].tolist()
    predicted = TAGS.labels(probs(test) >= 0.5, np.array(list(task.classes), object))
    return {"spent": 100, **vars(Score.of(task.test_gold, predicted.tolist()))}


def search(name: str, seed: int, marks: tuple[int, ...] = ()) -> Figures:
    """For one rare class, the first: logistic regression that starts from its description and 300
    random texts taken for negatives, and asks for the text nearest its boundary, 100 times."""
    from sklearn.linear_model import LogisticRegression

    task, (pool, gold, test) = data.task(name), _features(name, "embedding")
    with data.project(task) as project:
        now = project.current.indexed()
        told = now.pool.encoder.embed([next(iter(task.classes.values()))])
    told, (rare, other) = unit(told - now.pool.embedding.mean(0, np.float32)), task.classes
    unseen, docs, curve = np.random.default_rng(seed).choice(len(gold), 300, False), [], []
    for spent in range(101):
        rows, labels = (
            np.vstack([told, pool[[*docs, *unseen]]]),
            [rare, *gold[docs], *[other] * 300],
        )
        weights = [5, *np.where(gold[docs] == rare, 5, 2), *[0.2] * 300]
        model = LogisticRegression(C=10).fit(rows, labels, weights)
        if spent == 100 or spent in marks:
            score = Score.of(task.test_gold, model.predict(test).tolist())
            curve.append({"spent": spent, "macro_f1": score.macro_f1})
        gaps = np.abs(model.decision_function(pool))
        gaps[docs] = np.inf
        docs.append(gaps.argmin())
    return curve[-1] | {"curve": curve} | _found(name, now.corpus.first_row[docs[:100]])


def _found(name: str, rows: np.ndarray) -> Figures:
    return {"needles_found": needles_found(name, rows)} if name.startswith("needle:") else {}


@dataclass(frozen=True)
class _Table:
    soft: np.ndarray

    def probs(self, docs: np.ndarray) -> np.ndarray:
        return self.soft[docs]


def snorkel(name: str, seed: int) -> Figures:
    """Snorkel's LabelModel on the published rules, teaching our student. Texts without a vote are
    left out, as Snorkel's tutorials do."""
    from snorkel.labeling.model import LabelModel

    task = data.task(name)
    with data.project(task, seed) as project:
        add_published_rules(project, name)
        fit = project.current.fitted("majority").fit
        pool, classes = fit.pool, fit.evidence.classes
        votes = project.vote_matrix(classes)[project.current.snapshot().corpus.first_row].astype(
            int
        )
    label_model = LabelModel(len(classes), verbose=False)
    label_model.fit(votes, n_epochs=500, seed=seed, progress_bar=False)
    soft = label_model.predict_proba(votes)
    soft[(votes < 0).all(1)] = 1 / len(classes)
    head = train_head(pool, fit.evidence, _Table(soft))
    test = data.held_out(task, pool.settings)
    return {"macro_f1": test.score(Model(classes, head, pool.encoder), pool.encoder).macro_f1}


def setfit(name: str, seed: int) -> Figures:
    """SetFit on the same encoder with 100 random labels: 20 pairs of each kind per text."""
    import torch
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    task = data.task(name)
    rows = np.random.default_rng(seed).permutation(len(task.texts))[:100]
    train = {
        "text": [f"query: {task.texts[r]}" for r in rows],
        "label": [task.gold[r] for r in rows],
    }
    model = SetFitModel.from_pretrained(ENGLISH["encoder"])
    model.model_body.max_seq_length = 64
    native = torch.cpu._is_avx512_bf16_supported()
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch, num_iterations=20, seed=seed, save_strategy="no", report_to="none"
        )
        trainer = Trainer(model, arguments, train_dataset=Dataset.from_dict(train))
        with torch.autocast("cpu", torch.bfloat16, enabled=native, cache_enabled=False):
            trainer.train_embeddings(train["text"], train["label"])
        trainer.train_classifier(train["text"], train["label"])
    predicted = model.predict([f"query: {text}" for text in task.test_texts])
    return {"macro_f1": Score.of(task.test_gold, list(map(str, predicted))).macro_f1}
