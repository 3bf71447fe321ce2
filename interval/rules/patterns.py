"""Regular expressions, on RE2: time is linear in the text, whatever the pattern."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import re2

from interval.errors import IntervalError, quote

_SET_SIZE = 100  # more patterns than this in one automaton overflow its cache of states


def _options() -> Any:
    options = re2.Options()
    options.case_sensitive, options.log_errors, options.never_capture = False, False, True
    return options


def normal(text: str) -> str:
    """The text as patterns see it."""
    return unicodedata.normalize("NFKC", text)


def _normal_pattern(pattern: str) -> str:
    # Escaped, because "（" normalises to "(", which would open a group.
    def plain(found: re.Match[str]) -> str:
        return found[0] if normal(found[0]) == found[0] else re.escape(normal(found[0]))

    return re.sub(r"[^\x00-\x7f]", plain, unicodedata.normalize("NFC", pattern))


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str) -> Any:
    try:
        return re2.compile(_normal_pattern(pattern), _options())
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise IntervalError(
            f"{quote(pattern)} is not a valid pattern ({quote(reason)}). Use RE2 syntax, "
            "which has no look-around or back-references."
        ) from None


def search_all(patterns: Sequence[str], texts: Sequence[bytes]) -> list[list[int]]:
    """For each pattern, the positions of the texts that it is found in."""
    found: list[list[int]] = [[] for _ in patterns]
    for first in range(0, len(patterns), _SET_SIZE):
        group = patterns[first : first + _SET_SIZE]
        options = _options()
        options.max_mem = (8 + 2 * len(group)) << 20
        together = re2.Set.SearchSet(options)
        try:
            for pattern in group:
                together.Add(_normal_pattern(pattern))
            together.Compile()
        except re2.error:  # too large for one automaton, though each is valid alone
            for at, pattern in enumerate(group, first):
                search = compile_pattern(pattern).search
                found[at] = [i for i, text in enumerate(texts) if search(text.decode())]
            continue
        for position, hits in enumerate(map(together.Match, texts)):
            for hit in hits or ():
                found[first + hit].append(position)
    return found
