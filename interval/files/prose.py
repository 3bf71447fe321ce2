"""Finding the column that holds the texts. Between two that could, it asks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from interval.errors import Ambiguous, IntervalError, quote
from interval.files.table import Table, key
from interval.text.folding import fold
from interval.text.markup import visible


def name_set(spaced: str) -> frozenset[str]:
    return frozenset(fold(spaced).split())


TEXT_NAMES = name_set(
    "text texts body content message comment comments description review sentence tweet post "
    "feedback utterance document abstract complaint narrative texte texto testo tekst nachricht "
    "kommentar commentaire comentario mensaje mensagem beschreibung descripción details verbatim "
    "текст 文本 内容 评论 本文 النص نص"
)
TITLE_NAMES = name_set(
    "title subject summary headline heading betreff titel titre objet título asunto assunto тема "
    "件名 标题"
)
LABEL_NAMES = name_set(
    "label labels class category intent sentiment topic tag tags target predicted kategorie klasse "
    "catégorie classe categoría etiqueta метка 标签 类别 التصنيف"
)
# Words in a column's name that show whose it is: the text's own, or the other side's.
_OWN = TEXT_NAMES | name_set("ticket issue case email mail request raw short")
_REPLYING = name_set(
    "reply replies replied developer owner agent company seller resolution antwort"
)
_ASKED = name_set("question answer response notes note")

_SAMPLE_ROWS = 500
# Thai, Japanese and Chinese have no spaces; two characters make about a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|(?<!\S)[^\w\s]*[^\W\d_{_UNSPACED}]")


class AmbiguousColumn(Ambiguous):
    question = "Cannot tell which column holds the texts. Name one or more of"


def words(cell: Any) -> int:
    """About how many words a cell has. Numbers, dates and nested values have none."""
    return len(_WORD.findall(cell[:1000])) if isinstance(cell, str) else 0


def wordiness(cells: Sequence[Any]) -> float:
    """Words for each row, marked down where a few values repeat, as classes and statuses do."""
    filled = [cell for cell in cells if isinstance(cell, str) and cell.strip()]
    if not filled:
        return 0.0
    variety = max(min(1.0, 2 * len(set(filled)) / len(filled)), 0.25)
    return variety * sum(map(words, filled)) / len(cells)


@dataclass
class _Column:
    """`length` is the wordiness of its filled cells, since an optional question has many blanks."""

    name: str
    length: float

    def __post_init__(self) -> None:
        self.words = key(re.sub(r"(?<=[a-z])(?=[A-Z])|[./]", " ", self.name)).split() or [""]
        *before, last = self.words
        self.is_reply = not _REPLYING.isdisjoint(self.words)
        self.is_label = last in LABEL_NAMES
        # "Review Title" heads its text, and "Job Title" does not.
        titled = last in TITLE_NAMES and _OWN.issuperset(before)
        self.is_title = titled or self.words == ["short", "description"]
        self.is_text = last in TEXT_NAMES and not self.is_title
        self.is_asked = last in _ASKED or self.name.endswith("?")
        self.is_unnamed = bool(re.fullmatch(r"column_\d+", self.name))
        self.length *= 0.25 if self.is_label else 1


def _columns(table: Table, exclude: Sequence[str]) -> list[_Column]:
    """Without those that repeat an earlier one, as raw_subject repeats subject."""
    left_out, found, seen = {table.position(name) for name in exclude}, [], set()
    for name in (name for at, name in enumerate(table.columns) if at not in left_out):
        cells = table.cells(name, len(table) // _SAMPLE_ROWS + 1)
        shown = tuple(" ".join(visible(c).split()) if isinstance(c, str) else "" for c in cells)
        filled = list(filter(None, shown))
        length = wordiness(filled) * min(1, 20 * len(filled) / max(1, len(cells)))
        found.append(_Column(name, length * (shown not in seen or key(name) == "text")))
        seen.add(shown)
    return found


def _clear_choice(columns: list[_Column]) -> list[_Column]:
    if plain := [each for each in columns if each.words == ["text"] and each.length]:
        return plain[:1]
    named, best = [c for c in columns if c.is_text], max(each.length for each in columns)
    own = [each for each in named if each.length and not each.is_reply]
    if named and best < 2 and not any(each.length for each in named):
        raise IntervalError(f"The column {quote(named[0].name)} has no texts. Name one that has.")
    titles = [each for each in columns if each.is_title and each.length >= 1.5]
    bodies = [c for c in columns if c.length and c not in titles and not (own and c.is_reply)]
    best = max((each.length for each in bodies), default=0)
    if titles and best < 2 and not own:  # nothing but a title
        bodies, titles, best = titles, [], max(each.length for each in titles)
    rivals = [
        each
        for each in bodies
        if each.length >= min(best / 2, max(4, best / 10))
        or (each.length >= 1.5 and (each.is_text or (each.is_asked and each.length >= 3)))
    ]
    unnamed_pair = len(rivals) == 2 and all(each.is_unnamed for each in rivals)
    if unnamed_pair and 3 <= rivals[0].length <= rivals[1].length / 2:
        return rivals  # a title and its body, going by their lengths
    # A name such as "message" settles it, unless another column has more to say or was asked for.
    favoured = [each for each in own if each in rivals or best < 4]
    others = [each for each in rivals if each not in favoured and each.length >= 4]
    if len(favoured) == 1 and all(
        c.length <= favoured[0].length and not c.is_asked for c in others
    ):
        rivals = favoured
    if len(rivals) > 1 or len(titles) > 1 or (rivals and titles and rivals[0].is_reply):
        raise AmbiguousColumn([each.name for each in columns if each in [*titles, *rivals]])
    # Single words are as likely to be codes or classes as texts.
    if not rivals or rivals[0].is_label or (best <= 1 and rivals != favoured):
        raise AmbiguousColumn([each.name for each in columns])
    return [*titles, *rivals]


def text_columns(
    table: Table,
    wanted: str | Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    prefer: Sequence[str] = (),
) -> list[str]:
    """The columns `wanted`, else `prefer` if all are there, else those that are clearly prose."""
    if wanted:
        names = [wanted] if isinstance(wanted, str | int) else wanted
        return list(dict.fromkeys(table.columns[table.position(name)] for name in names))
    if not (columns := _columns(table, exclude)):
        raise IntervalError("No column is left for the texts. Give a file that has one.")
    # column_2 of one headerless file says nothing about column_2 of the next.
    present = {key(each.name) for each in columns if each.length >= 2 or not each.is_unnamed}
    if prefer and present.issuperset(map(key, prefer)):
        return text_columns(table, prefer)
    if len(columns) > 1 and not len(table):
        raise IntervalError(
            f"There are no rows below the header {quote(table.columns)}. Add texts."
        )
    return [each.name for each in (_clear_choice(columns) if columns[1:] else columns)]
