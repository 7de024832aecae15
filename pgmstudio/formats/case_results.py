"""A comparison of cases as texts to read, and as rows for a spreadsheet."""

import math

from pgmstudio.engine.case_comparison import CaseComparison, Measure, Outcome
from pgmstudio.formats.results import evidence_title
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.model.findings import Evidence, describe_all
from pgmstudio.model.numbers import format_log_probability, format_number, format_probability

UNKNOWN = "–"
_ROUNDING = 1e-12


def measure_title(measure: Measure) -> str:
    return f"P({measure.target} = {measure.name})" if measure.is_probability else f"{measure.target}, {measure.name}"


def findings_text(findings: Evidence) -> str:
    return describe_all(findings) or "No findings"


def value_text(measure: Measure, outcome: Outcome, at: int) -> str:
    value, error = float(outcome.values[at]), float(outcome.errors[at])
    if math.isnan(value):
        return UNKNOWN
    if outcome.is_exact[at]:
        return format_probability(value) if measure.is_probability else format_number(value)
    return f"≈ {format_number(value, 4)}" + ("" if math.isnan(error) else f" ± {error:.2g}")


def difference_text(comparison: CaseComparison, case: str, at: int) -> str:
    """Empty for the reference itself, and where either number is missing."""
    own, other = comparison.cases[case], comparison.cases.get(comparison.reference)
    if other is None or own is other or math.isnan(change := float(own.values[at] - other.values[at])):
        return ""
    if abs(change) <= _ROUNDING * abs(own.values[at]):
        return "±0"
    is_plain = comparison.measures[at].is_probability and abs(change) >= 0.001
    if own.is_exact[at] and other.is_exact[at]:
        return f"{change:+.6f}" if is_plain else f"{change:+.6g}"
    return f"≈ {change:+.3g}"


def evidence_text(comparison: CaseComparison, outcome: Outcome) -> str:
    if outcome.log_evidence is None:
        return UNKNOWN
    text = "≈ " * (not outcome.has_exact_evidence) + format_log_probability(outcome.log_evidence)
    return text + " (density)" * _is_density(comparison, outcome)


def utility_text(outcome: Outcome) -> str:
    return UNKNOWN if outcome.expected_utility is None else format_number(outcome.expected_utility)


def has_utilities(comparison: CaseComparison) -> bool:
    return any(outcome.expected_utility is not None for outcome in comparison.cases.values())


def _is_density(comparison: CaseComparison, outcome: Outcome) -> bool:
    return evidence_title(comparison.model, outcome.findings) != evidence_title(comparison.model, {})


def remark_on(comparison: CaseComparison, outcome: Outcome) -> str:
    remarks = [outcome.reason, "Some numbers are approximate." * (not all(outcome.is_exact))]
    if outcome.log_evidence is not None:
        remarks.append("P(evidence) is approximate." * (not outcome.has_exact_evidence))
        remarks.append("P(evidence) is a density." * _is_density(comparison, outcome))
    return " ".join(filter(None, remarks))


def evidence_cell(outcome: Outcome) -> Cell:
    """One that is too small for a float is a text, and not 0."""
    if (logarithm := outcome.log_evidence) is None:
        return ""
    return _cell(math.exp(logarithm)) if abs(logarithm) < 700 else format_log_probability(logarithm)


def _cell(number: float | None) -> Cell:
    return "" if number is None or math.isnan(number) else float(f"{number:.15g}")


def comparison_rows(comparison: CaseComparison) -> list[list[Cell]]:
    """The headings, then a row for each case. A number that is not known is an empty cell."""
    outcomes = comparison.cases.values()
    differences = [comparison.differences(name) for name in comparison.cases]
    columns: list[list[Cell]] = [["Case", *comparison.cases]]
    for at, measure in enumerate(comparison.measures):
        title = measure_title(measure)
        columns.append([title, *(_cell(each.values[at]) for each in outcomes)])
        if any(not math.isnan(each.errors[at]) for each in outcomes):
            columns.append([f"{title}: standard error", *(_cell(each.errors[at]) for each in outcomes)])
        if comparison.reference:
            columns.append([f"{title}: difference from {comparison.reference}", *(_cell(d[at]) for d in differences)])
    if has_utilities(comparison):
        columns.append(["Expected utility", *(_cell(each.expected_utility) for each in outcomes)])
    columns.append(["P(evidence)", *map(evidence_cell, outcomes)])
    columns.append(["Findings", *(findings_text(each.findings) for each in outcomes)])
    columns.append(["Remark", *(remark_on(comparison, each) for each in outcomes)])
    return [list(row) for row in zip(*columns, strict=True)]
