"""Looking back over the answers, and changing them."""

from interval import review
from interval.review.doubts import Doubt
from interval.review.given import Answer, Disagreements, describe_answer
from interval.web.access import Who, caller
from interval.web.api.routes import Routes
from interval.web.api.rules import Verdict
from interval.web.schemas import ById, Paging, WithLabel
from interval.web.workspace import project

routes = Routes("answers")


class AnswerChange(WithLabel):
    verdict: Verdict | None = None


@routes.on("get", "/answers", Who.EXPERTS)
def list_answers(query: Paging) -> review.Page[Answer]:
    """Every answer, newest first. An invited expert sees only their own."""
    return review.history(project(), caller().session, query.offset, query.limit)


@routes.on("patch", "/answers/<int:id>", Who.EXPERTS)
def change_answer(path: ById, body: AnswerChange) -> Answer:
    """Give an answer another class or verdict, free of charge. It gets a new id."""
    said = project().change_answer(
        path.id, body.chosen, body.verdict, caller().name, caller().session
    )
    return describe_answer(project().current.snapshot(), said)


@routes.on("delete", "/answers/<int:id>", Who.EXPERTS)
def take_back_answer(path: ById) -> None:
    """Take an answer back. Its session gets the cost back."""
    project().take_back(path.id, caller().name, caller().session)


@routes.on("get", "/doubts")
def list_doubts(query: Paging) -> review.Page[Doubt]:
    """Labels that the other answers speak strongly against."""
    return review.doubted_labels(project(), query.offset, query.limit)


@routes.on("get", "/disagreements")
def list_disagreements(query: Paging) -> Disagreements:
    """Texts that were given different classes."""
    return review.disagreements(project(), query.offset, query.limit)
