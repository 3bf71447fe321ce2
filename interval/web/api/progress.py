"""Where the project stands."""

from dataclasses import replace

from pydantic import RootModel

from interval import review
from interval.engine.status import Status
from interval.learning.audit import Audit
from interval.review.learning_curve import Progress
from interval.web.access import Who, caller
from interval.web.api.common import Routes
from interval.web.failures import FOR_EXPERTS
from interval.web.workspace import project

routes = Routes("progress")


class ProjectStatus(RootModel[Status]):
    pass


class AuditResult(RootModel[Audit]):
    pass


@routes.on("get", "/status", Who.EXPERTS)
def get_status() -> ProjectStatus:
    """Counts, how far indexing has got, and background jobs that failed."""
    status = project().status()
    if not status.failures:
        project().engine.warm_up()  # for texts that another process has added or indexed
    if not caller().is_owner:  # models may be named by their folders on the server
        failures = dict.fromkeys(status.failures, FOR_EXPERTS)
        status = replace(status, encoder="", prompt_model=None, pipeline=None, failures=failures)
    return ProjectStatus(status)


@routes.on("post", "/status/retry")
def retry_jobs() -> None:
    """Try the background jobs that failed again."""
    engine = project().engine
    for job in engine.failures.all():
        engine.failures.clear(job)
    engine.warm_up()


@routes.on("get", "/progress")
def get_progress() -> Progress:
    """Class shares, rule coverage and change in predictions over time, with a hint."""
    return review.progress(project())


@routes.on("get", "/audit")
def get_audit() -> AuditResult:
    """Accuracy and precision, with 95% intervals, on the labels from audit sessions."""
    return AuditResult(project().audit())
