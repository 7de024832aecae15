"""Learning a model's arrows, and a whole model from a table."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from pgmstudio.formats.data import Source, read_table
from pgmstudio.learning.dataset import Dataset, encode
from pgmstudio.learning.parameters.fitting import fit_report
from pgmstudio.learning.profiles import ByColumn
from pgmstudio.learning.structure.climbing import hill_climb
from pgmstudio.learning.structure.patterns import Arrow, Pattern, arrows_of
from pgmstudio.learning.structure.pc import PC
from pgmstudio.learning.structure.preparation import (
    Kinds,
    Tiers,
    each_of,
    left_out,
    node_named,
    with_constraints,
    with_nodes,
)
from pgmstudio.learning.structure.rules import CLASSIFIERS, Rules
from pgmstudio.learning.structure.sample import Sample
from pgmstudio.learning.structure.scores import Graph, Scores
from pgmstudio.learning.structure.settings import checked, require_plain, with_options
from pgmstudio.learning.structure.significance import Tests
from pgmstudio.learning.structure.trees import best_forest
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.errors import InvalidQuery, LossWarning
from pgmstudio.model.learning import Fitting, Found, Pair, Search
from pgmstudio.model.links import Link
from pgmstudio.model.progress import Progress, part_of


def learn(
    data: Source,
    model: Model | None = None,
    *,
    required: Iterable[Pair] = (),
    forbidden: Iterable[Pair] = (),
    tiers: Tiers | None = None,
    columns: Iterable[str] | None = None,
    bins: Kinds | None = None,
    missing: ByColumn = (),
    keep: ByColumn = (),
    weights: str | None = None,
    prior: float = 1.0,
    progress: Progress | None = None,
    **search: Any,
) -> Model:
    """A fitted model with the arrows that the data calls for. A `LossWarning` names any column that is left out.

    `search` has method, score, sample_size, alpha, max_parents, tabu, restarts, resamples, target and seed. A
    `target` alone asks for naive Bayes, and a `sample_size` for BDeu. ("A", "*") forbids every arrow out of A, and
    `tiers` lists groups of nodes from the earliest on. A `model` brings its nodes, constraints and settings.
    """
    if isinstance(data, Model):
        raise InvalidQuery("The data comes first, and then the model: pgm.learn(data, model).")
    if model is not None:
        require_plain(model, "Learning a structure")
    settings = with_options((model and model.learning.search) or Search(), search)
    if search.get("target") and settings.method not in CLASSIFIERS:
        raise InvalidQuery(f"Only naive-bayes and tan have a class, and {settings.method} has none.")
    table = read_table(data)
    if columns is not None and settings.target and table.find(settings.target) is not None:
        columns = [*each_of(columns), settings.target]
    model = with_nodes(model, table, columns, bins, missing, keep, weights)
    if columns is None and (note := left_out(model, table, missing, keep)):
        warnings.warn(note, LossWarning, stacklevel=2)
    settings = settings.but(target=settings.target and node_named(model, settings.target))
    model, dataset = with_constraints(model, required, forbidden, tiers), encode(model, table)
    model = learn_arrows(model, dataset, settings, part_of(progress, 0, 0.8))
    fitting = (model.learning.fitting or Fitting()).but(prior=prior, towards="uniform", seed=settings.seed)
    fitted = fit_report(model, dataset, fitting, part_of(progress, 0.8, 0.2))
    for warning in fitted.warnings:
        warnings.warn(warning, LossWarning, stacklevel=2)
    return fitted.model


def learn_arrows(model: Model, dataset: Dataset, settings: Search, progress: Progress | None = None) -> Model:
    """With the arrows that the data and `model.learning` call for. A node that gets other parents has no numbers."""
    require_plain(model, "Learning a structure")
    settings = checked(settings)
    if settings.method != "naive-bayes":
        limits.require(len(model.variables), limits.SEARCHED_NODES, "The search", "nodes")
    sample = Sample.of(model, dataset)
    if not sample.columns:
        raise InvalidQuery("No node has any value in the data, so there is nothing to learn from.")
    rules = Rules(model, sample, settings)
    runs = 1 + settings.resamples * (settings.method != "naive-bayes")
    graph, pc = _search(sample, rules, settings, part_of(progress, 0, 0.9 / runs))
    settled = _settled(graph, sample, rules, settings, pc, part_of(progress, 0.9 / runs, 0.1 / runs))
    joined: Counter[frozenset[int]] = Counter()
    random, ordered = np.random.default_rng(settings.seed), sample.in_fixed_order() if runs > 1 else sample
    for run in range(1, runs):
        again, _ = _search(ordered.resampled(random), rules, settings, part_of(progress, run / runs, 1 / runs))
        joined.update(map(frozenset, arrows_of(again)))
    names = sample.names
    found = tuple(
        Found(names[p], names[c], (p, c) in settled, joined[frozenset((p, c))] / (runs - 1) if runs > 1 else None)
        for p, c in arrows_of(graph)
        if rules.is_open[c] and rules.is_measured[p]
    )
    model = _with_graph(model, graph, rules)
    part_of(progress, 0, 1)(1)
    return replace(model, learning=model.learning.but(search=settings, found=found))


def _search(sample: Sample, rules: Rules, settings: Search, progress: Progress) -> tuple[Graph, PC | None]:
    if settings.method == "naive-bayes":
        return rules.fixed, None
    if settings.method == "pc":
        pc = PC(Tests(sample).run, rules, settings.alpha)
        return pc.run(progress), pc
    scores = Scores(sample, settings)
    if settings.method == "hill-climbing":
        return hill_climb(scores, rules, settings, progress), None
    return best_forest(
        scores, rules, rules.number[settings.target] if settings.method == "tan" else None, progress
    ), None


def _settled(
    graph: Graph, sample: Sample, rules: Rules, settings: Search, pc: PC | None, progress: Progress
) -> set[Arrow]:
    """The arrows that all equivalent graphs within the constraints share.

    Where the search was not free to choose a direction, tests must bear it out too.
    """

    def is_known(parent: int, child: int) -> bool:
        return parent in rules.fixed[child] or not rules.known[parent, child]

    shared = set(arrows_of(Pattern.of(graph, is_known).parents))
    inferred = {arrow for arrow in shared if not is_known(*arrow)}
    is_capped = any(len(parents) >= rules.most_parents for parents in graph)
    if not inferred or (settings.method == "hill-climbing" and not (is_capped or _leans_on_kinds(graph, rules))):
        return shared
    if pc is None:
        pc = PC(Tests(sample).run, rules, settings.alpha, graph)
        pc.thin(part_of(progress, 0, 0.5))
    return shared - inferred.difference(arrows_of(pc.borne_out(part_of(progress, 0.5, 0.5)).parents))


def _leans_on_kinds(graph: Graph, rules: Rules) -> bool:
    """Whether some arrow could not have been turned round only because its parent is discrete and its child is not."""
    learnt = ((p, c) for p, c in arrows_of(graph) if p not in rules.fixed[c])
    return any(rules.known[p, c] and not rules.allowed[p, c] for p, c in learnt)


def _with_graph(model: Model, graph: Graph, rules: Rules) -> Model:
    changed, gone = [], set()
    for node, parents in enumerate(graph):
        if parents != rules.parents_in(model, node):
            old, names = model.variables[rules.names[node]], {rules.names[parent] for parent in parents}
            links = (
                tuple(Link(name) for name in model.variables if name in names)
                if len(names) > 1
                else tuple(map(Link, names))
            )
            changed.append(replace(old, links=links, distribution=None, tie=None))
            gone |= {(parent, old.name) for parent in old.parents if parent not in names}
    model = model.with_variables(*changed)
    return with_looks(model, bends=model.looks.bends.without(gone)) if gone else model
