"""The files that a project's rows came from, and taking the last of them out again."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from interval.errors import Conflict
from interval.history import events as ev
from interval.history.state import State
from interval.store import Store, rows, sessions


@dataclass(frozen=True)
class Batch:
    """The last four say how large the project was before it."""

    name: str
    texts: int
    digest: str  # of its texts, in any order
    rows: int
    docs: int
    columns: int
    events: int


def digest(keys: Sequence[bytes]) -> str:
    return hashlib.blake2b(b"".join(sorted(keys)), digest_size=12).hexdigest()


def listed(store: Store) -> list[Batch]:
    """Oldest first. Format 1 kept no such list, so its files are not on it."""
    return [Batch(**each) for each in store.get("batches", [])]


def repeated(store: Store, keys: Sequence[bytes]) -> list[str]:
    """A note, if the texts with these identities were added before."""
    own = digest(keys)
    same = [each for each in listed(store) if each.digest == own]
    return [f"These texts are in the project already, from {same[0].name}."] if same else []


def record(store: Store, name: str, keys: Sequence[bytes], last_event: int) -> None:
    """Call it before the rows are added."""
    before = rows.count_rows(store), rows.count_docs(store), len(store.get("columns", []))
    batch = Batch(name, len(keys), digest(keys), *before, last_event)
    store.set(batches=[*store.get("batches", []), asdict(batch)])


def remove_last(store: Store, state: State, first_row: int | None) -> list[ev.Event]:
    """Inside the caller's transaction; returns the events that withdraw what was said of its texts.
    Every other row and doc keeps its number."""
    *kept, last = listed(store) or [None]  # type: ignore[list-item]
    if last is None or not last.rows:
        raise Conflict("No file has been added since the project was made, so none can be removed.")
    if first_row not in (None, last.rows):
        raise Conflict(
            f"Only the file that was added last can be removed, and that is {last.name}."
        )

    def goes(said: ev.Event) -> bool:
        if isinstance(said, ev.Imported | ev.Guessed):
            return said.id > last.events
        return (getattr(said, "doc", None) or 0) >= last.docs

    standing = [*state.others.values(), *(vote for votes in state.votes.values() for vote in votes)]
    events: list[ev.Event] = [ev.Withdrawn(targets=[said.id for said in standing if goes(said)])]
    for function in {each.name: each for each in state.of_kind(ev.FunctionVoted)}.values():
        votes = {
            name: [r for r in voted if r < last.rows] for name, voted in function.votes.items()
        }
        events.append(ev.FunctionVoted(name=function.name, votes=votes))
    sessions.withdraw_queries(store, last.docs)
    rows.truncate(store, last.rows, last.docs)
    store.set(
        batches=list(map(asdict, kept)),
        columns=store.get("columns")[: last.columns],
        revision=store.get("revision") + 1,
    )
    return events
