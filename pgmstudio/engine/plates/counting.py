"""Which uses of conjugate priors can be counted, and whether the rest leave an exact answer.

A use that cannot be counted is given the prior's mean, after the counting. That is exact as long as no
instance of the prior is used twice among the findings and the ancestors of the instance that is asked about.
"""

from typing import NamedTuple

import numpy as np

from pgmstudio.engine.mixtures import Part
from pgmstudio.engine.plates.conjugate import Prior
from pgmstudio.engine.plates.data import Block, Data
from pgmstudio.model.arrays import Flags, Indices
from pgmstudio.model.errors import NoExactAnswer, TooLarge
from pgmstudio.model.links import Link
from pgmstudio.model.walks import closure


class Use(NamedTuple):
    block: Block
    link: Link


class Counting:
    def __init__(self, data: Data, names: list[str]) -> None:
        self._data, self._names = data, names
        parents = dict.fromkeys(p for name in names for p in data.latent_parents(name) if not data.variables[p].states)
        self.priors = {name: Prior(data, name) for name in parents}
        self.log_evidence = 0.0
        self.counted: dict[str, Flags] = {}
        self.open: list[Use] = []
        """The uses that bear on the evidence, and cannot be counted."""
        self.declined: dict[str, str] = {}
        self.gaps: dict[str, list[Part]] = {}
        """The marginals of binomial and Poisson children."""
        self.bearing = self._bearing() if self.priors else {}
        if self.priors:
            self._check_predictions(self._count())

    def _pickers_known(self, use: Use) -> Flags:
        data, flags = self._data, np.ones(len(use.block.rows), dtype=np.bool_)
        for picker in use.link.index:
            if picker.parent not in data.certain:
                flags &= data.findings[picker.parent].is_known[data.places(use.block, picker)]
        return flags

    def _count(self) -> list[Use]:
        """Returns the uses with nothing observed at or below them."""
        data, bearing, idle = self._data, self.bearing, []
        for name in self._names:
            blocks = data.blocks(name) if self.priors.keys() & data.variables[name].parents else []
            for block, link in ((b, k) for b in blocks for k in data.links(b) if k.parent in self.priors):
                series, rows = data.findings[name], block.rows
                is_counted = series.is_known[rows] & ~series.forced[rows] & self._pickers_known(Use(block, link))
                self.counted.setdefault(name, np.zeros(len(series), dtype=np.bool_))[rows] = is_counted
                if is_counted.any():
                    self.log_evidence += self.priors[link.parent].count(block.only(is_counted), link)
                if (is_open := bearing[name][rows] & ~is_counted).any():
                    if not data.variables[name].states:
                        raise NoExactAnswer(f"{name} picks {link.parent} by an index that is not observed")
                    self.open.append(Use(block.only(is_open), link))
                if (is_idle := ~bearing[name][rows] & ~series.forced[rows]).any():
                    idle.append(Use(block.only(is_idle), link))
        return idle

    def _bearing(self) -> dict[str, Flags]:
        """The places that have a finding or lead to one through latent places, interventions aside."""
        data = self._data
        flags = {name: data.informs(name) for name in self._names}
        for name in reversed(self._names):
            flags[name] &= ~data.findings[name].forced
            for block in data.blocks(name):
                for link in (k for k in data.links(block) if k.parent in flags and k.parent not in data.certain):
                    if link.parent not in self.priors and len((rows := block.only(flags[name][block.rows])).rows):
                        flags[link.parent][slice(None) if link.index else data.places(rows, link)] = True
        return flags

    def _tally(self, use: Use) -> Indices:
        """How many rows may use each instance of the prior."""
        data, (block, link) = self._data, use
        places, rows = data.places(block, link), np.arange(len(block.rows))
        for picker, stride in data.strides(block.name, link).items():
            known = data.certain[picker.parent][0] if picker.parent in data.certain else None
            states = (data.findings[picker.parent].values if known is None else known)[data.places(block, picker)][rows]
            choices = np.arange(len(data.variables[picker.parent].states))
            at, chosen = np.nonzero((states[:, None] < 0) | (states[:, None] == choices))
            places, rows = places[at] + stride * chosen, rows[at]
        return np.bincount(places, minlength=data.count(link.parent))

    def _check_predictions(self, idle: list[Use]) -> None:
        data, taken = self._data, dict[str, Indices]()
        for use in self.open:
            name, prior = use.block.name, use.link.parent
            if len(use.block.rows) <= data.count(prior):
                taken[prior] = taken.get(prior, 0) + self._tally(use)
            if len(use.block.rows) > data.count(prior) or taken[prior].max() > 1:
                raise NoExactAnswer(f"several instances of {name} that cannot be counted share the prior {prior}")
        children = {n: [child for child in self._names if n in data.latent_parents(child)] for n in self._names}
        reached: dict[str, set[str]] = {}
        for use in idle:
            name, prior = use.block.name, use.link.parent
            below, earlier = closure(children, [name]), reached.setdefault(prior, set())
            links = ((n, k) for n in below for k in data.variables[n].links if k.parent in below)
            is_shared = prior in taken and (taken[prior] * self._tally(use)).any()
            twice = below if is_shared else below & earlier
            twice = twice | closure(children, [n for n, link in links if link.index or link.aggregate])
            self.declined |= dict.fromkeys(twice, f"the prediction of {name} shares the prior {prior} with others")
            earlier |= below
            if not data.variables[name].states and name not in self.declined:
                try:
                    if not self._pickers_known(use).all():
                        raise NoExactAnswer(f"{name} picks {prior} by an index that is not observed")
                    self.gaps.setdefault(name, []).append(self.priors[prior].predicted_counts(*use))
                except (NoExactAnswer, TooLarge) as error:
                    self.declined[name] = str(error)
