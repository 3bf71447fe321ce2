"""The pages. Each is an empty frame that its script fills from the API."""

from collections.abc import Callable
from typing import Any, NamedTuple

from flask import Blueprint, g, redirect, render_template, url_for

from interval import limits
from interval.web.access import Who, caller, open_to
from interval.web.workspace import workspace


class Screen(NamedTuple):
    name: str  # of its template, and of its script
    path: str
    title: str
    who: Who = Who.OWNER
    under: str | None = None  # the screen that stands for it in the menu


SCREENS = [
    Screen("teach", "/", "Teach", Who.EXPERTS),
    Screen("write", "/write", "Write a rule", Who.EXPERTS),
    Screen("rules", "/rules", "Rules"),
    Screen("explore", "/explore", "Explore"),
    Screen("answers", "/answers", "Answers", Who.EXPERTS),
    Screen("progress", "/progress", "Progress"),
    Screen("audit", "/audit", "Audit", under="progress"),
    Screen("classes", "/classes", "Classes & texts"),
    Screen("experts", "/experts", "Experts"),
    Screen("download", "/download", "Download"),
]
for_project, for_model = Blueprint("pages", __name__), Blueprint("pages", __name__)


def _frame() -> dict[str, Any]:
    """What every page's header needs. Someone who is not let in learns nothing from it."""
    if "caller" not in g:
        return {}
    allowed = [s for s in SCREENS if not s.under and (caller().is_owner or s.who is Who.EXPERTS)]
    return {
        "caller": caller(),
        "project_name": workspace().folder.name,
        "menu": allowed if workspace().has_project else [],
        "rule_columns": workspace().columns,
        "tagged": workspace().multi_label,
        "upload_limit": limits.UPLOAD_BYTES,
    }


def _view(screen: Screen) -> Callable[[], Any]:
    @open_to(screen.who)
    def view() -> Any:
        if workspace().has_project:
            return render_template(f"{screen.name}.html", screen=screen)
        if screen.path != "/":
            return redirect(url_for("pages.teach"))
        return render_template("start.html", screen=Screen("start", "/", "Start"))

    return view


@for_model.get("/")
def predict() -> str:
    return render_template("predict.html", screen=Screen("predict", "/", "Try a text"))


for each in SCREENS:
    for_project.add_url_rule(each.path, each.name, _view(each))
for blueprint in (for_project, for_model):
    blueprint.app_context_processor(_frame)
