"""Dealing rows into folds, and making a model anew from the rows of some."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pgmstudio.engine.rows.columns import split_by
from pgmstudio.formats.data import Column, DataTable
from pgmstudio.formats.data.cells import Cells
from pgmstudio.learning.binning import rebinned
from pgmstudio.learning.dataset import try_encode
from pgmstudio.learning.parameters.estimators.base import meant_zeros
from pgmstudio.learning.parameters.estimators.families import LIKE_ROWS
from pgmstudio.learning.parameters.fitting import fit_report
from pgmstudio.learning.parameters.targets import obstacle
from pgmstudio.learning.structure.search import learn_arrows
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import listed
from pgmstudio.model.learning import Fitting, Learning, Search
from pgmstudio.model.progress import Progress, part_of

_MOST_CASES = 10**9


def cases_in(weights: Floats) -> Indices:
    """Whole weights count cases, which may fall in different folds. Otherwise a row is one case."""
    are_counts = not (weights % 1).any() and weights.sum() < _MOST_CASES
    return np.asarray(weights if are_counts else weights > 0, dtype=np.intp)


def held_out(strata: Indices, weights: Floats, folds: int, seed: int) -> Iterator[Floats]:
    """For each fold, the weight of each row in it. The folds' shares of a stratum differ by at most one case."""
    random, left = np.random.default_rng(seed), cases_in(weights)
    unit, members = weights / left.clip(min=1), split_by([strata], np.arange(len(strata)))
    ends = np.cumsum([0, *(left[rows].sum() for rows in members)])
    for fold in range(folds):
        taken = np.zeros(len(strata), dtype=np.intp)
        for rows, share in zip(members, np.diff((ends + fold) // folds), strict=True):
            taken[rows] = random.multivariate_hypergeometric(left[rows], share)
        left -= taken
        yield taken * unit


class Trainer:
    """Holds a model without anything that data may have taught it. `notes` say what is and is not made anew."""

    def __init__(self, model: Model, target: str, relearn: bool) -> None:
        learning, self.notes = model.learning, list[str]()
        self._search = (learning.search or Search()).but(resamples=0) if relearn else None
        self._fitting = (learning.fitting or Fitting(prior=1)).but(towards="uniform")
        if learning.fitting and learning.fitting.prior and learning.fitting.towards == "current":
            self.notes.append("The prior is uniform in the folds, since the current numbers may come from these rows.")
        if relearn and learning.search:
            learning = self._with_edits_held(model)
        elif not relearn and model.arrows:
            self.notes.append("The arrows were kept. If they were learnt from these rows, the scores are too good.")
        if (binding := learning.binding(target)).bins:
            learning = learning.but(bindings={**learning.bindings, target: binding.but(bins=None)})
            self.notes.append(f"{target} keeps its cut points, so that every fold predicts the same states.")
        variables = model.variables
        if learning.locked:
            self.notes.append(f"Locked, and so not fitted anew: {listed(learning.locked)}.")
        blank = (
            replace(variable, distribution=_blank(variable.distribution, variables.site(name)))
            for name, variable in variables.items()
            if not obstacle(model, name, None)
        )
        self._model = replace(model.with_variables(*blank), learning=learning.but(weight_column="", found=()))

    def trained(self, table: DataTable, weights: Floats, progress: Progress) -> Model:
        """From the rows that have weight."""
        part = table.taken(rows := np.flatnonzero(weights))
        part = replace(part, case_counts=Column("NumCases", Cells.of_floats(weights[rows]), part.origin))
        model = rebinned(self._model, part)
        dataset, searching = replace(try_encode(model, part), faults={}), 0.5 if self._search else 0
        if self._search:
            model = learn_arrows(model, dataset, self._search, part_of(progress, 0, searching))
        return fit_report(model, dataset, self._fitting, part_of(progress, searching, 1 - searching)).model

    def _with_edits_held(self, model: Model) -> Learning:
        """An arrow that the user added since the search is required, and one that they removed is forbidden."""
        learning = model.learning
        drawn = dict.fromkeys((parent, name) for name, v in model.variables.items() for parent in v.parents)
        found = dict.fromkeys((each.parent, each.child) for each in learning.found)
        added = [pair for pair in drawn if pair not in found and pair not in learning.required]
        removed = [pair for pair in found if pair not in drawn]
        banned = dict.fromkeys(pair for a, b in removed for pair in ((a, b), (b, a)) if pair not in drawn)
        for arrows, fate in ((added, "that the search did not choose stay"), (removed, "removed by hand stay out")):
            if arrows:
                names = listed([f"{parent} → {child}" for parent, child in arrows])
                self.notes.append(f"In every fold, the arrows {fate}: {names}.")
        return learning.but(
            required=(*(pair for pair in learning.required if pair not in banned), *added),
            forbidden=(*(pair for pair in learning.forbidden if pair not in added), *banned),
        )


def _blank(form: Distribution | None, site: Site) -> Distribution | None:
    """Of the same kind, with numbers that say nothing."""
    match form:
        case Table():
            return Table.uniform(*form.rows.shape)
        case Gaussian():
            return Gaussian.blank(site)
        case Family() if form.family in LIKE_ROWS:  # the other families are fitted without a start
            return Table.uniform(1, len(site.domain.states)) if site.domain.states else Gaussian.blank(site)
        case Softmax():
            return form.with_rows(np.zeros(form.rows.shape), True)
        case NoisyMax():  # which states have no effect is part of its structure
            is_effect = np.arange(len(form.ranking)) != form.ranking[-1]
            is_idle = (meant_zeros(form, form.rows == 0) == is_effect).all(axis=1)
            return form.with_rows(np.where(is_idle[:, None], form.rows, 1 / len(form.ranking)), ~is_idle)
    return form
