"""Scoring a model against a file, and a way of teaching with a simulated expert."""

from interval.evaluation.report import evaluate

__all__ = ["evaluate"]
