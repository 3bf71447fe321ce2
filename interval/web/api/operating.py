"""The operating point."""

from pydantic import BaseModel, Field

from interval import review
from interval.project import ClassId
from interval.review.trade_offs import TradeOffs
from interval.web.api.routes import Routes
from interval.web.schemas import WithClass
from interval.web.workspace import project

routes = Routes("operating")


class About(BaseModel):
    class_id: int | None = Field(None, description="By default the class chosen, or the rarest.")


class Choice(WithClass):
    """The class is the one to catch."""

    recall: float | None = Field(None, description="The share of its texts to find.")
    review_below: float | None = Field(None, description="Less confidence is marked for a person.")


@routes.on("get", "/operating-point")
def get_trade_offs(query: About) -> TradeOffs:
    """The point chosen, and what the model expects of others."""
    return review.trade_offs(project(), None if query.class_id is None else ClassId(query.class_id))


@routes.on("put", "/operating-point")
def choose_operating_point(body: Choice) -> None:
    """Replace the choice. It holds for every prediction, and is saved in exports."""
    project().choose_operating_point(body.chosen, body.recall, body.review_below)
