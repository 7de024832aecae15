"""Adding factors to the workbench, and taking them off."""

from collections.abc import Callable
from dataclasses import replace

from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.workbench import Operation, Recipe


def next_factor(model: Model) -> int:
    return max(model.workbench, default=0) + 1


def set_factor(model: Model, number: int, recipe: Recipe) -> Model:
    if isinstance(recipe, Operation):
        if len(recipe.inputs) != (2 if recipe.verb == "multiply" else 1):
            raise InvalidModel(f"Factor {number} has the wrong number of inputs to {recipe.verb}.")
        if not all(source < number and source in model.workbench for source in recipe.inputs):
            raise InvalidModel(f"Factor {number} can only be made from earlier factors.")
    return replace(model, workbench=model.workbench.updated({number: recipe}))


def remove_factor(model: Model, number: int) -> Model:
    """Those that were made from it go too."""
    gone = {number}
    for other, recipe in sorted(model.workbench.items()):
        if isinstance(recipe, Operation) and gone.intersection(recipe.inputs):
            gone.add(other)
    return replace(model, workbench=model.workbench.without(gone))


def with_each_recipe(model: Model, change: Callable[[Recipe], Recipe]) -> Model:
    if not model.workbench:
        return model
    return replace(model, workbench=FrozenMap({number: change(recipe) for number, recipe in model.workbench.items()}))
