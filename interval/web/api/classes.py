"""Classes. They go by id here, since a name may hold anything and may change."""

from collections import Counter

from pydantic import Field

from interval.project import ClassId
from interval.review import Page, doubted_descriptions
from interval.review.doubts import DoubtedDescription
from interval.web.access import Who
from interval.web.api.routes import Routes
from interval.web.api.uploads import NewClass
from interval.web.schemas import Body, ById, Paging, Reply, WithClass
from interval.web.workspace import project

routes = Routes("classes")


class ClassRow(Reply):
    id: int
    name: str
    description: str
    labels: int
    rules: int
    catch_all: bool  # it is for anything else


class ClassChange(Body):
    name: str | None = None
    description: str | None = None


class Merge(Body):
    into: str | int = Field(description="A name or, as a number, an id.")


class TypedExample(Body):
    text: str


class Doubts(Reply):
    descriptions: list[DoubtedDescription]


@routes.on("get", "/classes", Who.EXPERTS)
def list_classes(query: Paging) -> Page[ClassRow]:
    """The classes, in the order in which they were added."""
    state = project().log.state()
    labels = state.label_counts
    rules = Counter(known.class_id for known in state.rules if known.in_use)
    other = state.classes.catch_all
    rows = [
        ClassRow(**vars(c), labels=labels[c.id], rules=rules[c.id], catch_all=c == other)
        for c in state.classes.all
    ]
    return Page.of(rows, query.offset, query.limit)


@routes.on("post", "/classes")
def add_class(body: NewClass) -> None:
    """Add a class."""
    project().add_class(body.name, body.description)


@routes.on("patch", "/classes/<int:id>")
def change_class(path: ById, body: ClassChange) -> None:
    """Rename a class or describe it anew. Its labels and rules follow."""
    project().rename_class(ClassId(path.id), body.name, body.description)


@routes.on("post", "/classes/<int:id>/merge")
def merge_class(path: ById, body: Merge) -> None:
    """Make a class part of another, which takes over its labels and rules."""
    into = ClassId(body.into) if isinstance(body.into, int) else body.into
    project().merge_classes(ClassId(path.id), into)


@routes.on("post", "/classes/<int:id>/examples")
def add_example(path: ById, body: TypedExample) -> None:
    """Give an example of a class. It need not be among the project's texts."""
    project().add_example(body.text, ClassId(path.id))


@routes.on("put", "/classes/catch-all")
def set_catch_all(body: WithClass) -> None:
    """Say which class is for anything else; null if none is."""
    project().set_catch_all(body.chosen)


@routes.on("get", "/classes/doubts")
def get_doubted_descriptions() -> Doubts:
    """The descriptions that the labels contradict."""
    return Doubts(descriptions=doubted_descriptions(project()))
