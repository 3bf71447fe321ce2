"""CSV, TSV and one text a line: finding the separator, and splitting lines into cells."""

import codecs
import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode

from interval import limits
from interval.errors import IntervalError, quote
from interval.files.cells import FORMULA, LIVE_FORMULA, unescape
from interval.files.decoding import TextFile
from interval.files.grid import read_grid
from interval.files.header import SAMPLE_ROWS, TITLE_ROWS, Row, filled, find_header, known
from interval.files.prose import words
from interval.files.table import Stream

# In order of preference: prose holds the later ones more often.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 2_000
_QUOTED = r'"((?:[^"]|"")*+)"'
_FENCE = re.compile(r"```\w*\s*")
_CONTROL = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1e]")


@dataclass(frozen=True)
class Dialect:
    """How cells are written. With no separator there is one column."""

    separator: str = ""
    quoted: bool = True
    padded: bool = False  # a space follows each separator

    def split(self, lines: Iterable[str]) -> Iterator[tuple[int, Row, bool]]:
        """Each row's line number, its cells, and whether its quote marks were in order."""
        if not self.quoted:
            for number, line in enumerate(lines, 1):
                line = line.rstrip("\r\n")
                yield number, line.split(self.separator) if self.separator else [line], True
            return
        # The limit is shared by the whole process, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), limits.REQUEST_BYTES))
        source, again, taken, number = iter(lines), deque[str](), list[str](), 1

        def feed() -> Iterator[str]:
            while line := again.popleft() if again else next(source, ""):
                taken.append(line)
                yield line

        options = {"delimiter": self.separator or "\x1f", "skipinitialspace": self.padded}
        while True:
            try:
                for row in csv.reader(feed(), strict=True, **options):  # type: ignore[arg-type]
                    yield number, row, True
                    number += len(taken)
                    taken.clear()
                return
            except csv.Error:
                # A quote mark that was part of the text must not swallow the lines after it.
                again.extendleft(reversed(taken[1:]))
                yield number, self._loosely(taken[0].rstrip("\r\n")), False
                number += 1
                taken.clear()

    def _loosely(self, line: str) -> Row:
        """The cells of one line, where only quote marks around a whole cell count as quoting."""
        if not self.separator:
            return [line]
        mark = re.escape(self.separator)
        cell = (
            rf'{mark}{" *" * self.padded}(?:"((?:\\"|[^"]|"(?!{mark}))*+)"(?={mark})|([^{mark}]*))'
        )
        found = re.findall(cell, f"{self.separator}{line}{self.separator}")[:-1]
        return [plain or re.sub(r'["\\]"', '"', quoted) for quoted, plain in found]


def _has_codes(rows: list[Row], repeats: float) -> bool:
    """Whether some column holds numbers or a few classes, as no part of a sentence would."""
    for cells in zip(*rows, strict=False):
        longest = max(map(words, cells))
        if longest == 0 or (longest <= 2 and repeats * len(set(cells)) <= len(cells)):
            return True
    return False


def _fit(dialect: Dialect, lines: list[str], hints: Sequence[str], tabular: bool) -> float:
    """How well a separator makes a table of the lines; 0 if it is only punctuation."""
    split = list(islice(dialect.split(lines), SAMPLE_ROWS))
    grid = [row for _, row, _ in split]
    rows = [row for row in grid if filled(row)]
    if not any(len(row) > 1 for row in rows[:TITLE_ROWS] or grid):
        return 0
    if not rows:
        return 1
    names, start = find_header(grid, None, hints)
    data = [row for row in grid[start:] if filled(row)]
    body = [names, *data] if names else data
    width = len(names) or mode(map(len, body))
    # A cell that starts with a space is the rest of a sentence.
    tight = [1 + sum(not cell.startswith(" ") for cell in row[1:]) for row in body]
    even = sum(width in (len(row), n) for row, n in zip(body, tight, strict=True)) / len(body)
    score = even - sum(not sound for _, _, sound in split) / len(split) / 2
    if width > 1 and known(names, hints):
        return 2 + score
    if width == 1 or (len(grid[0]) == 1 and known(grid[0], hints) and filled(grid[1])):
        return 0
    if dialect.separator == "\t":
        return score + 0.5 if even >= 0.6 else 0
    spaced = dialect.padded or (tight.count(1) > len(body) / 2 and not (names and tight[0] > 1))
    if spaced or not tabular:
        coded = len(body) > 2 and _has_codes(data, (1.5 if names else 2) if spaced else 1)
        return score if even == 1 and coded and (tabular or not spaced) else 0
    return score * len(body) / len(rows) if even >= (0.5 if names else 0.8) else 0


def _padded(separator: str, lines: list[str]) -> bool:
    bare = re.sub(_QUOTED, "", "".join(lines[:SAMPLE_ROWS]))
    return separator != "\t" and bare.count(f"{separator} ") > 0.95 * bare.count(separator)


def _quotes_are_text(lines: Iterable[str]) -> bool:
    """Many programs write TSV with no quoting: a row on every line, and quote marks anywhere."""
    tabs, stray = 0, False
    for line in lines:
        if line.strip():
            if tabs and line.count("\t") != tabs:
                return False
            tabs = line.count("\t")
            if not stray and '"' in line:
                cells = line.rstrip("\r\n").split("\t")
                stray = any('"' in cell and not re.fullmatch(_QUOTED, cell) for cell in cells)
    return stray


def _lines(file: TextFile) -> Iterator[str]:
    """The file's lines, less the code fence around a table that was copied from a page."""
    if not _FENCE.fullmatch(next(file.lines(), "")):
        return file.lines()
    return ("\n" if _FENCE.fullmatch(line) else line for line in file.lines())


def _saved_for_excel(file: TextFile) -> bool:
    """Whether the file starts as ours for Excel do, whose apostrophes and quoting are not text."""
    with file.path.open("rb") as raw:
        return raw.read(3) == codecs.BOM_UTF8 and next(file.lines(), "").endswith("\r\n")


def _dialect(file: TextFile, head: list[str], suffix: str, hints: Sequence[str]) -> Dialect:
    tabular = suffix in (".csv", ".tsv", ".tab")
    dialects = [Dialect(mark, padded=_padded(mark, head)) for mark in _SEPARATORS]
    fits = [_fit(dialect, head, hints, tabular) for dialect in dialects]
    if max(fits) <= 0:
        return Dialect(quoted=tabular)
    best = dialects[fits.index(max(fits))]
    if best.separator != "\t" or not _quotes_are_text(_lines(file)):
        return best
    ours = _saved_for_excel(file) and all(sound for _, _, sound in best.split(_lines(file)))
    return replace(best, quoted=ours)


def read_delimited(
    file: TextFile, suffix: str, header: bool | None, hints: Sequence[str]
) -> Stream:
    """The table in a file of separated cells, or of one text a line."""
    head = list(islice(_lines(file), _SAMPLE_LINES))
    start = "".join(head)[:10_000]
    if len(_CONTROL.findall(start)) > 2 + len(start) / 100 or (start and not start.strip("\0")):
        raise IntervalError(f"{file.shown} is not a file of text. Save it as CSV or as xlsx.")
    # Excel takes a first line such as "sep=;" as the separator.
    told = re.fullmatch(r'"?sep=([^\w\s"]|\t)"?\s*', head[0]) if head else None
    dialect = Dialect(told[1]) if told else _dialect(file, head, suffix, hints)
    formula = FORMULA if _saved_for_excel(file) else LIVE_FORMULA

    def rows() -> Iterator[tuple[int, Row]]:
        previous = 0
        for number, row, sound in islice(dialect.split(_lines(file)), bool(told), None):
            if not sound and len(row) < previous:
                raise IntervalError(
                    f"Line {number:,} of {file.shown} has a quote mark that is never closed: "
                    f"{quote(row[-1])}. Close it, and double the quote marks inside a text."
                )
            previous = min(len(row), previous or len(row)) if len(row) > 1 else previous
            yield number, [unescape(cell, formula) for cell in row] if dialect.quoted else row

    if not dialect.quoted and not dialect.separator and header is None:
        # In a plain list, only the name that the user gave or "text" can be a header.
        header = bool(head) and head[0].strip().casefold() in ["text", *map(str.casefold, hints)]
    columns, body = read_grid(rows, file.shown, header, hints, dialect.separator)
    return (["text"] if columns == ["column_1"] and not dialect.quoted else columns), body
