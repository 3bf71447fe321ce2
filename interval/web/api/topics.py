"""Topics, and making classes of them."""

from pydantic import BaseModel, Field

from interval import limits
from interval.project import Topic, TopicChoice
from interval.web.api.routes import Routes
from interval.web.schemas import Body, Reply
from interval.web.workspace import project

routes = Routes("topics")


class TopicQuery(BaseModel):
    batch: str | None = Field(None, description="A batch's name. By default, all the texts.")
    count: int | None = Field(None, description="How many topics to split the texts into.")
    missing: bool = Field(True, description="Once there are classes, only those that lack one.")
    whole: bool = Field(False, description="Wait for `text_ids` to be of all texts, not a sample.")


class Topics(Reply):
    topics: list[Topic]


class Named(Body):
    """A topic's own fields, less any example that does not belong."""

    label: str | None = Field(description="A class's name, new or known; null to ignore the topic.")
    phrases: list[str] = Field([], max_length=20)
    example_ids: list[int] = Field([], max_length=20)


class Naming(Body):
    topics: list[Named] = Field(max_length=limits.TOPICS)


@routes.on("get", "/topics")
def list_topics(query: TopicQuery) -> Topics:
    """The texts' topics, largest first."""
    return Topics(topics=project().topics(**query.model_dump()))


@routes.on("post", "/topics")
def name_topics(body: Naming) -> None:
    """Put topics in classes. Those with one name are merged."""
    chosen: dict[str | None, list[TopicChoice]] = {}
    for each in body.topics:
        chosen.setdefault(each.label, []).append(TopicChoice(each.phrases, each.example_ids))
    named = {label: own for label, own in chosen.items() if label is not None}
    project().name_topics(named, chosen.get(None, []))
