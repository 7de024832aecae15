"""What one test of independence gives."""

from typing import Literal, NamedTuple

from pgmstudio.model.laws import special

Kind = Literal["G", "Fisher z", "Gaussian LR", "logistic LR"]

ROWS_PER_DEGREE = 5
LEAST_ROWS = 10


class Outcome(NamedTuple):
    test: Kind
    rows: float
    statistic: float = 0.0
    degrees: float = 0
    effect: float = 0.0
    """Cramér's V for states; otherwise a partial correlation, which has a sign only between two numbers."""
    p: float | None = None
    """None if the rows are too few to tell."""

    @classmethod
    def of_chi_squared(cls, test: Kind, rows: float, statistic: float, degrees: float, effect: float) -> "Outcome":
        is_enough = rows >= max(LEAST_ROWS, ROWS_PER_DEGREE * degrees)
        return cls(
            test, rows, statistic, degrees, effect, float(special().chdtrc(degrees, statistic)) if is_enough else None
        )
