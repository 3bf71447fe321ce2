"""Writing a file or folder so that it appears whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from interval.errors import Unavailable, quote


@contextmanager
def replacing(target: str | os.PathLike[str], durable: bool = True) -> Iterator[Path]:
    """Yield a draft path beside `target`, and move it into place if the block succeeds. One
    that is `durable` is on the disk by then."""
    final = Path(target).resolve()
    draft = final.with_name(f".{final.name[:100]}.{secrets.token_hex(4)}.draft")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        for path in [*draft.rglob("*"), draft] if durable else ():
            _flush(path)
        _move(draft, final)
        if durable:
            _flush(final.parent)  # or a power cut could undo the rename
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


def _flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    # Windows and some network drives cannot flush a folder.
    with suppress(*[OSError] * path.is_dir()):
        handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(handle)
            if sys.platform == "darwin":  # there, fsync stops at the drive's own cache
                import fcntl

                with suppress(OSError):
                    fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
        finally:
            os.close(handle)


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
