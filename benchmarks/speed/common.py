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
from interval.features.bag import Bag
from interval.features.index import Index
from interval.features.pool import Pool
from interval.features.settings import Settings
from interval.store.docs import distinct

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
    """Seconds and peak gigabytes of one run of the command."""
    start, peak = time.perf_counter(), 0.0
    with subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, memory(process.pid))
            time.sleep(0.03)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak


@cache
def base() -> dict[str, tuple[str, int]]:
    """The texts of seven data sets, each with its set's name and its place in that set's pool."""
    return {text: (name, doc) for name in _MIXED for doc, text in enumerate(_docs(name))}


def _docs(name: str) -> list[str]:
    return list(distinct(texts(name, 10_000 if name == "banking77" else 3000)).values())


@cache
def _features(name: str) -> Pool:
    docs = _docs(name)
    return Index(CACHE / "features", docs, Settings.choose(docs[:200])).load()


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
    saves an hour's indexing for 100,000 texts. Only the words are computed."""
    with interval.Project.open(folder) as project:
        index = project.engine.library().index
    for chunk in (chunk for chunk in index.chunks if chunk.stop <= share * len(index.texts)):
        own = index.texts[chunk.start : chunk.stop]
        found = [base()[text.rpartition(_MARK)[0]] for text in own]
        sources = [(_features(name), doc) for name, doc in found]
        index.save(chunk, "words", index.compute(chunk, "words"))
        for block in [block for block in index.blocks if block != "words"]:
            parts = [_block(pool, doc, block) for pool, doc in sources]
            listed = [items for items, _ in parts]
            bag = Bag.of_ids(listed) if block == "embedding" else Bag.of_names(listed)
            dense = np.concatenate([dense for _, dense in parts])
            index.save(chunk, block, bag.to_arrays() | {"dense": dense})


def _block(pool: Pool, doc: int, block: str) -> tuple[list, np.ndarray]:
    if block == "embedding":
        return pool.pieces[doc].tolist(), pool.embedding[doc : doc + 1]
    if block == "tags":
        bag, dense = pool.tags, pool.tag_spans[slice(*pool.tags.offsets[doc : doc + 2])]
    else:
        name = block.removeprefix("prompt:")
        bag, dense = pool.prompt_words[name], pool.prompt_states[name][doc : doc + 1]
    return [bag.names[number] for number in bag[doc]], dense


def reuse_features(folder: Path) -> None:
    """Give a project whatever features the benchmarks have already computed for its texts."""
    (folder / "cache" / "features").mkdir(parents=True)
    for file in (CACHE / "features").glob("*.npz"):
        os.link(file, folder / "cache" / "features" / file.name)
