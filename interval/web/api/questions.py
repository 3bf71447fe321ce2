"""Sessions, queries and groups as they are sent to a page."""

from typing import Any

from interval import Query, Rule, Session
from interval.project import Example, Group, Project, Segment
from interval.review.given import Answer, describe_answer
from interval.web.schemas import Reply


class SessionState(Reply):
    id: int
    expert: str
    budget: int | float | None
    spent: int | float
    minutes: int | float | None
    started: float | None  # Unix time of its first query
    seconds_left: float | None
    finished: bool
    audit: bool
    batch: str | None  # the only one that it audits
    rules: bool  # whether it takes rules as well as labels
    overlap: float
    answers: int  # skips are not counted
    last: Answer | None  # what an undo would take back


class Suggestion(Reply):
    condition: str
    label: str
    words: list[Segment]  # what follows "Texts that"


class TextGroup(Reply):
    texts: list[Example]
    suggestions: list[Suggestion]


class Offer(Reply):
    """A rule found in the query's text."""

    rule: str
    condition: str
    words: list[Segment]  # what follows "Texts that"
    spans: list[tuple[int, int]]  # where its evidence is in the text, in code points


class Question(Reply):
    """`kind` is instance (a text's class), rule (a verdict) or group (a rule to write)."""

    id: int
    kind: str
    cost: int | float
    text_id: int | None  # for a rule, the text that it was found in
    text: str | None
    session: SessionState
    classes_version: int  # changes whenever the classes do
    likely: list[str] = []  # among tags or many classes, those to list first; never in an audit
    rule: str | None = None
    condition: str | None = None
    label: str | None = None  # the class proposed for the rule
    class_id: int | None = None
    sentence: list[Segment] = []
    coverage: int | None = None
    estimated: bool = False  # the coverage is scaled up from the texts indexed so far
    by_meaning: bool = False  # a model judges the match, so the rule's words may not be there
    can_bind: bool = False  # "always" would give every match the class; otherwise it guides
    spans: list[tuple[int, int]] = []  # as in `alternatives`
    alternatives: list[Offer] = []  # up to seven more rules for the class, best first
    cells: dict[str, str] = {}  # the text's columns that rules decide by
    examples: list[Example] = []  # a random sample of the rule's matches
    group: TextGroup | None = None


def describe_session(project: Project, session: Session) -> SessionState:
    given, options = session.answers, session.options
    return SessionState(
        id=session.id,
        expert=session.expert,
        budget=session.budget,
        spent=session.spent,
        minutes=options.minutes,
        started=session.started,
        seconds_left=session.seconds_left,
        finished=session.finished,
        audit=options.audit,
        batch=options.batch,
        rules=options.asks_rules,
        overlap=options.overlap,
        answers=sum(answer.cost > 0 for answer in given),
        last=describe_answer(project.current.snapshot(), given[-1]) if given else None,
    )


def describe_group(project: Project, group: Group) -> TextGroup:
    now = project.current.snapshot()
    return TextGroup(
        texts=[Example(**now.excerpt(now.corpus.doc(at), width=600)) for at in group.text_ids],
        suggestions=[
            Suggestion(
                condition=str(r.condition), label=r.label, words=now.sentence(r.condition, None)[1:]
            )
            for r in group.suggestions
        ],
    )


def _offer(project: Project, query: Query, rule: Rule) -> Offer:
    now, condition = project.current.snapshot(), rule.condition
    spans = [] if query.text_id is None else now.spans(now.corpus.doc(query.text_id), condition)
    words = now.sentence(condition, None)[1:]
    return Offer(rule=str(rule), condition=str(condition), words=words, spans=spans)


def describe_query(project: Project, session: Session, query: Query) -> Question:
    shared = ("id", "kind", "cost", "text_id", "text", "label", "likely", "cells")
    fields: dict[str, Any] = {name: getattr(query, name) for name in shared}
    if query.rule and query.preview:
        fields |= vars(query.preview) | {
            **dict(_offer(project, query, query.rule)),
            "alternatives": [_offer(project, query, rule) for rule in query.alternatives],
            "class_id": query.classes.named(query.label).id,
        }
    elif query.group:
        fields["group"] = describe_group(project, query.group)
    return Question(
        **fields, session=describe_session(project, session), classes_version=query.classes.version
    )
