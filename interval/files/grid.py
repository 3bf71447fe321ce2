"""Turning rows of typed cells, from a CSV file or a sheet, into named columns of one length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import mode

from interval.errors import IntervalError, quote
from interval.files.header import SAMPLE_ROWS, Row, filled, find_header, repeats
from interval.files.prose import wordiness
from interval.files.table import Stream, column_names

# Each call reads the rows afresh, with their line numbers.
Rows = Callable[[], Iterator[tuple[int, Row]]]


def _extent(row: Row) -> int:
    """The length of a row without the blank cells at its end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


@dataclass(frozen=True)
class _Mender:
    """Puts a text back together where its unquoted separators split it over several cells."""

    shown: str
    separator: str
    width: int
    sample: list[Row]

    @property
    def prose(self) -> int:
        whole = [row for row in self.sample if _extent(row) <= self.width] or self.sample
        scores = [wordiness([r[at] for r in whole if r[at:]]) for at in range(self.width)]
        return scores.index(max(scores))

    def mend(self, line: int, row: Row, prose: int) -> Row:
        end = prose + 1 + _extent(row) - self.width
        pieces, rest = row[prose:end], row[end : _extent(row)]
        spaced = all(piece.startswith(" ") for piece in pieces[1:])
        usual = (other[prose + 1 : prose + 2] for other in self.sample if len(other) == self.width)
        if rest and not spaced and rest[:1] not in usual:
            raise IntervalError(
                f"Line {line:,} of {self.shown} has {_extent(row)} cells, not {self.width}: "
                f"{quote(self.separator.join(row))}. Put quote marks around a text that holds "
                f"{quote(self.separator)}, or name the extra column."
            )
        return [*row[:prose], self.separator.join(pieces), *rest]


def _unnamed_in_use(body: Iterator[Row], names: Row, separator: str) -> set[int]:
    """The unnamed columns that hold data of their own, and not the ends of split texts."""
    unnamed = [at for at, name in enumerate(names) if not name.strip()]
    named, used, rows, overflows, spaced = _extent(names), set[int](), 0, 0, 0
    for row in body if unnamed else ():
        rows += 1
        used.update(at for at in unnamed if row[at:] and row[at].strip())
        if not named and len(used) == len(names):
            break
        if _extent(row) > named:
            overflows += 1
            spaced += row[named].startswith(" ")
    spilt = separator and named and overflows < rows / 2 and spaced >= overflows / 3
    return {at for at in used if at < named or not spilt}


def read_grid(
    rows: Rows, shown: str, header: bool | None, hints: Sequence[str], separator: str = ""
) -> Stream:
    """The table in `rows`, without its title, its blank rows, or columns that are wholly blank."""
    head = [row for _, row in islice(rows(), SAMPLE_ROWS)]
    names, start = find_header(head, header, hints)

    def body() -> Iterator[tuple[int, Row]]:
        return (item for item in islice(rows(), start, None) if any(map(str.strip, item[1])))

    sample = [row for row in head[start:] if filled(row)] or [r for _, r in islice(body(), 99)]
    names = names or [""] * mode(map(len, sample or [[]]))
    used = _unnamed_in_use((row for _, row in body()), names, separator)
    kept = [n for n, name in enumerate(names) if name.strip() or n in used]
    width = max(kept, default=-1) + 1
    mender = _Mender(shown, separator, width, sample)

    def shaped() -> Iterator[Row]:
        prose = mender.prose if width else 0
        for line, row in body():
            if repeats(row, names):
                continue
            if len(row) != width:
                if _extent(row) > width:
                    row = mender.mend(line, row, prose)
                row = row[:width] + [""] * (width - len(row))
            yield row if len(kept) == width else [row[n] for n in kept]

    return column_names(names[n] for n in kept), shaped()
