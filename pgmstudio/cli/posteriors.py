"""Printing posteriors, exact or sampled, as text and as JSON."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from pgmstudio.cli import common
from pgmstudio.engine.posterior import Diagnostics, Marginal, Posterior
from pgmstudio.engine.sampling.estimates import TITLES
from pgmstudio.formats.results import row_labels
from pgmstudio.model.core import Model
from pgmstudio.model.errors import MissingNumbers, NoExactAnswer, TooLarge
from pgmstudio.model.findings import Evidence, describe, describe_all
from pgmstudio.model.numbers import format_log_probability, format_number, format_probability


def totals(model: Model, posterior: Posterior) -> dict[str, float | None]:
    """log_evidence, and for a random field log_partition. None is for what cannot be had."""

    def known(total: Callable[[], float]) -> float | None:
        try:
            return total()
        except (MissingNumbers, NoExactAnswer, TooLarge):
            return None

    found = {"log_evidence": known(lambda: posterior.log_evidence)}
    if any(variable.is_in_field for variable in model.variables.values()):
        found["log_partition"] = known(lambda: posterior.log_partition)
    return found


def print_as_json(posterior: Posterior, evidence: Evidence, logs: dict[str, float | None]) -> None:
    answer: dict[str, object] = {
        "posteriors": {
            name: each.to_dict() if each.states else {"mean": _plain(each.mean), "sd": _plain(each.sd)}
            for name, each in posterior.items()
        },
        "evidence": [describe(name, finding) for name, finding in evidence.items()],
        **{key: _plain(value) for key, value in logs.items()},
        "exact": posterior.exact,
    }
    if not posterior.exact:
        answer["standard_errors"] = {
            name: dict(zip(each.states, map(_plain, each.error), strict=True))
            if each.states
            else {"mean": _plain(each.error)}
            for name, each in posterior.items()
            if each.error is not None
        }
        figures = posterior.diagnostics._asdict().items()
        answer["diagnostics"] = {key: _plain(value) if isinstance(value, float) else value for key, value in figures}
    common.print_json(answer)


def _plain(numbers: object) -> object:
    """One number or a list of them, with null for what JSON cannot hold."""
    items = [each if math.isfinite(each) else None for each in np.asarray(numbers, dtype=np.float64).ravel().tolist()]
    return items[0] if len(items) == 1 else items


def print_as_text(model: Model, posterior: Posterior, evidence: Evidence, logs: dict[str, float | None]) -> None:
    lines = []
    if evidence:
        is_density = not all(model.variables[name].states for name in evidence)
        title = "Density of the evidence" if is_density else "P(evidence)"
        lines += [f"Evidence: {describe_all(evidence)}", _total(title, logs["log_evidence"], posterior)]
    if "log_partition" in logs:
        lines.append(_total("Z under the evidence" if evidence else "Z", logs["log_partition"], posterior))
    if not posterior.exact:
        lines += filter(None, [posterior.diagnostics.reason, _how(posterior.diagnostics)])
    if lines:
        print(*lines, "", sep="\n")
    common.print_columns(
        [
            ("" if position else name, label, *cells)
            for name, marginal in posterior.items()
            for position, (label, cells) in enumerate(
                zip(row_labels(model.variables[name]), _cells(marginal), strict=True)
            )
        ]
    )


def _total(title: str, logarithm: float | None, posterior: Posterior) -> str:
    if logarithm is None:
        return f"{title} is not known"
    return f"{title} {'=' if posterior.diagnostics.has_exact_totals else '≈'} {format_log_probability(logarithm)}"


def _how(diagnostics: Diagnostics) -> str:
    title = f"Approximate, from {TITLES[diagnostics.method]}"
    if diagnostics.effective_size is None:
        return f"{title}. Its error is not known."
    return f"{title}: {diagnostics.figures}. ± is one standard error."


def _cells(marginal: Marginal) -> Iterator[tuple[str, str]]:
    """A number and its standard error, for each of the node's `row_labels`."""
    numbers = marginal.probabilities if marginal.states else np.atleast_1d(marginal.mean)
    for position, number in enumerate(numbers.tolist()):
        error = "" if marginal.error is None else f"± {marginal.error[position]:.2g}"
        yield format_probability(number) if marginal.states else format_number(number), error
        if not marginal.states:
            yield format_number(np.atleast_1d(marginal.sd)[position]), ""
