"""A rule being written: as the fields of a form, and tried on the texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from interval.errors import IntervalError, quote, unknown
from interval.features.entities import ENTITIES, PARTS_OF_SPEECH, findable
from interval.project import Project
from interval.rules import And, Condition, Not, Or, Predicate, Rule, wording
from interval.rules.language import uses
from interval.rules.parsing import NUMBER, parse
from interval.teaching.queries import Example, Preview, preview

Joint = Literal["and", "or"]
_CELL_TESTS = {
    "column": "equal to",
    "column:>": "over",
    "column:>=": "of at least",
    "column:<": "under",
    "column:<=": "of at most",
}


@dataclass(frozen=True)
class Form:
    """One way to finish "Texts that…". With `choices`, its value is one of their keys.
    With `columns`, its part also names one of those."""

    id: str
    words: str
    negated_words: str
    choices: dict[str, str] | None = None
    columns: list[str] | None = None


@dataclass(frozen=True)
class Part:
    form: str
    value: str
    negated: bool = False
    column: str | None = None


@dataclass(frozen=True)
class Draft(Preview):
    condition: str
    label: str | None
    class_id: int | None
    parts: list[Part] | None  # None if the rule is too intricate for a form
    joint: Joint
    checked: list[Example]  # the texts asked about, whether they match or not


def _predicate(form: str, value: str, column: str | None = None) -> Predicate:
    if form in _CELL_TESTS:
        return Predicate("column", (column or "", *form.split(":")[1:], value.strip()))
    if form == "contains":
        kind, _, tag = value.partition(":")
        return Predicate("pos" if kind == "pos" else "entity", (tag,))
    kind, _, template = form.partition(":")
    return Predicate(kind, (template, value.strip()) if template else (value,))


def _part(term: Condition) -> Part | None:
    inner = term.part if isinstance(term, Not) else term
    if not isinstance(inner, Predicate) or inner.kind == "function":
        return None
    column, args = (inner.args[0], inner.args[1:]) if inner.kind == "column" else (None, inner.args)
    form, value = ":".join([inner.kind, *args[:-1]]), args[-1]
    if inner.kind in ("entity", "pos"):
        form, value = "contains", f"{inner.kind}:{value}"
    return Part(form=form, value=value, negated=inner is not term, column=column)


def forms(project: Project, with_columns: bool = True) -> list[Form]:
    """The forms that this project can match."""
    now, texts = project.current.snapshot(), project.store.get("text_columns")
    settings, columns = now.settings, [c for c in now.corpus.columns or () if c not in texts]
    tags = {f"entity:{tag}": words for tag, words in ENTITIES.items()}
    tags |= {f"pos:{tag}": words for tag, words in PARTS_OF_SPEECH.items()}
    tags = {tag: said for tag, said in tags.items() if tag in findable(settings.pipeline)}
    prompts = [f"prompt:{name}" for name in settings.templates]

    def said(term: Condition) -> str:
        segments = wording.describe(term, settings.templates)
        return "".join("…" if stressed else text for text, stressed in segments).rstrip(" …")

    return [
        Form(
            id=form,
            words=said(_predicate(form, "")),
            negated_words=said(Not(_predicate(form, ""))),
            choices=tags if form == "contains" else None,
        )
        for form in ["ngram", "starts", *prompts, "contains", "like", "regex"]
    ] + [
        Form(form, f"have a value {test}", f"have no value {test}", columns=columns)
        for form, test in _CELL_TESTS.items()
        if columns and with_columns
    ]


def as_text(parts: Sequence[Part], joint: Joint) -> str:
    """The text of the condition that a filled-in form stands for."""
    terms: list[Condition] = []
    for part in parts:
        if (
            not re.fullmatch("ngram|starts|like|regex|contains|prompt:[^:]+", part.form)
            and part.form not in _CELL_TESTS
        ):
            raise IntervalError(
                f"Unknown form {quote(part.form)}. List the forms to see their ids."
            )
        predicate = _predicate(part.form, part.value, part.column)
        terms.append(Not(predicate) if part.negated else predicate)
    if not terms:
        raise IntervalError("The rule has no parts. Give at least one, or give its text.")
    return str(terms[0] if len(terms) == 1 else (And if joint == "and" else Or)(tuple(terms)))


def assemble(project: Project, parts: Sequence[Part], joint: Joint = "and") -> str:
    """The same, with its faults told in the form's own words."""
    known = [form.id for form in forms(project)]
    for part in parts:
        if part.form not in known:
            raise unknown("form", part.form, known)
        if part.form.startswith("prompt:") and len(part.value.split()) != 1:
            raise IntervalError("This kind of condition takes a single word. Try “mention”.")
        if part.form.startswith("column:") and not re.fullmatch(NUMBER, part.value.strip()):
            raise IntervalError("This kind of condition takes a number, such as 4 or 2.5.")
    return as_text(parts, joint)


def reads_columns(rule: str) -> bool:
    return uses(parse(rule)[0], "column")


def try_rule(
    project: Project,
    rule: str | Rule | Condition,
    label: Any = None,
    text_ids: Sequence[int] = (),
    classless: bool = False,
) -> Draft:
    """What a rule would match among all the texts and among these. Nothing is saved."""
    now = project.current.able(condition := project.current.snapshot().condition(rule))
    label = None if classless else parse(rule)[1] or label
    chosen = None if label in (None, "") else now.state.classes.named(label)
    name, rows = chosen.name if chosen else None, now.rows(condition)
    terms = condition.parts if isinstance(condition, And | Or) else [condition]
    parts = [part for part in map(_part, terms) if part]

    def check(text_id: int) -> Example:
        doc, holds = now.corpus.doc(text_id), text_id in rows
        return Example(
            text_id, now.excerpt(doc, condition if holds else None, 600)["excerpt"], holds
        )

    return Draft(
        **vars(preview(now, condition, name)),
        condition=str(condition),
        label=name,
        class_id=chosen.id if chosen else None,
        parts=parts if len(parts) == len(terms) else None,
        joint="or" if isinstance(condition, Or) else "and",
        checked=list(map(check, text_ids)),
    )
