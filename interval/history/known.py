"""The rules that were written or judged. Each has a text, a verdict and a switch, and an event
about one of those leaves the other two as they are."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from interval.history.classes import Classes
from interval.history.events import Event, Judged, Merged, Removed, Switched
from interval.rules import Rule, parse_condition
from interval.rules.binding import can_bind

Key = tuple[str, int]  # a condition's key, and a class's id
_WEAKEST_FIRST = ("no", "never", "written", "usually", "always")


@dataclass(frozen=True)
class KnownRule:
    id: int  # of the event that first gave it
    rule: Rule
    class_id: int
    judged: Judged  # the verdict that stands
    enabled: bool = True

    @property
    def verdict(self) -> str:
        return self.judged.verdict

    @property
    def in_use(self) -> bool:
        return self.enabled and self.verdict != "no"

    @property
    def forbids(self) -> bool:
        return self.verdict == "never"

    @property
    def binds(self) -> bool:
        """Otherwise it guides: the teacher weighs it against all else."""
        return (
            self.enabled and self.verdict in ("always", "never") and can_bind(self.rule.condition)
        )

    def switching(self, on: bool, expert: str) -> Switched:
        condition = str(self.rule.condition)
        return Switched(expert=expert, condition=condition, class_id=self.class_id, on=on)

    def removal(self, expert: str) -> Removed:
        return Removed(expert=expert, condition=str(self.rule.condition), class_id=self.class_id)


def _merged(first: KnownRule, second: KnownRule | None) -> KnownRule:
    """A merge can leave two rules with one condition and class. What held for either part holds for
    the whole, so the one in use stays, or else the one with the stronger verdict."""
    both = filter(None, [first, second])
    return max(both, key=lambda known: (known.in_use, _WEAKEST_FIRST.index(known.verdict)))


def fold(events: Iterable[Event], classes: Classes) -> dict[Key, KnownRule]:
    """The rules that these events leave, oldest first."""
    known: dict[Key, KnownRule] = {}
    then: dict[int, int] = {}  # the class that each merged one had become at the time
    for event in sorted(events, key=lambda event: event.place):
        if isinstance(event, Merged):
            then = {old: event.into if now == event.class_id else now for old, now in then.items()}
            then[event.class_id] = event.into
            for text, class_id in [key for key in known if key[1] == event.class_id]:
                moved = known.pop((text, class_id))
                known[text, event.into] = _merged(moved, known.get((text, event.into)))
        elif isinstance(event, Judged | Switched | Removed):
            condition, now = parse_condition(event.condition), classes.of(event.class_id)
            key = condition.key, then.get(event.class_id, event.class_id)
            before, rule = known.get(key), Rule(condition, now.name)
            if isinstance(event, Judged):
                if before is None:
                    known[key] = KnownRule(event.place, rule, now.id, event)
                elif event.id > before.judged.id:  # a changed answer is newer than its place
                    known[key] = replace(before, rule=rule, judged=event)
            elif before and isinstance(event, Switched):
                known[key] = replace(before, enabled=event.on)
            elif before:
                del known[key]
    return dict(sorted(known.items(), key=lambda pair: pair[1].id))
