"""How the best policies of two versions of an influence diagram differ, in words."""

import numpy as np

from pgmstudio.engine.decisions.policy import Policy
from pgmstudio.engine.decisions.solution import Solution
from pgmstudio.model.errors import counted, listed


def policy_changes(old: Solution, new: Solution) -> list[str]:
    shared = [name for name in new.order if name in old.order]
    changes = [text for name in shared if (text := _change(old.policies[name], new.policies[name]))]
    return changes or ["The best policies are the same."] * (
        bool(shared) and len(shared) == len(old.order) == len(new.order)
    )


def _change(old: Policy, new: Policy) -> str:
    """An option that still ties for the best is no change, nor is anything in an impossible situation."""
    if old.parents != new.parents:
        return f"The policy of {new.decision} now depends on {listed(new.parents) or 'nothing'}."
    if (old.options, old.situations) != (new.options, new.situations):
        return f"The policy of {new.decision} is over other options or states."
    rows = new.possible[np.isin(new.possible, old.possible)]
    rows = rows[~(old.is_best & new.is_best)[rows].any(axis=1)]
    if not len(rows):
        return ""
    (before,), (after,), at = old.records(rows[:1]), new.records(rows[:1]), len(new.parents)
    given = ", ".join(f"{name} = {state}" for name, state in zip(new.parents, after, strict=False))
    more = f", and it changes in {counted(len(rows) - 1, 'more situation')}" * (len(rows) > 1)
    return f"{new.decision}{f', given {given}' * bool(given)}: {after[at]} is best in place of {before[at]}{more}."
