"""The files that were added."""

from interval import review
from interval.review.batch_report import BatchRow
from interval.web.api.routes import Routes
from interval.web.schemas import ById, Paging
from interval.web.workspace import project

routes = Routes("batches")


@routes.on("get", "/batches")
def list_batches(query: Paging) -> review.Page[BatchRow]:
    """The files that the rows came from, newest first."""
    return review.Page.of(review.batch_report(project())[::-1], query.offset, query.limit)


@routes.on("get", "/batches/<int:id>/shift")
def get_shift(path: ById) -> review.Shift:
    """How much of a batch is unlike anything taught, and how the class shares moved in it."""
    return review.shift(project(), path.id)


@routes.on("delete", "/batches/<int:id>")
def remove_batch(path: ById) -> None:
    """Take a batch out, with the answers about texts that only it has. Later texts get new ids."""
    project().remove_batch(path.id)
