"""Printing posteriors, exact or sampled, as text and as JSON."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np

from pgmstudio.cli import common
from pgmstudio.engine.inference import infer
from pgmstudio.engine.marginals import Marginals
from pgmstudio.engine.posterior import Diagnostics, Marginal, Posterior
from pgmstudio.engine.sampling.estimates import TITLES
from pgmstudio.formats.column_files import frame_columns, write_columns
from pgmstudio.formats.results import evidence_title
from pgmstudio.model.core import Model
from pgmstudio.model.domains import element_names
from pgmstudio.model.edits import unused_name
from pgmstudio.model.errors import MissingNumbers, NoExactAnswer, TooLarge
from pgmstudio.model.findings import Evidence, describe, describe_all
from pgmstudio.model.numbers import format_log_probability, format_number, format_probability
from pgmstudio.model.progress import Progress


def inferred(model: Model, evidence: Evidence | None, options: Namespace, report: Progress) -> Posterior:
    return infer(
        model,
        evidence,
        targets=options.target,
        filtered=options.filtered,
        method=options.method,
        samples=options.samples,
        seed=options.seed,
        memory=options.memory,
        progress=report,
    )


def write_long(answers: Mapping[str, Posterior], path: Path) -> None:
    """A row for each state of each instance, for answers that have no row for each slice."""
    import pandas as pd

    frames = [each.to_frame() for each in answers.values()]
    frame = pd.concat(frames, ignore_index=True)
    if len(frames) > 1:
        frame.insert(0, unused_name("sequence", frame.columns), np.repeat(list(answers), list(map(len, frames))))
    titles, columns = frame_columns(frame)
    write_columns(path, "Results", titles, len(frame), [columns])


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


def as_json(posterior: Posterior, evidence: Evidence, logs: dict[str, float | None]) -> dict[str, object]:
    answer: dict[str, object] = {
        "posteriors": {
            name: each.to_dict() if each.states else {"mean": _plain(each.mean, each), "sd": _plain(each.sd, each)}
            for name, each in posterior.items()
        },
        "evidence": [describe(name, finding) for name, finding in evidence.items()],
        **logs,
        "exact": posterior.exact,
    }
    if not posterior.exact:
        answer["standard_errors"] = {
            name: dict(zip(each.states, (_plain(error, each) for error in np.moveaxis(each.error, -1, 0)), strict=True))
            if each.states
            else {"mean": _plain(each.error, each)}
            for name, each in posterior.items()
            if each.error is not None
        }
        answer["diagnostics"] = posterior.diagnostics._asdict()
    return answer


def _plain(numbers: object, of: Marginal) -> object:
    """One number or a list of them. A node that repeats keeps its arrays."""
    if isinstance(of, Marginals):
        return numbers
    items = np.asarray(numbers, dtype=np.float64).ravel().tolist()
    return items[0] if len(items) == 1 else items


def summary(model: Model, posterior: Posterior, evidence: Evidence, logs: dict[str, float | None]) -> list[str]:
    lines = []
    if evidence:
        title = evidence_title(model, evidence)
        lines += [f"Evidence: {describe_all(evidence)}", _total(title, logs["log_evidence"], posterior)]
    if "log_partition" in logs:
        lines.append(_total("Z under the evidence" if evidence else "Z", logs["log_partition"], posterior))
    if not posterior.exact:
        lines += filter(None, [posterior.diagnostics.reason, _how(posterior.diagnostics)])
    return lines


def print_marginals(marginals: Mapping[str, Marginal], end: str = "") -> None:
    rows = [
        ("" if position else name, *cells)
        for name, marginal in marginals.items()
        for position, cells in enumerate(_cells(marginal))
    ]
    if rows:
        common.print_columns(rows)
        print(end=end)


def _total(title: str, logarithm: float | None, posterior: Posterior) -> str:
    if logarithm is None:
        return f"{title} is not known"
    return f"{title} {'=' if posterior.diagnostics.has_exact_totals else '≈'} {format_log_probability(logarithm)}"


def _how(diagnostics: Diagnostics) -> str:
    title = f"Approximate, from {TITLES[diagnostics.method]}"
    if diagnostics.effective_size is None:
        return f"{title}. Its error is not known."
    return f"{title}: {diagnostics.figures}. ± is one standard error."


def _cells(marginal: Marginal) -> Iterator[tuple[str, str, str]]:
    """A label, a number and its standard error."""
    numbers = marginal.probabilities if marginal.states else np.atleast_1d(marginal.mean)
    for position, label in enumerate(marginal.states or element_names("mean", len(numbers))):
        error = "" if marginal.error is None else f"± {marginal.error[position]:.2g}"
        yield label, (format_probability if marginal.states else format_number)(float(numbers[position])), error
        if not marginal.states:
            yield label.replace("mean", "sd"), format_number(np.atleast_1d(marginal.sd)[position]), ""
