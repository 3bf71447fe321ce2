"""One run of each kind in the quality benchmark. Each returns its figures as a dict."""

from dataclasses import replace
from typing import Any

import numpy as np

import data
from interval import Query
from interval.evaluation.expert import SimulatedExpert
from interval.evaluation.scoring import HeldOut
from interval.evaluation.simulate import Result, give_free_labels, teach
from interval.project import Project
from interval.rules import Predicate, Rule
from interval.students.audit import Estimate
from interval.students.model import Model

Figures = dict[str, Any]


def named(task: data.Task, classes: str) -> data.Task:
    """The task with its classes' "descriptions", their "names" alone, or "nothing" to go by."""
    told = {
        "descriptions": task.classes,
        "names": dict.fromkeys(task.classes, ""),
        "nothing": dict.fromkeys(task.classes, "a class"),
    }
    return replace(task, classes=told[classes])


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
    **options: Any,
) -> Figures:
    """A simulated session."""
    task = named(data.task(name), classes)
    with data.project(task, seed) as project:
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
        if student == "default":
            figures |= _on_test(project.model(), test, task)
            figures["audits_held"] = _audits_held(project, task, seed)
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
    return ({"policy_followed": 100 * right[decreed].mean()} if task.policy else {}) | {
        "confidence": 100 * confidence.mean(),
        "calibration_error": 100 * np.abs(gaps).sum() / len(gold),
        "rarest_f1": 200 * right[gold == rarest].sum() / both,
    }


def _audits_held(project: Project, task: data.Task, seed: int) -> float:
    """How many in 100 audits of 50 random texts hold the accuracy on all unlabelled texts."""
    now, rng = project.current.trained(), np.random.default_rng(seed)
    right = now.survey().labels[now.corpus.first_row] == np.array(task.gold)[now.corpus.first_row]
    right = np.delete(right, list(now.state.labels))
    audits = [Estimate.of(rng.choice(right, 50, replace=False).sum(), 50) for _ in range(200)]
    return 100 * np.mean([audit.low <= right.mean() <= audit.high for audit in audits])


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
    with data.project(task, seed) as project:
        give_free_labels(project, task.gold, len(task.gold), seed)
        pool = project.current.indexed().pool
        score = data.held_out(task, pool.settings).score(project.model(), pool.encoder)
        return {"macro_f1": score.macro_f1}
