"""The one exact kernel: find a contraction tree, turn it into a priced plan, and run that.

It knows nothing of models. Variables are numbers, and a factor is a scope with an array.
"""

from pgmstudio.engine.kernel.arithmetic import Logs
from pgmstudio.engine.kernel.machine import Machine, Outcome, Runner
from pgmstudio.engine.kernel.plan import Plan, Problem
from pgmstudio.engine.kernel.single_step import SingleStep

__all__ = ["Logs", "Machine", "Outcome", "Plan", "Problem", "Runner", "SingleStep"]
