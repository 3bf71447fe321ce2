"""`interval topics`."""

import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from interval.cli import common
from interval.cli.common import say
from interval.errors import IntervalError, quote
from interval.task import in_words

if TYPE_CHECKING:
    from interval.project import Topic

_TOPIC = "A topic is its number, or one of its phrases."


def topics(
    project: common.ProjectFolder,
    name: Annotated[
        list[str] | None,
        Option(metavar="CLASS=TOPIC,…", help=f"Put topics in a class. Repeatable. {_TOPIC}"),
    ] = None,
    ignore: Annotated[
        str | None, Option(metavar="TOPIC,…", help="Put topics under the catch-all.")
    ] = None,
    batch: common.BatchName = None,
    count: Annotated[int | None, Option(help="How many topics to split the texts into.")] = None,
    every: Annotated[bool, Option("--all", help="Also list those that fit a class.")] = False,
    as_json: common.AsJson = False,
) -> None:
    """List the texts' topics, or those that fit no class; or make classes of them."""
    choosing = bool(name or ignore)
    with common.open_project(project) as opened:
        with common.progress_bar("Reading the texts") as progress:
            found = opened.topics(batch, count, not (every or choosing), as_json, progress)
        if choosing:
            chosen: dict[str, list[Topic]] = {}
            for label, sign, listed in (each.rpartition("=") for each in name or ()):
                if not sign:
                    raise IntervalError(f"Write --name {quote(listed)} as CLASS=TOPIC. {_TOPIC}")
                chosen.setdefault(label, []).extend(_meant(found, listed))
            opened.name_topics(chosen, ignored := _meant(found, ignore) if ignore else [])
            for label, own in [*chosen.items(), *[("Ignored", ignored)] * bool(ignored)]:
                say(f"{label}: {' + '.join(topic.name for topic in own)}")
                say(*(f"  - {text[:150]}" for topic in own for text in topic.examples))
            return
    if as_json:
        common.say_json(list(map(asdict, found)))
        return
    for topic in found:
        size = f"{'about ' * topic.estimated}{topic.size:,} texts"
        given = "" if topic.label is None else f", now {in_words(topic.label)}"
        say(f"{topic.id:>7}  {', '.join(topic.phrases[:5]) or topic.name} ({size}{given})")
        say(*(f"           - {text[:150]}" for text in topic.examples))
    same = [*["--batch", batch] * bool(batch), *["--count", count] * bool(count)]
    command = shlex.join(map(str, ["interval", "topics", project, *same, "--name"]))
    say(f"Next: {command} CLASS={found[0].id}" if found else "Every topic has a class. See --all.")


def _meant(found: list["Topic"], listed: str) -> list["Topic"]:
    def one(given: str) -> "Topic":
        phrased = [topic for topic in found if given in topic.phrases]
        phrased.sort(key=lambda topic: topic.phrases.index(given))
        # Topics are finer once there are classes, so an earlier one's text stands for it.
        holding = [topic for topic in found if given in map(str, topic.text_ids)]
        if not (phrased or holding):
            raise IntervalError(f"There is no topic {quote(given)}. List the topics again.")
        return (holding or phrased)[0]

    return [one(each.strip().casefold()) for each in listed.split(",")]
