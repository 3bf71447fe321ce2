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
from interval.teachers.working import WorkingSet
from interval.teaching.fitting import gather
from interval.teaching.snapshot import Fitted

_FIRST_STEP, _MOST_POINTS = 10, 12
STEADY = 0.02  # predictions are steady when two steps in a row change no more than this share
_STEADY_CLASS = 0.1  # and no class by more than this share of its own texts
_ASKED = 1.5  # of the last two steps' answers, so many steps' worth must be to our questions
_ENOUGH = 5  # labels of a class, before anything is said of stopping


@dataclass(frozen=True)
class Point:
    answers: int
    shares: list[float]  # of the texts predicted to be in each class
    coverage: float  # the share of texts that a rule in use matches
    change: float | None  # the share of the classes given that differ from `step` answers earlier
    class_change: float | None  # the same for the class that changed most, of its own texts


@dataclass(frozen=True)
class Hint:
    stage: Literal["early", "missing", "changing", "unproven", "settled"]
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
        said = gather(now, fit.evidence.descriptions)
        self.said = replace(said, **fit.evidence.focus, trust=fit.evidence.trust)
        self.working = fit.evidence.working or WorkingSet(fit.pool)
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

    def asked(self, last: int, since: int = 0) -> int:
        """How many of the last answers were to our questions, which are the hard ones, and came
        after the event `since`."""
        answers = map(self._state.given.__getitem__, self._ids[-last:])
        return sum(answer.session is not None and answer.id > since for answer in answers)

    def evidence(self, answers: int) -> Evidence:
        last, whole = self._ids[answers - 1] if answers else 0, self.said
        kept, rules = self._label_ids <= last, zip(whole.judgements, self._rule_ids, strict=True)
        judgements = [judgement for judgement, given in rules if given <= last]
        return replace(whole.with_labels(kept), judgements=judgements)

    def predicted(self, answers: int) -> np.ndarray:
        """The working set × classes: which are given."""
        known, pool, recipe = self.evidence(answers), self._fit.pool, self._state.recipe

        def compute() -> np.ndarray:
            task, belief, chosen = known.task, self._fit.belief, choose_recipe(recipe, known.task)
            if answers < len(self):
                weighed = around_policies(pool, known) if chosen.doubting else known
                belief = chosen.teacher(pool, weighed)
            best = task.decision(belief.probs(self.working.docs))[0]
            given = task.targets(best, len(known.classes)) > 0
            for rule in sorted(known.judgements, key=lambda rule: -len(rule.docs)):
                places = self.working.within(rule.docs[: len(rule.docs) * rule.binds])
                given[places] &= task.multi_label
                given[places, rule.label] = rule.verdict != "never"
            return given

        # Named by what was known, so that new answers leave the earlier points valid.
        rules = tuple((j.docs.tobytes(), j.label, j.verdict) for j in known.judgements)
        told = (known.docs.tobytes(), known.labels.tobytes(), rules, *known.descriptions.texts)
        chosen = known.focus | {"working": self.working.drawn.tobytes()}
        focus = *chosen.values(), known.catch_all, known.examples
        hints = tuple(map(len, known.guesses)), sum(known.trust.values())
        return pool.memo(("replay", recipe, hash((told, focus, hints))), compute)


def progress(project: Project) -> Progress:
    """Class shares, rule coverage and change in predictions as the answers came in."""
    project.log.state().require_classes()
    project.current.ready()
    snapshot = project.current.fitted(fresh=True)
    state, fit = snapshot.state, snapshot.fit
    replay, names, step = _Replay(snapshot), state.classes.names, _FIRST_STEP
    sample = replay.working.sample
    while len(replay) > step * _MOST_POINTS:
        step *= 2

    def point(answers: int) -> Point:
        now, covered = replay.predicted(answers), np.zeros(len(fit.pool), bool)
        for judgement in replay.evidence(answers).judgements:
            covered[judgement.docs] |= judgement.verdict != "no"
        shares = now[:sample].mean(0)
        changes = _changes(replay.predicted(answers - step), now, sample) if answers >= step else ()
        return Point(answers, shares.tolist(), float(covered.mean()), *changes or (None, None))

    points = [point(answers) for answers in [*range(0, len(replay), step), len(replay)]]
    # The present is compared with one step ago, and that with the step before it.
    recent = [point(at) for at in (len(replay), len(replay) - step) if at >= step]
    counts = replay.said.task.targets(replay.said.labels, len(names)).sum(0)
    scarce = [names[at] for at in np.argsort(counts, kind="stable") if counts[at] < _ENOUGH]
    advice = hint(recent, step, scarce, replay.asked(2 * step))
    newest = snapshot.corpus.batches[-1]
    if advice.stage == "settled" and replay.asked(2 * step, newest.events) < _ASKED * step:
        late = f"Few questions were answered since “{newest.name}” was added."
        advice = Hint("unproven", f"{late} Answer some more under Teach.")
    return Progress(names, step, points, advice, snapshot.partial)


def _changes(before: np.ndarray, now: np.ndarray, sample: int) -> tuple[float, float]:
    """A rare class can change throughout while hardly any of all the texts do."""
    moved, both = before != now, before.astype(int) + now
    # One text alone is no sign of change, however small its class.
    by_class = (moved.sum(0) - 1) / np.maximum(both.sum(0) / 2, 1)
    return float(moved[:sample].sum() / max(both[:sample].sum(), 1)), float(
        by_class.max().clip(0, 1)
    )


def hint(recent: list[Point], step: int, scarce: list[str], asked: int) -> Hint:
    """Advice from the last two steps, latest first; the classes with too few labels; and how many
    of those steps' answers were to our questions."""
    if len(recent) < 2:
        return Hint("early", f"Too early to tell. Give at least {2 * step} answers.")
    if scarce:
        listed = ", ".join(scarce[:3]) + (f" and {len(scarce) - 3} more" if scarce[3:] else "")
        advice = "Keep going, or use “Find examples” under Classes."
        return Hint("missing", f"There are fewer than {_ENOUGH} labels for {listed}. {advice}")
    last, before = (point.change or 0 for point in recent)
    moved = f"The last {step} answers changed the class of {last:.0%} of the texts"
    if max(last, before) > STEADY:
        earlier = f"and the {step} before them {before:.0%}"
        return Hint("changing", f"{moved}, {earlier}. More answers are likely to help.")
    if max(point.class_change or 0 for point in recent) > _STEADY_CLASS:
        return Hint("changing", f"{moved}, but a small class is still changing. Keep going.")
    if asked < _ASKED * step:
        advice = "Easy texts change nothing, so answer some questions under Teach."
        return Hint("unproven", f"{moved}, but many were not to our questions. {advice}")
    advice = "More answers are unlikely to help much. An audit will show how good the model is."
    return Hint("settled", f"{moved}. {advice}")
