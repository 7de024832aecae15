"""Writing the Bayesian Interchange Format."""

import re
from collections.abc import Callable, Iterable
from itertools import product

from pgmstudio.formats.losses import left_out
from pgmstudio.formats.plain_tables import with_plain_tables
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.edits import unused_name
from pgmstudio.model.errors import FileError, listed
from pgmstudio.model.variable import Variable

_KEYWORDS = {"network", "variable", "probability", "property", "type", "discrete", "table", "default"}
_UNSAFE_IN_NAME = re.compile(r'[\s,;|(){}"]+|/(?=[/*])')
_UNSAFE_IN_TEXT = re.compile(r'["\r\n]')


def write(model: Model) -> tuple[bytes, list[str]]:
    """The file, and a sentence for each thing that it loses or renames."""
    if field := [name for name, variable in model.variables.items() if variable.is_in_field]:
        raise FileError(f"BIF has no place for the random field of {listed(field, 3)}. Write UAI, or save a project.")
    model, losses = with_plain_tables(model, "BIF")
    names = _safe_names(model.variables, "The node “{}” is written as “{}”.", losses)
    states = {
        name: _safe_names(variable.states, f"The state “{{}}” of {_braced(name)} is written as “{{}}”.", losses)
        for name, variable in model.variables.items()
    }
    title = _safe_names([model.title or "unknown"], "The title “{}” is written as “{}”.", losses)
    lines = [f"network {title.popitem()[1]} {{"]
    lines += _properties({"notes": model.notes}, model.properties, "the model", losses)
    lines.append("}")
    for name, variable in model.variables.items():
        lines.append(f"variable {names[name]} {{")
        lines.append(f"  type discrete [ {len(variable.states)} ] {{ {', '.join(states[name].values())} }};")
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
    return "\n".join([*lines, ""]).encode(), losses + _left_out(model)


def _braced(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _safe_names(names: Iterable[str], sentence: str, losses: list[str]) -> dict[str, str]:
    """Names that need no quotes, since most readers know none."""
    written = {name: name for name in names}
    taken = set(written)
    for name in written:
        safe = f"{name}_" if name in _KEYWORDS else _UNSAFE_IN_NAME.sub("_", name)
        if safe != name:
            written[name] = unused_name(f"{safe}_2", taken) if safe in taken else safe
            taken.add(written[name])
            losses.append(sentence.format(name, written[name]))
    return written


def _properties(texts: dict[str, str], others: Iterable[str], owner: str, losses: list[str]) -> list[str]:
    lines = []
    for key, text in texts.items():
        if text:
            safe = _UNSAFE_IN_TEXT.sub(lambda match: "'" if match[0] == '"' else " ", text)
            lines.append(f'  property {key} = "{safe}";')
            if safe != text:
                losses.append(f"Quotation marks and line breaks are replaced in the {key} of {owner}.")
    for text in others:
        if re.fullmatch(r'(?:"[^"\n]*"|/(?![/*])|[^";\n/])*+', text):
            lines.append(f"  property {text};")
        else:
            losses.append(f"A property of {owner} cannot be written: {text[:60]}")
    return lines


def _rows(table: Table, parent_states: list[Iterable[str]]) -> list[str]:
    keys = (f"({', '.join(key)})" if key else "table" for key in product(*parent_states))
    return [f"  {key} {str(row)[1:-1]};" for key, row in zip(keys, table.rows.tolist(), strict=True)]


def _left_out(model: Model) -> list[str]:
    def having(test: Callable[[Variable], object]) -> list[str]:
        return [name for name, variable in model.variables.items() if test(variable)]

    sentences = {
        "The placeholder rows of {} are written as ordinary numbers.": having(
            lambda v: v.distribution and v.distribution.invented_count
        ),
        "Rows of {} do not sum to 1, and other programs may refuse or rescale them.": having(lambda v: v.is_draft),
        "The LaTeX labels of {} become plain text.": having(lambda v: v.latex),
    }
    kept = "tables", "states", "labels", "descriptions"
    return left_out(model, "BIF", kept) + [text.format(listed(names)) for text, names in sentences.items() if names]
