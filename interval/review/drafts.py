"""A rule being written: as the fields of a form, and tried on the texts."""

from collections.abc import Sequence
from typing import Literal

from interval.engine.core import Engine
from interval.engine.previews import preview
from interval.errors import IntervalError, unknown
from interval.features.entities import ENTITIES, PARTS_OF_SPEECH, WITHOUT_PIPELINE
from interval.review.views import View, in_words, matches
from interval.rules import And, Condition, Not, Or, Predicate, Rule, wording
from interval.rules.parsing import parse
from interval.rules.wording import Segment

Joint = Literal["and", "or"]


class Form(View):
    """One way to finish "Texts that…". With `choices`, its value is one of their keys."""

    id: str
    words: str
    negated_words: str
    choices: dict[str, str] | None = None


class Part(View):
    form: str
    value: str
    negated: bool = False


class Example(View):
    text_id: int
    excerpt: list[Segment]
    matches: bool = True


class Draft(View):
    condition: str
    label: str | None
    parts: list[Part] | None  # None if the rule is too intricate for a form
    joint: Joint
    sentence: list[Segment]
    coverage: int
    share: float
    estimated: bool
    examples: list[Example]  # a random sample of the matches
    checked: list[Example]  # the texts asked about, whether they match or not


def _predicate(form: str, value: str) -> Predicate:
    if form == "contains":
        kind, _, tag = value.partition(":")
        return Predicate("pos" if kind == "pos" else "entity", (tag,))
    kind, _, template = form.partition(":")
    return Predicate(kind, (template, value.strip()) if template else (value,))


def _part(term: Condition) -> Part | None:
    inner = term.part if isinstance(term, Not) else term
    if not isinstance(inner, Predicate) or inner.kind == "function":
        return None
    form, value = ":".join([inner.kind, *inner.args[:-1]]), inner.args[-1]
    if inner.kind in ("entity", "pos"):
        form, value = "contains", f"{inner.kind}:{value}"
    return Part(form=form, value=value, negated=inner is not term)


def forms(engine: Engine) -> list[Form]:
    """The forms that this project can match."""
    settings = engine.library().settings
    tags = {f"entity:{tag}": words for tag, words in ENTITIES.items()}
    tags |= {f"pos:{tag}": words for tag, words in PARTS_OF_SPEECH.items()}
    tags = {tag: said for tag, said in tags.items() if settings.pipeline or tag in WITHOUT_PIPELINE}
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
    ]


def assemble(engine: Engine, parts: Sequence[Part], joint: Joint = "and") -> str:
    """The text of the condition that a filled-in form stands for."""
    known = [form.id for form in forms(engine)]
    terms: list[Condition] = []
    for part in parts:
        if part.form not in known:
            raise unknown("form", part.form, known)
        if part.form.startswith("prompt:") and len(part.value.split()) != 1:
            raise IntervalError("This kind of condition takes a single word. Try “mention”.")
        predicate = _predicate(part.form, part.value)
        terms.append(Not(predicate) if part.negated else predicate)
    if not terms:
        raise IntervalError("The rule has no parts. Give at least one, or give its text.")
    return str(terms[0] if len(terms) == 1 else (And if joint == "and" else Or)(tuple(terms)))


def try_rule(
    engine: Engine,
    rule: str | Rule | Condition,
    label: str | None = None,
    text_ids: Sequence[int] = (),
) -> Draft:
    """What a rule would match among all the texts and among these. Nothing is saved."""
    library, condition = engine.library(), engine.condition(rule)
    label = parse(rule)[1] or label
    label = label and engine.state().classes.named(label).name
    shown = preview(engine, condition)
    terms = condition.parts if isinstance(condition, And | Or) else [condition]
    parts = [part for part in map(_part, terms) if part]
    pairs = zip(shown.example_ids, shown.excerpts, strict=True)
    return Draft(
        condition=str(condition),
        label=label,
        parts=parts if len(parts) == len(terms) else None,
        joint="or" if isinstance(condition, Or) else "and",
        sentence=in_words(engine, condition, label),
        coverage=shown.coverage,
        share=min(1, shown.coverage / len(library.docs.of_row)),
        estimated=shown.estimated,
        examples=[Example(text_id=text_id, excerpt=excerpt) for text_id, excerpt in pairs],
        checked=[_check(engine, condition, text_id) for text_id in text_ids],
    )


def _check(engine: Engine, condition: Condition, text_id: int) -> Example:
    texts = engine.library().docs
    doc = texts.doc(text_id)
    docs, corpus = engine.match(condition, whole=False)
    if doc >= len(corpus):
        docs, corpus = matches(engine, condition)
    spans = wording.evidence(condition, corpus, doc) if doc in docs else []
    excerpt = wording.marked(texts.texts[doc], spans, 600)
    return Example(text_id=text_id, excerpt=excerpt, matches=doc in docs)
