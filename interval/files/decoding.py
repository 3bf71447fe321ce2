"""Bytes to text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from interval import limits
from interval.errors import IntervalError, quote

SAMPLE_BYTES = 200_000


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
    """The first lines that are not plain ASCII, however far down: only they tell the encoding."""
    sample = bytearray()
    with path.open("rb") as file:
        while len(sample) < SAMPLE_BYTES and (line := file.readline(SAMPLE_BYTES)):
            wide = 4 * line.count(0) > len(line) and bytes(8) not in line  # UTF-16, not padding
            if wide or not line.isascii():
                sample += line
    return bytes(sample)


@dataclass(frozen=True)
class TextFile:
    """A file of text that can be read several times. `shown` names it in messages."""

    path: Path
    shown: str
    encoding: str

    @classmethod
    def open(cls, path: Path, shown: str, encoding: str | None = None) -> "TextFile":
        from chardet import EncodingEra, detect

        encoding = encoding or detect(
            _sample(path), encoding_era=EncodingEra.MODERN_WEB, prefer_superset=True
        ).get("encoding")
        if encoding is None:
            raise IntervalError(f"{shown} is not a file of text. Save it as CSV or as xlsx.")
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
