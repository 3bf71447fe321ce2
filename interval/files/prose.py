"""Finding the column that holds the texts."""

import re
from collections.abc import Sequence
from typing import Any

from interval.errors import IntervalError, quote
from interval.files.table import Table, key


def name_set(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


TEXT_NAMES = name_set(
    "text texts body content message comment comments description review sentence tweet post "
    "feedback utterance document abstract complaint narrative texte texto testo tekst nachricht "
    "kommentar commentaire comentario mensaje mensagem текст 文本 内容 评论 本文 النص نص"
)
TITLE_NAMES = name_set("title subject headline heading betreff titel titre título asunto")
LABEL_NAMES = name_set(
    "label labels class category intent sentiment topic tag target predicted kategorie klasse "
    "catégorie classe categoría etiqueta метка 标签 类别 التصنيف"
)

_SAMPLE_ROWS = 500
# Thai, Japanese and Chinese have no spaces; two characters make about a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|(?<!\S)[^\w\s]*[^\W\d_{_UNSPACED}]")


class AmbiguousColumn(IntervalError):
    """More than one column could hold the texts. `choices` names them."""

    def __init__(self, choices: Sequence[str]) -> None:
        super().__init__(list(choices))
        self.choices = list(choices)

    def __str__(self) -> str:
        listed = ", ".join(map(quote, self.choices[:20])) + (", …" if self.choices[20:] else "")
        return f"Cannot tell which column holds the texts. Name one or more of: {listed}."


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


def _named(name: str, names: frozenset[str]) -> bool:
    return key(name).rpartition(" ")[2] in names


def _scores(table: Table, exclude: Sequence[str]) -> dict[str, float]:
    left_out = {table.position(name) for name in exclude}
    rows = table.rows[:: len(table) // _SAMPLE_ROWS + 1]
    return {
        name: wordiness([row[at] for row in rows]) * (0.25 if _named(name, LABEL_NAMES) else 1)
        for at, name in enumerate(table.columns)
        if at not in left_out
    }


def _titled(pair: Sequence[str], scores: dict[str, float]) -> bool:
    """Whether two columns are a title and its body: by name or, with no names, by length."""
    title, body = pair
    if all(re.fullmatch(r"column_\d+", name) for name in pair):
        return scores[title] >= 3 and scores[body] >= 2 * scores[title]
    return _named(title, TITLE_NAMES) and not _named(body, TITLE_NAMES)


def _clear_choice(scores: dict[str, float]) -> list[str]:
    best = max(scores.values())
    named = [name for name in scores if _named(name, TEXT_NAMES)]
    if plain := [name for name in named if key(name) == "text" and scores[name]]:
        return plain[:1]
    if named and best < 2 and not any(map(scores.get, named)):
        raise IntervalError(f"The column {quote(named[0])} has no texts. Name one that has.")
    named = list(filter(scores.get, named))
    rivals = [n for n, score in scores.items() if score >= best / 2 or score >= max(4, best / 10)]
    if len(rivals) == 2:
        for pair in (rivals, rivals[::-1]):
            if _titled(pair, scores) and (pair is rivals or _named(pair[0], TITLE_NAMES)):
                return pair
    # A name such as "message" settles a close contest, and keeps a shorter column in it.
    if len(favoured := [name for name in named if name in rivals or best < 4]) == 1:
        return favoured
    choices = [name for name in scores if name in rivals or (name in named and scores[name] >= 2)]
    if len(choices) > 1:
        raise AmbiguousColumn(choices)
    # Single words are as likely to be codes or classes as texts.
    if best <= 1 or _named(choices[0], LABEL_NAMES):
        raise AmbiguousColumn(list(scores))
    return choices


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
    scores = _scores(table, exclude)
    if not scores:
        raise IntervalError("No column is left for the texts. Give a file that has one.")
    # column_2 of one headerless file says nothing about column_2 of the next.
    present = {key(n) for n in scores if scores[n] >= 2 or not re.fullmatch(r"column_\d+", n)}
    if prefer and present.issuperset(map(key, prefer)):
        return text_columns(table, prefer)
    if len(scores) == 1:
        return list(scores)
    if not table.rows:
        raise IntervalError(
            f"There are no rows below the header {quote(table.columns)}. Add texts."
        )
    return _clear_choice(scores)
