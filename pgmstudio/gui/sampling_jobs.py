"""What the Samples, Distribution and Explanation docks ask of a worker. It must not import Qt."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.explanation import k_most_probable
from pgmstudio.engine.inference import infer
from pgmstudio.engine.posterior import Diagnostics, Marginal
from pgmstudio.engine.query import Query
from pgmstudio.engine.sampling import estimates
from pgmstudio.engine.sampling.frames import Headings, flat_columns, headings
from pgmstudio.engine.sampling.steps import Draw, ancestral_steps
from pgmstudio.engine.settling import is_influence_diagram, settled
from pgmstudio.engine.summaries import Profile
from pgmstudio.formats.samples import write_samples
from pgmstudio.gui.worker_process import report
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.domains import element_names
from pgmstudio.model.errors import InvalidQuery, PGMError
from pgmstudio.model.findings import Intervention, Observed
from pgmstudio.model.unrolling.excerpt import whole_of

KEPT_ROWS, KEPT_CELLS = 100_000, 4_000_000


class Request(NamedTuple):
    method: str
    size: int
    seed: int
    memory: int | None


class Estimate(NamedTuple):
    """Of a state's probability, or without a state of a mean."""

    column: str
    state: int | None
    value: float
    error: float | None
    exact: float | None


class Drawn(NamedTuple):
    """`columns` holds the first rows only."""

    headings: Headings
    columns: dict[str, Floats]
    weights: Floats
    estimates: list[Estimate]
    diagnostics: Diagnostics
    remark: str = ""


def _values(marginal: Marginal) -> list[float]:
    return list(marginal.probabilities.tolist() if marginal.states else np.atleast_1d(marginal.mean).tolist())


def draw(model: Model, request: Request) -> Drawn:
    with settled(model, None, request.memory) as found:
        return _drawn(found.model, request)._replace(remark=found.remark)


def steps(model: Model, seed: int, number: int, memory: int | None) -> list[Draw]:
    with settled(model, None, memory) as found:
        return ancestral_steps(found.model, seed, number)


def _drawn(model: Model, request: Request) -> Drawn:
    query, titles = Query(model, None, None, request.memory), headings(model, False)
    if not titles:
        raise InvalidQuery("Samples appear here when there are nodes.")
    query.require_numbers(query.compiled.order, with_evidence=True)
    names = [name for name, variable in model.variables.items() if not variable.is_parameter]
    if request.method == "loopy":
        found = infer(model, method="loopy", targets=names)
        run = estimates.Run(dict(found), found.diagnostics)
    else:
        settings = estimates.Settings(request.method, request.size, request.seed, report)
        run = estimates.estimate(query, query.compiled.order, settings, min(KEPT_ROWS, KEPT_CELLS // len(titles)))
    exact: dict[str, Marginal] = {}
    with suppress(PGMError):
        exact = dict(
            infer(model, method="exact", memory=request.memory, targets=[n for n in names if n not in query.sampled])
        )
    listed = []
    for name in (name for name in names if name not in query.known):
        marginal, length = run.marginals[name], model.variables[name].domain.length
        truths = _values(exact[name]) if name in exact else None
        for at, value in enumerate(_values(marginal)):
            column, state = (element_names(name, length)[at], None) if length else (name, at)
            error = None if marginal.error is None else float(marginal.error[at])
            listed.append(Estimate(column, state, value, error, None if truths is None else truths[at]))
    kept = flat_columns(model, run.columns, len(run.weights)) if run.columns else []
    return Drawn(titles, dict(zip(titles, kept, strict=False)), run.weights, listed, run.diagnostics)


def export(model: Model, path: Path, request: Request, blank: float) -> None:
    with settled(model, None, request.memory) as found:
        write_samples(
            found.model,
            path,
            request.size,
            seed=request.seed,
            method=request.method,
            blank=blank,
            memory=request.memory,
            progress=report,
        )


def profile(
    model: Model, name: str, element: int, shares: list[float], threshold: float | None, memory: int | None
) -> Profile:
    if is_influence_diagram(model):
        with settled(model, None, memory) as found:
            marginal = infer(found.model, targets=[name], memory=memory)[name]
    else:
        marginal = infer(whole_of(model), targets=[name], memory=memory)[name]  # long series need no unrolling
    return Profile.of(marginal, element, shares, threshold)


class Ranked(NamedTuple):
    assignment: dict[str, str]
    log_probability: float
    log_posterior: float


def explanations(model: Model, count: int, targets: list[str], memory: int | None) -> tuple[list[Ranked], str]:
    """With any remark on them. What is observed is left out."""
    with settled(model, None, memory) as found:
        best = k_most_probable(found.model, count, targets=targets or None, memory=memory)
    given = {name for name, each in found.model.evidence.items() if isinstance(each, Observed | Intervention)}
    return [
        Ranked({n: s for n, s in each.assignment.items() if n not in given}, each.log_probability, each.log_posterior)
        for each in best
    ], found.remark
