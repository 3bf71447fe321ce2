"""A project's batches, and how each differs from what was taught."""

from dataclasses import dataclass

import numpy as np

from interval import tuning
from interval.project import Project
from interval.students.shift import Shift, Tally
from interval.teaching.batches import own_docs


@dataclass(frozen=True)
class BatchRow:
    id: int
    name: str
    texts: int
    first_id: int  # of its texts
    removable: bool
    answers: int  # that removing it would take back


def batch_report(project: Project) -> list[BatchRow]:
    """Oldest first."""
    now, report = project.current.snapshot(), []
    answered = [
        doc for each in now.state.given.values() if (doc := getattr(each, "doc", None)) is not None
    ]
    for each in (batches := now.corpus.batches):
        answers = int(own_docs(now.corpus.of_row, each)[answered].sum())
        report.append(
            BatchRow(each.id, each.name, each.texts, each.rows, len(batches) > 1, answers)
        )
    return report


def shift(project: Project, batch: str | int) -> Shift:
    """How much of a batch is unlike anything taught, and how the class shares moved in it."""
    project.batch(batch)  # a wrong name must not wait for training
    now = project.current.trained()
    corpus, own = now.corpus, project.batch(batch).text_ids
    rows = np.flatnonzero(~corpus.blank[corpus.of_row[own]]) + own.start
    counted = np.random.default_rng(0).permutation(rows)[: tuning.SAMPLE]
    seen = Tally().count(now.decide(counted, False).labels)
    return now.model.shift_of(seen.draw(corpus.read(corpus.of_row[counted].tolist())))
