"""What each operating point is expected to bring, for choosing one."""

from dataclasses import dataclass

from interval.project import Name, Project
from interval.students.operating import Catching, OperatingPoint, Reviewing
from interval.teaching.jobs import one_core
from interval.teaching.training import chosen_point, rehearse

_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class TradeOffs:
    """The model's own estimates, on the project's texts."""

    chosen: OperatingPoint
    label: str  # the class that `catching` is about
    catching: list[Catching]
    reviewing: list[Reviewing]
    partial: bool  # they rest on the texts indexed so far


def trade_offs(project: Project, catch: Name | None = None) -> TradeOffs:
    """For catching one class: by default the one chosen, or else the rarest."""
    project.current.ready()
    now = project.current.whole_fit()
    with one_core:
        point = chosen_point(now, now.fit)
        rehearsal, names = rehearse(now, now.fit), sorted(now.fit.evidence.classes)
    label = point.catch or names[rehearsal.truth.sum(0).argmin()]
    label = label if catch is None else now.state.classes.named(catch).name
    catching = [rehearsal.catching(names.index(label), level) for level in _LEVELS]
    return TradeOffs(point, label, catching, list(map(rehearsal.reviewing, _LEVELS)), now.partial)
