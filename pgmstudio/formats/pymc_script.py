"""A model and its evidence as a Python script for PyMC."""

from pgmstudio.formats.pymc_nodes import Statements, cannot
from pgmstudio.formats.pymc_page import Page
from pgmstudio.model.core import Model, require_model, topological_order
from pgmstudio.model.errors import counted
from pgmstudio.model.findings import FixedProbability
from pgmstudio.model.inputs import require_input_data
from pgmstudio.model.repetition import faults_of, plate_size, steps_of
from pgmstudio.model.unrolling import unrolled

HEAD = '''"""A model from PGM Studio, with its data. Run it with Python and PyMC 5.

A node in plates has one axis for all its instances, the last plate changing fastest.
"""

import arviz as az
import numpy as np
import pymc as pm
import pytensor.tensor as pt'''
TAIL = """if __name__ == "__main__":
    with model:
        trace = pm.sample(random_seed=0)
    print(az.summary(trace))"""
FIXED_TAIL = """if __name__ == "__main__":
    print("Every random node is observed, so there is nothing to sample.")"""


def pymc_script(model: Model) -> str:
    """Time is unrolled, and plates with it. Raises FileError, with the cause, for what PyMC cannot express."""
    require_model(model)
    _require_numbers(model)
    require_input_data(model)
    model = unrolled(model).model if model.variables.in_time else model
    page = Page(model)
    for name in topological_order(model.variables):
        if page.title(name) != repr(name):
            page.body.append(f"# {page.words[name]} stands for {name!r}")
        Statements(page, name).write()
    body = "\n".join(["with pm.Model() as model:", *(f"    {line}" for line in page.body or ["pass"])])
    is_free = any(page.has_unknowns(name) for name in model.variables)
    parts = [HEAD, _states(page), "\n".join(page.data), body, TAIL if is_free else FIXED_TAIL]
    return "\n\n".join(filter(None, parts)) + "\n"


def write(model: Model) -> tuple[bytes, list[str]]:
    unrolling = f"PyMC has no time region, so the network is written unrolled over {counted(steps_of(model), 'slice')}."
    return pymc_script(model).encode(), [unrolling] * bool(model.variables.in_time)


def _require_numbers(model: Model) -> None:
    variables, faults = model.variables, faults_of(model)
    for name, variable in variables.items():
        if reason := faults.get(name) or variables.why_no_numbers(name):
            raise cannot(reason)
        if symbols := sorted(plate for plate in variable.plates if plate_size(model, plate) is None):
            raise cannot(f"the plate {symbols[0]} needs a number for its size")
        if isinstance(model.evidence.get(name), FixedProbability):
            raise cannot(f"{name} is held to a fixed probability")


def _states(page: Page) -> str:
    entries = [f"    {page.title(name)}: {list(states)!r}," for name, states in page.model.variables.states.items()]
    lines = ["# A node with states takes the position of its state in these lists.", "STATES = {", *entries, "}"]
    return "\n".join(lines) if entries else ""
