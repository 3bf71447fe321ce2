"""Writing a file or folder so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from interval.errors import Unavailable, quote


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft path beside `target`, and move it into place if the block succeeds."""
    final = Path(target).resolve()
    draft = final.with_name(f".{final.name[:100]}.{secrets.token_hex(4)}.draft")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        for file in draft.rglob("*") if draft.is_dir() else [draft]:
            if file.is_file():
                with file.open("rb+") as handle:
                    os.fsync(handle.fileno())
        _move(draft, final)
    except OSError as error:
        raise Unavailable(
            f"Cannot write {quote(str(target))}: {error.strerror or error}. "
            "Check the path, its permissions and the free disk space."
        ) from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()


def _move(draft: Path, final: Path) -> None:
    if not (draft.is_dir() and final.is_dir()):
        draft.replace(final)
        return
    # No portable call swaps two folders. A crash between these renames leaves both whole.
    previous = final.rename(draft.with_suffix(".previous"))
    try:
        draft.rename(final)
    except OSError:
        previous.rename(final)
        raise
    shutil.rmtree(previous, ignore_errors=True)
