"""One run of each kind in the quality benchmark. Each returns its figures as a dict."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

import data
from interval import Query
from interval.evaluation.expert import SimulatedExpert
from interval.evaluation.scoring import HeldOut
from interval.evaluation.simulate import Result, give_free_labels, teach
from interval.project import Project
from interval.rules import Predicate, Rule
from interval.students.audit import Audit, draw, stratified
from interval.students.model import Model

Figures = dict[str, Any]


def named(task: data.Task, classes: str) -> data.Task:
    """The task with its classes' "descriptions", their "names" alone, "nothing" to go by, or the
    first two descriptions "swapped"."""
    first, second, *rest = task.classes.values()
    told = {
        "descriptions": task.classes,
        "names": dict.fromkeys(task.classes, ""),
        "nothing": dict.fromkeys(task.classes, "a class"),
        "swapped": dict(zip(task.classes, [second, first, *rest], strict=True)),
    }
    return replace(task, classes=told[classes])


def guessed(task: data.Task, seed: int, right: float) -> list[str]:
    """Another system's classes. It mistakes some classes for the next one far more than others."""
    names, rng = list(task.classes), np.random.default_rng([seed, 4])
    gold = np.array([names.index(label) for label in task.gold])
    proneness = np.where(rng.permutation(len(names)) % 2, 0.3, 1.0)[gold]
    wrong = rng.random(len(gold)) < (1 - right) * proneness / proneness.mean()
    return [names[at] for at in (gold + wrong) % len(names)]


def guesses_as_labels(name: str, seed: int) -> Figures:
    """The default student, trained on guesses that are 75% right as if they were labels."""
    task = data.task(name)
    with data.project(task, seed, labels=guessed(task, seed, 0.75)) as project:
        pool = project.current.indexed().pool
        score = data.held_out(task, pool.settings).score(project.model(), pool.encoder)
        return {"macro_f1": score.macro_f1}


def session(
    name: str,
    seed: int,
    budget: float = 100,
    marks: tuple[int, ...] = (),
    classes: str = "descriptions",
    free: int = 0,
    noise: float = 0,
    noisy_labels: bool = True,
    from_examples: bool = False,
    student: str = "default",
    guesses: float = 0,
    audits: bool = False,
    catch: float = 0,
    **options: Any,
) -> Figures:
    """A simulated session. With `guesses`, that share of another system's classes is right."""
    task = named(data.task(name), classes)
    hints = guessed(task, seed, guesses) if guesses else None
    with data.project(task, seed, guesses=hints) as project:
        pool = project.current.indexed().pool
        test = data.held_out(task, pool.settings)
        give_free_labels(project, task.gold, free, seed)
        taught = project.session(budget, "simulated", **options)
        expert = SimulatedExpert(
            project, task.gold, taught.options.recipe, noise, from_examples, seed
        )

        def answer(query: Query) -> Any:
            return expert(query) if noisy_labels or query.rule else task.gold[query.text_id]

        curve = teach(
            taught, answer, lambda: test.score(project.model(student), pool.encoder), marks
        )
        figures = Result.of(project, taught, curve).to_json()
        figures["accepted_rules"] = len(figures["accepted_rules"])
        if student == "default" and not project.multi_label:
            figures |= _on_test(project.model(), test, task)
            figures |= _audits(project, task, seed) if audits else {}
        if catch:  # of the rarest class
            project.choose_operating_point(rarest := min(task.classes, key=task.gold.count), catch)
            given = test.decide(project.model(), pool.encoder).labels
            figures["caught"] = 100 * np.mean(given[np.array(test.gold) == rarest] == rarest)
        if name.startswith("needle:"):
            figures["needles_found"] = needles_found(name, project.labels)
        return figures


def _on_test(model: Model, test: HeldOut, task: data.Task) -> Figures:
    """Calibration in ten bins of confidence, and how the rarest class fared."""
    decided = test.decide(model, model.reader)
    predicted, confidence = decided.labels, decided.confidence
    gold, rarest = np.array(test.gold), min(task.classes, key=task.gold.count)
    right = predicted == gold
    gaps = np.bincount((confidence * 10).astype(int).clip(0, 9), confidence - right)
    both = (predicted == rarest).sum() + (gold == rarest).sum()
    decreed = np.array([bool(task.decreed(text)) for text in task.test_texts])
    whole = Model(model.classes, model.head, model.reader, model.said, point=model.point)
    quick = model.cascade and model.task.margins(model.cascade.logits(test.features[0]), np.ones(1))
    return ({"policy_followed": 100 * right[decreed].mean()} if task.policy else {}) | {
        "without_cascade": test.score(whole, model.reader).macro_f1,
        "settled": 100 * np.mean(quick >= model.cascade.gate) if model.cascade else 0,
        "confidence": 100 * confidence.mean(),
        "calibration_error": 100 * np.abs(gaps).sum() / len(gold),
        "rarest_f1": 200 * right[gold == rarest].sum() / both,
    }


def _audits(project: Project, task: data.Task, seed: int) -> Figures:
    """How many in 100 audits of 50 texts hold the true accuracy on the unlabelled texts, and the
    true recall of the rarest class."""
    now, rng = project.current.trained(), np.random.default_rng(seed)
    docs = np.setdiff1d(np.arange(len(now.corpus)), list(now.state.labels))
    decided, gold = now.decide(rows := now.corpus.first_row[docs], False), np.array(task.gold)[rows]
    predicted, rarest, held = decided.labels, min(task.classes, key=task.gold.count), []
    shares = {name: np.mean(predicted == name) for name in set(predicted)}
    truths = np.mean(predicted == gold), np.mean(predicted[gold == rarest] == rarest)
    for _ in range(40):
        free, weights = np.ones(len(docs), bool), {}
        while len(weights) < 50:
            at, weights[at] = draw(decided.positions, np.ones_like(free), free, rng)
            free[at] = False
        drawn = list(weights)
        weighed = stratified(predicted[drawn], [*weights.values()], shares)
        audit = Audit.of([rarest], predicted[drawn], gold[drawn], weighed)
        both = zip([audit.accuracy, audit.recall[rarest]], truths, strict=True)
        held.append([not (truth < each.low or truth > each.high) for each, truth in both])
    return dict(zip(["audits_held", "recalls_held"], 100 * np.mean(held, 0), strict=True))


@cache
def _findable(name: str) -> set[str]:
    """The needles among the top 100 of the default student with all labels."""
    task = data.task(name)
    with data.project(task, labels=task.gold) as project:
        now = project.current.trained()
        scores = now.model.head.logits(*now.pool.encoded(np.arange(len(now.pool))))
        top = now.corpus.first_row[np.argsort(scores[:, 1] - scores[:, 0])[:100]]
    return {task.texts[row] for row in top if task.gold[row] != "other"}


def needles_found(name: str, rows: Iterable[int]) -> float:
    """How many in 100 of the needles that can be found are among the rows that were asked about."""
    findable, texts = _findable(name), data.task(name).texts
    return 100 * len(findable.intersection(texts[row] for row in rows)) / len(findable)


def add_published_rules(project: Project, name: str) -> None:
    rules = [
        Rule(Predicate("regex", (r["regex"],)), r["label"]) for r in data.read(name, "rules.csv")
    ]
    project.rules.add_all((line, rule, "written") for line, rule in enumerate(rules, 2))


def published_rules(name: str, seed: int, recipe: str, classes: str = "descriptions") -> Figures:
    """The data set's published rules, and no other answer."""
    task = named(data.task(name), classes)
    with data.project(task, seed) as project:
        add_published_rules(project, name)
        project.session(recipe=recipe)  # makes it the project's recipe
        pool = project.current.indexed().pool
        score = data.held_out(task, pool.settings).score(project.model(), pool.encoder)
        return {"macro_f1": score.macro_f1}


def all_labels(name: str, seed: int) -> Figures:
    """The default student with the gold label of every text in the pool."""
    task = data.task(name)
    with data.project(task, seed, labels=task.gold) as project:
        pool = project.current.indexed().pool
        return vars(data.held_out(task, pool.settings).score(project.model(), pool.encoder))
