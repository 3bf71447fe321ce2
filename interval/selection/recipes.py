"""The ways of teaching, by name."""

from interval.errors import unknown
from interval.learning.attention import soft_attention
from interval.learning.cotraining import cotrained
from interval.learning.posterior import bayesian
from interval.learning.votes import majority
from interval.selection import default, published, saisho
from interval.selection.turn import Recipe

RECIPES = {
    "default": Recipe(bayesian, default.select, default.ask),
    "interval": Recipe(cotrained, published.select, published.ask, graded=False),
    "majority": Recipe(majority, published.select, published.ask, graded=False),
    "saisho": Recipe(soft_attention, saisho.select, saisho.ask, graded=False),
    "saisho-active": Recipe(soft_attention, saisho.active, saisho.ask, graded=False),
    "saisho-semantic": Recipe(soft_attention, saisho.semantic, saisho.ask, graded=False),
}


def choose_recipe(name: str) -> Recipe:
    if not isinstance(name, str) or name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    return RECIPES[name]
