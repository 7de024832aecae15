"""The chance nodes on whose information no value can be put."""

from pgmstudio.engine.decisions.information import Prospect
from pgmstudio.model.core import Model

CONTINUOUS = "It is continuous, so no table could hold a policy that sees it. Discretise it."


def unvalued(model: Model) -> list[Prospect]:
    """To follow `information_values`, which has the nodes with states."""
    chance = (name for name, each in model.variables.items() if each.role == "random" and not each.is_parameter)
    names = (name for name in chance if not model.variables[name].states and name not in model.evidence)
    return [Prospect(name, "", None, CONTINUOUS) for name in names]
