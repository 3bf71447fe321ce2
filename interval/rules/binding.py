"""Rules that bind: an `always` rule gives its class to every row that it matches."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from interval.corpus.texts import Corpus, Texts
from interval.rules import matching
from interval.rules.language import And, Condition, Not, Predicate, Rule, columns_of, uses
from interval.text.words import words


def can_bind(condition: Condition) -> bool:
    """Whether an exported model can check it. That has no prompt model, spaCy, pool or code."""
    return not (matching.needs_models(condition) or uses(condition, "function"))


def checkable(rule: Rule, corpus: Corpus) -> bool:
    """Texts that come without a table have no columns for a rule to read."""
    return corpus.columns is not None or not columns_of(rule.condition)


def deciding(rules: Sequence[Rule], corpus: Corpus, among: Texts) -> np.ndarray:
    """For each row, the position of the first of these rules that holds, or -1."""
    first = np.full(len(corpus.of_row), -1, np.int32)
    matching.search_together([rule.condition for rule in rules], among)
    for at, rule in reversed(list(enumerate(rules))):
        if checkable(rule, corpus):
            first[matching.match_rows(rule.condition, corpus, among, {})] = at
    return first


def as_data(condition: Condition) -> dict[str, Any]:
    """For programs that run a model without this package. docs/scale.md describes the form."""
    if isinstance(condition, Not):
        return {"not": as_data(condition.part)}
    if not isinstance(condition, Predicate):
        return {"and" if isinstance(condition, And) else "or": list(map(as_data, condition.parts))}
    kind, (first, *rest) = condition.kind, condition.args
    if kind == "column":
        return {kind: [first, rest[0], float(rest[1])] if rest[1:] else [first, "=", rest[0]]}
    return {kind: first if kind == "regex" else words(first)}
