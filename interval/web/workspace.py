"""What a server serves: a project, the empty folder for one, or an exported model."""

import threading
from functools import cached_property
from pathlib import Path

from flask import current_app

import interval
from interval.errors import Conflict, IntervalError, quote
from interval.project import Project, contents


class Workspace:
    """All lasting state is in the folder, so any number of processes may serve it."""

    def __init__(self, folder: Path) -> None:
        self.folder, held = folder.resolve(), contents(folder)
        self.is_model = held == "model"
        self._project: Project | None = None
        self._opening = threading.Lock()
        if held == "project":
            Project.open(folder).close()  # refuse a damaged or newer one before listening
        elif held == "other":
            raise IntervalError(
                f"{quote(str(folder))} is not a project, a model or an empty folder. Name one of "
                "those; a new name starts a new project."
            )

    @property
    def has_project(self) -> bool:
        return self._project is not None or contents(self.folder) == "project"

    @property
    def project(self) -> Project:
        """Opened on first use: another process may have made the project, and threads started
        before a WSGI server forks would be lost."""
        with self._opening:
            if self._project is None:
                if not self.has_project:
                    raise Conflict("There is no project yet. Upload a file of texts first.")
                self._project = Project.open(self.folder, live=True)
            return self._project

    @cached_property
    def _exported(self) -> interval.Model:
        return interval.load(self.folder)

    def model(self) -> interval.Model:
        return self._exported if self.is_model else self.project.model()

    def columns(self) -> list[str]:
        """Those that the model's rules read. A project need not train one to know."""
        return self._exported.columns if self.is_model else self.project.rules.columns

    @property
    def multi_label(self) -> bool:
        if self.is_model:
            return self._exported.task.multi_label
        return self.has_project and self.project.multi_label

    def start(self) -> None:
        """Begin the work that the first request would otherwise wait for."""
        if self.is_model:
            self.model()
        elif self.has_project:
            self.project.status()

    def close(self) -> None:
        if self._project is not None:
            self._project.close()


def workspace() -> Workspace:
    return current_app.extensions["interval"]


def project() -> Project:
    return workspace().project
