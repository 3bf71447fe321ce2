"""Searching, explaining and labelling texts."""

from pydantic import Field

from interval.review.explorer import Explanation, Filters, Found
from interval.web.api.common import Body, ById, Paging, Routes
from interval.web.workspace import project, workspace

routes = Routes("texts")


class TextQuery(Paging, Filters):
    pass


class Label(Body):
    label: str | None = Field(description="Null removes the text's label.")


@routes.on("get", "/texts")
def search_texts(query: TextQuery) -> Found:
    """The distinct texts that pass all the filters given."""
    return workspace().explorer.search(**query.model_dump())


@routes.on("get", "/texts/<int:id>")
def explain_text(path: ById) -> Explanation:
    """A text, its likeliest classes, the rules that hold for it and the nearest labelled texts."""
    return workspace().explorer.explain(path.id)


@routes.on("put", "/texts/<int:id>/label")
def label_text(path: ById, body: Label) -> None:
    """Label a text outside any budget. This also settles a disagreement or a doubt about it."""
    project().label(path.id, body.label)
