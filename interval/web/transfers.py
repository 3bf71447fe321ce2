"""Files on their way in and out. A request never chooses a path, and none outlives its request."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, TypeVar

from flask import current_app, request, send_file
from werkzeug import Response
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge

from interval import limits
from interval.errors import IntervalError, Unavailable, quote

F = TypeVar("F", bound=Callable[..., Any])


def takes_file(view: F) -> F:
    view.takes_file = True  # type: ignore[attr-defined]
    return view


def limit() -> int:
    """On the size of this request's body."""
    uploads = hasattr(current_app.view_functions.get(request.endpoint or ""), "takes_file")
    return limits.UPLOAD_BYTES if uploads else limits.REQUEST_BYTES


def enforce_limit() -> None:
    request.max_content_length = limit()
    if (request.content_length or 0) > limit():
        raise RequestEntityTooLarge


@contextmanager
def _scratch() -> Iterator[Path]:
    try:
        with TemporaryDirectory(prefix="interval-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise Unavailable(f"Cannot keep a temporary file: {error}. Free some disk.") from error


@contextmanager
def received(upload: FileStorage) -> Iterator[tuple[Path, str]]:
    """An upload on disk, and the name that its sender gave it, which is only ever shown."""
    if not isinstance(upload, FileStorage):
        raise IntervalError("The field 'file' is not a file. Send it as one, with a file name.")
    name = (upload.filename or "").replace("\\", "/").rpartition("/")[2][-200:] or "upload"
    with _scratch() as folder:
        file = folder / "upload"
        upload.save(file)
        try:
            yield file, name
        except IntervalError as error:
            if (ours := quote(str(file))) not in str(error):
                raise
            raise IntervalError(str(error).replace(ours, quote(name))) from None


def download(name: str, write: Callable[[Path], object]) -> Response:
    """Send the file that `write` puts at the path that it is given."""
    with _scratch() as folder:
        write(folder / name)
        # This copy has no name, and so vanishes when it is closed, however the download ends.
        copy = TemporaryFile()  # noqa: SIM115
        with (folder / name).open("rb") as written:
            shutil.copyfileobj(written, copy)
    size = copy.seek(0, os.SEEK_END)
    copy.seek(0)
    response = send_file(copy, as_attachment=True, download_name=name, conditional=False)
    response.content_length = size
    return response
