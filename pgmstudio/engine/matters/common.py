"""What the analyses share: posing the question on a plain network."""

from collections.abc import Collection, Iterable

from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.unrolled import plain_question
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.findings import FixedProbability, is_certain


def posed_query(
    model: Model,
    evidence: Findings | None,
    do: Findings | None,
    steps: int | None,
    memory: float | str | None,
    names: Iterable[str] = (),
) -> tuple[Query, list[str]]:
    """The query on the unrolled network if the model repeats, and what the names stand for there."""
    model, evidence, do, copies = plain_question(model, evidence, do, steps, names)
    return Query(model, evidence, do, memory), list(copies or ())


def require_target(query: Query, target: str) -> None:
    """There must be something to learn about it, and the numbers to do so."""
    variables = query.model.variables
    if target not in variables:
        raise InvalidQuery(f"{target} repeats. Choose one of its instances as the target, such as {target}[0].")
    variable, finding = variables[target], query.evidence.get(target)
    if variable.role == "decision" or variable.is_parameter:
        kind = "a fixed parameter" if variable.is_parameter else "a decision"
        raise InvalidQuery(f"{target} is {kind}, so nothing is uncertain about it. Choose another target.")
    if finding is not None and is_certain(variable, finding):
        verb = "fixed" if isinstance(finding, FixedProbability) else "known"
        raise InvalidQuery(f"{target} is already {verb}. Retract its finding, or choose another target.")
    query.require_numbers([target])


def discrete_beliefs(query: Query, names: Collection[str]) -> dict[str, Floats]:
    """The posteriors of those among the names that have states, numbers and an exact answer, from one run."""
    network = query.network
    names = [name for name in names if name in network.number and name not in query.waiting.nodes]
    values = network.normalise(query.run(names, query.fitted).values)
    return {name: values[network.cells[name]] for name in names}


def obstacle(query: Query, name: str) -> str:
    """Why a node has no exact posterior, as a clause; empty if it has one."""
    waiting = query.waiting
    return waiting.reasons[waiting.nodes[name]] if name in waiting.nodes else query.sampled.get(name, "")
