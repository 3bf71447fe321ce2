"""Texts: their rows, their words, and reading them from a source."""
