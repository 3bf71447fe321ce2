"""Teach a text classifier with a few minutes of an expert's time."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from interval.errors import IntervalError

if TYPE_CHECKING:
    from interval.evaluation.simulate import simulate
    from interval.project import Project
    from interval.rules import Rule, parse_rule
    from interval.students.export import load
    from interval.students.model import Model
    from interval.teaching.queries import Query
    from interval.teaching.session import Session

__all__ = [
    "IntervalError",
    "Model",
    "Project",
    "Query",
    "Rule",
    "Session",
    "load",
    "parse_rule",
    "simulate",
]

# Imported on first use, so that `import interval` is instant and a model loads no teaching code.
_HOMES = {
    "Model": "students.model",
    "Project": "project",
    "Query": "teaching.queries",
    "Rule": "rules",
    "Session": "teaching.session",
    "load": "students.export",
    "parse_rule": "rules",
    "simulate": "evaluation.simulate",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'interval' has no attribute {name!r}")
    return getattr(import_module(f"interval.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
