"""Every error becomes one JSON shape or, outside the API, a page."""

from http import HTTPStatus
from typing import Any

from flask import current_app, g, render_template, request
from pydantic import BaseModel, Field, ValidationError
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from interval import errors
from interval.web.access import is_api
from interval.web.schemas import Reply

_STATUS = {errors.NotFound: 404, errors.Conflict: 409, errors.TooLarge: 413}
CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    503: "unavailable",
}
# The real message may name files on the server.
FOR_EXPERTS = "The server cannot do this just now. Try again, or tell the project's owner."


class Problem(BaseModel):
    """`choices` is there if the input can be read in several ways."""

    status: int
    code: str
    message: str
    choices: list[str] | None = Field(None, exclude_if=lambda choices: choices is None)


class Error(Reply):
    error: Problem


def _reply(status: int, message: str, as_page: bool, choices: Any = None) -> Response:
    code = CODES.get(status) or HTTPStatus(status).name.lower()
    problem = Problem(status=status, code=code, message=message, choices=choices)
    body: Any = Error(error=problem)
    if as_page:
        body = render_template("problem.html", problem=problem)
    response = current_app.make_response(body)
    response.status_code = status
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, errors.Unavailable):
        return 503, str(error) if "caller" in g and g.caller.is_owner else FOR_EXPERTS
    if isinstance(error, errors.IntervalError):
        return next((s for kind, s in _STATUS.items() if isinstance(error, kind)), 422), str(error)
    if isinstance(error, RequestEntityTooLarge):
        return 413, f"The request is too large: the limit is {request.max_content_length:,} bytes."
    if isinstance(error, HTTPException):
        return error.code or 400, error.description or error.name
    if isinstance(error, RecursionError):
        return 400, "The request is nested too deeply. Send plain JSON."
    # The path alone, since the query may hold a token.
    current_app.logger.error("%s %r failed", request.method, request.path, exc_info=error)
    return 500, "Something went wrong on the server. Its log says what."


def respond(error: Exception) -> Response:
    # A page would need its styles, which an untrusted host is refused as well.
    as_page = not is_api() and not isinstance(error, SecurityError)
    response = _reply(*_explain(error), as_page, getattr(error, "choices", None))
    if allowed := getattr(error, "valid_methods", None):
        response.allow.update(allowed)
    return response


def respond_invalid(error: ValidationError) -> Response:
    faults = (
        f"{errors.quote('.'.join(map(str, fault['loc'])))}: {fault['msg']}."
        for fault in error.errors(include_input=False)[:5]
    )
    return _reply(422, " ".join(faults), as_page=False)
