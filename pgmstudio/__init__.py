"""PGM Studio: probabilistic graphical models, drawn and computed. Importing this does not import Qt."""

from pgmstudio.engine.factor import Factor
from pgmstudio.engine.inference import infer, joint
from pgmstudio.engine.posterior import Marginal, Posterior
from pgmstudio.formats.files import LossWarning, load, save
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import (
    CycleError,
    FileError,
    ImpossibleEvidence,
    InvalidModel,
    InvalidQuery,
    MissingNumbers,
    PGMError,
    TooLarge,
    UnknownName,
)
from pgmstudio.model.findings import Excluded, FixedProbability, Intervention, Likelihood, Observed
from pgmstudio.version import __version__

__all__ = [
    "CycleError",
    "Excluded",
    "Factor",
    "FileError",
    "FixedProbability",
    "ImpossibleEvidence",
    "Intervention",
    "InvalidModel",
    "InvalidQuery",
    "Likelihood",
    "LossWarning",
    "Marginal",
    "MissingNumbers",
    "Model",
    "Observed",
    "PGMError",
    "Posterior",
    "TooLarge",
    "UnknownName",
    "__version__",
    "edits",
    "infer",
    "joint",
    "load",
    "save",
]
