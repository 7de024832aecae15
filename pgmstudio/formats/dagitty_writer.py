"""Writing DAGitty's text, in its present form or its legacy one."""

import re
from urllib.parse import quote

from pgmstudio.formats.dagitty_reader import PIXELS_PER_UNIT
from pgmstudio.formats.losses import left_out
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.looks import TWO_HEADED_BEND, Arrow, TwoHeaded

KEPT = ("two-headed arrows", "causal marks", "bends")


def write(model: Model) -> tuple[bytes, list[str]]:
    losses = left_out(model, "DAGitty text", KEPT)
    for name in list(model.variables):
        if (safe := re.sub(r"[\x00-\x1f\x7f]|\\$", "_", name)) != name:  # its strings cannot hold these
            model = edits.rename_node(model, name, safe := edits.unused_name(safe, model.variables))
            losses.append(f"The node “{name}” is written as “{safe}”.")
    lines = ["dag {"]
    for name in model.variables:
        mark = model.marks.get(name, "").replace("unmeasured", "latent")
        lines.append(_name(name) + _attributes(mark, _position(model, name)))
    for arrow in (*model.arrows, *model.variables.two_headed):
        sign = "<->" if isinstance(arrow, TwoHeaded) else "->"
        lines.append(f"{_name(arrow[0])} {sign} {_name(arrow[1])}{_attributes('', _control(model, arrow))}")
    return "\n".join([*lines, "}", ""]).encode(), losses


def write_legacy(model: Model) -> tuple[bytes, list[str]]:
    losses = left_out(model, "Legacy DAGitty text", KEPT)
    for a, b in model.variables.two_headed:
        (ax, ay), (bx, by) = (model.looks.positions.get(name, (0, 0)) for name in (a, b))
        model = edits.reveal_hidden_cause(model, a, b, ((ax + bx) / 2, (ay + by) / 2 - 60))
        losses.append(f"The hidden cause of {a} and {b} is written as an unmeasured node.")

    def placed(word: str, position: str) -> str:
        return f"{word} @{position}" if position else word

    names = {name: quote(name, safe="") for name in model.variables}
    lines = [placed(f"{names[n]} {model.marks.get(n, '1')[0].upper()}", _position(model, n)) for n in names] + [""]
    for name, children in model.variables.children.items():
        if children:
            lines.append(
                " ".join([names[name], *(placed(names[child], _control(model, (name, child))) for child in children)])
            )
    return "\n".join([*lines, ""]).encode(), losses


def _name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_.]+", name) else '"' + name.replace('"', '\\"') + '"'


def _attributes(mark: str, position: str) -> str:
    parts = ",".join(filter(None, [mark, position and f'pos="{position}"']))
    return f" [{parts}]" if parts else ""


def _coordinates(point: complex) -> str:
    return f"{point.real / PIXELS_PER_UNIT:.3f},{point.imag / PIXELS_PER_UNIT:.3f}"


def _position(model: Model, name: str) -> str:
    return _coordinates(complex(*model.looks.positions[name])) if name in model.looks.positions else ""


def _control(model: Model, arrow: Arrow) -> str:
    """The control point of an arrow's curve, if it is bent."""
    bend = model.looks.bends.get(arrow, 0) + TWO_HEADED_BEND * isinstance(arrow, TwoHeaded)
    if not bend or not all(name in model.looks.positions for name in arrow):
        return ""
    tail, head = (complex(*model.looks.positions[name]) for name in arrow)
    return _coordinates(tail + (head - tail) * complex(0.5, 2 * bend))
