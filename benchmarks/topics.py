"""Reproduce "Topics" in docs/results.md: `python benchmarks/topics.py [PART ...]`.

The part `peer` needs `pip install bertopic`.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import data

SETS = ("agnews", "stackoverflow", "clinc-other")
FIRST, PURE = 30, 0.6


def leaders(groups: list[list[int]], gold: list[str]) -> list[str | None]:
    """For each group of text ids, the class that has 60% of it."""
    best = (Counter(gold[row] for row in rows).most_common(1)[0] for rows in groups)
    pairs = zip(best, groups, strict=True)
    return [label if texts >= PURE * len(rows) else None for (label, texts), rows in pairs]


def ours(texts: list[str]) -> list[list[int]]:
    from interval import Project

    with tempfile.TemporaryDirectory() as scratch, Project.create(Path(scratch), texts) as project:
        return [topic.text_ids for topic in project.topics()]


def _embedded(texts: list[str]) -> np.ndarray:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("intfloat/e5-small-v2").encode(texts, prompt="query: ")


def _groups(numbers: np.ndarray) -> list[list[int]]:
    """Largest first, without the texts that are in none."""
    found = (np.flatnonzero(numbers == each).tolist() for each in set(numbers.tolist()) - {-1})
    return sorted(found, key=len, reverse=True)


def bertopic(texts: list[str]) -> list[list[int]]:
    from bertopic import BERTopic

    return _groups(np.array(BERTopic().fit_transform(texts, _embedded(texts))[0]))


def kmeans(texts: list[str]) -> list[list[int]]:
    from sklearn.cluster import KMeans

    return _groups(KMeans(FIRST, random_state=0).fit_predict(_embedded(texts)))


def once(method: str, name: str) -> None:
    task, start = data.task(name), time.perf_counter()
    groups = globals()[method](task.texts)
    found = set(leaders(groups[:FIRST], task.gold)) - {None}
    figures = {"found": len(found), "of": len(task.classes), "topics": len(groups)}
    figures["placed"] = round(100 * sum(map(len, groups)) / len(task.texts))
    print(json.dumps(figures | {"seconds": round(time.perf_counter() - start, 1)}))


def peer() -> None:
    """From texts to named topics, each in a new process with nothing computed."""
    for name in SETS:
        for method in ("ours", "bertopic", "kmeans"):
            command = [sys.executable, __file__, "once", method, name]
            done = subprocess.run(command, capture_output=True, text=True, check=True)
            print(f"{name:15}{method:10}{done.stdout.splitlines()[-1]}", flush=True)


def started() -> None:
    """The first model, when each topic that a class leads is given to it."""
    for name in SETS:
        task = data.task(name)
        with data.project(replace(task, classes={})) as project:
            topics, chosen = project.topics(), {}
            led = leaders([topic.text_ids for topic in topics], task.gold)
            for topic, label in zip(topics, led, strict=True):
                chosen.setdefault(label, []).append(topic)
            project.name_topics({label: own for label, own in chosen.items() if label})
            pool = project.current.indexed().pool
            score = data.held_out(task, pool.settings).score(project.model(), pool.encoder)
            print(f"{name:15}macro-F1 {score.macro_f1}", flush=True)


def missing() -> None:
    """A quarter of the classes are left out, and 40 labels given. The expert skips a text of those
    classes, or calls it `other` if that is a class."""
    for name, other in [(name, other) for name in SETS for other in (False, True)]:
        if name == "clinc-other" and not other:
            continue
        task, found, wanted, offered, needless = data.task(name), 0, 0, 0, 0
        names = sorted(task.classes.keys() - {"other"})
        for seed in range(3):
            left_out = set(np.random.default_rng(seed).permutation(names)[: len(names) // 4])
            classes = {each: task.classes[each] for each in names if each not in left_out}
            classes |= {"other": "anything else"} if other else {}
            with data.project(replace(task, classes=classes), seed) as project:
                for query in (session := project.session(40, rules=False)):
                    label = task.gold[query.text_id]
                    if label in classes or other:
                        session.answer(query, label=label if label in classes else "other")
                    else:
                        session.skip(query)
                led = leaders([topic.text_ids for topic in project.topics()], task.gold)
            found, wanted = found + len(left_out & set(led)), wanted + len(left_out)
            offered += len(led)
            needless += sum(label in classes and label != "other" for label in led)
        print(
            f"{name:15}{'with' if other else 'no':5}catch-all: found {found} of {wanted} classes; "
            f"{offered / 3:.1f} topics offered, {needless / 3:.1f} led by a known class",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["once"]:
        once(*sys.argv[2:])
    else:
        for part in sys.argv[1:] or ("peer", "started", "missing"):
            {"peer": peer, "started": started, "missing": missing}[part]()
