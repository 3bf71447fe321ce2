"""The stated limits on input. docs/promises.md lists them for users."""

from interval.errors import TooLarge

UPLOAD_BYTES = 500_000_000
WORKBOOK_BYTES = 1_000_000_000  # unpacked
REQUEST_BYTES = 10_000_000
TEXT_CHARACTERS = 200_000
HTML_TAGS = 20_000  # in one text: parsing takes time in the square of their depth
EXAMPLES = 1_000  # that were typed; more belong in a file of labelled texts
CLASSES = 1_000
TOPICS = 200
NAME_CHARACTERS = 200
DESCRIPTION_CHARACTERS = 1_000
RULE_CHARACTERS = 4_000
RULE_DEPTH = 20
BUDGET = 1_000_000


def check(what: str, size: float, limit: int, unit: str, remedy: str) -> None:
    """Refuse `what` if its size is past the limit."""
    if size > limit:
        raise TooLarge(f"{what} has {size:,.0f} {unit}; the limit is {limit:,}. {remedy}")
