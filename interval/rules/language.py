"""Rules as data. `str()` of any term is its text form, which parses back to an equal term."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape

from interval.text.folding import fold, loose
from interval.text.words import words

NAME = r"[^\W\d]\w*"
# How many arguments each predicate takes, and which of them are names rather than quoted text.
SIGNATURES = {
    "ngram": ("text",),
    "starts": ("text",),
    "regex": ("text",),
    "like": ("text",),
    "entity": ("name",),
    "pos": ("name",),
    "prompt": ("name", "text"),
    "function": ("text", "text"),  # a Python labelling function's name, and one of its outcomes
    "column": ("text", "text"),  # a column's name and a value; or else a name, a sign and a number
}


def quoted(text: str) -> str:
    """Only a quote mark, and backslashes just before one, are escaped: so `regex("\\d+")` reads as
    it does everywhere else."""
    return '"' + re.sub(r'(\\*)("|\Z)', lambda m: m[1] * 2 + (m[2] and '\\"'), text) + '"'


def unquoted(literal: str) -> str:
    mark = re.escape(literal[0])
    return re.sub(rf"(\\+)({mark}|\Z)", lambda m: m[1][: len(m[1]) // 2] + m[2], literal[1:-1])


@dataclass(frozen=True)
class Predicate:
    kind: str
    args: tuple[str, ...]

    @property
    def comparison(self) -> str | None:
        """The sign in `column("stars") >= 4`."""
        return self.args[1] if len(self.args) == 3 else None

    def __str__(self) -> str:
        if self.comparison:
            return f"column({quoted(self.args[0])}) {self.comparison} {self.args[2]}"
        pairs = zip(SIGNATURES[self.kind], self.args, strict=True)
        return f"{self.kind}({', '.join(a if form == 'name' else quoted(a) for form, a in pairs)})"

    @cached_property
    def key(self) -> str:
        """Equal for conditions that differ only in spelling or in the order of their parts."""
        if self.kind in ("ngram", "starts"):
            return str(Predicate(self.kind, (" ".join(words(self.args[0])),)))
        if self.kind == "prompt":
            return str(Predicate(self.kind, (self.args[0], fold(self.args[1]).strip())))
        if self.kind == "column":
            return str(Predicate(self.kind, tuple(map(loose, self.args))))
        return str(self)


@dataclass(frozen=True)
class Not:
    part: "Condition"

    def __str__(self) -> str:
        return f"not {_nested(self.part)}"

    @cached_property
    def key(self) -> str:
        return f"not({self.part.key})"


@dataclass(frozen=True)
class _Joined:
    parts: tuple["Condition", ...]

    def __str__(self) -> str:
        return f" {type(self).__name__.lower()} ".join(map(_nested, self.parts))

    @cached_property
    def key(self) -> str:
        return f"{type(self).__name__}({','.join(sorted({part.key for part in self.parts}))})"


class And(_Joined):
    pass


class Or(_Joined):
    pass


Condition = Predicate | Not | And | Or


@dataclass(frozen=True)
class Rule:
    condition: Condition
    label: str

    def __str__(self) -> str:
        label = self.label if re.fullmatch(NAME, self.label) else quoted(self.label)
        return f"{self.condition} -> {label}"

    def _repr_html_(self) -> str:
        return f"<code>{escape(str(self))}</code>"


def _nested(part: Condition) -> str:
    return f"({part})" if isinstance(part, _Joined) else str(part)


def predicates(condition: Condition, negated: bool = True) -> Iterator[Predicate]:
    """The predicates in a condition; without `negated`, only those outside any `not`."""
    if isinstance(condition, Predicate):
        yield condition
    elif isinstance(condition, _Joined):
        for part in condition.parts:
            yield from predicates(part, negated)
    elif negated:
        yield from predicates(condition.part)


def uses(condition: Condition, *kinds: str) -> bool:
    return any(predicate.kind in kinds for predicate in predicates(condition))


def columns_of(*conditions: Condition) -> list[str]:
    """The names of the columns that these conditions read."""
    found = (p for condition in conditions for p in predicates(condition) if p.kind == "column")
    return list(dict.fromkeys(predicate.args[0] for predicate in found))
