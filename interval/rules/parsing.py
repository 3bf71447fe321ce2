"""Reading a rule's text form."""

import re
from functools import cache, lru_cache
from typing import Any

from interval import limits
from interval.errors import IntervalError, quote, unknown
from interval.features.entities import ENTITIES, PARTS_OF_SPEECH
from interval.rules.language import (
    NAME,
    SIGNATURES,
    And,
    Condition,
    Not,
    Or,
    Predicate,
    Rule,
    unquoted,
)
from interval.rules.patterns import compile_pattern
from interval.text.words import words

NUMBER = r"-?[0-9]+(?:[.][0-9]+)?"
_STRING = r""""(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'|“[^”]*”"""
_GRAMMAR = rf"""
    start: any_of (_ARROW (STRING | LABEL))?
    ?any_of: all_of ("or"i all_of)*
    ?all_of: term ("and"i term)*
    ?term: "not"i term -> negation | "(" any_of ")" | predicate
    predicate: NAME "(" [(NAME | STRING) ("," (NAME | STRING | NUMBER))*] ")" (SIGN NUMBER)?
    SIGN: /[<>]=?/
    NUMBER: /{NUMBER}/
    _ARROW: "->" | "→"
    NAME: /{NAME}/
    LABEL: /[^\s"'“](?:[^"\n]*[^\s"])?/
    STRING: /{_STRING}/
    %ignore /\s+/
"""
_EXPECTED = {
    "NAME": 'a name, as in ngram("refund")',
    "STRING": "text in quote marks",
    "LABEL": "a class",
    "NUMBER": "a number such as 4 or 2.5",
    "LPAR": "'('",
    "RPAR": "')'",
    "AND": "'and'",
    "OR": "'or'",
    "_ARROW": "'->'",
}


class RuleError(IntervalError):
    """A fault in a rule's text. `position` counts characters from 0."""

    def __init__(self, source: str, faults: list[tuple[int, str]]) -> None:
        self.position = faults[0][0]
        listed = " ".join(f"At position {at + 1}: {fault}" for at, fault in faults[:5])
        super().__init__(f"Cannot read the rule {quote(source)}. {listed}")


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", maybe_placeholders=False)


def _tree(source: str) -> Any:
    from lark import UnexpectedInput

    try:
        return _parser().parse(source)
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
        at = len(source) if at_end else error.pos_in_stream or 0
        allowed = getattr(error, "accepts", None) or getattr(error, "allowed", None) or ()
        wanted = " or ".join(said for name, said in _EXPECTED.items() if name in allowed)
        fault = f"expected {wanted or 'nothing more'}, not "
        fault += "the end." if at_end else f"{quote(source[at : at + 15])}."
        if source[at : at + 1] in ('"', "'", "“") and not re.match(_STRING, source[at:]):
            fault = "this quote mark is never closed. Close it."
        raise RuleError(source, [(at, fault)]) from None


def _value(token: Any) -> str:
    return unquoted(str(token)) if token.type == "STRING" else str(token)


def _predicate(kind: str, args: tuple[str, ...], compared: bool) -> Predicate:
    if kind not in SIGNATURES:
        raise unknown("predicate", kind, SIGNATURES)
    if kind == "column" or compared:
        if kind == "column" and len(args) == 2 + compared and args[0].strip():
            return Predicate(kind, args)
        raise IntervalError('write column("channel", "vip") or, for numbers, column("stars") >= 4.')
    if len(args) != len(SIGNATURES[kind]):
        shown = ", ".join("NAME" if form == "name" else '"text"' for form in SIGNATURES[kind])
        raise IntervalError(f"write {kind} as {kind}({shown}).")
    if not (args[-1] if kind in ("regex", "function") else words(args[-1])):
        raise IntervalError(f"{kind} has nothing to look for. Put some text in the quote marks.")
    if kind in ("entity", "pos"):
        known = ENTITIES if kind == "entity" else PARTS_OF_SPEECH
        if args[0].upper() not in known:
            raise unknown(f"{kind} tag", args[0], known)
        return Predicate(kind, (args[0].upper(),))
    if kind == "regex":
        compile_pattern(args[0])
    if kind == "prompt" and not (re.fullmatch(NAME, args[0]) and len(args[1].split()) == 1):
        raise IntervalError('prompt takes a template and one word, as in prompt(topic, "sport").')
    return Predicate(kind, args)


def _condition(node: Any, faults: list[tuple[int, str]], depth: int = 0) -> Any:
    limits.check("The rule", depth, limits.RULE_DEPTH, "levels of nesting", "Split it up.")
    if node.data == "predicate":
        name, *args = node.children
        try:
            compared = any(arg.type == "SIGN" for arg in args)
            return _predicate(name.lower(), tuple(map(_value, args)), compared)
        except IntervalError as error:
            faults.append((name.start_pos, str(error)))
            return None
    parts = tuple(_condition(child, faults, depth + 1) for child in node.children)
    if node.data == "negation":
        return Not(parts[0])
    return And(parts) if node.data == "all_of" else Or(parts)


@lru_cache(maxsize=8192)
def _parse(source: str) -> tuple[Condition, str | None]:
    limits.check("The rule", len(source), limits.RULE_CHARACTERS, "characters", "Split it up.")
    if broken := re.search("[\0\ud800-\udfff]", source):
        raise RuleError(source, [(broken.start(), "this is not a character of text. Remove it.")])
    body, *label = _tree(source).children
    faults: list[tuple[int, str]] = []
    condition = _condition(body, faults)
    if faults:
        raise RuleError(source, faults)
    return condition, _value(label[0]) if label else None


def parse(given: object) -> tuple[Condition, str | None]:
    """A condition, and its class if it has one. Objects go through their text form, so that one
    built by hand is checked like any other."""
    if not isinstance(given, str | Rule | Condition):
        raise IntervalError(f'{quote(given)} is not a rule. Write one like ngram("word") -> class.')
    return _parse(str(given))


def parse_condition(given: str | Rule | Condition) -> Condition:
    """The condition of a rule, or a condition alone."""
    return parse(given)[0]


def parse_rule(given: str | Rule) -> Rule:
    condition, label = parse(given)
    if label is None:
        fault = "the class is missing. End with -> and a class."
        raise RuleError(str(given), [(len(str(given)), fault)])
    return Rule(condition, label)
