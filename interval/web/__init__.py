"""The web form and the HTTP API."""

from interval.web.app import create_app, from_environment

__all__ = ["create_app", "from_environment"]
