"""The pages. Each is an empty frame that its script fills from the API."""

from collections.abc import Callable
from itertools import chain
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
    listed: bool = True  # if not, only other screens lead to it


# The menu. A tab leads to its first screen, and lists any others under itself.
TABS = {
    "Teach": [Screen("teach", "/", "Teach", Who.EXPERTS)],
    "Classes": [Screen("classes", "/classes", "Classes")],
    "Rules": [
        Screen("rules", "/rules", "Rules"),
        Screen("write", "/write", "Write a rule", Who.EXPERTS, listed=False),
    ],
    "Texts": [Screen("explore", "/explore", "Explore"), Screen("batches", "/batches", "Batches")],
    "Answers": [
        Screen("answers", "/answers", "Answers", Who.EXPERTS),
        Screen("experts", "/experts", "Experts"),
    ],
    "Model": [
        Screen("progress", "/progress", "Quality"),
        Screen("download", "/download", "Download"),
        Screen("audit", "/audit", "Audit", listed=False),
    ],
}
for_project, for_model = Blueprint("pages", __name__), Blueprint("pages", __name__)


def _menu() -> dict[str, list[Screen]]:
    if caller().is_owner:
        return TABS
    return {each.title: [each] for each in chain(*TABS.values()) if each.who is Who.EXPERTS}


def _frame() -> dict[str, Any]:
    """What every page's header needs. Someone who is not let in learns nothing from it."""
    if "caller" not in g:
        return {}
    return {
        "caller": caller(),
        "project_name": workspace().folder.name,
        "menu": _menu() if workspace().has_project else {},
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


for each in chain(*TABS.values()):
    for_project.add_url_rule(each.path, each.name, _view(each))
for blueprint in (for_project, for_model):
    blueprint.app_context_processor(_frame)
