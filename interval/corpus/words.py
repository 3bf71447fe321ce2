"""Turning a text into the words that rules and search see, and finding them in it again."""

import html
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

import regex

from interval.packs import PACKS

# Only real tag names, so that "<3", "a < b" and "<name>" stay text.
TAG = (
    r"(?i)</?(?:a|b|i|u|p|br|hr|em|ul|ol|li|td|tr|th|h[1-6]|div|img|span|font|html|body|table"
    r"|tbody|strong|blockquote)(?:\s[^<>]{0,1000}=[^<>]{0,1000})?\s?/?>"
)
_ENTITY = r"&(?:amp;)?#?\w{1,10};|(?<= )#\d{2,3};|\b(?:quot|amp|lt|gt);"
_MARKUP = re.compile(f"{TAG}|{_ENTITY}")
_LINK = re.compile(r"""href=["']?([^"'\s>]+)""", re.IGNORECASE)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[[\w]--[{_UNSPACED}]]+|[{_UNSPACED}]\p{{M}}*|\S", regex.VERSION1)
_ASCII_WORD = re.compile(r"\w+|\S")
# Invisible characters, emoji modifiers, and Arabic's optional vowel marks and stretching.
_IGNORED = regex.compile(r"[\p{Cf}\p{Variation_Selector}\p{Emoji_Modifier}\u064b-\u0652\u0640]")
# Plain characters that no accent follows, or else one character as a reader sees it.
_RUN = regex.compile(r"[\0-\x7f]+(?![^\0-\x7f])|\X")


def _unmark(match: re.Match[str]) -> str:
    found = match.group()
    if found.startswith("<"):
        link = _LINK.search(found)
        return f" {link.group(1)} " if link else " "
    whole = found if found.startswith("&") else f"&{found}"
    plain = html.unescape(html.unescape(whole))
    return found if plain == whole else plain


def is_empty(text: str) -> bool:
    return not text.lstrip("\ufeff") or text.lstrip("\ufeff").isspace()


def clean(text: str) -> str:
    """The text without HTML tags and character references; links keep their address."""
    return _MARKUP.sub(_unmark, text) if "<" in text or ";" in text else text


def fold(text: str) -> str:
    """The text with differences of letter case and Unicode form removed."""
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return _IGNORED.sub("", folded).replace("’", "'").replace("i\u0307", "i")


def loose(name: object) -> str:
    """Names match despite case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def words(text: str) -> list[str]:
    """Folded words and marks. Scripts written without spaces give one word per character."""
    folded = fold(clean(text))
    return (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)


def _pieces(text: str) -> Iterator[tuple[str, Iterable[int], Iterable[int]]]:
    """The cleaned and folded text in pieces, with where each character started and ended."""
    at = 0
    for markup in [*_MARKUP.finditer(text), None]:
        for run in _RUN.finditer(text, at, markup.start() if markup else len(text)):
            start, stop, folded = run.start(), run.end(), fold(run.group())
            if run.group().isascii():
                yield folded, range(start, stop), range(start + 1, stop + 1)
            else:
                yield folded, [start] * len(folded), [stop] * len(folded)
        if markup:
            folded, at = fold(_unmark(markup)), markup.end()
            yield folded, [markup.start()] * len(folded), [at] * len(folded)


def located_words(text: str) -> Iterator[tuple[str, int, int]]:
    """Each of `words(text)` with its start and end in the original text."""
    parts, *places = zip(("", (), ()), *_pieces(text), strict=True)
    starts, ends = (list(chain.from_iterable(each)) for each in places)
    folded = "".join(parts)
    for word in (_ASCII_WORD if folded.isascii() else _WORD).finditer(folded):
        yield word.group(), starts[word.start()], ends[word.end() - 1]


def phrase(parts: list[str] | tuple[str, ...]) -> str:
    """Words joined as a person would write them. `words` splits the result into the same ones."""
    joined = " ".join(parts)
    joined = regex.sub(rf"(?<=[{_UNSPACED}]\p{{M}}*) (?=[{_UNSPACED}])", "", joined)
    return re.sub(r" ?(['/-]) ?| ([,.!?:%)])|([($£€@]) ", r"\1\2\3", joined)


@cache
def function_words(language: str, place: str | None = None) -> frozenset[str]:
    """A language's function words, or those of them for the "opening" or "closing" of a phrase."""
    lists = tomllib.loads((PACKS / "mining" / "function-words.toml").read_text("utf-8"))
    return frozenset((lists[place] if place else lists).get(language, "").split())
