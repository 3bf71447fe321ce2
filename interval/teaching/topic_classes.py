"""Making classes of topics. Each gives its phrases to a description, and its typical texts as
examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from interval import limits
from interval.errors import IntervalError, quote
from interval.features.encoder import READ_CHARACTERS
from interval.history import events as ev
from interval.history.catch_all import recognise_catch_all
from interval.history.classes import Class, Classes
from interval.teaching import choices
from interval.teaching.snapshot import Snapshot

_PHRASES = 12  # in a description, which should fit on a line or two
_OTHER = ("other", "anything else")


@dataclass(frozen=True)
class Choice:
    """What is taken from a topic. A `Topic` itself will do."""

    phrases: Sequence[str]
    example_ids: Sequence[int]


def naming(now: Snapshot, chosen: Mapping[Any, Any], ignored: Any) -> list[ev.Event]:
    """The events that put topics in classes, new or known, and the `ignored` ones in none."""
    classes, tagged = now.state.classes, now.state.classes.task.multi_label
    events: list[ev.Event] = []
    given: dict[int, list[Class]] = {}  # by doc

    def add(name: object, description: str) -> Class:
        nonlocal classes
        (named,) = classes.additions([(name, description)])
        classes = classes.after(named)
        events.append(named)
        return classes.of(named.class_id)

    def take(topics: list[Choice], own: list[Class]) -> None:
        for doc in (now.corpus.doc(row) for topic in topics for row in topic.example_ids):
            if given.setdefault(doc, own) != own:
                raise IntervalError("A topic was given to two classes. Choose one for each.")

    for name, topics in ((name, _listed(each)) for name, each in chosen.items()):
        take(topics, [classes.find(name) or add(name, _description(classes, name, topics))])
    if ignored := _listed(ignored):
        other = [] if tagged else [classes.catch_all or classes.find(_OTHER[0]) or add(*_OTHER)]
        events += [
            classes.choosing_catch_all(each.id) for each in other if each != classes.catch_all
        ]
        take(ignored, other)
    state = now.state.after(events) if events else now.state
    for doc, own in given.items():
        if doc in state.by_people or doc in state.tests:
            continue  # what she said of that very text holds
        if tagged and own:  # a label would say that it has no other tag
            text = "".join(c if c.isprintable() else " " for c in now.corpus.texts[doc])
            events += choices.exemplifying(state, text[:READ_CHARACTERS], own[0].id, ev.OWNER)
        else:
            events.append(ev.Labelled(doc=doc, class_id=own[0].id if own else []))
    return events


def _listed(topics: Any) -> list[Choice]:
    found = list(topics) if isinstance(topics, list | tuple) else [topics]
    if stray := [each for each in found if not hasattr(each, "example_ids")]:
        raise IntervalError(f"{quote(stray[0])} is not a topic. Give some of project.topics().")
    return found


def _description(classes: Classes, name: object, topics: list[Choice]) -> str:
    wanted = not (classes.task.multi_label or classes.catch_all)
    if wanted and recognise_catch_all([(str(name), "")]) is not None:
        return _OTHER[1]
    by_rank = chain(*zip_longest(*(topic.phrases for topic in topics)))
    phrases = list(dict.fromkeys(filter(None, by_rank)))[:_PHRASES]
    # The teacher reads a description in place of the name, which often says the most.
    said = f"about {str(name).replace('_', ' ')}: {', '.join(phrases)}" if phrases else ""
    return said[: limits.DESCRIPTION_CHARACTERS]
