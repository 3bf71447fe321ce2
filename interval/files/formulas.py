"""Keeping a text in a CSV file from being run as a formula by a spreadsheet."""

import re

# Texts that already start with apostrophes get one more, so that reading can undo it exactly.
_RISKY = re.compile(r"'*(?:[\t\r]|\s*[-+=@＝＋－＠])")
_NUMBER = re.compile(r"[-+](?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?")


def escape(cell: str) -> str:
    """The cell with an apostrophe before it, if it would otherwise be a formula."""
    return f"'{cell}" if _RISKY.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unescape(cell: str) -> str:
    """The cell that `escape` was given."""
    return cell[1:] if cell[:1] == "'" and escape(cell[1:]) == cell else cell
