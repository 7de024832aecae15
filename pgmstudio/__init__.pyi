"""The public names. Type checkers read this, and so does `__init__.py`, to import each when it is first used."""

from pgmstudio.engine.cases import compare_cases
from pgmstudio.engine.decisions.diagram import EarlyEvidence
from pgmstudio.engine.decisions.information import NotYetKnown, value_of_information
from pgmstudio.engine.decisions.order import AmbiguousOrder
from pgmstudio.engine.decisions.solution import solve
from pgmstudio.engine.discretisation import discretise
from pgmstudio.engine.elimination import eliminate, junction_tree
from pgmstudio.engine.explanation import k_most_probable
from pgmstudio.engine.factor import Factor
from pgmstudio.engine.imap import check_imap, minimal_imap
from pgmstudio.engine.inference import infer, joint, moments
from pgmstudio.engine.likeliest import most_probable
from pgmstudio.engine.marginals import Marginals
from pgmstudio.engine.matters.arrows import arrow_strengths
from pgmstudio.engine.matters.conflict import finding_conflicts
from pgmstudio.engine.matters.findings import finding_impacts
from pgmstudio.engine.matters.information import mutual_information
from pgmstudio.engine.plates.curve import curve
from pgmstudio.engine.plates.predictive import predictive
from pgmstudio.engine.posterior import Marginal, Posterior
from pgmstudio.engine.sampling.frames import sample
from pgmstudio.engine.sensitivity.analysis import sensitivity
from pgmstudio.engine.time.sequences import sample_sequences
from pgmstudio.engine.time.stationary import stationary
from pgmstudio.engine.versions import compare
from pgmstudio.figure.factorisation import as_latex as factorisation_latex
from pgmstudio.figure.factorisation import as_text as factorisation
from pgmstudio.figure.unfolding import unroll
from pgmstudio.formats.case_files import export_cases, import_cases
from pgmstudio.formats.files import load, save
from pgmstudio.formats.plate_data import with_data
from pgmstudio.formats.pymc_script import pymc_script
from pgmstudio.formats.samples import write_samples
from pgmstudio.formats.sequences import bind_sequences as with_sequences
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
from pgmstudio.gui.figures import render
from pgmstudio.gui.reports import write_report
from pgmstudio.learning.columns import describe_data, from_columns
from pgmstudio.learning.parameters.fitting import fit, fit_report
from pgmstudio.learning.prediction import predict, write_predictions
from pgmstudio.learning.structure.comparison import compare_structures
from pgmstudio.learning.structure.search import learn
from pgmstudio.learning.structure.testing import check_independences
from pgmstudio.learning.validation import Validation, validate
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import (
    CycleError,
    FileError,
    ImpossibleEvidence,
    InvalidModel,
    InvalidQuery,
    LossWarning,
    MissingNumbers,
    NoExactAnswer,
    PGMError,
    TooLarge,
    UnknownName,
    Unreliable,
)
from pgmstudio.model.findings import Excluded, FixedProbability, Intervention, Likelihood, Measured, Observed, Shaded
from pgmstudio.model.learning import Bins
from pgmstudio.model.ordering import monotonicity
from pgmstudio.model.specs import (
    amounts,
    family,
    field,
    formula,
    gaussian,
    logistic,
    noisy_max,
    noisy_or,
    parameter,
    softmax,
    table,
)
from pgmstudio.model.textbook import hidden_markov_model, textbook_shape
from pgmstudio.version import __version__

__all__ = [
    "AmbiguousOrder",
    "Bins",
    "CycleError",
    "EarlyEvidence",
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
    "Marginals",
    "Measured",
    "MissingNumbers",
    "Model",
    "NoExactAnswer",
    "NotYetKnown",
    "Observed",
    "PGMError",
    "Posterior",
    "Shaded",
    "TooLarge",
    "UnknownName",
    "Unreliable",
    "Validation",
    "__version__",
    "adjustment_faults",
    "adjustment_sets",
    "amounts",
    "arrow_strengths",
    "check_imap",
    "check_independences",
    "compare",
    "compare_cases",
    "compare_structures",
    "curve",
    "d_separated",
    "describe_data",
    "discretise",
    "edits",
    "eliminate",
    "export_cases",
    "factorisation",
    "factorisation_latex",
    "family",
    "field",
    "finding_conflicts",
    "finding_impacts",
    "fit",
    "fit_report",
    "formula",
    "from_columns",
    "front_door_sets",
    "gaussian",
    "hidden_markov_model",
    "import_cases",
    "independences",
    "infer",
    "instruments",
    "joint",
    "junction_tree",
    "k_most_probable",
    "learn",
    "load",
    "logistic",
    "markov_blanket",
    "minimal_imap",
    "minimal_separators",
    "moments",
    "monotonicity",
    "most_probable",
    "mutual_information",
    "noisy_max",
    "noisy_or",
    "parameter",
    "predict",
    "predictive",
    "pymc_script",
    "render",
    "reversible_arrows",
    "sample",
    "sample_sequences",
    "save",
    "sensitivity",
    "softmax",
    "solve",
    "stationary",
    "table",
    "textbook_shape",
    "trails",
    "unroll",
    "validate",
    "value_of_information",
    "with_data",
    "with_sequences",
    "write_predictions",
    "write_report",
    "write_samples",
]
