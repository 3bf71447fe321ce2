"""Texts, pools and clocks for the speed benchmarks."""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import psutil

import interval
from interval import tuning
from interval.corpus.bag import Bag
from interval.features.cache import FeatureCache
from interval.features.families import TOPIC, Block
from interval.features.pool import Pool
from interval.features.settings import Settings
from interval.store.rows import distinct
from interval.text.markup import visible

CACHE = Path(__file__).parents[1] / ".cache"
DATA = Path(__file__).parents[3] / "shared" / "datasets"
COMMAND = [sys.executable, "-m", "interval"]
_MIXED = ("youtube", "sms", "trec", "agnews", "yelp", "imdb", "banking77")
_MARK = " (copy "


def rows(name: str, file: str = "train.csv") -> list[dict[str, str]]:
    with (DATA / name / file).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def texts(name: str, count: int, file: str = "train.csv") -> list[str]:
    return [row["text"] for row in rows(name, file)[:count]]


def classes(name: str) -> dict[str, str]:
    return json.loads((DATA / name / "classes.json").read_text("utf-8"))


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def compare(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"| {what} | {ours:.3g} s | {peer} | {theirs:.3g} s | {theirs / ours:.1f}× |", flush=True)


def memory(pid: int) -> float:
    """Resident gigabytes of a process and its children."""
    try:
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in [process, *process.children(True)]) / 1e9
    except psutil.Error:
        return 0


def command(*arguments: object) -> tuple[float, float]:
    return measured([*COMMAND, *map(str, arguments)])


def measured(arguments: list[str]) -> tuple[float, float]:
    """Seconds and peak gigabytes of one run of a program."""
    start, peak = time.perf_counter(), 0.0
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, memory(process.pid))
            time.sleep(min(0.03 + (time.perf_counter() - start) / 100, 0.2))
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak


@cache
def base() -> dict[str, tuple[str, int]]:
    """The texts of seven data sets, each with its set's name and its place in that set's pool."""
    found = {text: (name, doc) for name in _MIXED for doc, text in enumerate(_docs(name))}
    return {text: own for text, own in found.items() if visible(text) == text}


def _docs(name: str) -> list[str]:
    return list(distinct(map(visible, texts(name, 3000))).values())


@cache
def _features(name: str) -> Pool:
    docs = _docs(name)
    return FeatureCache(CACHE / "features", docs, Settings.choose(docs[::15])).pool(len(docs))


def mixed(count: int, folder: Path) -> Path:
    """A file of distinct texts, short and long: those of `base`, numbered to go round again."""
    shuffled = np.random.default_rng(0).permutation(np.array(list(base()), object))
    file = folder / f"mixed-{count}.csv"
    with file.open("w", encoding="utf-8", newline="") as out:
        made = ([f"{shuffled[at % len(shuffled)]}{_MARK}{at})"] for at in range(count))
        csv.writer(out).writerows([["text"], *made])
    return file


def borrow_features(folder: Path, share: float = 1) -> None:
    """Fill a mixed project's cache with the features of its texts without their numbers, which
    saves minutes of indexing for 100,000 texts. Only the words are computed."""
    with interval.Project.open(folder) as project:
        cache = project.current.cache
    for chunk in (chunk for chunk in cache.chunks if chunk.stop <= share * len(cache.texts)):
        own = cache.texts[chunk.start : chunk.stop]
        found = [base()[text.rpartition(_MARK)[0]] for text in own]
        cache.read(chunk, "words")
        families = {"embedding"}
        if chunk.start < tuning.SAMPLE:
            topics = np.array([_features(name).topics[doc] for name, doc in found])
            cache.save(chunk, TOPIC, Block(Bag.of_ids([[]] * len(own)), topics))
            families = _features(_MIXED[0]).blocks.keys() - {"words"}
        for family in families:
            sources = [(_features(name).blocks[family], doc) for name, doc in found]
            cache.save(chunk, family, _gathered(sources))


def _gathered(sources: list[tuple[Block, int]]) -> Block:
    """One text from each of these blocks."""
    if sources[0][0].bag.names:
        bag = Bag.of_names([block.bag.names[n] for n in block.bag[doc]] for block, doc in sources)
    else:
        bag = Bag.of_ids([block.bag[doc] for block, doc in sources])
    bag.spans = np.vstack([b.bag.spans[slice(*b.bag.offsets[doc : doc + 2])] for b, doc in sources])
    dense = None if sources[0][0].dense is None else np.array([b.dense[doc] for b, doc in sources])
    return Block(bag, dense)


def reuse_features(folder: Path) -> None:
    """Give a project whatever features the benchmarks have already computed for its texts."""
    (folder / "cache" / "features").mkdir(parents=True)
    for file in (CACHE / "features").glob("*.npz"):
        os.link(file, folder / "cache" / "features" / file.name)
