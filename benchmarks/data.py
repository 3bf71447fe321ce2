"""The benchmark data sets, with their features cached between runs.

A data set is a folder with train.csv, test.csv (columns text and label) and classes.json. The
folders are looked for in $INTERVAL_DATASETS, or else in ../shared/datasets.
"""

import csv
import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from interval.corpus.bag import Bag
from interval.evaluation.scoring import HeldOut
from interval.features.cache import FeatureCache
from interval.features.settings import Settings
from interval.project import Project
from interval.task import Tags
from interval.text.markup import visible

HERE = Path(__file__).resolve().parent
DATASETS = Path(os.environ.get("INTERVAL_DATASETS", HERE.parents[1] / "shared" / "datasets"))
CACHE = HERE / ".cache"
SIX = ("youtube", "sms", "imdb", "yelp", "trec", "agnews")
HARD = ("chemprot", "scicite", "stackoverflow", "clinc-other", "fraud", "banking77", "germeval2018")
TAGGED = ("nlupp-banking", "goemotions")
POOL = 3_000
# A policy gives every text with a word another class, as a business rule would. The first wins.
POLICIES = {
    "clinc-other": {"chase": "transfer", "month": "report_fraud", "visa": "freeze_account"},
    "stackoverflow": {"error": "oracle", "file": "svn", "server": "apache"},
    "scicite": {"patients": "method", "model": "result"},
}
NEEDLES, NEEDLE_SHARE = ("svn", "matlab", "drupal"), 0.002


@dataclass(frozen=True)
class Task:
    texts: list[str]
    gold: list[Any]
    classes: Mapping[str, str]
    test_texts: list[str]
    test_gold: list[Any]
    policy: Mapping[str, str] = field(default_factory=dict)

    def decreed(self, text: str) -> str | None:
        """The class that the policy gives a text, if any."""
        own = set(re.findall(r"\w+", text.lower()))
        return next((label for word, label in self.policy.items() if word in own), None)

    def under(self, policy: Mapping[str, str]) -> "Task":
        ruled = replace(self, policy=policy)
        train, test = (
            [ruled.decreed(text) or label for text, label in zip(texts, gold, strict=True)]
            for texts, gold in [(self.texts, self.gold), (self.test_texts, self.test_gold)]
        )
        return replace(ruled, gold=train, test_gold=test)


def read(name: str, file: str) -> list[dict[str, str]]:
    with (DATASETS / name / file).open(encoding="utf-8", newline="") as opened:
        return list(csv.DictReader(opened))


def _needle(kept: str) -> Task:
    """All the needles are thinned in one pool, so that it is indexed once."""
    rows, whole = read("stackoverflow", "train.csv"), task("stackoverflow")
    hay = [row for row in rows if row["label"] not in NEEDLES]
    few = round(NEEDLE_SHARE * len(hay))
    rows = hay + [r for n in NEEDLES for r in [row for row in rows if row["label"] == n][:few]]
    gold, test_gold = (
        [label if label == kept else "other" for label in labels]
        for labels in ([row["label"] for row in rows], whole.test_gold)
    )
    classes = {kept: whole.classes[kept], "other": "anything else"}
    return Task([row["text"] for row in rows], gold, classes, whole.test_texts, test_gold)


@cache
def task(name: str) -> Task:
    """A data set's first rows. "NAME+policy" has a policy as well, and "needle:CLASS" is all of
    stackoverflow with that class thinned and the rest as `other`."""
    if name.startswith("needle:"):
        return _needle(name.removeprefix("needle:"))
    if name.endswith("+policy"):
        return task(name := name.removesuffix("+policy")).under(POLICIES[name])
    train = read(name, "train.csv")[:POOL]
    test = read(name, "test.csv")
    texts, gold, test_texts, test_gold = (
        [row[column] for row in rows] for rows in (train, test) for column in train[0]
    )
    classes = json.loads((DATASETS / name / "classes.json").read_text("utf-8"))
    if name in TAGGED:
        gold, test_gold = (
            [Tags(filter(None, c.split("|"))) for c in own] for own in (gold, test_gold)
        )
    return Task(texts, gold, classes, test_texts, test_gold)


@contextmanager
def project(task: Task, seed: int = 0, **options: Any) -> Iterator[Project]:
    """A fresh project, fully indexed."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "project"
        options["multi_label"] = isinstance(task.gold[0], Tags)
        with Project.create(folder, task.texts, task.classes, seed, **options) as made:
            for directory in (CACHE / "features", folder / "cache"):
                directory.mkdir(parents=True, exist_ok=True)
            (folder / "cache" / "features").symlink_to(CACHE / "features")
            made.current.indexed(progress=lambda *_: None)
            yield made


def held_out(task: Task, settings: Settings) -> HeldOut:
    """Scores from cached embeddings alone. `Model.predict` would also embed each close call again
    in full precision, which takes longer than the whole session."""
    texts = list(map(visible, task.test_texts))
    cache = FeatureCache(CACHE / "features", texts, settings)
    blocks = [cache.read(chunk, "embedding") for chunk in cache.chunks]
    embedding = np.vstack([block.dense for block in blocks]).astype(np.float32)
    features = Bag.joined(block.bag for block in blocks), embedding
    return HeldOut(texts, task.test_gold, features, recheck=False)
