"""The HTTP API, a topic to a module. A handler parses, calls the library and returns a view."""

from interval.web.api import (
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
    uploads,
)

FOR_MODEL = [service.routes, prediction.routes]
_TOPICS = (
    uploads,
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
FOR_PROJECT = FOR_MODEL + [topic.routes for topic in _TOPICS]
