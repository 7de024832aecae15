"""The examples and other files that come with the program."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent

# A wheel carries them inside the package; a checkout has them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"

SHELVES = {
    "Bayesian networks": ("burglary", "sprinkler", "student", "or-gate", "car-trouble", "statins"),
    "Lessons": (
        "chain-rule",
        "missing-arrows",
        "counting-parameters",
        "factors",
        "active-trails",
        "independence-maps",
        "naive-bayes",
        "two-slices",
        "nested-plates",
    ),
    "Other kinds of node": ("heights", "greenhouse", "weather", "diagnosis", "ising"),
    "Decisions": ("drilling", "test-and-treat"),
    "Models in time": ("umbrella", "machine-wear", "vehicle", "tracking", "dirichlet-chain"),
    "Plates and data": (
        "coin",
        "polynomial-regression",
        "university",
        "lda",
        "gaussian-mixture",
        "hierarchical-regression",
        "bernoulli-naive-bayes",
        "multinomial-naive-bayes",
    ),
}
GALLERY = tuple(name for shelf in SHELVES.values() for name in shelf)


def example_path(name: str) -> Path:
    return RESOURCES / "examples" / f"{name}.pgms"
