"""Read-only views of a project: its rules, texts, answers and progress."""

from interval.review.answers import disagreements, history
from interval.review.doubts import doubted_labels
from interval.review.explorer import Explorer
from interval.review.learning_curve import progress
from interval.review.rule_report import rule_report
from interval.review.views import Page

__all__ = [
    "Explorer",
    "Page",
    "disagreements",
    "doubted_labels",
    "history",
    "progress",
    "rule_report",
]
