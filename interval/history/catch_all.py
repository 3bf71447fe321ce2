"""Recognising the class for "anything else" by what it is called."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache

from interval.packs import PACKS
from interval.text.folding import loose


@cache
def _listed(kind: str) -> list[str]:
    lists = tomllib.loads((PACKS / "catch-alls.toml").read_text("utf-8"))
    return list(map(_plain, lists[kind].split(",")))


def _plain(text: str) -> str:
    return loose(re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", text))


def recognise_catch_all(classes: Sequence[tuple[str, str]]) -> int | None:
    """The position of the likeliest one among names with their descriptions, if there is one."""
    names = [_plain(name) for name, _ in classes]
    openings = tuple(f"{opening} " for opening in _listed("openings"))

    def signs(at: int) -> int:
        name, description = names[at], _plain(classes[at][1])
        first, _, rest = name.partition(" ")
        negated = first in _listed("negations") and rest in names and len(names) == 2
        opens = sum(f"{text} ".startswith(openings) for text in (name, description))
        # "other: a factual tweet" has a topic of its own.
        vague = description in ("", name) or bool({*description.split()} & {*_listed("hints")})
        return (name in _listed("names") or negated) * vague + 2 * opens

    best = max(range(len(names)), key=signs, default=None)
    return best if best is not None and signs(best) else None
