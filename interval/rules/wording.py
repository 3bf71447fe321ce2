"""Rules for people: in plain words, and with their evidence marked in a text."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from interval.corpus.texts import Texts
from interval.features.entities import ENTITIES, PARTS_OF_SPEECH
from interval.features.templates import Template
from interval.rules import patterns
from interval.rules.language import And, Condition, Not, Predicate, predicates
from interval.rules.scope import Scope
from interval.text.words import located_words, words

# A run of text, and whether it is stressed (in a rule) or is evidence (in a matching text).
Segment = tuple[str, bool]

_READS = {
    "ngram": "mention {word}",
    "starts": "start with {word}",
    "regex": "match the pattern {word}",
    "like": "are similar to {word}",
    "entity": "contain {word}",
    "pos": "contain {word}",
    "function": "are picked by the function {word}",
}
_JOINING = re.compile(r"(?i)\s(?:or|and)\s|,\s")  # such a phrase would read like several
_SIGNS: dict[str | None, str] = {">": "over ", ">=": "at least ", "<": "under ", "<=": "at most "}


def describe(condition: Condition, templates: Mapping[str, Template]) -> list[Segment]:
    """What follows "Texts that" for this condition."""
    if isinstance(condition, Predicate):
        kind, word = condition.kind, condition.args[0]
        if kind == "column":
            value = f"{_SIGNS.get(condition.comparison, '')}{condition.args[-1]}".strip()
            value = value or "nothing"
            return [("have ", False), (value, True), (" in the column ", False), (word, True)]
        if kind == "prompt":
            # A rejected rule may outlive its template.
            reads = templates[word].reads if word in templates else "bring to mind {word}"
            word = condition.args[1]
        else:
            reads = _READS[kind]
            word = {"entity": ENTITIES, "pos": PARTS_OF_SPEECH}.get(kind, {}).get(word, word)
        if kind in ("ngram", "starts") and _JOINING.search(word):
            word = f"the exact words “{word}”"
        before, after = reads.split("{word}")
        return [
            segment for segment in [(before, False), (word, True), (after, False)] if segment[0]
        ]
    if isinstance(condition, Not):
        part = condition.part
        if isinstance(part, Predicate):
            (first, stressed), *rest = describe(part, templates)
            verb, _, after = first.partition(" ")
            negated = f"{verb} not {after}" if verb in ("are", "could") else f"do not {first}"
            return [(negated, stressed), *rest]
        return [("are not ones that (", False), *describe(part, templates), (")", False)]
    segments: list[Segment] = []
    previous: list[Segment] = []
    for part in condition.parts:
        inner = describe(part, templates)
        # "mention A and B", rather than "mention A and mention B".
        opening = inner[:1] if isinstance(part, Predicate) and len(inner) == 2 else []
        if opening and opening == previous:
            inner = inner[-1:]
        previous = opening
        if not isinstance(part, Predicate | Not):
            inner = [("(", False), *inner, (")", False)]
        joint = " and " if isinstance(condition, And) else " or "
        segments += [(joint, False), *inner] if segments else inner
    return segments


def verb(tagged: bool, forbids: bool) -> str:
    return "never get the tag" if forbids else "get the tag" if tagged else "are"


def sentence(
    condition: Condition, label: str | None, templates: Mapping[str, Template], verb: str = "are"
) -> list[Segment]:
    """A rule in plain words, as in "Texts that mention *prime minister* are *World*"."""
    said = [("Texts that ", False), *describe(condition, templates)]
    return [*said, (f" {verb} ", False), (label, True)] if label else said


def _spans(predicate: Predicate, among: Texts, doc: int) -> Iterator[tuple[int, int]]:
    kind, text = predicate.kind, among.texts[doc]
    if kind in ("ngram", "starts", "prompt"):
        wanted, located = words(predicate.args[-1]), list(located_words(text))
        found = [word for word, _, _ in located]
        for at in range(1 if kind == "starts" else len(found)):
            if found[at : at + len(wanted)] == wanted:
                yield located[at][1], located[at + len(wanted) - 1][2]
    elif kind == "regex":
        yield from filter(None, [patterns.first_span(predicate.args[0], text)])
    elif kind in ("entity", "pos") and isinstance(among, Scope):
        tags = among.bags["tags"]
        found_at = np.flatnonzero(tags[doc] == tags.numbers.get(f"{kind}:{predicate.args[0]}"))
        yield from map(tuple, tags.spans[tags.offsets[doc] + found_at].tolist())


def evidence(condition: Condition, among: Texts, doc: int) -> list[tuple[int, int]]:
    """Where in a text the things that a condition looks for start and end."""
    return [s for p in predicates(condition, negated=False) for s in _spans(p, among, doc)]


def marked(text: str, spans: list[tuple[int, int]], width: int | None = 280) -> list[Segment]:
    """A text in segments with these spans marked, cut to about `width` around the first."""
    spans = sorted(spans)
    start, stop = _window(text, spans[0][0] if spans else 0, width or len(text))
    segments, at = [("… " if start else "", False)], start
    for left, right in spans:
        left, right = max(left, at), min(right, stop)
        if left < right:
            segments += [(text[at:left], False), (text[left:right], True)]
            at = right
    segments += [(text[at:stop], False), (" …" if stop < len(text) else "", False)]
    return [segment for segment in segments if segment[0]]


def _window(text: str, focus: int, width: int) -> tuple[int, int]:
    """About `width` characters that hold `focus`, beginning and ending between words."""
    if len(text) <= width * 1.2:
        return 0, len(text)
    start = max(0, min(focus - width // 3, len(text) - width))
    if start:
        start = text.find(" ", start, focus) + 1 or start
    space = text.find(" ", start + width, start + width + 30)
    return start, min(len(text), start + width if space < 0 else space)
