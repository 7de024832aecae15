"""PGM Studio: probabilistic graphical models, drawn and computed. Importing this does not import Qt."""

from pgmstudio.engine.elimination import eliminate, junction_tree
from pgmstudio.engine.factor import Factor
from pgmstudio.engine.imap import check_imap, minimal_imap
from pgmstudio.engine.inference import infer, joint
from pgmstudio.engine.posterior import Marginal, Posterior
from pgmstudio.figure.factorisation import as_latex as factorisation_latex
from pgmstudio.figure.factorisation import as_text as factorisation
from pgmstudio.formats.files import LossWarning, load, save
from pgmstudio.graph.questions import (
    adjustment_faults,
    adjustment_sets,
    d_separated,
    front_door_sets,
    independences,
    instruments,
    markov_blanket,
    minimal_separators,
    reversible_arrows,
    trails,
)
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
from pgmstudio.model.textbook import textbook_shape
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
    "adjustment_faults",
    "adjustment_sets",
    "check_imap",
    "d_separated",
    "edits",
    "eliminate",
    "factorisation",
    "factorisation_latex",
    "front_door_sets",
    "independences",
    "infer",
    "instruments",
    "joint",
    "junction_tree",
    "load",
    "markov_blanket",
    "minimal_imap",
    "minimal_separators",
    "reversible_arrows",
    "save",
    "textbook_shape",
    "trails",
]
