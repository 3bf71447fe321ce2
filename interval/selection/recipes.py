"""The ways of teaching, by name."""

from interval.errors import IntervalError, unknown
from interval.selection import default, tags
from interval.selection.papers import karamanolakis, saisho
from interval.selection.turn import Recipe
from interval.task import ONE_CLASS, Task
from interval.teachers.attention import soft_attention
from interval.teachers.cotraining import cotrained
from interval.teachers.focus import focused
from interval.teachers.posterior import bayesian
from interval.teachers.tags.belief import tagging
from interval.teachers.votes import majority

RECIPES = {
    "default": Recipe(bayesian, default.select, default.ask, focus=focused),
    "interval": Recipe(cotrained, karamanolakis.select, karamanolakis.ask, graded=False),
    "majority": Recipe(majority, karamanolakis.select, karamanolakis.ask, graded=False),
    "saisho": Recipe(soft_attention, saisho.select, saisho.ask, graded=False),
    "saisho-active": Recipe(soft_attention, saisho.active, saisho.ask, graded=False),
    "saisho-semantic": Recipe(soft_attention, saisho.semantic, saisho.ask, graded=False),
}
_FOR_TAGS = Recipe(tagging, tags.select, tags.ask, focus=tags.focused, doubting=False)


def choose_recipe(name: str, task: Task = ONE_CLASS) -> Recipe:
    if not isinstance(name, str) or name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    if task.multi_label and name != "default":
        raise IntervalError(f"The recipe {name} is for texts of one class. Use the default one.")
    return _FOR_TAGS if task.multi_label else RECIPES[name]
