"""`pgmstudio query` on a model with time or plates."""

import math
from argparse import Namespace
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pgmstudio.cli import common, posteriors
from pgmstudio.cli.tables import print_figures
from pgmstudio.engine.explanation import Explanation
from pgmstudio.engine.likeliest import most_probable
from pgmstudio.engine.marginals import Marginals
from pgmstudio.engine.posterior import Posterior
from pgmstudio.formats.timeline import Figures, figures_of, write_timelines
from pgmstudio.model.core import Model
from pgmstudio.model.domains import element_names
from pgmstudio.model.errors import InvalidQuery, PGMError
from pgmstudio.model.findings import describe, describe_all
from pgmstudio.model.numbers import format_log_probability
from pgmstudio.model.progress import Progress, part_of
from pgmstudio.model.repetition import instances_of, node_of


class Answer(NamedTuple):
    model: Model
    posterior: Posterior | None
    totals: dict[str, float | None]
    best: Explanation | None


def run(questions: dict[str, Model], options: Namespace) -> None:
    """All are answered before any is printed, so that an error leaves no half of a result."""
    answers: dict[str, Answer] = {}
    with common.progress("Computing") as report:
        for done, (name, model) in enumerate(questions.items()):
            try:
                answers[name] = _answer(model, options, part_of(report, done / len(questions), 1 / len(questions)))
            except PGMError as error:
                raise PGMError(f"In the sequence “{name}”: {error}" if len(questions) > 1 else str(error)) from None
            report(len(answers) / len(questions))
    if options.output is not None:
        tables = {name: (each.posterior, each.best) for name, each in answers.items() if each.posterior is not None}
        with common.progress(f"Writing {options.output.name}"):
            if any(isinstance(each, Marginals) and each.steps for p, _ in tables.values() for each in p.values()):
                write_timelines(tables, options.output)
            else:
                posteriors.write_long({name: posterior for name, (posterior, _) in tables.items()}, options.output)
    logs = [each.totals.get("log_evidence") for each in answers.values()]
    total = None if None in logs else math.fsum(filter(None, logs))
    if options.json:
        records = {name: _record(each) for name, each in answers.items()}
        common.print_json({"sequences": records, "log_evidence": total} if len(records) > 1 else records.popitem()[1])
        return
    for name, answer in answers.items():
        if len(answers) > 1:
            print(f"== {name} ==")
        _print(answer, with_tables=options.output is None)
    if len(answers) > 1 and total is not None:
        print(f"Log-likelihood of all {len(answers):,} sequences = {total:.10g}")


def _answer(model: Model, options: Namespace, report: Progress) -> Answer:
    best = None
    if options.most_probable:
        best = most_probable(model, targets=options.target, memory=options.memory)
        if not best.positions:
            raise InvalidQuery("An explanation is a choice of states, and this model has no discrete node.")
        if options.output is None:
            return Answer(model, None, {"log_evidence": best.log_probability - best.log_posterior}, best)
    posterior = posteriors.inferred(model, None, options, report)
    return Answer(model, posterior, posteriors.totals(model, posterior), best)


def _record(answer: Answer) -> dict[str, Any]:
    model, posterior, totals, best = answer
    record: dict[str, Any] = {"steps": model.time.steps} if model.variables.in_time else {}
    if posterior is not None:
        record |= {"filtered": posterior.filtered} if record else {}
        record |= posteriors.as_json(posterior, model.evidence, totals)
    if best is not None:
        states = {name: np.array(each, dtype=object) for name, each in best.assignment.items()}
        found = {"states": states, "posterior": best.posterior, "log_probability": best.log_probability}
        record |= {"explanations": [found], "evidence": [describe(*each) for each in model.evidence.items()]}
    return record


def _print(answer: Answer, with_tables: bool) -> None:
    model, posterior, totals, best = answer
    if posterior is not None:
        lines = posteriors.summary(model, posterior, model.evidence, totals)
        if model.evidence and totals["log_evidence"] is not None:
            lines.insert(2, f"Log-likelihood {'=' if posterior.exact else '≈'} {totals['log_evidence']:.10g}")
        if model.variables.in_time:
            given = "Filtered: each slice is given the evidence up to it." if posterior.filtered else None
            lines.append(given or "Smoothed: each slice is given all the evidence.")
    else:
        lines = [f"Evidence: {describe_all(model.evidence)}"] * bool(model.evidence)
    if best is not None and any(model.variables[node_of(model.variables, name)].states for name in best.positions):
        lines.append(f"P(most likely states | evidence) = {format_log_probability(best.log_posterior)}")
    if lines:
        print(*lines, "", sep="\n")
    if not with_tables:
        return
    if posterior is not None:
        posteriors.print_marginals({n: each for n, each in posterior.items() if not isinstance(each, Marginals)}, "\n")
        repeated = {name: each for name, each in posterior.items() if isinstance(each, Marginals)}
        columns = {n: [f._replace(label=f"{n}: {f.label}") for f in figures_of(each)] for n, each in repeated.items()}
    else:
        assert best is not None
        columns = {name: list(_path(model, name, each)) for name, each in best.positions.items()}
    _print_by_axes(model, columns)


def _path(model: Model, name: str, positions: Any) -> Iterator[Figures]:
    variable = model.variables[node_of(model.variables, name)]
    rows = np.reshape(positions, (-1, variable.domain.length or 1))
    rows = rows[rows[:, 0] >= 0 if variable.states else ~np.isnan(rows[:, 0])]
    for title, column in zip(element_names(name, rows.shape[1]), rows.T, strict=True):
        yield Figures(title, column, variable.states)


def _print_by_axes(model: Model, columns: dict[str, list[Figures]]) -> None:
    """Nodes that repeat alike share a table."""
    groups: dict[tuple[bool, frozenset[str]], list[Figures]] = {}
    for name, own in columns.items():
        variable = model.variables.get(name)
        groups.setdefault((variable.in_time, variable.plates) if variable else (False, frozenset()), []).extend(own)
    for (in_time, plates), figures in sorted(groups.items(), key=lambda item: item[0][0]):
        instances, steps = instances_of(model, plates), model.time.steps if in_time else 1
        axes = [Figures("t", np.arange(steps).repeat(len(instances)))] * in_time
        axes += [Figures(p, np.tile(at, steps), model.plates[p].instances) for p, at in instances.coordinates.items()]
        print_figures([*axes, *figures])
        print()
