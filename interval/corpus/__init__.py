"""Texts: their rows, their words in bulk, and reading them from a source."""
