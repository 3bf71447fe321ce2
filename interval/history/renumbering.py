"""When texts are removed, later ones move up. Earlier events are read with the new numbers."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

from interval.history import events as ev


def renumbering(removal: ev.Withdrawn) -> Callable[[ev.Event], ev.Event]:
    """A function from an event that outlasts the removal to what it says afterwards."""
    stops = [stop for _, stop in removal.docs]
    gone = [0, *accumulate(stop - start for start, stop in removal.docs)]
    start, stop = removal.rows

    def doc(old: int) -> int:
        return old - gone[bisect_right(stops, old)]

    def rows(old: list[int]) -> list[int]:
        return [row - (stop - start) * (row >= stop) for row in old if not start <= row < stop]

    def renumbered(event: ev.Event) -> ev.Event:
        if isinstance(event, ev.Guessed):
            return replace(event, docs=list(map(doc, event.docs)))
        if isinstance(event, ev.FunctionVoted):
            return replace(event, votes={name: rows(own) for name, own in event.votes.items()})
        if isinstance(event, ev.Label | ev.Skipped | ev.Unexplained) and event.doc is not None:
            return replace(event, doc=doc(event.doc))
        return event

    return renumbered
