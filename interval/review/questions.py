"""Sessions, queries and groups as plain data, ready to be shown."""

import numpy as np

from interval.engine.core import Engine
from interval.engine.groups import Group, group_of
from interval.engine.queries import Query
from interval.project import Project
from interval.review.answers import Answer, describe_answer
from interval.review.drafts import Example
from interval.review.views import View, in_words
from interval.rules import wording
from interval.rules.language import predicates
from interval.rules.wording import Segment
from interval.session import Session

_FEW_CLASSES = 9  # up to here, each has a key of its own and none needs suggesting
_LIKELY = 6
_BY_MEANING = ("prompt", "like")


class SessionState(View):
    id: int
    expert: str
    budget: int | float | None
    spent: int | float
    minutes: int | float | None
    seconds_left: float | None
    finished: bool
    audit: bool
    rules: bool  # whether it takes rules as well as labels
    overlap: float
    answers: int  # skips are not counted
    last: Answer | None  # what an undo would take back


class Suggestion(View):
    condition: str
    label: str
    words: list[Segment]  # what follows "Texts that"


class TextGroup(View):
    texts: list[Example]
    suggestions: list[Suggestion]


class Question(View):
    """`kind` is instance (a text's class), rule (a verdict) or group (a rule to write)."""

    id: int
    kind: str
    cost: int | float
    text_id: int | None  # for a rule, the text that it was found in
    text: str | None
    session: SessionState
    likely: list[str] = []  # among many classes, the ones to list first; never in an audit
    rule: str | None = None
    condition: str | None = None
    label: str | None = None  # the class proposed for the rule
    sentence: list[Segment] = []
    coverage: int | None = None
    estimated: bool = False  # the coverage is scaled up from the texts indexed so far
    by_meaning: bool = False  # a model judges the match, so the rule's words may not be there
    examples: list[Example] = []  # a random sample of the rule's matches
    group: TextGroup | None = None


def describe_session(project: Project, session: Session) -> SessionState:
    entries, options = project.engine.state().answers.get(session.id, ()), session.options
    return SessionState(
        id=session.id,
        expert=session.expert,
        budget=session.budget,
        spent=session.spent,
        minutes=options.minutes,
        seconds_left=session.seconds_left,
        finished=session.finished,
        audit=options.audit,
        rules=options.asks_rules,
        overlap=options.overlap,
        answers=sum(entry.kind != "skip" for entry in entries),
        last=describe_answer(project.engine, entries[-1]) if entries else None,
    )


def describe_group(engine: Engine, group: Group) -> TextGroup:
    pairs = zip(group.text_ids, group.texts, strict=True)
    return TextGroup(
        texts=[Example(text_id=at, excerpt=wording.marked(text, [], 600)) for at, text in pairs],
        suggestions=[
            Suggestion(
                condition=str(rule.condition),
                label=rule.label,
                words=in_words(engine, rule.condition, None)[1:],
            )
            for rule in group.suggestions
        ],
    )


def _likely(engine: Engine, session: Session, text_id: int) -> list[str]:
    """A suggestion would sway an audit, or a second opinion, towards the model's own view."""
    state, doc = engine.state(), engine.library().docs.doc(text_id)
    if len(state.classes) <= _FEW_CLASSES or session.options.audit or doc in state.labels:
        return []
    _, fit = engine.fit(session.options.recipe)
    if doc >= len(fit.pool):
        return []
    probs = fit.belief.probs(np.array([doc]))[0]
    return [state.classes.names[at] for at in np.argsort(-probs, kind="stable")[:_LIKELY]]


def describe_query(project: Project, session: Session, query: Query) -> Question:
    engine = project.engine
    more: dict[str, object] = {}
    if query.rule and query.preview:
        pairs = zip(query.example_ids, query.preview.excerpts, strict=True)
        more = {
            "rule": str(query.rule),
            "condition": str(query.rule.condition),
            "label": query.label,
            "sentence": query.sentence,
            "coverage": query.coverage,
            "by_meaning": any(p.kind in _BY_MEANING for p in predicates(query.rule.condition)),
            "estimated": query.preview.estimated,
            "examples": [Example(text_id=at, excerpt=excerpt) for at, excerpt in pairs],
        }
    elif query.kind == "group":
        docs = list(map(engine.library().docs.doc, query.example_ids))
        group = group_of(engine, engine.fit(session.options.recipe)[1], docs)
        more = {"group": describe_group(engine, group)}
    elif query.text_id is not None:
        more = {"likely": _likely(engine, session, query.text_id)}
    asked = {name: getattr(query, name) for name in ("id", "kind", "cost", "text_id", "text")}
    return Question.model_validate(asked | more | {"session": describe_session(project, session)})
