"""Read-only views of a project, as plain data: its rules, texts, answers and progress."""

from interval.review.batch_report import batch_report, shift
from interval.review.comparison import compare
from interval.review.doubts import doubted_descriptions, doubted_labels
from interval.review.drafts import try_rule
from interval.review.explorer import Explorer
from interval.review.given import disagreements, history
from interval.review.learning_curve import progress
from interval.review.paging import Page
from interval.review.rule_report import rule_report
from interval.review.trade_offs import trade_offs
from interval.students.explaining import TextExplanation
from interval.students.shift import Shift

__all__ = [
    "Explorer",
    "Page",
    "Shift",
    "TextExplanation",
    "batch_report",
    "compare",
    "disagreements",
    "doubted_descriptions",
    "doubted_labels",
    "history",
    "progress",
    "rule_report",
    "shift",
    "trade_offs",
    "try_rule",
]
