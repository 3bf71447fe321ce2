"""Reproduce docs/results.md: `python benchmarks/quality.py [ROW ...]`.

Each run's figures are kept in benchmarks/.cache/quality, so the command carries on where it
stopped. Delete that folder after changing the method.
"""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from quality_peers import margin, one_vs_rest, search, setfit, snorkel
from quality_runs import Figures, all_labels, guesses_as_labels, published_rules, session
from threadpoolctl import threadpool_limits

import data

MARKS = (0, 10, 20, 33, 50)
RULED, SHORT = ("sms", "trec"), ("youtube", "sms", "trec")
POLICY = [f"{name}+policy" for name in data.POLICIES]
NEEDLE = [f"needle:{name}" for name in data.NEEDLES]
GUESSED = ("trec", "chemprot", "scicite", "banking77")


@dataclass(frozen=True)
class Row:
    run: Callable[[str, int], Figures]
    sets: Sequence[str] = data.SIX
    seeds: int = 5


ROWS = {
    "default": Row(partial(session, marks=MARKS, audits=True)),
    "no-rules": Row(partial(session, marks=MARKS, rules=False), seeds=3),
    "margin": Row(partial(margin, marks=MARKS)),
    "free": Row(partial(session, free=20)),
    "free-margin": Row(partial(margin, free=20)),
    "noise": Row(partial(session, noise=0.1), seeds=2),
    "noise-margin": Row(partial(margin, noise=0.1)),
    "hard": Row(partial(session, marks=(0, 20), audits=True), data.HARD),
    "hard-no-rules": Row(partial(session, rules=False), data.HARD, 3),
    "hard-margin": Row(partial(margin, marks=(20,)), data.HARD, 3),
    "search": Row(partial(search, marks=(20,)), ["fraud"]),
    "many": Row(partial(session, budget=300), ["banking77"], 3),
    "catch": Row(partial(session, catch=0.9), ["fraud", "sms", "scicite", "germeval2018"], 2),
    "needle": Row(session, NEEDLE, 1),
    "needle-search": Row(search, NEEDLE, 1),
    "swapped": Row(partial(session, classes="swapped", budget=20), ["agnews", "imdb", "trec"]),
    "guesses": Row(partial(session, guesses=0.75, budget=50, marks=(0,)), GUESSED, 2),
    "guesses-as-labels": Row(guesses_as_labels, GUESSED, 2),
    "tags": Row(partial(session, marks=(0, 20)), data.TAGGED),
    "tags-no-rules": Row(partial(session, rules=False), data.TAGGED),
    "tags-one-vs-rest": Row(one_vs_rest, data.TAGGED),
    "tags-all-labels": Row(all_labels, data.TAGGED, 1),
    "policy": Row(session, POLICY),
    "policy-no-rules": Row(partial(session, rules=False), POLICY, 3),
    "wrong-verdicts": Row(partial(session, noise=0.1, noisy_labels=False), (*data.SIX, *POLICY), 2),
    "rules": Row(partial(published_rules, recipe="default"), RULED, 1),
    "rules-nameless": Row(partial(published_rules, recipe="default", classes="nothing"), RULED, 1),
    "rules-majority": Row(partial(published_rules, recipe="majority"), RULED, 1),
    "rules-snorkel": Row(snorkel, RULED),
    "all-labels": Row(all_labels, (*data.SIX, *data.HARD), 1),
    "margin-tfidf": Row(partial(margin, marks=MARKS, features="tfidf"), seeds=2),
    "names": Row(partial(session, marks=(20,), classes="names"), seeds=2),
    "nameless": Row(partial(session, marks=(20,), classes="nothing"), seeds=2),
    "examples": Row(partial(session, from_examples=True), seeds=2),
    "cost-third": Row(partial(session, rule_cost=1 / 3), seeds=2),
    "cost-3": Row(partial(session, rule_cost=3), seeds=2),
    "cost-9": Row(partial(session, rule_cost=9), seeds=2),
    "interval": Row(partial(session, recipe="interval", free=20), seeds=2),
    "tiny": Row(partial(session, student="tiny"), seeds=1),
    "saisho": Row(partial(session, recipe="saisho", budget=10), RULED),
    "saisho-active": Row(partial(session, recipe="saisho-active", budget=10), RULED),
    "saisho-semantic": Row(partial(session, recipe="saisho-semantic", budget=10), RULED),
    "setfit": Row(setfit, SHORT, 1),
    "finetune": Row(partial(session, student="finetune"), ["youtube", "trec"], 1),
}
EXTRAS = ("rules_asked", "accepted_rules", "policy_followed", "needles_found", "caught")
EXTRAS += (
    "accuracy",
    "confidence",
    "calibration_error",
    "rarest_f1",
    "without_cascade",
    "settled",
    "audits_held",
    "recalls_held",
)


def results(name: str) -> list[list[Figures]]:
    """A row's figures, by data set and then by seed."""
    row, folder = ROWS[name], data.CACHE / "quality"
    folder.mkdir(parents=True, exist_ok=True)

    def one(dataset: str, seed: int) -> Figures:
        file = folder / f"{name}.{dataset}.{seed}.json"
        if not file.exists():
            file.write_text(json.dumps(row.run(dataset, seed), default=float))
        return json.loads(file.read_text())

    return [[one(dataset, seed) for seed in range(row.seeds)] for dataset in row.sets]


def curves(runs: list[list[Figures]]) -> tuple[list[float], np.ndarray]:
    """The budgets spent, and macro-F1 by data set, seed and budget."""
    points = [[run.get("curve", [run]) for run in seeds] for seeds in runs]
    scores = [[[point["macro_f1"] for point in curve] for curve in seeds] for seeds in points]
    return [point.get("spent", 0) for point in points[0][0]], np.array(scores)


def show(name: str) -> None:
    """The mean, its standard deviation over seeds, and each data set's figure."""
    runs = results(name)

    def line(what: str, values: np.ndarray) -> None:
        cells = zip(ROWS[name].sets, values.mean(1), values.std(1), strict=True)
        each = "  ".join(f"{dataset} {mean:.1f}±{spread:.1f}" for dataset, mean, spread in cells)
        print(
            f"{name:18}{what:18}{values.mean():6.2f} ±{values.mean(0).std():.2f}  {each}",
            flush=True,
        )

    spent, scores = curves(runs)
    for at, budget in enumerate(spent):
        line(f"F1 at {budget:.0f}", scores[:, :, at])
    if name.startswith("tags"):
        line("micro-F1", np.array([[run["micro_f1"] for run in seeds] for seeds in runs]))
    for extra in EXTRAS if name in ("default", "hard") else EXTRAS[:5]:
        if all(extra in seeds[0] for seeds in runs):
            line(extra, np.array([[run[extra] for run in seeds] for seeds in runs]))
    if name == "default":
        kinds = [kind for seeds in runs for run in seeds for kind in run["families"].items()]
        print({kind: sum(n for k, n in kinds if k == kind) for kind in sorted(dict(kinds))})


def plot() -> None:
    import matplotlib
    from matplotlib.figure import Figure

    lines = {
        "default": "INTERVAL",
        "no-rules": "INTERVAL, rules=False",
        "margin": "margin sampling on e5",
        "margin-tfidf": "margin sampling on TF-IDF",
    }
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, label in lines.items():
        spent, scores = curves(results(name))
        mean, spread = scores.mean((0, 1)), scores.mean(0).std(0)
        axes.plot(spent, mean, marker=".", label=label)
        axes.fill_between(spent, mean - spread, mean + spread, alpha=0.15)
    axes.set(xlabel="Answers from a simulated expert", ylabel="Macro-F1, mean of six data sets")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        figure.savefig(data.HERE.parent / "docs" / "learning-curve.svg", metadata={"Date": None})


if __name__ == "__main__":
    if stray := set(sys.argv[1:]) - set(ROWS):
        sys.exit(f"Unknown row {min(stray)!r}. Use any of: {' '.join(ROWS)}")
    with threadpool_limits(1, "blas"):
        for row_name in sys.argv[1:] or ROWS:
            show(row_name)
    if not sys.argv[1:]:
        plot()
