"""Reproduce "Shifted batches" in docs/results.md: `python benchmarks/shift.py`.

A model is taught 50 labels on a pool. Each batch is drawn from test files, which it has not seen.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

import data
from interval.students.shift import Shift, Tally

BATCHES, SIZE = 20, 300
# With no second data set, the new texts are of the third of the classes that was left out.
CASES = [
    ("stackoverflow", None),
    ("banking77", None),
    ("agnews", None),
    ("trec", None),
    ("banking77", "clinc-other"),
    ("yelp", "imdb"),
    ("sms", "youtube"),
    ("scicite", "chemprot"),
]


def run(name: str, other: str | None) -> None:
    task, rng = data.task(name), np.random.default_rng(0)
    names = sorted(task.classes)
    left_out = set() if other else set(rng.permutation(names)[: len(names) // 3])
    kept = [row for row, label in enumerate(task.gold) if label not in left_out]
    taught = replace(
        task,
        texts=[task.texts[row] for row in kept],
        gold=[task.gold[row] for row in kept],
        classes={each: task.classes[each] for each in names if each not in left_out},
    )
    with data.project(taught) as project:
        project.session(50, rules=False).run(lambda query: taught.gold[query.text_id])
        model, pool = project.model(), project.current.indexed().pool
        baseline = model.baseline
    tests = [data.held_out(each, pool.settings) for each in (task, data.task(other or name))]
    decided = [test.decide(model, pool.encoder) for test in tests]
    texts, gold = np.array(tests[0].texts + tests[1].texts, object), np.array(task.test_gold)
    vectors = dict(zip(texts, np.vstack([test.features[1] for test in tests]), strict=True))
    labels, sure = (
        np.hstack([getattr(d, part) for d in decided]) for part in ("labels", "confidence")
    )
    same = np.flatnonzero(~np.isin(gold, list(left_out)))
    new = (
        np.arange(len(gold), len(texts)) if other else np.flatnonzero(np.isin(gold, list(left_out)))
    )

    def shift(*parts: tuple[np.ndarray, float]) -> Shift:
        size = min(SIZE, *(len(rows) / share for rows, share in parts))
        rows = np.hstack([rng.permutation(rows)[: round(size * share)] for rows, share in parts])
        seen = Tally().count(labels[rows]).draw(texts[rows])
        return baseline.shift(seen, lambda some: np.array([vectors[text] for text in some]))

    def line(what: str, *parts: tuple[np.ndarray, float]) -> str:
        shifts = [shift(*parts) for _ in range(BATCHES)]
        alarms = sum(each.shifted for each in shifts)
        moved = sum(any(share.moved for share in each.shares) for each in shifts)
        unlike = np.mean([each.unlike.value for each in shifts])
        return f"{what} {unlike:4.0%} {alarms:2} (moved {moved:2})"

    common = [label for label, _ in Counter(gold[same]).most_common()]
    surging = same[gold[same] == common[len(common) // 2]]
    print(
        f"{name:14}{other or 'new classes':12}",
        line("same", (same, 1)),
        line("surge", (np.setdiff1d(same, surging), 0.4), (surging, 0.6)),
        line("quarter", (same, 0.75), (new, 0.25)),
        line("all", (new, 1)),
        f"confidence {sure[same].mean():.0%} to {sure[new].mean():.0%}",
        sep=" | ",
        flush=True,
    )


if __name__ == "__main__":
    for case in CASES:
        run(*case)
