"""Python labelling functions. They run in the caller's process; only their votes are stored."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from interval.engine.classes import Classes, checked_line
from interval.engine.core import Engine
from interval.errors import IntervalError, quote
from interval.rules import Predicate
from interval.store import Entry, docs

ABSTAIN = -1


class Row(str):
    """A text, which also has `.text` and its row's columns, as Snorkel's functions expect."""

    def __new__(cls, text: str, cells: dict[str, Any] | None = None) -> "Row":
        row = super().__new__(cls, text)
        row.__dict__.update(cells or {}, text=text)
        return row

    def __getitem__(self, key: Any) -> Any:
        return self.__dict__[key] if isinstance(key, str) else super().__getitem__(key)


class Applier:
    """Calls a function on a project's texts and reads its results as classes."""

    def __init__(
        self, engine: Engine, function: Callable[..., Any], numbered: Sequence[str] | None
    ) -> None:
        if not callable(function):
            raise IntervalError(f"{quote(function)} is not a function. Pass one that takes a text.")
        self.engine, self.function = engine, function
        self.name = getattr(function, "name", None) or getattr(function, "__name__", "function")
        self.classes: Classes = engine.state().classes
        self.numbered = list(numbered or self.classes.names)

    def votes(self, text_ids: Sequence[int] | None = None) -> dict[int, str | None]:
        """The class, or None, for each of these rows; by default for each distinct text's first."""
        texts, columns = self.engine.library().docs, self.engine.store.get("columns")
        wanted = texts.first_row.tolist() if text_ids is None else text_ids
        cells = [
            row for batch in docs.read_cells(self.engine.store, len(texts.of_row)) for row in batch
        ]
        return {
            row: self._vote(
                row, texts.texts[texts.doc(row)], dict(zip(columns, cells[row], strict=False))
            )
            for row in wanted
        }

    def _vote(self, row: int, text: str, cells: dict[str, Any]) -> str | None:
        try:
            result = self.function(self._data_point(text, cells))
        except Exception as error:
            raise IntervalError(
                f"The function {quote(self.name)} failed on text {row} with {quote(error)}. "
                "Mend it and add it again."
            ) from error
        if result is None or result == ABSTAIN:
            return None
        if isinstance(result, Integral) and not isinstance(result, bool):
            if not 0 <= int(result) < len(self.numbered):
                raise IntervalError(
                    f"The function {quote(self.name)} returned {result} for text {row}. Return a "
                    f"class name, a number below {len(self.numbered)}, or None."
                )
            result = self.numbered[int(result)]
        return self.classes.named(result).name

    def _data_point(self, text: str, cells: dict[str, Any]) -> Any:
        # Snorkel's preprocessors copy and hash their input, and know only its own kinds of row.
        if type(self.function).__module__.startswith("snorkel"):
            import pandas

            return pandas.Series(cells | {"text": text})
        return Row(text, cells)

    def save(self, name: str | None, expert: str, seconds: float | None) -> None:
        """Store the votes, as one rule for each class voted for."""
        if (name or self.name) == "<lambda>":
            raise IntervalError("A lambda has no name to store its votes under. Give name=.")
        name = checked_line("function's name", name or self.name)
        by_class, of_row = defaultdict(list), self.engine.library().docs.of_row
        for row, label in self.votes().items():
            if label is not None:
                by_class[label].append(int(of_row[row]))
        with self.engine.writing() as (state, entries):
            entries.append(Entry("function", expert, extra={"name": name, "votes": by_class}))
            for known in state.rules:  # an earlier version of the function is replaced
                old = known.rule.condition
                if isinstance(old, Predicate) and old.kind == "function" and old.args[0] == name:
                    entries.append(
                        Entry("switch", expert, None, known.class_id, str(old), "removed")
                    )
            conditions = [str(Predicate("function", (name, label))) for label in by_class]
            extra = None if seconds is None else {"seconds": seconds}
            for label, condition in zip(by_class, conditions, strict=True):
                class_id = self.classes.named(label).id
                entries.append(
                    Entry("rule", expert, None, class_id, condition, "written", extra=extra)
                )


def vote_matrix(engine: Engine, numbered: Sequence[str] | None) -> np.ndarray:
    """Rows × rules in use, in Snorkel's form: a class's number, or -1. A function is one column."""
    state, texts = engine.state(), engine.library().docs
    order = [state.classes.named(name).name for name in numbered or state.classes.names]
    if missing := set(state.classes.names) - set(order):
        raise IntervalError(f"The class {quote(min(missing))} has no number. List every class.")
    columns: dict[Any, np.ndarray] = defaultdict(
        lambda: np.full(len(texts.texts), ABSTAIN, np.int16)
    )
    for known in filter(lambda known: known.in_use, state.rules):
        condition = known.rule.condition
        is_function = isinstance(condition, Predicate) and condition.kind == "function"
        column = columns[condition.args[0] if is_function else known.id]  # type: ignore[union-attr]
        column[engine.match(condition)[0]] = order.index(known.rule.label)
    return np.array(list(columns.values()), np.int16).reshape(-1, len(texts.texts)).T[texts.of_row]
