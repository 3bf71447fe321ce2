"""Regular expressions, on RE2: time is linear in the text, whatever the pattern.

A pattern sees the folded text and the words that every other rule sees. RE2 knows only ASCII's, so
any other text is searched in a *gapped* form. There, two marks stand between each pair of
characters, and RE2 takes the place between the marks for a word's edge just where we do.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import re2

from interval.errors import IntervalError, quote
from interval.text.folding import fold_keeping_case, located
from interval.text.words import cut_at_words

_SET_SIZE = 100  # more patterns than this in one automaton overflow its cache of states
_EDGE, _NO_EDGE, _OPEN = "_", "\x02", "\x01"  # a gap is one of the first two, and then the third
_ESCAPE = r"\\(?:[pPx]\{[^}]*\}|[pP].|x..|[0-7]{1,3}|.)"
_TOKEN = re.compile(
    rf"(?P<syntax>\(\?(?:P?<\w+>|[-\w]*[:)])|\{{\d+(?:,\d*)?\}}|[()|*+?]|\\[bB])"
    rf"|(?P<start>\^|\\A)|(?P<end>\$|\\z)|\\Q(?P<quoted>.*?)(?:\\E|\Z)"
    rf"|(?P<set>\[\^?\]?(?:\[:\^?\w+:\]|{_ESCAPE}|[^\]])*\])|(?P<escape>{_ESCAPE}|\.)|.",
    re.DOTALL,
)
_IN_ANY_SCRIPT = {
    r"\w": r"\pL\pM\pN_",
    r"\W": r"\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}\pS\pZ\pC",
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
}


def _options(patterns: int = 1) -> Any:
    options = re2.Options()
    options.case_sensitive, options.log_errors, options.never_capture = False, False, True
    options.max_mem = (30 + 2 * patterns) << 20
    return options


def searched_form(text: str) -> bytes:
    return _gapped(fold_keeping_case(text)).encode()


def _gapped(folded: str) -> str:
    if folded.isascii() and _OPEN not in folded:
        return folded
    pieces = cut_at_words(folded.replace(_OPEN, " "))
    inner = (_EDGE + _OPEN).join((_NO_EDGE + _OPEN).join(piece) for piece in pieces if piece)
    first, last = (_NO_EDGE if outer else _EDGE for outer in (pieces[0], pieces[-1]))
    return first + _OPEN + inner + last + _OPEN


def _translated(pattern: str, gapped: bool) -> str:
    """The pattern with its letters folded, for texts in one of the two forms."""

    def one(atom: str) -> str:
        return f"(?:{_OPEN}{atom}[{_EDGE}{_NO_EDGE}])" if gapped else atom

    def letters(text: str) -> str:
        return f"(?:{''.join(one(re2.escape(each)) for each in fold_keeping_case(text))})"

    def member(found: re.Match[str]) -> str:
        if len(found[0]) > 1:
            return _IN_ANY_SCRIPT.get(found[0], found[0]) if gapped else found[0]
        folded = fold_keeping_case(found[0])
        return f"\\x{{{ord(folded):x}}}" if len(folded) == 1 else found[0]

    def token(found: re.Match[str]) -> str:
        kind, text = found.lastgroup, found[0]
        if kind == "set":
            # A letter such as ß folds into two, which no set can hold.
            longer = [c for c in text if len(fold_keeping_case(c)) > 1 and text[1] != "^"]
            single = one(re.sub(rf"{_ESCAPE}|[^\x00-\x7f]", member, text))
            return f"(?:{'|'.join([single, *map(letters, longer)])})"
        if kind == "escape":
            return one(f"[{_IN_ANY_SCRIPT[text]}]" if gapped and text in _IN_ANY_SCRIPT else text)
        if kind in ("start", "end") and gapped:
            return f"(?:{text}[{_EDGE}{_NO_EDGE}])" if kind == "start" else f"(?:{_OPEN}{text})"
        return text if kind in ("syntax", "start", "end") else letters(found[kind or 0])

    # NFKC joins a half-width letter with its mark. It must not turn "（" into a group's bracket.
    joined = re.sub("[\uff66-\uff9f]+", lambda run: fold_keeping_case(run[0]), pattern)
    return _TOKEN.sub(token, unicodedata.normalize("NFC", joined))


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str, gapped: bool = False) -> Any:
    try:
        re2.compile(pattern, _options())  # so that a fault is named in her own words
        return re2.compile(_translated(pattern, gapped), _options(100 * gapped))
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise IntervalError(
            f"{quote(pattern)} is not a valid pattern ({quote(reason)}). Use RE2 syntax, "
            "which has no look-around or back-references."
        ) from None


def first_span(pattern: str, text: str) -> tuple[int, int] | None:
    """Where the first match is in the text. Finding every one can take quadratic time."""
    folded, starts, ends = located(text, fold_keeping_case)
    form = _gapped(folded)
    hit = compile_pattern(pattern, form is not folded).search(form)
    start, stop = (at // (1 if form is folded else 3) for at in (hit.span() if hit else (0, 0)))
    return (starts[start], ends[stop - 1]) if start < stop else None


def search_all(patterns: Sequence[str], texts: Sequence[bytes]) -> list[list[int]]:
    """For each pattern, the positions of the texts, in their `searched_form`, that have it."""
    found: list[list[int]] = [[] for _ in patterns]
    forms = [text.endswith(_OPEN.encode()) for text in texts]
    for gapped in set(forms):
        alike = [(at, text) for at, text in enumerate(texts) if forms[at] == gapped]
        for first in range(0, len(patterns), _SET_SIZE):
            _search(patterns[first : first + _SET_SIZE], gapped, alike, found[first:])
    return list(map(sorted, found))


def _search(
    patterns: Sequence[str], gapped: bool, texts: list[tuple[int, bytes]], found: list[list[int]]
) -> None:
    together = re2.Set.SearchSet(_options(len(patterns)))
    try:
        for pattern in patterns:
            together.Add(_translated(pattern, gapped))
        together.Compile()
    except re2.error:  # too large for one automaton, though each is valid alone
        for pattern, places in zip(patterns, found, strict=False):
            search = compile_pattern(pattern, gapped).search
            places += [at for at, text in texts if search(text.decode())]
        return
    for at, text in texts:
        for hit in together.Match(text) or ():
            found[hit].append(at)
