"""The errors that a user can cause."""

import difflib
from collections.abc import Iterable


class IntervalError(Exception):
    """A mistake that the user can mend. The message names the bad value and the remedy."""


class NotFound(IntervalError):
    """The session, query, text or answer asked for does not exist."""


class Conflict(IntervalError):
    """The request was sound, but the project has moved on or is not ready for it."""


class TooLarge(IntervalError):
    """The input is past one of the stated limits."""


class Unavailable(IntervalError):
    """The disk, a download or a background job failed. Trying again later may work."""


class Notice(UserWarning):
    """Something in the input was not taken as written, and she should know."""


class Ambiguous(IntervalError):
    """The input can be read in several ways. `choices` names them."""

    question = ""

    def __init__(self, choices: Iterable[str], about: str = "") -> None:
        self.choices, self.about = list(choices), about
        super().__init__(self.choices, about)

    def __str__(self) -> str:
        return f"{self.question.format(self.about)}: {listed(self.choices)}."


class AmbiguousSheet(Ambiguous):
    question = "{} has data on several sheets. Name one of them"


def listed(names: list[str]) -> str:
    return ", ".join(map(quote, names[:20])) + (", …" if names[20:] else "")


def quote(value: object) -> str:
    """A value as it should appear in a one-line message: short, with control characters escaped."""
    shown = repr(value)
    return shown if len(shown) <= 80 else f"{shown[:70]}…{shown[-5:]}"


def unknown(what: str, value: object, choices: Iterable[str]) -> IntervalError:
    """The error for a name that is not among `choices`, with the nearest ones first."""
    names = list(choices)
    near = difflib.get_close_matches(str(value)[:200], names, n=3)
    ordered = near + [name for name in names if name not in near]
    remedy = f"Use one of: {listed(ordered)}." if names else "There are none to choose from."
    return IntervalError(f"Unknown {what} {quote(value)}. {remedy}")
