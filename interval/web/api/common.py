"""Declaring routes, and the parameters that many of them take."""

from collections.abc import Callable
from typing import Any, get_args, get_type_hints

from flask_openapi3 import APIBlueprint, Tag
from pydantic import BaseModel, ConfigDict, Field
from werkzeug import Response

from interval.review.views import PAGE
from interval.web.access import Who, open_to
from interval.web.failures import CODES

_FILE = {"content": {"*/*": {"schema": {"type": "string", "format": "binary"}}}}
# By reference: given the class, the library would describe it anew for each route and status.
_ERROR = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}}
_OBJECT = {"content": {"application/json": {"schema": {"type": "object"}}}}


class Routes(APIBlueprint):
    """The routes of one topic."""

    def __init__(self, name: str) -> None:
        super().__init__(
            name,
            __name__,
            url_prefix="/api",
            abp_tags=[Tag(name=name)],
            operation_id_callback=lambda name, path, method: name,
        )

    def on(self, method: str, path: str, who: Who = Who.OWNER) -> Callable[..., Any]:
        """Add a route. The OpenAPI document takes its reply from the handler's return type."""

        def add(handler: Callable[..., Any]) -> Any:
            returned = get_type_hints(handler)["return"]
            replies: dict[Any, Any] = {}
            for kind in get_args(returned) or [returned]:
                schema = {type(None): None, Response: _FILE, dict: _OBJECT}.get(kind, kind)
                replies[200 if schema else 204] = schema
            return getattr(self, method)(
                path,
                responses=replies | {status: dict(_ERROR) for status in CODES},
                security=None if who is Who.ANYONE else [{"token": []}],
                openapi_extensions={"x-open-to": who.value},
            )(open_to(who)(handler))

        return add


class Body(BaseModel):
    """A misspelt field is an error, and so is "5" for 5."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class ById(BaseModel):
    id: int = Field(ge=0)


class Paging(BaseModel):
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(PAGE, ge=1, le=1000)
