"""The two routes that need no token."""

from flask import current_app

from interval.web.access import Who
from interval.web.api.routes import Routes
from interval.web.schemas import Reply

routes = Routes("service")


class Health(Reply):
    status: str = "ok"


@routes.on("get", "/health", Who.ANYONE)
def health() -> Health:
    """Whether the server is up."""
    return Health()


@routes.on("get", "/openapi.json", Who.ANYONE)
def description() -> dict:
    """This document."""
    return current_app.api_doc  # type: ignore[attr-defined]
