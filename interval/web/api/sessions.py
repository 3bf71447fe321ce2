"""The teaching loop."""

from typing import Literal

from pydantic import Field
from werkzeug.exceptions import Forbidden

from interval import Session
from interval.review import Page
from interval.web.access import Who, caller
from interval.web.api.questions import Question, SessionState, describe_query, describe_session
from interval.web.api.routes import Routes
from interval.web.api.rules import NewRule, permitted
from interval.web.schemas import Body, ById, Paging, WithLabel
from interval.web.workspace import project

routes = Routes("sessions")


class Budget(Body):
    budget: float | None = Field(None, description="Answers; 100 if `minutes` is not given.")
    minutes: float | None = Field(None, description="Counted from the first query.")
    overlap: float | None = Field(None, description="The share of texts that others also label.")
    rules: bool | None = Field(None, description="False asks about texts only.")
    audit: bool | None = Field(None, description="Label random texts, to score the model.")
    batch: str | None = Field(None, description="The name of the one batch to audit.")


class NewSession(Budget):
    expert: str | None = None
    recipe: str | None = None
    instance_cost: float | None = None
    rule_cost: float | None = None
    beta: int | None = Field(None, description="The most rules to ask about for one text.")
    min_rules: int | None = None
    automatic: bool | None = Field(None, description="A program answers, not a person.")


class Which(Paging):
    mine: bool = Field(False, description="Only those in the caller's name.")
    audit: bool | None = None


class Asked(Body):
    query_id: int


class Given(Asked, WithLabel):
    """The class is a text's, or another one for a rule."""

    verdict: Literal["always", "usually", "no", "none", "never"] | None = None
    rule: str | None = Field(
        None, description="An alternative, the rule as edited, or as written for a group."
    )


class Undo(Body):
    query_id: int | None = Field(None, description="Naming the query makes this safe to repeat.")


def _own(path: ById) -> Session:
    if caller().session not in (None, path.id):
        raise Forbidden("That session is not yours. Use the one that came with your invitation.")
    return project().resume(path.id)


@routes.on("post", "/sessions", Who.EXPERTS)
def start_session(body: NewSession) -> SessionState:
    """Start a session. An invited expert gets the one of their invitation, whatever they ask."""
    if own := caller().session:
        return describe_session(project(), project().resume(own))
    return describe_session(project(), project().session(**body.model_dump(exclude_none=True)))


@routes.on("get", "/sessions", Who.EXPERTS)
def list_sessions(query: Which) -> Page[SessionState]:
    """Sessions, newest first. An invited expert sees only their own."""
    found = [
        each
        for each in project().sessions()
        if caller().session in (None, each.id) and query.audit in (None, each.options.audit)
        if each.expert == caller().name or not query.mine
    ]
    return Page.of(found, query.offset, query.limit, lambda each: describe_session(project(), each))


@routes.on("get", "/sessions/<int:id>", Who.EXPERTS)
def get_session(path: ById) -> SessionState:
    """What a session has spent and has left."""
    return describe_session(project(), _own(path))


@routes.on("get", "/sessions/<int:id>/next", Who.EXPERTS)
def next_query(path: ById) -> Question | None:
    """The open query, the same until it is answered; 204 once the budget is spent."""
    session = _own(path)
    query = session.next()
    return describe_query(project(), session, query) if query else None


@routes.on("post", "/sessions/<int:id>/answers", Who.EXPERTS)
def answer_query(path: ById, body: Given) -> SessionState:
    """Answer a query. The same answer twice is charged once; a different one is a 409."""
    session = _own(path)
    session.answer(body.query_id, body.chosen, body.verdict, body.rule and permitted(body.rule))
    return describe_session(project(), session)


@routes.on("post", "/sessions/<int:id>/skips", Who.EXPERTS)
def skip_query(path: ById, body: Asked) -> SessionState:
    """Pass over a query, free of charge."""
    session = _own(path)
    session.skip(body.query_id)
    return describe_session(project(), session)


@routes.on("post", "/sessions/<int:id>/undo", Who.EXPERTS)
def undo_answer(path: ById, body: Undo) -> SessionState:
    """Take back an answer or skip, by default the last. Its query is asked again."""
    session = _own(path)
    session.undo(body.query_id)
    return describe_session(project(), session)


@routes.on("post", "/sessions/<int:id>/rules", Who.EXPERTS)
def write_rule(path: ById, body: NewRule) -> SessionState:
    """Give a rule that was not asked for, at a rule's cost. One already in use is not charged."""
    session = _own(path)
    session.write(permitted(body.rule), body.seconds, body.chosen)
    return describe_session(project(), session)
