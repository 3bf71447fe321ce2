"""Python labelling functions. They run in the caller's process; only their votes are stored."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import zip_longest
from numbers import Integral
from typing import Any

import numpy as np

from interval.errors import IntervalError, quote
from interval.history.classes import checked_line
from interval.history.events import OWNER, FunctionVoted, Judged
from interval.rules import Condition, Predicate
from interval.rules.language import quoted
from interval.store import rows
from interval.task import Label, names_in
from interval.teaching.current import Current
from interval.teaching.function_rows import Row, typed

ABSTAIN = -1


def _numbered(names: list[str], given: Sequence[str] | None) -> dict[int, str]:
    """The class that each vote stands for. Classes that are called 0, 1, 2… are those numbers."""
    if not given and all(name.isascii() and name.isdigit() for name in names):
        return {int(name): name for name in names}
    return dict(enumerate(given or names))


class Applier:
    """Calls a function on a project's texts and reads its results as classes."""

    def __init__(
        self, current: Current, function: Callable[..., Any], numbered: Sequence[str] | None
    ) -> None:
        if not callable(function):
            raise IntervalError(f"{quote(function)} is not a function. Pass one that takes a text.")
        self.current, self.function, now = current, function, current.snapshot()
        self.name = getattr(function, "name", None) or getattr(function, "__name__", "function")
        self.corpus, self.classes = now.corpus, now.state.classes
        self.text_columns = {"text", *current.store.get("text_columns")}
        self.columns_read: set[str] = set()
        self.numbered = _numbered(self.classes.names, numbered)

    def votes(self, text_ids: Sequence[int] | None = None) -> dict[int, Label | None]:
        """The class, or None, for each of these rows or for all. A text's repeats share one call,
        as long as the function has read no other column."""
        corpus, store, votes = self.corpus, self.current.store, {}
        cells = [row for batch in rows.read_cells(store, len(corpus.of_row)) for row in batch]
        columns = dict(zip(corpus.columns or (), zip_longest(*cells), strict=False))
        columns |= {name: typed(columns[name]) for name in columns.keys() - self.text_columns}  # type: ignore[misc]
        by_doc: dict[int, Label | None] = {}
        for row in range(len(cells)) if text_ids is None else text_ids:
            if (doc := corpus.doc(row)) not in by_doc or self.columns_read:
                named = {name: column[row] for name, column in columns.items()}
                by_doc[doc] = self._vote(row, corpus.texts[doc], named)
            votes[row] = by_doc[doc]
        return votes

    def _vote(self, row: int, text: str, cells: dict[str, Any]) -> Label | None:
        try:
            result = self._call(text, cells)
        except Exception as error:
            raise IntervalError(
                f"The function {quote(self.name)} failed on text {row} with {quote(error)}. "
                "Mend it and add it again."
            ) from error
        if isinstance(result, list | tuple | set):
            return self.classes.label(self.classes.meant(result))
        if result is None or result == ABSTAIN:
            return None
        if isinstance(result, Integral) and not isinstance(result, bool):
            if int(result) not in self.numbered:
                raise IntervalError(
                    f"The function {quote(self.name)} returned {result} for text {row}. Return a "
                    f"class name, None, or one of the numbers {quote(list(self.numbered))}."
                )
            result = self.numbered[int(result)]
        return self.classes.named(result).name

    def _call(self, text: str, cells: dict[str, Any]) -> Any:
        # Snorkel's preprocessors copy and hash their input, and know only its own kinds of row.
        # Those do not tell what was read, so the names in the function's code stand for that.
        if type(self.function).__module__.startswith("snorkel"):
            import pandas

            code = getattr(getattr(self.function, "_f", None), "__code__", None)
            read = {*code.co_names, *code.co_consts} if code else set(cells)
            result = self.function(pandas.Series(cells | {"text": text}))
        else:
            result, read = self.function(row := Row(text, cells)), row._read
        self.columns_read |= read & cells.keys() - self.text_columns
        return result

    def save(self, name: str | None, seconds: float | None) -> None:
        """Store the votes, as one rule for each class voted for. They replace those of an earlier
        version of the function, whose rules keep their verdicts and switches."""
        if (name or self.name) == "<lambda>":
            raise IntervalError("A lambda has no name to store its votes under. Give name=.")
        name, by_class = checked_line("function's name", name or self.name), defaultdict(list)
        for row, label in self.votes().items():
            for each in names_in(label):
                by_class[each].append(row)
        if self.columns_read:
            column = quoted(min(self.columns_read))
            warnings.warn(
                f"The function {quote(name)} reads the column {column}. Its votes guide the model "
                "through the texts alone, for an exported model runs no code. To decide rows by "
                f'that column, add a rule such as column({column}, "…") with the verdict "always".',
                stacklevel=3,
            )
        wanted = {Predicate("function", (name, c)): self.classes.named(c).id for c in by_class}
        with self.current.log.writing() as (state, said):
            own = {k.rule.condition: k for k in state.rules if _function(k.rule.condition) == name}
            said.append(FunctionVoted(name=name, votes=by_class))
            said += [known.removal(OWNER) for old, known in own.items() if old not in wanted]
            said += [
                Judged(condition=str(new), class_id=class_id, verdict="written", seconds=seconds)
                for new, class_id in wanted.items()
                if new not in own
            ]


def _function(condition: Condition) -> str | None:
    """The name of the function that a condition is."""
    is_one = isinstance(condition, Predicate) and condition.kind == "function"
    return condition.args[0] if is_one else None  # type: ignore[union-attr]


def vote_matrix(current: Current, numbered: Sequence[str] | None) -> np.ndarray:
    """Rows × rules in use, in Snorkel's form: a class's number, or -1. A function is one column,
    unless it votes on tags."""
    state = current.log.state()
    given = _numbered(state.classes.names, numbered).items()
    order = {state.classes.named(name).name: number for number, name in given}
    if missing := set(state.classes.names) - set(order):
        raise IntervalError(f"The class {quote(min(missing))} has no number. List every class.")
    rules = [known.rule for known in state.rules if known.in_use and not known.forbids]
    now = current.exact(*(rule.condition for rule in rules))
    size = len(now.corpus.of_row)
    columns: dict[Any, np.ndarray] = defaultdict(lambda: np.full(size, ABSTAIN, np.int32))
    for rule in rules:
        function = not state.classes.task.multi_label and _function(rule.condition)
        column = columns[function or rule]
        column[now.rows(rule.condition)] = order[rule.label]
    return np.array(list(columns.values()), np.int32).reshape(-1, size).T
