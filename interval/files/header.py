"""Finding the header, if any, among the first rows of a CSV file or a sheet."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from statistics import median

from interval.files.prose import LABEL_NAMES, TEXT_NAMES, TITLE_NAMES, name_set, words
from interval.files.table import key

Row = list[str]

SAMPLE_ROWS = 300
TITLE_ROWS = 20
_NAMES = TEXT_NAMES | TITLE_NAMES | LABEL_NAMES
_NAMES |= name_set("id date timestamp name author question answer confidence regex pattern rule")
_NAMES |= name_set("notes ticket tickets messages reviews sentences tweets posts responses query")
_NO_VALUE = re.compile(r"n/?a|nan|null|none|-?inf(inity)?|[-?]+|#(n/a|.+[!?])", re.IGNORECASE)
_FIGURE = re.compile(r"[-+$€£#(]?\d[\d\s.,:/TZ+%-]*(?:[ap]m|[$€£)])?", re.IGNORECASE)


def filled(row: Row) -> int:
    """How many of a row's cells are not blank."""
    return sum(bool(cell.strip()) for cell in row)


def repeats(row: Row, names: Row) -> bool:
    """Files joined end to end repeat their header, sometimes with its byte-order mark."""
    if len(names) < 2 or row[1:] != names[1:]:
        return False
    return row[0].removeprefix("\ufeff") == names[0]


def _namelike(cell: str) -> bool:
    return words(cell) <= 3 and len(cell) <= 40 and not re.search(r"[.!?,。！？，]", cell)


def known(row: Row, hints: Sequence[str]) -> int:
    """How many of a row's cells are usual column names, or ones that the user gave."""
    # A hint such as "2" is a column's number, and would match data.
    given = {key(hint) for hint in map(str, hints) if not hint.strip().isdigit()}
    names = (key(cell[:500]) for cell in row)
    return sum(n in _NAMES or n in given or bool(re.fullmatch(r"column \d+", n)) for n in names)


def _vote(name: str, cells: list[str]) -> float:
    """Above zero if `name` stands apart from the cells below it; below zero if it is like them."""
    if not name or not cells:
        return 0
    if _FIGURE.fullmatch(name) or _NO_VALUE.fullmatch(name):
        return -1
    if sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) >= 0.9 * len(cells):
        return 4
    if key(name) in map(key, cells):
        return -2
    usual = median(map(words, cells))
    if usual >= 3 and _namelike(name) and words(name) <= min(2, usual / 2):
        return 1
    if usual >= 3 or words(name) >= 3:
        # A form's export has its questions for names.
        return -2.5 if words(name) > 5 and not name.endswith(("?", ":")) else -1
    return 0.5 if len(set(cells)) <= len(cells) / 2 else 0


def _stands_apart(row: Row, below: list[Row]) -> bool:
    names = [cell.strip() for cell in row]
    if len(row) == 1 == max(map(len, below), default=1):
        # With nothing beside it to go by, a short first text such as "Great service" stays a text.
        if " " in names[0] and key(names[0]).rpartition(" ")[2] not in _NAMES:
            return False
    elif filled(row) > 1 and list(filter(None, names)) == list(map(str, range(filled(row)))):
        return True  # pandas numbers the columns of a frame that has no names
    below = [other for other in below if not repeats(other, row)]
    columns = ([r[at].strip() for r in below if r[at:] and r[at].strip()] for at in range(len(row)))
    return sum(map(_vote, names, columns)) > 0


def _is_named(row: Row, below: list[Row], hints: Sequence[str]) -> bool:
    """A class may be called "question" or "feedback", but then it recurs further down."""
    names = [(at, cell) for at, cell in enumerate(row) if known([cell], hints)]
    others = [other for other in below if other != row and not repeats(other, row)]
    fresh = [cell for at, cell in names if all(other[at : at + 1] != [cell] for other in others)]
    if len(fresh) > 1 or known(fresh, hints) > known(fresh, ()):
        return True
    return bool(fresh) and all(_namelike(c) and not _FIGURE.fullmatch(c.strip()) for c in row)


def _title_rows(rows: list[Row]) -> int:
    """How many rows a title takes up above a table that has no header to mark its start."""
    start = next((at for at, row in enumerate(rows) if filled(row) > 1), 0)
    set_off = start and (not filled(rows[start - 1]) or rows[start - 1][0].startswith("#"))
    return start if set_off and start < 8 and all(filled(r) != 1 for r in rows[start:]) else 0


def _is_survey(names: Row, row: Row, below: list[Row]) -> bool:
    """Qualtrics repeats its names with spaces, beside its questions, and then gives their ids."""
    pairs = zip(row, names, strict=False)
    again = sum(" " in cell and cell.replace(" ", "") == name for cell, name in pairs)
    return again > 1 or any(c.startswith('{"ImportId"') for each in [row, *below[:1]] for c in each)


def _goes_on(names: Row, row: Row, below: list[Row]) -> bool:
    """Whether the row under the names is more of the header."""
    cells = [cell.strip() for cell in row]
    if not {"Open-Ended Response", "Response"}.isdisjoint(cells) and not cells[0]:  # SurveyMonkey
        return True
    # Or else it has words of its own in several columns where all others have figures.
    columns = ([r[at].strip() for r in below if r[at:] and r[at].strip()] for at in range(len(row)))
    votes = [
        _vote(cell, others)
        for cell, others in zip(cells, columns, strict=True)
        if others and sum(bool(_FIGURE.fullmatch(each)) for each in others) >= 0.9 * len(others)
    ]
    worded = len(votes) > 1 and min(votes) > 0 and len(set(cells)) == len(cells) and len(below) > 2
    return worded or _is_survey(names, row, below)


def find_header(rows: list[Row], header: bool | None, hints: Sequence[str]) -> tuple[Row, int]:
    """The header, or [] if there is none, and the position at which the data starts."""
    survey = header is not False and rows[1:] and _is_survey(rows[0], rows[1], rows[2:])
    names, start = (rows[0], 1) if survey else _first_header(rows, header, hints)
    while names and rows[start:] and _goes_on(names, rows[start], rows[start + 1 :]):
        names = [a if a.strip() else b for a, b in zip_longest(names, rows[start], fillvalue="")]
        start += 1
    return names, start


def _first_header(rows: list[Row], header: bool | None, hints: Sequence[str]) -> tuple[Row, int]:
    used = [at for at, row in enumerate(rows) if filled(row)]
    if header is False or not used:
        return [], 0
    width = median(filled(rows[at]) for at in used[len(used) // 2 :])
    # Rows above the header are dropped, so something must show that they are not data.
    for at in used[:TITLE_ROWS]:
        row = rows[at]
        above = [n for n in used if n < at and not rows[n][0].startswith("#")]
        on_top = all(filled(rows[n]) < filled(row) for n in above)
        set_off = len(above) <= 8 and (at - 1 not in used or list(map(key, row)) == ["text"])
        # A title may be one usual word too: "Feedback". pandas leaves its index unnamed.
        spans = filled(row) > 1 or width < 2 or (not row[0] and not above and len(row) == 2)
        placed = on_top or set_off or known(row, hints) > 1
        if spans and placed and _is_named(row, rows[at + 1 :], hints):
            return row, at + 1
    wide = [at for at in used[:TITLE_ROWS] if filled(rows[at]) >= max(min(2, width), 0.6 * width)]
    if median(len(rows[at]) for at in used) > 1:
        wide = [at for at in wide if len(rows[at]) > 1]
    first, *later = wide or used
    after_gap = [at for at in later[:8] if at - 1 not in used and all(map(_namelike, rows[at]))]
    for at in [first, *after_gap[:1]] if width > 1 else [first]:
        if _stands_apart(rows[at], rows[at + 1 :]) and (at == first or filled(rows[at]) >= width):
            return rows[at], at + 1
    return (rows[first], first + 1) if header else ([], _title_rows(rows))
