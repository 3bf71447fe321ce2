"""`interval batches` and `interval remove`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from interval.cli import common
from interval.cli.common import say

if TYPE_CHECKING:
    from interval.review import Shift


def batches(
    project: common.ProjectFolder,
    batch: Annotated[str | None, Argument(help="Say how this one differs.")] = None,
    as_json: common.AsJson = False,
) -> None:
    """List the files that were added, or say how one differs from what was taught."""
    from interval import review

    with common.open_project(project) as opened:
        if batch is not None:
            shift = review.shift(opened, batch)
            common.say_json(asdict(shift)) if as_json else show_shift(shift)
            return
        rows = review.batch_report(opened)
    if as_json:
        common.say_json(list(map(asdict, rows)))
        return
    listed = [[each.name, f"{each.texts:,}", each.first_id, each.answers] for each in rows]
    common.say_table([["Batch", "Texts", "First id", "Answers"], *listed])


def show_shift(shift: "Shift") -> None:
    say(shift, *(f"  - {text[:150]}" for text in shift.examples))


def remove(
    project: common.ProjectFolder,
    batch: Annotated[str, Argument(help="Its name, from 'interval batches'.")],
) -> None:
    """Take a batch out again, with the answers about texts that only it has."""
    with common.open_project(project) as opened:
        opened.remove_batch(gone := opened.batch(batch))
    say(f"Removed the {gone.texts:,} texts of {gone.name}.")
