"""Stated limits. Input past one is refused before anything is allocated for it."""

from pgmstudio.model.errors import TooLarge

FILE_BYTES = 600_000_000
TABLE_ENTRIES = 10_000_000
MODEL_ENTRIES = 20_000_000
NODES = 100_000
ARROWS = 1_000_000
WORKBENCH_ENTRIES = 100_000
LISTED_SETS = 10_000
STATES = 10_000
STEPS = 10_000_000
LAG = 100
NESTING = 100
INSTANCES = 20_000_000
PLATES_PER_NODE = 12
BATCH_ENTRIES = 100_000_000
GAUSSIAN_WEIGHTS = 2500
DRAWN_VALUES = 20_000_000
CURVE_POINTS = 100_000
UNROLLED_UNASKED = 5000
VECTOR_LENGTH = 200
FORMULA_CHARACTERS = 5000
FORMULA_DEPTH = 200
LATEX_CHARACTERS = 500
COORDINATE = 10_000_000
SEARCHED_NODES = 2000
CHECKED_INDEPENDENCES = 2000
VALIDATED_STATES = 1000
DATA_ROWS = 20_000_000
DATA_COLUMNS = 20_000
DATA_CELLS = 200_000_000
DATA_LINE_CHARACTERS = 2_000_000
DATA_ROW_CHARACTERS = 50_000_000


def require(amount: int, limit: int, subject: str, unit: str) -> None:
    if amount > limit:
        figure = f"{amount:,}" if amount < 10**15 else f"about 10^{round(amount.bit_length() * 0.30103)}"
        raise TooLarge(f"{subject} would have {figure} {unit}; the limit is {limit:,}.")


def require_table(name: str, entries: int) -> None:
    require(entries, TABLE_ENTRIES, f"The table of {name}", "entries")


def require_model(nodes: int, entries: int) -> None:
    require(nodes, NODES, "The model", "nodes")
    require(entries, MODEL_ENTRIES, "The model", "table entries")
