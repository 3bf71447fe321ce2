"""Bytes to text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from interval import limits
from interval.errors import IntervalError, quote

SAMPLE_BYTES = 1 << 20
# What spreadsheets and editors save in. The rest of Python's codecs only add wrong guesses.
_ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "cp949", "cp950", "gb18030", "latin_1"),
]


@contextmanager
def readable(shown: str) -> Iterator[None]:
    """Report a file that is missing or cannot be opened."""
    try:
        yield
    except OSError as error:
        raise IntervalError(
            f"Cannot read {shown}: {error.strerror or error}. Give the path of a local file."
        ) from error


def existing(path: str | os.PathLike[str]) -> tuple[Path, str]:
    """A local path, and its name for messages."""
    shown = quote(os.fspath(path))
    try:
        with readable(shown):
            os.stat(found := os.path.expanduser(path))  # noqa: PTH111, PTH116 - Path("") is "."
    except ValueError:
        raise IntervalError(f"{shown} is not a path. Give the path of a local file.") from None
    return Path(found).absolute(), shown


def _sample(path: Path) -> bytes:
    """The first stretch of the file that is not plain ASCII, ending on a whole character."""
    with path.open("rb") as file:
        while (block := file.read(SAMPLE_BYTES)) and block.isascii() and b"\0" not in block:
            pass
        rest = file.read(SAMPLE_BYTES)
    # No encoding follows a byte below "0" with more of its character, at a multiple of four.
    return block + rest[: next((n + 1 for n in range(3, len(rest), 4) if rest[n] < 48), None)]


@dataclass(frozen=True)
class TextFile:
    """A file of text that can be read several times. `shown` names it in messages."""

    path: Path
    shown: str
    encoding: str

    @classmethod
    def open(cls, path: Path, shown: str, encoding: str | None = None) -> "TextFile":
        from charset_normalizer import from_bytes

        if encoding is None:
            match = from_bytes(_sample(path), cp_isolation=_ENCODINGS).best()
            if match is None:
                raise IntervalError(
                    f"{shown} is not text in a known encoding. Save it as UTF-8 CSV or as xlsx."
                )
            encoding = match.encoding
        return cls(path, shown, encoding)

    def lines(self) -> Iterator[str]:
        """The lines with their ends as saved, and without a byte-order mark."""
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                if first := file.readline().removeprefix("\ufeff"):
                    yield first
                yield from file
        except LookupError:
            raise IntervalError(
                f"Unknown encoding {quote(self.encoding)}. Use one such as utf-8 or cp1252."
            ) from None
        except UnicodeError as error:
            bad = error.object[error.start :][:20] if isinstance(error, UnicodeDecodeError) else b""
            raise IntervalError(
                f"{self.shown} is not all {self.encoding} text: see the bytes {quote(bad)}. "
                "Save it as UTF-8, or name its encoding."
            ) from None

    def text(self) -> str:
        """The whole text, with \\n line ends."""
        return "".join(self.lines()).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a small file, such as one of rules or classes, with \\n line ends."""
    found, shown = existing(path)
    with readable(shown):
        limits.check(shown, found.stat().st_size, limits.REQUEST_BYTES, "bytes", "Split it up.")
        return TextFile.open(found, shown).text()
