"""Read-only views of a project, as plain data: its rules, texts, answers and progress."""

from interval.review.doubts import doubted_descriptions, doubted_labels
from interval.review.drafts import try_rule
from interval.review.explorer import Explorer
from interval.review.given import disagreements, history
from interval.review.learning_curve import progress
from interval.review.paging import Page
from interval.review.rule_report import rule_report
from interval.review.trade_offs import trade_offs
from interval.students.explaining import TextExplanation

__all__ = [
    "Explorer",
    "Page",
    "TextExplanation",
    "disagreements",
    "doubted_descriptions",
    "doubted_labels",
    "history",
    "progress",
    "rule_report",
    "trade_offs",
    "try_rule",
]
