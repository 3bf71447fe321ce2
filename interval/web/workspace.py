"""What a server serves: a project, the empty folder for one, or an exported model."""

import threading
from functools import cached_property
from pathlib import Path

from flask import current_app

from interval.engine.importing import require_vacant
from interval.errors import Conflict, IntervalError, quote
from interval.learning import export
from interval.learning.model import Model
from interval.project import Project
from interval.review import Explorer
from interval.store import FILE, Store


class Workspace:
    """All lasting state is in the folder, so any number of processes may serve it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.is_model = export.is_model(self.folder)
        self._opened: tuple[Project, Explorer] | None = None
        self._opening = threading.Lock()
        if self.has_project:
            Store(self.folder / FILE).close()  # refuse a damaged or newer one before listening
        elif not self.is_model:
            _require_room(folder)

    @property
    def has_project(self) -> bool:
        return self._opened is not None or (self.folder / FILE).is_file()

    def _open(self) -> tuple[Project, Explorer]:
        """On first use: another process may have made the project, and threads started before a
        WSGI server forks would be lost."""
        with self._opening:
            if self._opened is None:
                if not self.has_project:
                    raise Conflict("There is no project yet. Upload a file of texts first.")
                project = Project.open(self.folder, live=True)
                project.engine.warm_up()
                self._opened = project, Explorer(project)
            return self._opened

    @property
    def project(self) -> Project:
        return self._open()[0]

    @property
    def explorer(self) -> Explorer:
        return self._open()[1]

    @cached_property
    def _exported(self) -> Model:
        return export.load(self.folder)

    def model(self) -> Model:
        return self._exported if self.is_model else self.project.model()

    def start(self) -> None:
        """Begin the work that the first request would otherwise wait for."""
        if self.is_model:
            self.model()
        elif self.has_project:
            self._open()

    def close(self) -> None:
        if self._opened:
            project, explorer = self._opened
            project.engine.indexer.close()  # first, for predictions may be waiting on it
            explorer.close()
            project.close()


def _require_room(folder: Path) -> None:
    try:
        require_vacant(folder)
    except Conflict:
        raise IntervalError(
            f"{quote(str(folder))} is not a project, a model or an empty folder. Name one of "
            "those; a new name starts a new project."
        ) from None


def workspace() -> Workspace:
    return current_app.extensions["interval"]


def project() -> Project:
    return workspace().project
