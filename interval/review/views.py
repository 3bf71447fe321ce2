"""What the views have in common."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict

from interval.engine.core import Engine
from interval.errors import IntervalError
from interval.features.pool import Corpus, Pool
from interval.rules import Condition, matching, wording
from interval.rules.wording import Segment

T = TypeVar("T")
PAGE = 25


class View(BaseModel):
    """Plain data. The HTTP API returns it as it is, and describes it from these types."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Page(View, Generic[T]):
    items: list[T]
    total: int
    offset: int
    limit: int


def paged(
    found: Sequence[Any] | np.ndarray, offset: int, limit: int, view: Callable[[Any], Any]
) -> dict[str, Any]:
    """A page's fields. `view` is called only for what is on the page."""
    if offset < 0 or limit < 0:
        raise IntervalError(f"The offset is {offset} and the limit {limit}. Give 0 or more.")
    items = [view(each) for each in found[offset : offset + limit]]
    return {"items": items, "total": len(found), "offset": offset, "limit": limit}


def usable_pool(engine: Engine) -> Pool:
    """The features of every text or, where people are waiting, of those indexed so far."""
    return engine.pool(1 if engine.live else None)


def matches(engine: Engine, condition: Condition) -> tuple[np.ndarray, Corpus]:
    """A condition's docs, sought among as many as need no waiting for the index."""
    if not matching.needs_models(condition):
        return engine.match(condition)
    pool = usable_pool(engine)
    return matching.match(condition, pool, engine.state().function_votes), pool


def in_words(engine: Engine, condition: Condition, label: str | None) -> list[Segment]:
    described = wording.describe(condition, engine.library().settings.templates)
    return wording.sentence(described, label) if label else [("Texts that ", False), *described]


def about_text(engine: Engine, doc: int) -> dict[str, Any]:
    """A doc's `text_id` and `excerpt`."""
    docs = engine.library().docs
    return {"text_id": int(docs.first_row[doc]), "excerpt": wording.marked(docs.texts[doc], [])}
