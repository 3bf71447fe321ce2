"""The whole job with nothing computed before: a file, 50 answers, and the labelled file."""

import csv
import json
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.speed import common

SAMPLED = 2_000  # the peer embeds this many, and its time is scaled up


def titles(count: int) -> dict[str, str]:
    """stackoverflow's titles with their classes. Any more are two halves of titles of one class."""
    gold = {row["text"]: row["label"] for row in common.rows("stackoverflow")}
    by_class, rng = defaultdict(list), np.random.default_rng(0)
    for text, label in gold.items():
        by_class[label].append(text.split())
    while len(gold) < count:
        for label, own in by_class.items():
            for first, second in rng.integers(len(own), size=(200, 2)):
                a, b = own[first], own[second]
                gold.setdefault(" ".join(a[: len(a) // 2] + b[len(b) // 2 :]), label)
    return dict(list(gold.items())[: count or None])


def _run(scratch: Path) -> None:
    """In a process of its own, whose memory is measured. A rule is judged by its examples."""
    import polars as pl

    import interval

    clock, file = [time.perf_counter()], scratch / "texts.csv"
    classes = common.classes("stackoverflow")
    with interval.Project.create(scratch / "project", file, classes, text_column="text") as project:
        clock.append(time.perf_counter())
        gold = pl.read_csv(scratch / "gold.csv")["gold"]

        def expert(query: interval.Query) -> str:
            if not query.rule:
                return gold[query.text_id]
            return "usually" if (gold[query.example_ids] == query.label).mean() > 0.7 else "no"

        project.session(50).run(expert)
        clock.append(time.perf_counter())
        project.export_labels(scratch / "labelled.csv")
        clock.append(time.perf_counter())
    right = (pl.read_csv(scratch / "labelled.csv", columns=["label"])["label"] == gold).mean()
    (scratch / "result.json").write_text(json.dumps([*np.diff(clock), 100 * right]))


def job(count: int) -> None:
    from benchmarks.speed.peers import stock_encoder

    gold = titles(count)
    with tempfile.TemporaryDirectory() as name:
        for file, column in (("texts", ["text", *gold]), ("gold", ["gold", *gold.values()])):
            with Path(name, f"{file}.csv").open("w", encoding="utf-8", newline="") as out:
                csv.writer(out).writerows(zip(column))
        took, peak = common.measured([sys.executable, "-m", __name__, name])
        made, taught, written, right = json.loads(Path(name, "result.json").read_text())
    some, embed = list(gold)[:: len(gold) // SAMPLED], stock_encoder()
    theirs = common.seconds(lambda: embed(some)) * len(gold) / len(some)
    common.compare(f"the job, {len(gold):,} texts", took, "stock embedding alone", theirs)
    print(
        f"import {made:.0f} s, 50 answers {taught:.0f} s, labelled file {written:.0f} s;", end=" "
    )
    print(f"{right:.1f}% right; peak {peak:.2f} GB")


if __name__ == "__main__":
    _run(Path(sys.argv[1]))
