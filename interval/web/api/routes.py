"""Declaring routes."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from flask_openapi3 import APIBlueprint, Tag
from pydantic import RootModel
from werkzeug import Response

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
            kinds = get_args(returned) if isinstance(returned, UnionType) else [returned]
            replies = {200 if schema else 204: schema for schema in map(_schema, kinds)}
            return getattr(self, method)(
                path,
                responses=replies | {status: dict(_ERROR) for status in CODES},
                security=None if who is Who.ANYONE else [{"token": []}],
                openapi_extensions={"x-open-to": who.value},
            )(open_to(who)(handler))

        return add


@cache
def _schema(kind: Any) -> Any:
    """The library's views are dataclasses, which the schema library takes only inside a model."""
    if not is_dataclass(get_origin(kind) or kind):
        return {type(None): None, Response: _FILE, dict: _OBJECT}.get(kind, kind)
    name = "".join(part.__name__ for part in (*get_args(kind), kind))
    return type(f"{name}Reply", (RootModel[kind],), {})
