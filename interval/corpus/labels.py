"""Which class each row of an incoming file has, however its labels are spelled."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from interval.errors import quote
from interval.files.labels import items
from interval.files.reading import natural
from interval.text.folding import loose, spelling

# Gives the name of the known class that a label means, if there is one.
Find = Callable[[str], str | None]
_NO_LABEL = {"na", "n/a", "#n/a", "<na>", "nan", "null", "-", "--", "–", "—", "?"}
_PERHAPS_NO_LABEL = {"none", "unlabelled", "unlabeled"}  # where the classes are given


@dataclass
class RowLabels:
    of_row: list[str]  # "" where there is none; a name that is no known class stays as it is
    classes: list[str]  # all that occur, each under its commonest spelling
    notes: list[str] = field(default_factory=list)  # what was not taken as written

    def note(self, rows: int, words: str) -> None:
        self.notes += [f"{rows:,} {'row' if rows == 1 else 'rows'} {words}"] * bool(rows)


def read_labels(cells: Sequence[Any], find: Find | None) -> RowLabels:
    """`find` is None while there are no classes, so that the cells decide what they are."""
    known = find or (lambda _: None)
    listed = items(cells, lambda label: known(label) is not None)
    counts = Counter(item for row in listed for item in row)
    blanks = _NO_LABEL | (_PERHAPS_NO_LABEL if find else set())
    missing = [item for item in counts if loose(item) in blanks and not known(item)]
    spellings = defaultdict(list)
    for item, _ in counts.most_common():
        if item not in missing:
            spellings[known(item) or spelling(item)].append(item)
    names = {item: known(item) or each[0] for each in spellings.values() for item in each}
    meant = {row: {names[item] for item in row if item in names} for row in set(listed)}
    of_row = [min(meant[row]) if len(meant[row]) == 1 else "" for row in listed]
    read = RowLabels(of_row, sorted(set(names.values()), key=natural))
    several = sum(len(meant[row]) > 1 for row in listed)
    read.note(several, "with several classes will be left unlabelled.")
    remedy = "will be left unlabelled. Name it among the classes if it is one."
    for item in missing:
        read.note(counts[item], f"with the label {quote(item)} {remedy}")
    return read


def add_rejections(
    read: RowLabels, rejected: Sequence[str], find: Find | None, known: list[str]
) -> None:
    """A text that is not of one class is of the other, where there are just two."""
    denied = read_labels(rejected, find)
    if not known:
        known = read.classes = sorted({*read.classes, *denied.classes}, key=natural)
        known += [f"not {known[0]}"] if len(known) == 1 else []
    other = dict(zip(known, reversed(known), strict=True)) if len(known) == 2 else {}
    read.of_row = [a or other.get(b, "") for a, b in zip(read.of_row, denied.of_row, strict=True)]
    unused = sum(name != "" and name not in other for name in denied.of_row)
    read.note(unused, "will be left unlabelled, since rejecting one class does not name another.")
