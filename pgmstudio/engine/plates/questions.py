"""Solving a posed model's parts, with impossible evidence and undefined formulas put down to their causes."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from pgmstudio.engine.conflicts import impossible, minimal_conflict
from pgmstudio.engine.plates.data import Block, Data
from pgmstudio.engine.plates.parts import Parts
from pgmstudio.engine.plates.passes import Contradiction
from pgmstudio.engine.unrolled import has_fixed_probability
from pgmstudio.model.core import Model
from pgmstudio.model.errors import ImpossibleEvidence, MissingNumbers, PGMError
from pgmstudio.model.findings import Finding, is_forced
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.observations import finding_at, with_finding
from pgmstudio.model.series import Series
from pgmstudio.model.tabulation import reason_of


def needs_whole_network(model: Model) -> str:
    """Why the model cannot be split into parts, as a clause; empty if it can."""
    if any(variable.is_in_field for variable in model.variables.values()):
        return "the model has undirected potentials"
    return "a probability is fixed" if has_fixed_probability(model) else ""


def solved(model: Model, targets: Collection[str], limit: int) -> Parts:
    undefined: dict[str, str] = {}
    while True:
        data = Data(model, undefined)
        try:
            return Parts(data, targets, limit)
        except Contradiction as found:
            raise _explained(data, found.suspects, limit) from None
        except MissingNumbers as error:  # some formulas prove to be undefined only once their parents have values
            if error.nodes[0] in undefined:
                raise
            undefined[error.nodes[0]] = reason_of(error)


def without_observations(model: Model) -> Model:
    """With only its inputs and interventions."""
    kept: dict[str, Finding] = {}
    for name, finding in model.evidence.items():
        if model.variables[name].is_parameter or is_forced(finding):
            kept[name] = finding
        elif isinstance(finding, Series) and finding.forced.any():
            kept[name] = finding.taken(np.where(finding.forced, np.arange(len(finding)), -1))
    return replace(model, evidence=FrozenMap(kept))


def _explained(data: Data, suspects: list[tuple[str, int]], limit: int) -> ImpossibleEvidence:
    """Names the fewest instances that conflict, among the suspects and the findings that they rest on."""
    findings: dict[str, Finding] = {}
    pending, base = dict.fromkeys(suspects), without_observations(data.model)
    queue = list(pending)
    for name, place in queue:
        if data.informs(name)[place] and (finding := finding_at(data.variables[name], data.findings[name], place)):
            findings[data.title(name, place)] = finding
        if (name, place) in suspects or data.is_formula(name):
            queue += (new := [each for each in _known_parents(data, name, place) if each not in pending])
            pending |= dict.fromkeys(new)

    def is_impossible(names: list[str]) -> bool:
        model = base
        for name in names:
            model = with_finding(model, name, findings[name])
        try:
            Parts(Data(model), (), limit)
        except Contradiction:
            return True
        except PGMError:
            pass
        return False

    return impossible(minimal_conflict(list(findings), is_impossible), findings)


def _known_parents(data: Data, name: str, place: int) -> list[tuple[str, int]]:
    whole = next(block for block in data.blocks(name) if block.rows[-1] >= place)
    block, found = Block(name, whole.step, np.array([place])), list[tuple[str, int]]()
    for link in (link for link in data.links(block) if link.parent in data.certain):
        places = data.places(block, link)
        if link.index or link.aggregate:
            parent, shared = data.variables[link.parent], data.shared(name, link)
            owners = data.owners(data.variables[name].plates, shared)
            places = np.flatnonzero(data.owners(parent.plates, shared) == owners[place % len(owners)])
        found += [(link.parent, each) for each in places[:100].tolist()]
    return found
