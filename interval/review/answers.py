"""The answers given so far, and those on which experts differ."""

from interval.engine.core import Engine
from interval.engine.revising import is_answer
from interval.project import Project
from interval.review.views import PAGE, Page, View, about_text, in_words, paged
from interval.rules import parse_condition
from interval.rules.wording import Segment
from interval.store import Entry


class Answer(View):
    """About a text, which has an `excerpt`, or about a rule, which has a `sentence`."""

    id: int
    kind: str  # label, audit, rule or skip
    expert: str
    at: float  # Unix time
    query_id: int | None
    label: str | None
    verdict: str | None
    overruled: bool  # a label that is not the text's own now, since other labels outweigh it
    text_id: int | None = None
    excerpt: list[Segment] | None = None
    condition: str | None = None
    sentence: list[Segment] | None = None


class Vote(View):
    expert: str
    label: str


class Disagreement(View):
    text_id: int
    excerpt: list[Segment]
    votes: list[Vote]
    label: str  # the one in use until it is settled


class Disagreements(Page[Disagreement]):
    shared: int  # texts with more than one vote, whether they agree or not


def describe_answer(engine: Engine, entry: Entry) -> Answer:
    state = engine.state()
    label = None if entry.class_id is None else state.classes.of(entry.class_id).name
    about, overruled = {}, False
    if entry.doc is not None:
        about = about_text(engine, entry.doc)
        if entry.kind in ("label", "settle"):
            winner = state.labels.get(entry.doc)
            overruled = label != (winner and state.classes.of(winner.class_id).name)
    elif entry.condition:
        sentence = in_words(engine, parse_condition(entry.condition), label)
        about = {"condition": entry.condition, "sentence": sentence}
    return Answer(
        id=entry.id,
        kind="label" if entry.kind == "settle" else entry.kind,
        expert=entry.expert,
        at=entry.at,
        query_id=entry.query,
        label=label,
        verdict=entry.verdict,
        overruled=overruled,
        **about,
    )


def history(
    project: Project, session: int | None = None, offset: int = 0, limit: int = PAGE
) -> Page[Answer]:
    """The answers that were not undone, newest first: all, or those of one session."""
    engine = project.engine
    entries = reversed(engine.state().live.values())
    found = [entry for entry in entries if session in (None, entry.session) and is_answer(entry)]
    return Page[Answer](**paged(found, offset, limit, lambda e: describe_answer(engine, e)))


def disagreements(project: Project, offset: int = 0, limit: int = PAGE) -> Disagreements:
    """Texts whose standing votes differ. `project.label` settles one."""
    state = project.engine.state()

    def name(entry: Entry) -> str:
        return state.classes.of(entry.class_id).name

    def view(doc: int) -> Disagreement:
        votes = [Vote(expert=vote.expert, label=name(vote)) for vote in shared[doc]]
        label = name(state.labels[doc])
        return Disagreement(**about_text(project.engine, doc), votes=votes, label=label)

    repeated = (doc for doc, votes in state.votes.items() if len(votes) > 1)
    shared = {doc: votes for doc in repeated if len(votes := state.standing(doc)) > 1}
    split = [doc for doc, votes in shared.items() if len(set(map(name, votes))) > 1]
    return Disagreements(**paged(split, offset, limit, view), shared=len(shared))
