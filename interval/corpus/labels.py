"""Which class each row of an incoming file has, however its labels are spelled."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from interval.errors import quote
from interval.files.cells import as_text, plain
from interval.files.labels import items, says_none
from interval.files.reading import natural
from interval.task import Label, Tags
from interval.text.folding import loose, spelling

# Gives the name of the known class that a label means, if there is one.
Find = Callable[[str], str | None]
_NO_LABEL = {"na", "n/a", "#n/a", "<na>", "nan", "null", "-", "--", "–", "—", "?"}
_PERHAPS_NO_LABEL = {"none", "unlabelled", "unlabeled"}  # where the classes are given
_NO_TAG = {"none", "no tag", "no tags"}


@dataclass
class RowLabels:
    # "" where there is none, which is not to have no tags. An unknown name stays as it is.
    of_row: list[Label]
    classes: list[str]  # all that occur, each under its commonest spelling
    several: int = 0  # rows that name more than one class
    notes: list[str] = field(default_factory=list)  # what was not taken as written

    def note(self, rows: int, words: str) -> None:
        self.notes += [f"{rows:,} {'row' if rows == 1 else 'rows'} {words}"] * bool(rows)


def read_labels(cells: Sequence[Any], find: Find | None, tagged: bool = False) -> RowLabels:
    """`find` is None while there are no classes, so that the cells decide what they are."""
    known = find or (lambda _: None)
    listed = items(cells, lambda label: known(label) is not None, tagged)
    counts = Counter(item for row in listed for item in row)
    blanks = _NO_LABEL | (_PERHAPS_NO_LABEL if find else set())
    none = {item for item in counts if tagged and loose(item) in _NO_TAG and not known(item)}
    missing = [i for i in counts if loose(i) in blanks and not known(i) and i not in none]
    spellings = defaultdict(list)
    for item, _ in counts.most_common():
        if item not in missing and item not in none:
            spellings[known(item) or spelling(item)].append(item)
    names = {item: known(item) or each[0] for each in spellings.values() for item in each}
    meant = {row: Tags(names[item] for item in row if item in names) for row in set(listed)}

    def label(row: tuple[str, ...], cell: Any) -> Label:
        if tagged:
            return meant[row] if meant[row] or none.intersection(row) or says_none(cell) else ""
        return meant[row][0] if len(meant[row]) == 1 else ""

    several = sum(len(meant[row]) > 1 for row in listed)
    of_row = list(map(label, listed, cells))
    read = RowLabels(of_row, sorted(set(names.values()), key=natural), several)
    remedy = "To keep them, start a project of tags."
    read.note(several * (not tagged), f"with several classes will be left unlabelled. {remedy}")
    remedy = "will be left unlabelled. Name it among the classes if it is one."
    for item in missing:
        read.note(counts[item], f"with the label {quote(item)} {remedy}")
    return read


def fill_blanks(read: RowLabels, cells: Sequence[Any], is_none: bool | None) -> None:
    """Say which blank cells mean that a text has no tag, rather than that nobody has looked. Unless
    that is given, those do that lie among rows of which most have tags."""
    given = [at for at, label in enumerate(read.of_row) if label != ""]
    blank = [at for at, cell in enumerate(cells) if not as_text(plain(cell)).strip()]
    filled = blank if is_none else []
    if is_none is None and given:
        spelt_out = any(read.of_row[at] == [] for at in given)
        among = [at for at in blank if at < given[-1]]
        # A file may happen to end with some; a long run of them is where the labelling stopped.
        by_chance = (len(among) / (given[-1] + 1)) ** (len(blank) - len(among)) > 1e-3
        filled = [] if spelt_out or len(among) > len(given) else blank if by_chance else among
        read.note(len(filled), "with a blank cell will count as having no tag.")
        read.note(len(blank) - len(filled), "with a blank cell will be left unlabelled.")
    for at in filled:
        read.of_row[at] = Tags()


def add_rejections(
    read: RowLabels, rejected: Sequence[str], find: Find | None, known: list[str]
) -> None:
    """A text that is not of one class is of the other, where there are just two."""
    denied = read_labels(rejected, find)
    if not known:
        known = read.classes = sorted({*read.classes, *denied.classes}, key=natural)
        known += [f"not {known[0]}"] if len(known) == 1 else []
    other: dict[Label, str] = (
        dict(zip(known, reversed(known), strict=True)) if len(known) == 2 else {}
    )
    read.of_row = [a or other.get(b, "") for a, b in zip(read.of_row, denied.of_row, strict=True)]
    unused = sum(name != "" and name not in other for name in denied.of_row)
    read.note(unused, "will be left unlabelled, since rejecting one class does not name another.")
