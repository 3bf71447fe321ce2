"""How teaching has gone, from replaying the answers on a sample of the texts.

None of this is accuracy, which only an audit can measure.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from interval.history.events import Imported
from interval.project import Project
from interval.selection.recipes import choose_recipe
from interval.teachers.evidence import Evidence
from interval.teachers.policies import around_policies
from interval.teaching.fitting import gather
from interval.teaching.snapshot import Fitted

_SAMPLE = 2_000
_FIRST_STEP, _MOST_POINTS = 10, 12
STEADY = 0.02  # predictions are steady when two steps in a row change no more than this share


@dataclass(frozen=True)
class Point:
    answers: int
    shares: list[float]  # of the texts predicted to be in each class
    coverage: float  # the share of texts that a rule in use matches
    change: float | None  # the share whose class differs from `step` answers earlier


@dataclass(frozen=True)
class Hint:
    stage: Literal["early", "missing", "changing", "settled"]
    text: str


@dataclass(frozen=True)
class Progress:
    classes: list[str]
    step: int
    points: list[Point]  # the last one is the present
    hint: Hint
    partial: bool  # it rests on the texts indexed so far


class _Replay:
    """The teacher as it would be after the first so many of today's answers."""

    def __init__(self, now: Fitted) -> None:
        self._state, self._fit = state, fit = now.state, now.fit
        self.said = gather(now, fit.evidence.descriptions)
        self.docs = np.arange(min(_SAMPLE, len(fit.pool)))
        given = {(k.rule.condition.key, k.class_id): k.judged.id for k in state.rules}
        self._rule_ids = [
            given[judgement.condition.key, state.classes.all[judgement.label].id]
            for judgement in self.said.judgements
        ]
        labels = (state.labels[doc] for doc in self.said.docs.tolist())
        # Imported labels took no asking, so they are there from the start.
        self._label_ids = np.array(
            [0 if isinstance(e, Imported) else e.id for e in labels], np.int64
        )
        self._ids = sorted([*self._rule_ids, *self._label_ids[self._label_ids > 0].tolist()])

    def __len__(self) -> int:
        return len(self._ids)

    def evidence(self, answers: int) -> Evidence:
        last, whole = self._ids[answers - 1] if answers else 0, self.said
        kept, rules = self._label_ids <= last, zip(whole.judgements, self._rule_ids, strict=True)
        judgements = [judgement for judgement, given in rules if given <= last]
        return replace(
            whole, docs=whole.docs[kept], labels=whole.labels[kept], judgements=judgements
        )

    def predicted(self, answers: int) -> np.ndarray:
        known, pool, recipe = self.evidence(answers), self._fit.pool, self._state.recipe

        def compute() -> np.ndarray:
            teacher = choose_recipe(recipe).teacher
            is_today = answers == len(self)
            belief = self._fit.belief if is_today else teacher(pool, around_policies(pool, known))
            best = belief.probs(self.docs).argmax(1).astype(np.int16)
            for rule in sorted(known.judgements, key=lambda rule: -len(rule.docs)):
                best[rule.docs[(rule.docs < len(best)) & rule.binds]] = rule.label
            return best

        # Named by what was known, so that new answers leave the earlier points valid.
        rules = tuple((j.docs.tobytes(), j.label, j.verdict) for j in known.judgements)
        told = (known.docs.tobytes(), known.labels.tobytes(), rules, *known.descriptions.texts)
        return pool.memo(("replay", recipe, hash(told)), compute)


def progress(project: Project) -> Progress:
    """Class shares, rule coverage and change in predictions as the answers came in."""
    project.log.state().require_classes()
    project.current.ready()
    snapshot = project.current.fitted(fresh=True)
    state, fit = snapshot.state, snapshot.fit
    replay, names, step = _Replay(snapshot), state.classes.names, _FIRST_STEP
    while len(replay) > step * _MOST_POINTS:
        step *= 2

    def point(answers: int) -> Point:
        now, covered = replay.predicted(answers), np.zeros(len(fit.pool), bool)
        for judgement in replay.evidence(answers).judgements:
            covered[judgement.docs] |= judgement.verdict != "no"
        return Point(
            answers=answers,
            shares=(np.bincount(now, minlength=len(names)) / len(now)).tolist(),
            coverage=float(covered.mean()),
            change=float((now != replay.predicted(answers - step)).mean())
            if answers >= step
            else None,
        )

    points = [point(answers) for answers in [*range(0, len(replay), step), len(replay)]]
    # The present is compared with one step ago, and that with the step before it.
    recent = [point(at).change or 0 for at in (len(replay), len(replay) - step) if at >= step]
    accepted = (j.label for j in replay.said.judgements if j.verdict != "no")
    seen = {*replay.said.labels.tolist(), *accepted}
    unseen = [name for at, name in enumerate(names) if at not in seen]
    return Progress(names, step, points, hint(recent, step, unseen), snapshot.partial)


def hint(changes: list[float], step: int, unseen: list[str]) -> Hint:
    """Advice from the last two steps' changes, latest first, and the classes not yet met."""
    if len(changes) < 2:
        return Hint(stage="early", text=f"Too early to tell. Give at least {2 * step} answers.")
    if unseen:
        listed = ", ".join(unseen[:3]) + (f" and {len(unseen) - 3} more" if unseen[3:] else "")
        advice = "Keep going, or search for examples and label them."
        return Hint(stage="missing", text=f"No answer has named {listed} yet. {advice}")
    moved = f"The last {step} answers changed the class of {changes[0]:.0%} of the texts"
    if max(changes) <= STEADY:
        advice = "More answers are unlikely to help much. An audit will show how good the model is."
        return Hint(stage="settled", text=f"{moved}. {advice}")
    before = f", and the {step} before them {changes[1]:.0%}"
    return Hint(stage="changing", text=f"{moved}{before}. More answers are likely to help.")
