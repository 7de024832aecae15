"""How many parameters a model has, beside how many it would have without sharing and as one joint table."""

import math
from typing import NamedTuple

from pgmstudio.model.core import Model
from pgmstudio.model.errors import MissingNumbers, counted
from pgmstudio.model.misfits import widest
from pgmstudio.model.repetition import instances_of, steps_of
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_EXACT_DIGITS = 15


class Counts(NamedTuple):
    shared: int
    unshared: int | None
    """With a distribution of its own for each node and instance. None if a plate's size is a mere symbol."""
    joint: str
    """Empty if there is no such table. It is a text since the number may have millions of digits."""


def format_count(count: int) -> str:
    """In full, unless it is astronomical."""
    return f"{count:,}" if count < 10**_EXACT_DIGITS else _power_of_ten(math.log10(count))


def _power_of_ten(logarithm: float) -> str:
    if logarithm > 1e10:  # a float no longer knows the leading digits
        return f"about 10^({logarithm:.3g})"
    mantissa, carry = f"{10 ** (logarithm % 1):.2e}".split("e")
    return f"{mantissa} × 10{str(int(logarithm) + int(carry)).translate(_RAISED)}"


def parameter_counts(model: Model) -> Counts:
    variables, steps = model.variables, 1
    try:
        steps = steps_of(model) if variables.in_time else 1
        sizes = {plates: len(instances_of(model, plates)) for plates in {v.plates for v in variables.values()}}
    except MissingNumbers:
        return Counts(variables.parameter_count(), None, "")

    def copies(variable: Variable) -> int:
        return sizes[variable.plates] * (steps if variable.in_time else 1)

    def unshared(name: str, variable: Variable) -> int:
        first = range(min(steps, len(variable.initial)))
        own = variables.form_parameter_count(name, None) * (copies(variable) - len(first) * sizes[variable.plates])
        own += sum(variables.form_parameter_count(name, step) for step in first) * sizes[variable.plates]
        for others, weights in variable.potentials:  # which repeat as often as their widest node
            driver = widest([variable, *map(variables.__getitem__, others)]) or variable
            own += (weights.entries - 1) * (copies(driver) - copies(variable))
        return own

    powers = [(len(variable.states), copies(variable)) for variable in variables.values() if variable.states]
    digits = math.fsum(count * math.log10(states) for states, count in powers)
    joint = _power_of_ten(digits) if digits > _EXACT_DIGITS else format_count(math.prod(s**n for s, n in powers) - 1)
    is_discrete = len(powers) + len(variables.parameters) == len(variables)
    return Counts(variables.parameter_count(), sum(unshared(*each) for each in variables.items()), joint * is_discrete)


def is_countable(variables: Variables, name: str) -> bool:
    """States settle the size of a table, unless the node is a misfit, as one that takes all instances of a parent."""
    variable = variables[name]
    is_settled = bool(variable.states) or variable.distribution is not None or variable.role == "decision"
    return is_settled and name not in variables.misfits


def count_summary(model: Model) -> str:
    variables = model.variables
    if open_nodes := [name for name in variables if not is_countable(variables, name)]:
        return f"No count of parameters yet: the distribution of {open_nodes[0]} is not settled"
    shared, unshared, joint = parameter_counts(model)
    fixed = sum(map(variables.parameter_count, variables.parameters))
    text = f"{format_count(shared)} {'free ' * (not fixed)}parameter{'s' * (shared != 1)}"
    text += f", {fixed:,} of them fixed" * bool(fixed)
    text += ", hidden causes aside" * bool(variables.two_headed)
    if unshared is None:
        is_sketch = any(each.distribution is None or each.invented_count for each in variables.values())
        return f"{text}, {'counting placeholders' if is_sketch else 'whatever the sizes of the plates'}"
    if variables.repeats:
        slices = f" over {counted(steps_of(model), 'slice')}" * bool(variables.in_time)
        text += f"; unshared{slices} there would be {format_count(unshared)}"
    elif variables.ties:
        text += f"; untied there would be {format_count(unshared)}"
    return text + f"; the full joint has {joint}" * bool(joint)
