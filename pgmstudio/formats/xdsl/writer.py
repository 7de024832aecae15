"""Writing XDSL."""

from functools import partial

from pgmstudio.formats.exchange.exporting import Identifiers, nearest_form, remaining_losses
from pgmstudio.formats.exchange.markup import Element, document
from pgmstudio.formats.xdsl.fitting import holds, holds_time, safe_id
from pgmstudio.formats.xdsl.looks_writer import genie_element
from pgmstudio.formats.xdsl.node_writer import NodeWriter
from pgmstudio.formats.xdsl.remains import TAG, remains_in
from pgmstudio.model.core import Model, topological_order
from pgmstudio.model.errors import listed
from pgmstudio.model.findings import Intervention, Measured, Observed, is_forced
from pgmstudio.model.repetition import steps_of

_KEPT = (
    *("tables", "distributions", "states", "the numbers and intervals of states", "continuous values", "cases"),
    *("groups", "the roles of decisions and utilities", "labels", "descriptions", "colours", "text notes"),
)


def write(model: Model) -> tuple[bytes, list[str]]:
    """The file, and a sentence for each thing that it loses or renames."""
    model, unrolling = nearest_form(model, "XDSL", lambda *_: True, holds_time)  # `holds` needs the final nodes
    model, tables = nearest_form(model, "XDSL", partial(holds, model.variables), holds_time)
    losses = [
        each.replace("place for time,", "place for time in this form,") for each in dict.fromkeys(unrolling + tables)
    ]
    variables, names = model.variables, Identifiers(model, safe_id)
    rest = remains_in(model.properties).get("smile") or Element("", {"numsamples": "10000"})
    root = Element("smile", {"version": "1.0", "id": safe_id(model.title or "Network"), **rest.attributes})
    root.children += rest.all("properties", "algparams")
    writer = NodeWriter(variables, names)
    root.add("nodes").children = [writer.declaration(name) for name in _parents_first(model)]
    if variables.in_time:
        dynamic = root.add("dynamic", numslices=str(steps_of(model)))
        dynamic.children = [each for name in variables.in_time for each in writer.temporal_definitions(name)]
    for each in rest.children:
        if each.tag == "observationcost":
            each.children = [node for node in each.children if _is_about(node, set(names.nodes.values()))]
        root.children += [each] * (each.tag not in ("properties", "algparams"))
    losses += _add_cases(root, model, names)
    genie, renamed = genie_element(model, names)
    root.add("extensions").children.append(genie)
    data, changes = document(root)
    losses += [*names.losses, *renamed, *writer.losses(), *changes]
    return data, losses + remaining_losses(model, "XDSL", _KEPT, TAG)


def _is_about(cost: Element, written: set[str]) -> bool:
    return written.issuperset([cost.get("id"), *cost.text_of("parents").split()])


def _parents_first(model: Model) -> list[str]:
    """SMILE needs that. An order that has it already is kept."""
    places = {name: place for place, name in enumerate(model.variables)}
    is_sorted = all(
        link.lag or places[link.parent] < places[name] for name, v in model.variables.items() for link in v.links
    )
    return list(places) if is_sorted else topological_order(model.variables)


def _add_cases(root: Element, model: Model, names: Identifiers) -> list[str]:
    losses, cases = [], root.add("cases") if model.cases else Element("")
    for title, findings in model.cases.items():
        kept, lost = [], []
        for name, finding in findings.items():
            is_plain = name in model.variables and is_forced(finding) == (model.variables[name].role == "decision")
            if is_plain and isinstance(finding, Observed | Intervention):
                kept.append({"node": names.nodes[name], "state": names.states[name][finding.state]})
            elif is_plain and isinstance(finding, Measured):
                kept.append({"node": names.nodes[name], "value": repr(finding.value[0])})
            else:
                lost.append(name)
        case = cases.add(
            "case", name=f"{title} (without {listed(lost, 4)})" if lost else title
        )  # or the name would lie
        for attributes in kept:
            case.add("evidence", **attributes)
        if lost:
            losses.append(
                f"The case “{title}” is written without its findings on {listed(lost)}, and renamed to say so. "
                "XDSL holds only observed values of static nodes."
            )
    return losses
