"""Classes. They go by id here, since a name may hold anything and may change."""

from collections import Counter

from interval.errors import NotFound
from interval.review.views import Page, View, paged
from interval.web.access import Who
from interval.web.api.common import Body, ById, Paging, Routes
from interval.web.api.uploads import NewClass
from interval.web.workspace import project

routes = Routes("classes")


class ClassRow(View):
    id: int
    name: str
    description: str
    labels: int
    rules: int


class ClassChange(Body):
    name: str | None = None
    description: str | None = None


class Merge(Body):
    into: str


def _name(path: ById) -> str:
    if found := project().engine.state().classes.by_id.get(path.id):
        return found.name
    raise NotFound(f"There is no class {path.id}. List the classes to see their ids.")


@routes.on("get", "/classes", Who.EXPERTS)
def list_classes(query: Paging) -> Page[ClassRow]:
    """The classes, in the order in which they were added."""
    state = project().engine.state()
    labels = Counter(state.classes.of(entry.class_id).id for entry in state.labels.values())
    rules = Counter(known.class_id for known in state.rules if known.in_use)
    rows = [ClassRow(**vars(c), labels=labels[c.id], rules=rules[c.id]) for c in state.classes.all]
    return Page[ClassRow](**paged(rows, query.offset, query.limit, lambda row: row))


@routes.on("post", "/classes")
def add_class(body: NewClass) -> None:
    """Add a class."""
    project().add_class(body.name, body.description)


@routes.on("patch", "/classes/<int:id>")
def change_class(path: ById, body: ClassChange) -> None:
    """Rename a class or describe it anew. Its labels and rules follow."""
    project().rename_class(_name(path), body.name, body.description)


@routes.on("post", "/classes/<int:id>/merge")
def merge_class(path: ById, body: Merge) -> None:
    """Make a class part of another, which takes over its labels and rules."""
    project().merge_classes(_name(path), body.into)
