"""The files that a project's rows came from."""

from dataclasses import asdict, dataclass, fields

from interval.store import rows
from interval.store.database import Store


@dataclass(frozen=True)
class Batch:
    """The last three say how large the project was before it."""

    id: int  # never used again, unlike a name
    name: str
    texts: int
    digest: str  # of its texts, in any order
    rows: int
    columns: int
    events: int

    @property
    def text_ids(self) -> range:
        return range(self.rows, self.rows + self.texts)


def listed(store: Store) -> list[Batch]:
    """Oldest first. Rows that no batch was recorded for make one of their own."""
    names, saved = [field.name for field in fields(Batch)], store.get("batches", [])
    found = [Batch(*(each.get(name, at) for name in names)) for at, each in enumerate(saved)]
    unlisted = found[0].rows if found else rows.count_rows(store)
    return [Batch(len(saved), "first texts", unlisted, "", 0, 0, 0)] * bool(unlisted) + found


def save(store: Store, batches: list[Batch]) -> None:
    store.set(batches=list(map(asdict, batches)))
