"""Which texts a condition holds for."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from functools import reduce
from typing import Any

import numpy as np

from interval.corpus.bag import Bag
from interval.corpus.texts import Corpus, Texts
from interval.errors import quote, unknown
from interval.features.entities import findable
from interval.features.pool import Pool
from interval.features.settings import Settings
from interval.rules import cells, patterns
from interval.rules.language import And, Condition, Not, Or, Predicate, predicates, uses
from interval.rules.scope import Scope, slow_family
from interval.text.folding import fold
from interval.text.words import words

# The rows that Python labelling functions voted on, by function name and outcome.
Votes = Mapping[tuple[str, ...], Sequence[int]]

_PLAIN = ("ngram", "starts", "regex")  # these need only the texts
# `like` holds for the nearest 2% of texts, or the nearest five, but never for unrelated ones.
LIKE_SHARE, LIKE_AT_LEAST, LIKE_FLOOR = 0.02, 5, 0.2


def needs_models(condition: Condition) -> bool:
    """Whether matching needs indexed features, and not just the texts."""
    return uses(condition, "entity", "pos", "prompt", "like")


def by_row(condition: Condition) -> bool:
    """Whether it can hold for one row and not for another with the same text."""
    return uses(condition, "column", "function")


def faults(condition: Condition, settings: Settings, votes: Votes) -> str:
    """Why a project cannot match a condition, or "" if it can."""
    found = []
    for p in predicates(condition):
        if p.kind == "prompt" and p.args[0] not in settings.templates:
            found.append(str(unknown("template", p.args[0], settings.templates)))
        elif p.kind == "function" and p.args not in votes:
            found.append(f"No Python function has voted as {p}. Add it from Python first.")
        elif p.kind in ("entity", "pos") and f"{p.kind}:{p.args[0]}" not in findable(
            settings.pipeline
        ):
            found.append(
                f"{quote(str(p))} needs a trained spaCy pipeline that finds it, and this project "
                f"has {settings.pipeline or 'none'}. "
                "Use ngram, or name one with 'interval configure --pipeline'."
            )
    return " ".join(found)


def check_columns(condition: Condition, corpus: Corpus) -> None:
    """Refuse rows that lack a column which the condition reads, or have an unclear number there."""
    for part in predicates(condition):
        if part.kind == "column":
            match_rows(part, corpus, corpus, {})


def match(condition: Condition, among: Texts) -> np.ndarray:
    """The docs that a condition on texts holds for, in ascending order. Do not change the array."""

    def find() -> np.ndarray:
        if isinstance(condition, Predicate):
            docs = _find(condition, among)
            return docs[docs < len(among)]
        return np.flatnonzero(_combine(condition, lambda part: _mask(match(part, among), among)))

    return among.memo(condition.key, lambda: find().astype(np.int32))


def match_rows(condition: Condition, corpus: Corpus, among: Texts, votes: Votes) -> np.ndarray:
    """Which rows any condition holds for. Only those of the docs `among` can."""

    def holds(part: Condition) -> np.ndarray:
        if not by_row(part):
            return _mask(match(part, among), corpus)[corpus.of_row]
        if not isinstance(part, Predicate):
            return _combine(part, holds)
        if part.kind == "column":
            return corpus.memo(part.key, lambda: cells.holding(part, corpus.column(part.args[0])))
        return _mask(np.asarray(votes.get(part.args, ()), int), corpus.of_row)

    return holds(condition) & (corpus.of_row < len(among))


def _combine(condition: Not | And | Or, mask: Callable[[Condition], np.ndarray]) -> np.ndarray:
    if isinstance(condition, Not):
        return ~mask(condition.part)
    join = np.bitwise_and if isinstance(condition, And) else np.bitwise_or
    return reduce(join, map(mask, condition.parts))


def search_together(conditions: Iterable[Condition], among: Texts) -> None:
    """Find these conditions' words and patterns in one pass over the texts, ahead of `match`."""
    found = {p.key: p for c in conditions for p in predicates(c) if p.kind in _PLAIN}
    fresh = [p for key, p in found.items() if not among.has_memo(key)]
    for predicate, docs in zip(fresh, _search(fresh, among), strict=True):
        among.memo(predicate.key, docs.view)


def _mask(docs: np.ndarray, among: Sized) -> np.ndarray:
    mask = np.zeros(len(among), bool)
    mask[docs] = True
    return mask


def _search(sought: Sequence[Predicate], among: Texts) -> list[np.ndarray]:
    found: dict[Predicate, list[Any]] = {predicate: [] for predicate in sought}
    regexes = [predicate for predicate in sought if predicate.kind == "regex"]
    for start, part in among.parts() if sought else ():
        if regexes:
            texts = part.memo("searched", lambda: list(map(patterns.searched_form, part.texts)))  # noqa: B023
            hits = patterns.search_all([each.args[0] for each in regexes], texts)
            for predicate, docs in zip(regexes, hits, strict=True):
                found[predicate].append(start + np.array(docs, np.int32))
        for each in (predicate for predicate in sought if predicate.kind != "regex"):
            found[each].append(
                start + _holding(part.words, words(each.args[0]), each.kind == "starts")
            )
    return [np.concatenate(found[predicate]) for predicate in sought]


def _holding(bag: Bag, sequence: Sequence[str], at_start: bool = False) -> np.ndarray:
    places = bag.places(sequence)
    docs = bag.owner_of(places)
    return np.unique(docs[bag.offsets[docs] == places] if at_start else docs)


def _find(predicate: Predicate, among: Texts) -> np.ndarray:
    kind, argument = predicate.kind, predicate.args[-1]
    if kind in _PLAIN:
        if isinstance(among, Scope):
            return match(predicate, among.plain)
        return _search([predicate], among)[0]
    if isinstance(among, Pool):
        among = Scope.of(predicate, among, among, {}, len(among))
    assert isinstance(among, Scope)
    if family := slow_family(predicate):
        name = fold(argument).strip() if kind == "prompt" else f"{kind}:{argument}"
        return _holding(among.bags[family], [name])
    if not (pool := among.pool):
        return np.zeros(0, np.int32)
    similarity = pool.similarity(pool.encoder.embed([argument])[0])
    nearest = min(max(LIKE_AT_LEAST, round(LIKE_SHARE * len(pool))), len(pool))
    return np.flatnonzero(similarity >= max(np.sort(similarity)[-nearest], LIKE_FLOOR))
