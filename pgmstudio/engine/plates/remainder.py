"""What is left of a model once its exact parts are solved: unrolled if that is exact, and else sampled."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from pgmstudio.engine.plates.data import Data
from pgmstudio.engine.plates.parts import Parts
from pgmstudio.engine.posterior import Posterior
from pgmstudio.engine.repeated import infer_repeated
from pgmstudio.engine.sampling.estimates import Settings
from pgmstudio.model import limits, specs
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import ImpossibleEvidence, NoExactAnswer, TooLarge
from pgmstudio.model.findings import Finding
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.observations import finding_at
from pgmstudio.model.series import Series
from pgmstudio.model.variables import Variables
from pgmstudio.model.walks import closure


class Remainder:
    """These nodes and all that bears on them. Known parents from other parts are forced to their values."""

    def __init__(self, parts: Parts, names: Collection[str]) -> None:
        self._data = data = parts.data
        above = closure({name: data.latent_parents(name) for name in data.order}, names)
        self.members = above.union(*(group for group in parts.groups(parts.core) if not above.isdisjoint(group)))
        self.model = _restricted(data, self.members)

    def unrolled(self, names: list[str], memory: int, most_nodes: int = limits.NODES) -> Posterior:
        """The exact answers. If there are none, the error has a clause that says why."""
        data = self._data
        for name in self.members:
            variable = data.variables[name]
            unknown = [
                k.key for k in variable.links if not (k.parent in data.certain or data.variables[k.parent].states)
            ]
            assert variable.distribution is not None
            if unknown and not variable.distribution.is_linear_gaussian(unknown):
                raise NoExactAnswer("")
        if (count := sum(map(data.count, self.model.variables))) > most_nodes:
            raise NoExactAnswer(f"the unrolled network would have {count:,} nodes")
        try:
            return infer_repeated(self.model, names, Settings("exact"), memory, False)
        except ImpossibleEvidence:
            # The findings that were forced here may be part of the conflict, and the whole model names them too.
            if not data.missing and sum(map(data.count, data.variables)) <= most_nodes:
                with suppress(NoExactAnswer, TooLarge):
                    infer_repeated(data.model, [], Settings("exact"), memory, False)
            raise
        except TooLarge:
            raise NoExactAnswer("the unrolled network is too large to solve") from None
        except NoExactAnswer:
            raise NoExactAnswer("") from None


def _restricted(data: Data, members: Collection[str]) -> Model:
    model, variables = data.model, {}
    outside = {parent for name in members for parent in data.variables[name].parents}
    evidence: dict[str, Finding] = {}
    for name, variable in data.variables.items():
        if name in members or (variable.is_parameter and (name in outside or not variable.repeats)):
            variables[name] = variable
            evidence |= {name: model.evidence[name]} if name in model.evidence else {}
        elif name in outside:
            spec = specs.table() if variable.states else specs.gaussian()
            plain = spec.build(Site(name, variable.domain, {}))
            variables[name] = replace(variable, links=(), distribution=plain, tie=None, confounded_with=frozenset())
            forced = Series(data.certain[name][0], True)
            evidence[name] = forced if variable.repeats else finding_at(variable, forced, 0) or forced
    return replace(model.question, variables=Variables(variables), evidence=FrozenMap(evidence))
