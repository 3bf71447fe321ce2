"""Prompt templates: a sentence around the text with a blank for the language model to fill."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from interval import limits
from interval.errors import IntervalError, quote
from interval.packs import PACKS


@dataclass(frozen=True)
class Template:
    """`text` holds {text} and {blank}. `reads` holds {word} and finishes "Texts that …"."""

    text: str
    reads: str

    @classmethod
    def checked(cls, name: str, given: str | Mapping[str, Any]) -> "Template":
        fields = given if isinstance(given, Mapping) else {"text": given}
        text = str(fields.get("text", ""))
        if not re.fullmatch(r"[^\W\d]\w{0,59}", name):
            raise IntervalError(f"Template name {quote(name)} must be one word, like 'asks_for'.")
        limits.check(f"Template {quote(name)}", len(text), 300, "characters", "Shorten it.")
        if text.count("{text}") != 1 or text.count("{blank}") != 1:
            raise IntervalError(
                f"Template {quote(text)} needs {{text}} and {{blank}} once each, "
                "as in '{text} This is about {blank}.'"
            )
        sentence = text.replace("{text}", "").replace("{blank}", "{word}").strip()
        reads = str(fields.get("reads") or f"fit the sentence “{sentence}”")
        if reads.count("{word}") != 1:
            raise IntervalError(f"The wording {quote(reads)} needs {{word}} once.")
        return cls(text, reads)


def read_pack(file: Path) -> dict[str, Any]:
    """A TOML pack of templates, not yet checked."""
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise IntervalError(
            f"Cannot read templates from {quote(str(file))}: {error}. Give a UTF-8 TOML file."
        ) from error


def default_templates(language: str) -> dict[str, Template]:
    """The pack for a language. Multilingual models also follow the English one."""
    packs = {file.stem: file for file in (PACKS / "templates").glob("*.toml")}
    pack = read_pack(packs.get(language, packs["en"]))
    return {name: Template.checked(name, fields) for name, fields in pack.items()}
