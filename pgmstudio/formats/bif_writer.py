"""Writing the Bayesian Interchange Format."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import product

from pgmstudio.formats.bif_names import names_property, safe_node, safe_state
from pgmstudio.formats.exchange.exporting import (
    Identifiers,
    own_properties,
    remaining_losses,
    with_plain_tables,
)
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table

_KEPT = "tables", "states", "labels", "descriptions"
_UNSAFE_IN_TEXT = re.compile(r'["\r\n]')


def write(model: Model) -> tuple[bytes, list[str]]:
    """The file, and a sentence for each thing that it loses or renames."""
    model, losses = with_plain_tables(model, "BIF")
    ids, title = Identifiers(model, safe_node, cache(safe_state)), safe_node(model.title or "unknown")
    names, states = ids.nodes, ids.states
    losses += ids.losses + [f"The title “{model.title}” is written as “{title}”."] * (model.title not in ("", title))
    lines = [f"network {title} {{"]
    lines += _properties({"notes": model.notes}, model.properties, "the model", losses)
    lines.append("}")
    for name, variable in model.variables.items():
        lines.append(f"variable {names[name]} {{")
        lines.append(f"  type discrete [ {len(variable.states)} ] {{ {', '.join(states[name].values())} }};")
        if (names[name], *states[name].values()) != (name, *variable.states):
            lines.append(f"  property {names_property(variable)};")
        if position := model.looks.positions.get(name):
            lines.append(f"  property position = ({round(position[0])}, {round(position[1])});")
        lines += _properties({"label": variable.label, "notes": variable.notes}, variable.properties, name, losses)
        lines.append("}")
    for name, variable in model.variables.items():
        parents = ", ".join(names[parent] for parent in variable.parents)
        lines.append(f"probability ( {names[name]}{parents and ' | '}{parents} ) {{")
        if isinstance(variable.distribution, Table):
            lines += _rows(variable.distribution, [states[parent].values() for parent in variable.parents])
        lines.append("}")
    return "\n".join([*lines, ""]).encode(), losses + remaining_losses(model, "BIF", _KEPT)


def _properties(texts: dict[str, str], others: Iterable[str], owner: str, losses: list[str]) -> list[str]:
    lines = []
    for key, text in texts.items():
        if text:
            safe = _UNSAFE_IN_TEXT.sub(lambda match: "'" if match[0] == '"' else " ", text)
            lines.append(f'  property {key} = "{safe}";')
            if safe != text:
                losses.append(f"Quotation marks and line breaks are replaced in the {key} of {owner}.")
    for text in own_properties(others):
        if re.fullmatch(r'(?:"[^"\n]*"|/(?![/*])|[^";\n/])*+', text):
            lines.append(f"  property {text};")
        else:
            losses.append(f"A property of {owner} cannot be written: {text[:60]}")
    return lines


def _rows(table: Table, parent_states: list[Iterable[str]]) -> list[str]:
    keys = (f"({', '.join(key)})" if key else "table" for key in product(*parent_states))
    return [f"  {key} {str(row)[1:-1]};" for key, row in zip(keys, table.rows.tolist(), strict=True)]
