"""Posteriors beside their priors, as rows for a spreadsheet."""

from collections.abc import Mapping, Sequence

from pgmstudio.engine.beliefs import Beliefs
from pgmstudio.engine.service import Answer
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.model.core import Model
from pgmstudio.model.findings import Evidence, Measured, describe
from pgmstudio.model.observations import finding_on, is_count
from pgmstudio.model.series import Series
from pgmstudio.model.unrolling.excerpt import whole_of
from pgmstudio.model.variable import Variable


def belief_columns(answer: Answer) -> dict[str, Beliefs]:
    """Under an intervention, the posterior has beside it what merely observing would give."""
    return {
        "Prior": answer.priors,
        **({"If only observed": answer.seen} if answer.seen else {}),
        "Posterior": answer.posteriors,
    }


def evidence_title(model: Model, evidence: Evidence | None = None) -> str:
    """What the total is called. Only a real number that was observed makes it a density: not a count, nor a do."""
    model = whole_of(model)  # findings that the unrolled view does not draw count too

    def is_real(name: str) -> bool:
        variable = model.variables[name]
        return not (variable.states or variable.is_parameter or is_count(variable))

    is_density = any(
        (each.is_known & ~each.forced).any() if isinstance(each, Series) else not each.is_forced
        for name, each in (model.evidence if evidence is None else evidence).items()
        if isinstance(each, Series | Measured) and is_real(name)
    )
    return "Density of the evidence" if is_density else "P(evidence)"


def row_labels(variable: Variable) -> Sequence[str]:
    """Its states; or else the mean and the standard deviation of each element."""
    length = variable.domain.length
    elements = [""] if length == 1 else [f"[{position}]" for position in range(length)]
    return variable.states or [f"{title}{element}" for element in elements for title in ("mean", "sd")]


def result_rows(model: Model, subjects: Mapping[str, str], answer: Answer, is_filtered: bool) -> list[list[Cell]]:
    """The headings, then a row for each of `row_labels`. A number that is not known is an empty cell.

    `subjects` has each node's instance that the answer is about, or its own name.
    A column in which any of these nodes was sampled is followed by its standard errors.
    """
    variables, columns = [model.variables[name] for name in subjects], []
    for title, beliefs in belief_columns(answer).items():
        title += " (filtered)" * (is_filtered and title != "Prior")
        columns.append((title, beliefs, _numbers))
        if any(variable.name in beliefs.errors for variable in variables):
            columns.append((f"{title}: standard error", beliefs, _errors))
    rows: list[list[Cell]] = [["Node", "State", *(title for title, _, _ in columns), "Finding"]]
    for variable in variables:
        name, labels = variable.name, row_labels(variable)
        numbers = (read(beliefs, name) or [""] * len(labels) for _, beliefs, read in columns)
        own = model.evidence.get(name)
        own = finding_on(model, subjects[name]) if isinstance(own, Series) else own
        finding = describe(subjects[name], own) if own else ""
        rows += [[subjects[name], *cells, finding] for cells in zip(labels, *numbers, strict=True)]
    return rows


def _numbers(beliefs: Beliefs, name: str) -> list[Cell]:
    if summary := beliefs.summaries.get(name):
        return [float(f"{number:.15g}") for pair in zip(summary.mean, summary.sd, strict=True) for number in pair]
    return [float(f"{probability:.15g}") for probability in beliefs.get(name, ())]


def _errors(beliefs: Beliefs, name: str) -> list[Cell]:
    """A continuous node has one for each mean, and none for a standard deviation."""
    errors: list[Cell] = [float(f"{error:.3g}") for error in beliefs.errors.get(name, ())]
    return [cell for error in errors for cell in (error, "")] if name in beliefs.summaries else errors
