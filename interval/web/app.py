"""The WSGI application."""

import json
import mimetypes
import os
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from flask import Request, Response
from flask_openapi3 import Info, OpenAPI
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from werkzeug.exceptions import BadRequest
from werkzeug.middleware.proxy_fix import ProxyFix

from interval.errors import IntervalError
from interval.web import access, api, failures, pages, transfers
from interval.web.workspace import Workspace

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
# Windows' registry may call scripts plain text, and browsers then refuse them as modules.
mimetypes.add_type("text/javascript", ".js")


class _Request(Request):
    def get_json(self, *_: Any, **__: Any) -> Any:
        """The body as an object, whatever type it claims. The schema library would hide faults."""
        try:
            body = json.loads(self.get_data() or b"{}")
        except ValueError as error:
            raise BadRequest(f"The body is not JSON: {error}. Send a JSON object.") from None
        if not isinstance(body, dict):
            raise BadRequest("The body is not a JSON object. Send one.")
        return body


class _App(OpenAPI):
    request_class = _Request

    def make_response(self, rv: Any) -> Response:
        """A handler returns a view, or None for 204."""
        if isinstance(rv, BaseModel) or is_dataclass(rv):
            return Response(json.dumps(to_jsonable_python(rv)), mimetype="application/json")
        return Response(status=204) if rv is None else super().make_response(rv)


def create_app(folder: str | os.PathLike[str], token: str, hosts: Sequence[str] = ()) -> OpenAPI:
    """Serve a project, a folder for a new one, or an exported model. `token` is the owner's, and
    `hosts` are the names that the server may be reached by, besides the loopback ones."""
    if not token.strip():
        raise IntervalError("The owner's token is empty. Give a long random one.")
    workspace = Workspace(Path(folder))
    app = _App(
        __package__,
        info=Info(title="INTERVAL", version="1", summary="Teach a text classifier, and use it."),
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        validation_error_model=failures.Error,
        validation_error_callback=failures.respond_invalid,
        doc_ui=False,
    )
    app.config.update(
        OWNER_TOKEN=token.strip(),
        HOSTS={access.host_name(host) for host in [*LOOPBACK, *hosts] if host},
    )
    app.extensions["interval"] = workspace
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    # Only the scheme is taken from a proxy. Forging it can do no more than make a cookie stricter.
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_proto=1)  # type: ignore[method-assign]
    app.before_request(access.guard)
    app.before_request(transfers.enforce_limit)
    app.after_request(access.protect)
    app.register_error_handler(Exception, failures.respond)
    for routes in api.FOR_MODEL if workspace.is_model else api.FOR_PROJECT:
        app.register_api(routes)
    app.register_blueprint(pages.for_model if workspace.is_model else pages.for_project)
    return app


def hosts_from(environment: Mapping[str, str] = os.environ) -> list[str]:
    return environment.get("INTERVAL_HOSTS", "").replace(",", " ").split()


def from_environment(environment: Mapping[str, str] = os.environ) -> OpenAPI:
    """The application for a WSGI server. Its workers must share a token, so none is made up."""
    for name, what in [("INTERVAL_PROJECT", "a folder"), ("INTERVAL_TOKEN", "a long random token")]:
        if not environment.get(name):
            raise IntervalError(f"{name} is not set. Set it to {what}.")
    folder, token = environment["INTERVAL_PROJECT"], environment["INTERVAL_TOKEN"]
    return create_app(folder, token, hosts_from(environment))
