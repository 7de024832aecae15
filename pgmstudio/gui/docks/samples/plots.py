"""Plots of drawn rows. Each takes their weights into account."""

import numpy as np

from pgmstudio.gui.charts import Plot, Series, Ticks
from pgmstudio.gui.sampling_jobs import Drawn, Estimate

BINS, DOTS, CHECKPOINTS, MOST_TICKS = 40, 1500, 120, 12


def _state_ticks(drawn: Drawn, column: str) -> Ticks:
    states = drawn.headings[column]
    return list(enumerate(states))[:: len(states) // MOST_TICKS + 1]


def quantity(drawn: Drawn, estimate: Estimate) -> str:
    if estimate.state is None:
        return f"mean of {estimate.column}"
    return f"P({estimate.column} = {drawn.headings[estimate.column][estimate.state]})"


def histogram(drawn: Drawn, column: str) -> Plot:
    values, count = drawn.columns[column], len(drawn.headings[column])
    low, high = (
        (0, count - 1) if count else np.quantile(values, [0.001, 0.999], weights=drawn.weights, method="inverted_cdf")
    )
    is_whole = count or (high - low <= BINS and not (values % 1).any())
    edges = np.arange(low - 0.5, high + 1) if is_whole else np.linspace(low, high if high > low else low + 1, BINS + 1)
    shares = np.histogram(values, edges, weights=drawn.weights)[0] / drawn.weights.sum()
    return Plot(column, [Series("bars", edges, shares)], _state_ticks(drawn, column))


def scatter(drawn: Drawn, across: str, up: str) -> Plot:
    """States are spread out, so that the crowd at each can be seen."""
    rng = np.random.default_rng(0)
    rows = rng.choice(len(drawn.weights), DOTS, p=drawn.weights / drawn.weights.sum())
    x, y = (drawn.columns[c][rows] + rng.uniform(-0.3, 0.3, DOTS) * bool(drawn.headings[c]) for c in (across, up))
    return Plot(f"{up} against {across}", [Series("dots", x, y)], _state_ticks(drawn, across), _state_ticks(drawn, up))


def convergence(drawn: Drawn, estimate: Estimate) -> Plot:
    """The estimate as the rows come in. Gibbs rows are not independent, so they get no running band."""
    column, weights = drawn.columns[estimate.column], drawn.weights
    values = column - estimate.value if estimate.state is None else (column == estimate.state) - estimate.value
    ends = np.unique(np.linspace(len(weights) // 50, len(weights) - 1, CHECKPOINTS).astype(int))
    ends = ends[weights.cumsum()[ends] > 0]
    total, first, plain, linear, square = (
        each.cumsum()[ends]
        for each in (weights, weights * values, weights**2, weights**2 * values, (weights * values) ** 2)
    )
    shift, x = first / total, ends + 1.0
    reach, y = (
        1.96 * np.sqrt(np.maximum(0, square - 2 * shift * linear + shift**2 * plain)) / total,
        shift + estimate.value,
    )
    series, title = [Series("line", x, y)], quantity(drawn, estimate)
    if drawn.diagnostics.method != "gibbs":
        series, title = (
            [Series("area", np.r_[x, x[::-1]], np.r_[y - reach, (y + reach)[::-1]]), *series],
            f"{title}, 95% band",
        )
    if estimate.exact is not None:
        series, title = (
            [*series, Series("dashes", x, np.full(len(x), estimate.exact), "text")],
            f"{title}; dashed: exact",
        )
    return Plot(title, series)
