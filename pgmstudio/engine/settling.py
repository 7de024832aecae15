"""What every analysis does first: open decisions follow their best policies, and an excerpt gives way to its whole."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pgmstudio.engine.decisions.solution import Solution, solve
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.unrolled import repeats
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.errors import MissingNumbers, PGMError
from pgmstudio.model.posing import posed
from pgmstudio.model.repetition import find_instance, node_of
from pgmstudio.model.unrolling import unrolled
from pgmstudio.model.unrolling.excerpt import Excerpt, whole_of

UNDER_POLICIES = "Under the best policies, held as they are now."


class Settled(NamedTuple):
    """If there is a `solution`, the model is plain, holds the evidence, and has a table for each open decision."""

    model: Model
    source: Model
    solution: Solution | None
    evidence: Findings | None = None
    """To be passed on with the model, as are the next two."""
    do: Findings | None = None
    steps: int | None = None

    @property
    def remark(self) -> str:
        return UNDER_POLICIES if self.solution else ""

    def copies(self, names: Iterable[str]) -> list[str]:
        """A node that has been unrolled stands for its instances."""
        variables, found = self.model.variables, []
        for name in names:
            is_unrolled = name in self.source.variables and name not in variables
            copies = (each for each in variables if each.startswith(f"{name}["))
            found += [c for c in copies if node_of(self.source.variables, c) == name] if is_unrolled else [name]
        return found

    @property
    def question(self) -> tuple[Model, Findings | None, Findings | None, int | None]:
        """The model, the evidence, `do` and `steps`."""
        return self.model, self.evidence, self.do, self.steps


def is_influence_diagram(model: Model) -> bool:
    return {"decision", "utility"} <= {variable.role for variable in model.variables.values()}


def plain_whole(model: Model) -> Model:
    """The network of which an excerpt is part. Any other model stays as it is."""
    return unrolled(posed(model.whole)).model if isinstance(model, Excerpt) else model


@contextmanager
def settled(
    model: Model,
    evidence: Findings | None = None,
    memory: float | str | None = None,
    do: Findings | None = None,
    steps: int | None = None,
) -> Iterator[Settled]:
    """Without best policies, what does not depend on them is still answered; the rest says why there are none."""
    require_model(model)
    source, solution, unsolved = whole_of(model), None, None
    if is_influence_diagram(source):
        try:
            solution = solve(*_with_interventions(source, evidence, do, steps), memory=memory)
        except PGMError as error:
            unsolved = error
    try:
        if solution is not None and solution.order:
            yield Settled(solution.model, source, solution)
        else:
            yield Settled(plain_whole(model), source, None, evidence, do, steps)
    except MissingNumbers as error:
        if unsolved is not None and waits_for_decision(source, error):
            raise unsolved from error
        raise


def _with_interventions(
    model: Model, evidence: Findings | None, do: Findings | None, steps: int | None
) -> tuple[Model, Findings | None]:
    """With `do` among the findings, which is how `solve` takes it."""
    if repeats(model, steps):
        return posed(model, evidence, do, steps), None
    return model, evidence if do is None else Query(model, evidence, do, None).evidence


def waits_for_decision(model: Model, error: MissingNumbers) -> bool:
    nodes = (found.node if (found := find_instance(model.variables, name)) else name for name in error.nodes)
    return any(name in model.variables and model.variables[name].role == "decision" for name in nodes)
