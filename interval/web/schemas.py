"""What requests and replies have in common. The library's own views are sent as they are."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from interval.project import ClassId
from interval.review.paging import PAGE


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Body(BaseModel):
    """A misspelt field is an error, and so is "5" for 5."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class WithClass(Body):
    label: str | None = Field(None, description="A class's name.")
    class_id: int | None = Field(None, description="Instead of `label`. It outlasts a rename.")

    @property
    def chosen(self) -> str | ClassId | None:
        return self.label if self.class_id is None else ClassId(self.class_id)


class WithLabel(Body):
    """What a text has: a class or, in a project of tags, a list of them."""

    label: str | list[str] | None = Field(None, description="A name, or a list of names.")
    class_id: int | list[int] | None = Field(
        None, description="The same by id: it outlasts a rename."
    )

    @property
    def chosen(self) -> Any:
        if isinstance(self.class_id, list):
            return list(map(ClassId, self.class_id))
        return self.label if self.class_id is None else ClassId(self.class_id)


class ById(BaseModel):
    id: int = Field(ge=0)


class Paging(BaseModel):
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(PAGE, ge=1, le=1000)
