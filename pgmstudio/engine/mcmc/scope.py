"""Which nodes a run needs, and which must wait for numbers."""

from collections.abc import Collection, Iterable

from pgmstudio.engine.mcmc.nodes import Network
from pgmstudio.engine.posterior import Waiting
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.findings import FixedProbability
from pgmstudio.model.observations import series_on
from pgmstudio.model.repetition import faults_of, instances_of, plate_size
from pgmstudio.model.walks import closure


class Scope:
    def __init__(self, model: Model, undefined: dict[str, str]) -> None:
        """`undefined` has the nodes whose formulas failed in an earlier try, each with the reason."""
        variables = model.variables
        if variables.in_time:
            raise InvalidQuery("MCMC needs a model without time. Unroll the model first.")
        if fixed := [name for name, finding in model.evidence.items() if isinstance(finding, FixedProbability)]:
            raise InvalidQuery(f"MCMC cannot hold {fixed[0]} to a fixed probability.")
        self._model, self._known, self._forced, observed = model, set[str](), set[str](), []
        reasons = {name: why for name in variables if (why := variables.why_no_numbers(name))}
        reasons |= faults_of(model) | undefined
        for name, variable in variables.items():
            if symbols := sorted(plate for plate in variable.plates if plate_size(model, plate) is None):
                reasons[name] = f"the plate {symbols[0]} needs a number for its size"
                continue
            size = len(instances_of(model, variable.plates))
            series = series_on(model, name).resized(size)
            self._known |= {name} if variable.is_parameter or series.is_known.all() else set()
            self._forced |= {name} if variable.is_parameter or series.forced.all() else set()
            if not variable.is_parameter and (series.count > series.forced.sum() or variable.is_in_field):
                observed.append(name)
        self._core = self._with_ancestors(observed)
        self._blamed = self._spread({name: name for name in reasons if name not in self._forced})
        culprit = next((name for name in reasons if name in self._core and name in self._blamed), None)
        self.waiting = Waiting({n: by for n, by in self._blamed.items() if n not in self._known}, culprit, reasons)

    def _with_ancestors(self, names: Iterable[str], stops: Collection[str] = ()) -> set[str]:
        ends = self._forced.union(stops)
        return closure({n: () if n in ends else each.parents for n, each in self._model.variables.items()}, names)

    def _spread(self, blamed: dict[str, str]) -> dict[str, str]:
        """A node whose term is lacking takes along the terms of every unknown node that it enters."""
        variables, pending = self._model.variables, list(blamed)
        for name in pending:
            near = [] if name in self._known else [n for n in variables.children[name] if n not in self._forced]
            if name in self._core:
                near += [parent for parent in variables[name].parents if parent not in self._known]
            near += [other for scope in variables.potentials if name in scope for other in scope]
            for other in near:
                if other not in blamed:
                    blamed[other] = blamed[name]
                    pending.append(other)
        return blamed

    def network(self, targets: Iterable[str]) -> Network:
        held = self._blamed.keys() & self._known
        names = self._with_ancestors({*targets, *self._core} - self.waiting.nodes.keys(), held)
        return Network(self._model, names, held & names)
