"""Searching, explaining and labelling texts."""

from typing import Literal

from pydantic import Field

from interval.errors import IntervalError
from interval.review.explorer import Explanation, Explorer, Found
from interval.web.api.routes import Routes
from interval.web.schemas import ById, Paging, WithLabel
from interval.web.workspace import project

routes = Routes("texts")


class TextQuery(Paging):
    q: str = Field("", max_length=200, description='Words that must occur; "quotes" for a phrase.')
    rule: str = Field("", description="A rule or condition that must hold.")
    similar_to: int | None = Field(None, description="A text's id. The nearest come first.")
    like: str = Field("", max_length=1000, description="Any words. The nearest come first.")
    predicted: str | None = Field(None, description="The model's class.")
    min_confidence: float = Field(0, ge=0, le=1)
    max_confidence: float = Field(1, ge=0, le=1)
    labelled: bool | None = None
    order: Literal["file", "least_sure", "most_sure"] = "file"


@routes.on("get", "/texts")
def search_texts(query: TextQuery) -> Found:
    """The distinct texts that pass all the filters given."""
    return Explorer(project()).search(**query.model_dump())


@routes.on("get", "/texts/<int:id>")
def explain_text(path: ById) -> Explanation:
    """A text, its likeliest classes, the rules that hold for it and the nearest labelled texts."""
    return Explorer(project()).explain(path.id)


@routes.on("put", "/texts/<int:id>/label")
def label_text(path: ById, body: WithLabel) -> None:
    """Label a text outside any budget. This settles it: no vote overturns it. Null removes it."""
    if not body.model_fields_set:
        raise IntervalError("Give 'label' or 'class_id', or null to remove the text's label.")
    project().label(path.id, body.chosen)
