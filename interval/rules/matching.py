"""Which texts a condition holds for."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import numpy as np

from interval.errors import IntervalError, quote, unknown
from interval.features.bag import Bag
from interval.features.entities import WITHOUT_PIPELINE
from interval.features.pool import Corpus, Pool
from interval.features.settings import Settings
from interval.features.text import fold, words
from interval.rules import patterns
from interval.rules.language import And, Condition, Not, Or, Predicate, predicates

# The docs that Python labelling functions voted on, by function name and outcome.
Votes = Mapping[tuple[str, ...], Sequence[int]]

# `like` holds for the nearest 2% of texts, or the nearest five, but never for unrelated ones.
LIKE_SHARE, LIKE_AT_LEAST, LIKE_FLOOR = 0.02, 5, 0.2


def needs_models(condition: Condition) -> bool:
    """Whether matching needs indexed features, and not just the texts."""
    return any(p.kind in ("entity", "pos", "prompt", "like") for p in predicates(condition))


def check(condition: Condition, settings: Settings, votes: Votes) -> None:
    """Refuse a condition that a project could never match, naming all its faults together."""
    faults = []
    for p in predicates(condition):
        if p.kind == "prompt" and p.args[0] not in settings.templates:
            faults.append(str(unknown("template", p.args[0], settings.templates)))
        elif p.kind == "function" and p.args not in votes:
            faults.append(f"No Python function has voted as {p}. Add it from Python first.")
        elif p.kind in ("entity", "pos") and not (
            settings.pipeline or f"{p.kind}:{p.args[0]}" in WITHOUT_PIPELINE
        ):
            faults.append(
                f"{quote(str(p))} needs a trained spaCy pipeline, and this project has none. "
                "Use ngram, or name one with 'interval configure --pipeline'."
            )
    if faults:
        raise IntervalError(" ".join(faults))


def match(condition: Condition, corpus: Corpus, votes: Votes | None = None) -> np.ndarray:
    """The docs that the condition holds for, in ascending order. Do not change the array."""
    if isinstance(condition, Predicate):
        if condition.kind == "function":
            docs = np.asarray((votes or {}).get(condition.args, ()), np.int32)
            return docs[docs < len(corpus)]
        return corpus.memo(condition.key, lambda: _find(condition, corpus).astype(np.int32))
    if any(p.kind == "function" for p in predicates(condition)):  # its votes can be replaced
        return _combine(condition, corpus, votes)
    return corpus.memo(condition.key, lambda: _combine(condition, corpus, None).astype(np.int32))


def _combine(condition: Not | And | Or, corpus: Corpus, votes: Votes | None) -> np.ndarray:
    if isinstance(condition, Not):
        return np.flatnonzero(~_mask(match(condition.part, corpus, votes), corpus))
    masks = (_mask(match(part, corpus, votes), corpus) for part in condition.parts)
    return np.flatnonzero(
        reduce(np.bitwise_and if isinstance(condition, And) else np.bitwise_or, masks)
    )


def match_all(
    conditions: Sequence[Condition], corpus: Corpus, votes: Votes | None = None
) -> list[np.ndarray]:
    """`match` for each condition, with all their patterns searched in one pass over the texts."""
    regexes = {p for c in conditions for p in predicates(c) if p.kind == "regex"}
    fresh = [p for p in regexes if not corpus.has_memo(p.key)]
    for predicate, docs in zip(fresh, _search(fresh, corpus), strict=True):
        corpus.memo(predicate.key, docs.view)
    return [match(condition, corpus, votes) for condition in conditions]


def _mask(docs: np.ndarray, corpus: Corpus) -> np.ndarray:
    mask = np.zeros(len(corpus), bool)
    mask[docs] = True
    return mask


def _search(regexes: Iterable[Predicate], corpus: Corpus) -> list[np.ndarray]:
    if not (sought := [p.args[0] for p in regexes]):
        return []
    texts = corpus.memo("utf-8", lambda: [patterns.normal(t).encode() for t in corpus.texts])
    return [np.array(docs, np.int32) for docs in patterns.search_all(sought, texts)]


def _holding(bag: Bag, sequence: Sequence[str], at_start: bool = False) -> np.ndarray:
    places = bag.places(sequence)
    docs = bag.owners[places]
    return np.unique(docs[bag.offsets[docs] == places] if at_start else docs)


def _find(predicate: Predicate, corpus: Corpus) -> np.ndarray:
    kind, argument = predicate.kind, predicate.args[-1]
    if kind in ("ngram", "starts"):
        return _holding(corpus.words, words(argument), at_start=kind == "starts")
    if kind == "regex":
        return _search([predicate], corpus)[0]
    assert isinstance(corpus, Pool)
    if kind == "prompt":
        return _holding(corpus.prompt_words[predicate.args[0]], [fold(argument).strip()])
    if kind == "like":
        similarity = corpus.similarity(corpus.encoder.embed([argument])[0])
        nearest = min(max(LIKE_AT_LEAST, round(LIKE_SHARE * len(corpus))), len(corpus))
        return np.flatnonzero(similarity >= max(np.sort(similarity)[-nearest], LIKE_FLOOR))
    return _holding(corpus.tags, [f"{kind}:{argument}"])
