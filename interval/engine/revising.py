"""Changing or taking back any earlier answer. The log keeps the old one, undone."""

from interval.engine.core import Engine
from interval.engine.state import OWNER, State, is_imported
from interval.errors import IntervalError, NotFound, quote, unknown
from interval.store import Entry

_VERDICTS = ("always", "usually", "no", "written")


def is_answer(entry: Entry) -> bool:
    """Whether an entry is something that an expert said about a text or a rule."""
    return entry.kind in ("label", "settle", "audit", "rule", "skip") and not is_imported(entry)


def _find(state: State, answer_id: int, session: int | None) -> Entry:
    entry = state.live.get(answer_id)
    if entry and is_answer(entry) and session in (None, entry.session):
        return entry
    raise NotFound(
        f"There is no answer {quote(answer_id)}. It may have been changed; list the answers again."
    )


def revise(
    engine: Engine,
    answer_id: int,
    label: str | None = None,
    verdict: str | None = None,
    expert: str = OWNER,
    session: int | None = None,
) -> Entry:
    """Give an answer another class or verdict, free of charge; returns it, with its new id.
    With a `session`, only that session's answers can be changed."""
    with engine.writing() as (state, entries):
        old = _find(state, answer_id, session)
        if old.kind == "skip":
            raise IntervalError("A skip has no class to change. Take it back to be asked again.")
        if verdict is not None and old.kind != "rule":
            raise IntervalError(f"Answer {answer_id} is a text's class. Give a label alone.")
        if verdict not in (None, *_VERDICTS):
            raise unknown("verdict", verdict, _VERDICTS)
        new = old._replace(
            class_id=old.class_id if label is None else state.classes.named(label).id,
            verdict=verdict or old.verdict,
        )
        if new == old:
            return old
        extra = {**(old.extra or {}), "replaces": old.id, "changed_by": expert}
        entries += [Entry("undo", expert, target=old.id), new._replace(extra=extra)]
    latest = reversed(engine.state().live.values())
    return next((e for e in latest if (e.extra or {}) == extra), old)


def retract(
    engine: Engine, answer_id: int, expert: str = OWNER, session: int | None = None
) -> None:
    """Take an answer back. Its session gets the cost back."""
    with engine.writing() as (state, entries):
        entries.append(Entry("undo", expert, target=_find(state, answer_id, session).id))
