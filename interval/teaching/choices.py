"""Checking what the owner says outside any session, and turning it into events."""

from collections import Counter
from numbers import Real
from typing import Any

from interval import limits
from interval.errors import IntervalError, quote
from interval.features.encoder import READ_CHARACTERS
from interval.history.classes import checked_line
from interval.history.events import OWNER, Event, Exemplified, Merged, PointChosen, Undone
from interval.history.state import State
from interval.text.markup import visible


def merging(state: State, name: object, into: object) -> list[Event]:
    """A rule that forbids one of two tags must not come to forbid the other, so it goes off."""
    gone, kept = state.classes.named(name, merged=False), state.classes.named(into)
    if gone == kept or len(state.classes) <= 2:
        raise IntervalError(
            f"Cannot merge {quote(gone.name)} into {quote(kept.name)}. Choose two "
            "different classes, and keep at least two."
        )
    forbidding = [k for k in state.rules if k.forbids and k.class_id in (gone.id, kept.id)]
    of_both = Counter(known.rule.condition.key for known in forbidding)
    off = [k.switching(False, OWNER) for k in forbidding if of_both[k.rule.condition.key] < 2]
    return [*off, Merged(class_id=gone.id, into=kept.id)]


def exemplifying(state: State, text: str, label: object, expert: str) -> list[Event]:
    """An example replaces any earlier one with its text."""
    text = checked_line("example", text and visible(str(text)), READ_CHARACTERS)
    remedy = "Add them as a file of labelled texts."
    limits.check("The project", len(state.examples) + 1, limits.EXAMPLES, "examples", remedy)
    undone = [Undone(expert=expert, target=e.id) for e in state.examples if e.text == text]
    return [*undone, Exemplified(expert=expert, text=text, class_id=state.classes.named(label).id)]


def choosing_point(state: State, catch: object, recall: Any, review_below: Any) -> PointChosen:
    if (catch is None) != (recall is None):
        raise IntervalError("Give a class to catch together with the share of it, or neither.")
    return PointChosen(
        recall=_share("recall", recall),
        review_below=_share("confidence to review below", review_below),
        class_id=None if catch is None else state.classes.named(catch).id,
    )


def _share(name: str, value: Any) -> float | None:
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < 1):
        raise IntervalError(
            f"The {name} is {quote(value)}. Give a share between 0 and 1, like 0.9."
        )
    return None if value is None else float(value)
