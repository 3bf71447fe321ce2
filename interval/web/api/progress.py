"""Where the project stands."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from interval import review
from interval.project import AuditReport, Status
from interval.review.learning_curve import Progress
from interval.web.access import Who, caller
from interval.web.api.routes import Routes
from interval.web.failures import FOR_EXPERTS
from interval.web.workspace import project

routes = Routes("progress")


class AuditQuery(BaseModel):
    batch: str | None = Field(None, description="A batch's name. By default, all the texts.")


@routes.on("get", "/status", Who.EXPERTS)
def get_status() -> Status:
    """Counts, how far indexing and learning have got, and background jobs that failed."""
    status = project().status()
    if not caller().is_owner:  # models may be named by their folders on the server
        hidden: Any = dict.fromkeys(["topic_encoder", "prompt_model", "pipeline"])
        failures = dict.fromkeys(status.failures, FOR_EXPERTS)
        status = replace(status, encoder="", failures=failures, **hidden)
    return status


@routes.on("post", "/status/retry")
def retry_jobs() -> None:
    """Try the background jobs that failed again."""
    project().current.retry()


@routes.on("get", "/progress")
def get_progress() -> Progress:
    """Class shares, rule coverage and change in predictions over time, with a hint."""
    return review.progress(project())


@routes.on("get", "/audit")
def get_audit(query: AuditQuery) -> AuditReport:
    """Accuracy, precision and recall, with 95% intervals, on the labels from audit sessions,
    and which texts those stand for."""
    return project().audit(batch=query.batch)
