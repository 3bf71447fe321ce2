"""The things that can be said. Each refers to a text by its doc number, and to a class by its id.

An event is stored under its class's name with its fields as JSON, so changing either needs a
migration.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

OWNER = "owner"
GRADES = ("always", "usually", "no")  # the verdicts on a rule that was offered
# "written" is a rule given without a verdict, and "never" one that forbids a tag.
VERDICTS = (*GRADES, "written", "never")
Ids = int | list[int]  # a text's class or, in a project of tags, all of its tags


@dataclass(frozen=True, kw_only=True)
class Event:
    teaches: ClassVar[bool] = True  # whether it can change the model
    expert: str = OWNER
    id: int = 0  # these two are given by the log
    at: float = 0

    @property
    def place(self) -> int:
        """Where it counts in the order of events."""
        return self.id


@dataclass(frozen=True, kw_only=True)
class Answer(Event):
    """What a person or a program said about a text or a rule. It can be changed or taken back."""

    session: int | None = None
    query: int | None = None
    cost: float = 0
    seconds: float | None = None  # how long it took
    automatic: bool = False  # a program gave it
    original: int | None = None  # of a changed answer: its first version, whose place it keeps
    changed_by: str | None = None
    # Rules that were on offer beside it, and are not offered again: conditions with a class each.
    passed: Sequence[tuple[str, int]] = ()

    @property
    def place(self) -> int:
        return self.original or self.id

    @property
    def author(self) -> str:
        """Who said what it says now."""
        return self.changed_by or self.expert


@dataclass(frozen=True, kw_only=True)
class Labelled(Answer):
    """One expert's vote for a text's class."""

    doc: int
    class_id: Ids


@dataclass(frozen=True, kw_only=True)
class Imported(Labelled):
    """A label that came with the file. It counts until an expert gives one."""

    expert: str = "imported"


@dataclass(frozen=True, kw_only=True)
class Settled(Answer):
    """A label that no vote overturns. With no class, it clears all that was said of the text."""

    doc: int
    class_id: Ids | None = None


@dataclass(frozen=True, kw_only=True)
class Audited(Answer):
    """A label that scores the model and never trains it."""

    teaches = False
    doc: int
    class_id: Ids
    weight: float = 1  # how much likelier a plain random draw would have been to pick this text
    batch: int | None = None  # the id of the one that it was drawn from, if not from all


@dataclass(frozen=True, kw_only=True)
class Skipped(Answer):
    teaches = False
    doc: int | None = None
    condition: str | None = None
    audit: bool = False  # whether an audit asked


@dataclass(frozen=True, kw_only=True)
class Exemplified(Answer):
    """A text that was typed as an example of a class. It need not be among the project's."""

    text: str
    class_id: int


@dataclass(frozen=True, kw_only=True)
class Guessed(Event):
    """Classes that another system gave to docs. They are hints, and never labels."""

    docs: list[int]
    class_ids: list[Ids]


@dataclass(frozen=True, kw_only=True)
class Judged(Answer):
    """A verdict on a rule, which is known from then on."""

    condition: str
    class_id: int
    verdict: str
    offered: int | None = None  # the class that the query proposed, if she did not edit the rule
    asked: str | None = None  # the query's condition, if she did


@dataclass(frozen=True, kw_only=True)
class Unexplained(Answer):
    """None of the phrases on offer decided the text's class. That rejects no rule."""

    teaches = False
    doc: int
    class_id: int


@dataclass(frozen=True, kw_only=True)
class Switched(Event):
    condition: str
    class_id: int
    on: bool


@dataclass(frozen=True, kw_only=True)
class Removed(Event):
    """A rule is no longer known."""

    condition: str
    class_id: int


@dataclass(frozen=True, kw_only=True)
class FunctionVoted(Event):
    """The rows for which a Python labelling function gave each of its outcomes."""

    name: str
    votes: dict[str, list[int]]


@dataclass(frozen=True, kw_only=True)
class ClassNamed(Event):
    class_id: int
    name: str
    description: str


@dataclass(frozen=True, kw_only=True)
class Merged(Event):
    class_id: int
    into: int


@dataclass(frozen=True, kw_only=True)
class CatchAllChosen(Event):
    """Which class is for anything else, if any. Until this is said, it goes by their names."""

    class_id: int | None = None


@dataclass(frozen=True, kw_only=True)
class TagsChosen(Event):
    """A text may have any number of the classes. This is said first, or not at all."""


@dataclass(frozen=True, kw_only=True)
class PointChosen(Event):
    """The operating point: a class with the share of it to catch, and the confidence under which a
    text goes to a person."""

    class_id: int | None = None
    recall: float | None = None
    review_below: float | None = None


@dataclass(frozen=True, kw_only=True)
class RecipeChosen(Event):
    recipe: str


@dataclass(frozen=True, kw_only=True)
class Undone(Event):
    """The answer with the id `target` no longer counts."""

    target: int


@dataclass(frozen=True, kw_only=True)
class Withdrawn(Event):
    """Texts were removed, and so these events about them no longer count. Later docs and rows move
    up, and events from here on use those numbers."""

    targets: list[int]
    docs: Sequence[Sequence[int]] = ()  # the start and stop of each run that is gone
    rows: Sequence[int] = (0, 0)


Label = Labelled | Settled | Audited


def source_of(label: Label) -> str:
    """Where a given label came from."""
    if label.automatic:
        return "automatic"
    return {Imported: "imported", Audited: "audit"}.get(type(label), "expert")
