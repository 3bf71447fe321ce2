"""The answers given so far, and those on which experts differ."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from interval.history import events as ev
from interval.project import Project
from interval.review.paging import PAGE, Page
from interval.rules import parse_condition, wording
from interval.rules.wording import Segment
from interval.teaching.snapshot import Snapshot

_KINDS = {
    ev.Audited: "audit",
    ev.Judged: "rule",
    ev.Unexplained: "none",
    ev.Skipped: "skip",
    ev.Exemplified: "example",
}


@dataclass(frozen=True)
class Answer:
    """About a text, which has an `excerpt`, or about a rule, which has a `sentence`."""

    id: int
    kind: str  # label, audit, example, rule, skip, or none: no phrase on offer decided the text
    expert: str
    changed_by: str | None  # who last changed it; what it says now is theirs
    at: float  # Unix time
    query_id: int | None
    label: str | list[str] | None = None
    class_id: int | list[int] | None = None
    verdict: str | None = None
    overruled: bool = False  # other answers outweigh it, or have replaced it
    text_id: int | None = None
    excerpt: list[Segment] | None = None
    condition: str | None = None
    sentence: list[Segment] | None = None


@dataclass(frozen=True)
class Disagreement:
    text_id: int
    excerpt: list[Segment]
    votes: list[Answer]
    label: str | list[str]  # the one in use until it is settled


@dataclass(frozen=True)
class Disagreements(Page[Disagreement]):
    shared: int  # texts with more than one vote, whether they agree or not


def describe_answer(now: Snapshot, said: ev.Answer) -> Answer:
    state = now.state
    about: dict[str, Any] = {}
    if isinstance(said, ev.Label | ev.Judged | ev.Exemplified) and said.class_id is not None:
        about = {"label": state.name(said), "class_id": state.classes.ids(said.class_id)}
    if isinstance(said, ev.Label | ev.Skipped | ev.Unexplained) and said.doc is not None:
        about |= now.excerpt(said.doc)
    elif isinstance(said, ev.Exemplified):
        about["excerpt"] = wording.marked(said.text, [])
    elif isinstance(said, ev.Judged | ev.Skipped) and said.condition:
        forbids = getattr(said, "verdict", None) == "never"
        sentence = now.sentence(parse_condition(said.condition), about.get("label"), forbids)
        about |= {"condition": said.condition, "sentence": sentence}
    if isinstance(said, ev.Judged):
        known = state.rule_of(said)
        about |= {"verdict": said.verdict, "overruled": not known or known.verdict != said.verdict}
    elif isinstance(said, ev.Label):
        winner = state.labels.get(said.doc) or state.audited.get(said.doc)
        about["overruled"] = about.get("label") != (winner and state.name(winner))
    kind = _KINDS.get(type(said), "label")
    return Answer(said.id, kind, said.expert, said.changed_by, said.at, said.query, **about)


def history(
    project: Project, session: int | None = None, offset: int = 0, limit: int = PAGE
) -> Page[Answer]:
    """The answers that were not undone, newest first: all, or those of one session."""
    now = project.current.snapshot()
    found = [said for said in reversed(now.state.given.values()) if session in (None, said.session)]
    return Page.of(found, offset, limit, partial(describe_answer, now))


def disagreements(project: Project, offset: int = 0, limit: int = PAGE) -> Disagreements:
    """Texts whose standing votes differ. `project.label` settles one."""
    now = project.current.snapshot()
    state = now.state

    def view(doc: int) -> Disagreement:
        votes = [describe_answer(now, vote) for vote in shared[doc]]
        return Disagreement(**now.excerpt(doc), votes=votes, label=state.name(state.labels[doc]))

    repeated = (doc for doc, votes in state.votes.items() if len(votes) > 1)
    shared = {doc: votes for doc in repeated if len(votes := state.standing(doc)) > 1}
    split = [doc for doc, votes in shared.items() if len(set(map(state.name, votes))) > 1]
    return Disagreements.of(split, offset, limit, view, shared=len(shared))
