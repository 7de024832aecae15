"""LaTeX that is typed as a node's name becomes its label, and gives it a plain name."""

import re

from pgmstudio.figure.tex import tex_maths
from pgmstudio.model import edits, limits
from pgmstudio.model.core import Model
from pgmstudio.model.variable import Variable

_SIGNS_OF_LATEX = re.compile(r"\\[A-Za-z]|[_^]\{|^\$.+\$$|^\w(_\w)?\^[A-Za-z]$")
_FACES = re.compile(r"\\(math[a-z]+|text[a-z]*|boldsymbol|bm|operatorname|left|right)(?![A-Za-z])")
_ACCENTED = re.compile(r"\\(?:wide)?(hat|bar|tilde|vec|dot)(?![A-Za-z])[\s{]*(\\[A-Za-z]+|\w+)")


def plain_name(text: str) -> str:
    r"""theta_d for \theta_d, and y_hat for \hat{y}. Empty if the text is not LaTeX."""
    if len(text) > limits.LATEX_CHARACTERS or not _SIGNS_OF_LATEX.search(text) or not tex_maths(text.strip("$")):
        return ""
    return "_".join(re.findall(r"[^\W_]+", _ACCENTED.sub(r" \2 \1 ", _FACES.sub(" ", text))))


def name_as_typed(variable: Variable) -> str:
    """Its label, if that is where its name came from."""
    return variable.label if plain_name(variable.latex) == variable.name else variable.name


def name_for(model: Model, name: str, text: str) -> str:
    """What the node will be called after `with_typed_name`."""
    plain = plain_name(text) if text != name else ""
    return edits.unused_name(plain, model.variables.keys() - {name}) if plain else text


def with_typed_name(model: Model, name: str, text: str, replaces_label: bool = False) -> Model:
    """With `replaces_label`, the text was typed over `name_as_typed`."""
    variable = model.variables[name]
    if text == name_as_typed(variable):
        return model
    if plain_name(text) and text != name:
        model = edits.describe_node(model, name, label=text, label_is_latex=True)
    elif replaces_label and name_as_typed(variable) != name:
        model = edits.describe_node(model, name, label="")
    return edits.rename_node(model, name, name_for(model, name, text))
