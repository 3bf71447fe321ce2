"""The rule language: its terms, its text form, its plain words, and matching."""

from interval.rules.language import And, Condition, Not, Or, Predicate, Rule
from interval.rules.parsing import parse_condition, parse_rule

__all__ = ["And", "Condition", "Not", "Or", "Predicate", "Rule", "parse_condition", "parse_rule"]
