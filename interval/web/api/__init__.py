"""The HTTP API, a subject to a module. A handler parses, calls the library and returns a view."""

from interval.web.api import (
    batches,
    checking,
    classes,
    downloads,
    experts,
    history,
    operating,
    prediction,
    progress,
    rules,
    service,
    sessions,
    texts,
    topics,
    uploads,
)

FOR_MODEL = [service.routes, prediction.routes, checking.scoring]
_SUBJECTS = (
    uploads,
    batches,
    topics,
    sessions,
    rules,
    texts,
    history,
    progress,
    classes,
    experts,
    operating,
    downloads,
)
FOR_PROJECT = FOR_MODEL + [checking.comparing] + [each.routes for each in _SUBJECTS]
