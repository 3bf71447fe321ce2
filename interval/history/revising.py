"""Changing an earlier answer. The log keeps the old one, undone."""

from dataclasses import replace
from typing import Any

from interval.errors import IntervalError, NotFound, quote
from interval.history.events import (
    VERDICTS,
    Answer,
    Event,
    Exemplified,
    Judged,
    Label,
    Switched,
    Undone,
)
from interval.history.state import State


def find(state: State, answer_id: int, session: int | None) -> Answer:
    """With a `session`, only among that session's answers."""
    if (answer := state.given.get(answer_id)) and session in (None, answer.session):
        return answer
    raise NotFound(
        f"There is no answer {quote(answer_id)}. It may have been changed; list the answers again."
    )


def revision(
    state: State, old: Answer, label: object, verdict: str | None, expert: str
) -> list[Event]:
    """The events that give an answer another class or verdict; none if it has them already."""
    if not isinstance(old, Label | Judged | Exemplified):
        raise IntervalError("That answer has nothing to change. Take it back to be asked again.")
    if verdict is not None and not isinstance(old, Judged):
        raise IntervalError(f"Answer {old.id} is a text's class. Give a label alone.")
    classes: Any = state.classes
    if verdict is not None:
        classes.check_verdict(verdict, VERDICTS)
    if old.class_id is not None:
        old = replace(old, class_id=classes.ids(old.class_id))
    new = old
    if label is not None:
        meant = classes.meant(label) if isinstance(old, Label) else classes.named(label).id
        new = replace(old, class_id=meant)
    if isinstance(new, Judged):
        new = replace(new, verdict=verdict or new.verdict)
    if new == old:
        return []
    new = replace(new, original=old.place, changed_by=expert, automatic=False)
    events: list[Event] = [Undone(expert=expert, target=old.id), new]
    known = state.rule_of(old) if isinstance(old, Judged) else None
    if known and not known.enabled and isinstance(new, Judged) and not state.rule_of(new):
        events.append(Switched(condition=new.condition, class_id=new.class_id, on=False))
    return events
