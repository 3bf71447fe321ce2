"""`interval decide`."""

from typing import Annotated

from typer import Option

from interval.cli import common
from interval.cli.common import say


def decide(
    project: common.ProjectFolder,
    catch: Annotated[str | None, Option(help="A class that must not be missed.")] = None,
    recall: Annotated[float | None, Option(help="The share of it to catch, such as 0.9.")] = None,
    review_below: Annotated[
        float | None, Option(help="Mark texts with less confidence for a person, such as 0.8.")
    ] = None,
    reset: Annotated[bool, Option("--reset", help="Go back to the likeliest class.")] = False,
) -> None:
    """Show what each operating point would bring, or choose one."""
    from interval.review import trade_offs

    with common.open_project(project) as opened:
        if reset or recall is not None or review_below is not None:
            opened.choose_operating_point(catch, recall, review_below)
        offered = trade_offs(opened, catch)
    say("By the model's own estimate:")
    for each in offered.catching:
        flagged = f"{each.flagged:.1%} of all texts get it, {each.precision:.0%} of those rightly"
        say(f"  catch {each.recall:.0%} of {offered.label}: {flagged}")
    for step in offered.reviewing:
        rest = f", and {step.accuracy:.1%} of the rest are right" if step.accuracy else ""
        say(f"  review below {step.below:.0%}: {step.sent:.1%} go to a person{rest}")
    say(f"Chosen: {offered.chosen}")
