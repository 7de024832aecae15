"""Names that every reader of BIF accepts, and the property from which we get the user's own back."""

import re
from dataclasses import replace
from urllib.parse import quote, unquote

from pgmstudio.formats.exchange.exporting import identifier, safe_names
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Discrete
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.variable import Link, Variable

_KEYWORDS = {"network", "variable", "probability", "property", "type", "discrete", "table", "default"}
_PLAIN = re.compile(r"(?:[A-Za-z_]|\d+[A-DF-Za-df-z_])[\w?.%-]*", re.ASCII)
_WHOLE = re.compile(r"-?\d+", re.ASCII)
_PROPERTY = re.compile(r'names = "([^"]*)"')


def safe_node(name: str) -> str:
    """pyAgrum's reader is the strictest. A number that starts a name must not look like the start of a float."""
    if name in _KEYWORDS:
        return f"{name}_"
    if _PLAIN.fullmatch(name):
        return name
    safe = ".".join(identifier(part, "") for part in name.replace("-", " minus ", name.startswith("-")).split("."))
    return safe if _PLAIN.fullmatch(safe) and safe not in _KEYWORDS else f"_{safe}"


def safe_state(state: str) -> str:
    return state if _WHOLE.fullmatch(state) else safe_node(state)


def names_property(variable: Variable) -> str:
    return f'names = "{",".join(quote(each, safe="") for each in (variable.name, *variable.states))}"'


def with_own_names(model: Model) -> Model:
    """Unless the names were changed after the property was written."""
    found = {
        name: (text, [*map(unquote, match[1].split(","))])
        for name, variable in model.variables.items()
        for text in variable.properties
        if (match := _PROPERTY.fullmatch(text))
    }
    if not found:
        return model
    names = {name: found[name][1][0] if name in found else name for name in model.variables}
    if not all(map(str.strip, names.values())) or [*safe_names(names.values(), safe_node).values()] != [*names]:
        names = {name: name for name in names}

    def restored(variable: Variable) -> Variable:
        text, (_, *states) = found.get(variable.name, ("", [""]))
        fits = all(map(str.strip, states)) and len(set(states)) == len(states)
        fits = fits and tuple(safe_names(states, safe_state).values()) == variable.states
        return replace(
            variable,
            name=names[variable.name],
            domain=Discrete(tuple(states)) if fits else variable.domain,
            links=tuple(Link(names[parent]) for parent in variable.parents),
            properties=tuple(each for each in variable.properties if each != text),
        )

    looks = replace(model.looks, positions=FrozenMap({names[n]: at for n, at in model.looks.positions.items()}))
    return replace(model, variables=Model.of(map(restored, model.variables.values())).variables, looks=looks)
