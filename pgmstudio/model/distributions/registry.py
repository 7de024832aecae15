"""The one list of the kinds of distribution. Project files and the window's Kind list follow from it."""

from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.table import Table

KINDS: list[type[Distribution]] = [Table, Weights, NoisyMax, Gaussian, Amounts, Softmax, Formula, Family, Constant]
