"""The memory budget, and the machines that are kept within it between queries."""

import math
import os
import re
import sys
import threading
from functools import cache

from pgmstudio.engine.kernel import Machine, Plan
from pgmstudio.model.errors import InvalidQuery, TooLarge

KEPT_BYTES = 400_000_000
KEPT_MACHINES = 32
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}

_machines: dict[Plan, Machine] = {}
lock = threading.RLock()
"""Held while planning or running: plans and machines are shared, and a machine holds its numbers."""


@cache
def default_budget() -> int:
    if sys.platform != "win32":  # importing psutil takes longer than a query on a small network
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    import psutil

    return int(psutil.virtual_memory().total) // 2


def budget(memory: float | str | None) -> int:
    """Bytes, from a number of bytes, a text such as "2 GB", or None for half of physical memory."""
    if memory is None:
        return default_budget()
    if isinstance(memory, str):
        match = re.fullmatch(r"(\d+\.?\d*)\s*([kmgt]?)b?", memory.strip().lower())
        memory = float(match[1]) * _UNITS[match[2]] if match else 0
    if not 0 < memory < math.inf:
        raise InvalidQuery("The memory budget must be a positive number of bytes, or a text such as “2 GB”.")
    return int(memory)


def format_bytes(count: float) -> str:
    unit = next((unit for unit in "tgmk" if count >= _UNITS[unit]), "")
    return f"{count / _UNITS[unit]:.4g} {unit.upper()}B"


def require_fit(plan: Plan, limit: int) -> None:
    require_bytes(plan.schedule.memory, limit)


def require_bytes(needed: int, limit: int) -> None:
    if needed > limit:
        raise TooLarge(
            f"An exact answer would need {format_bytes(needed)} of memory; the budget is {format_bytes(limit)}."
        )


def machine(plan: Plan, limit: int) -> Machine:
    require_fit(plan, limit)
    kept = _machines.pop(plan, None)
    if kept is None:
        room = min(KEPT_BYTES, limit) - plan.schedule.memory
        while _machines and (len(_machines) >= KEPT_MACHINES or sum(m.memory for m in _machines.values()) > room):
            del _machines[next(iter(_machines))]
        kept = Machine(plan)
    if kept.memory <= KEPT_BYTES:
        _machines[plan] = kept
    return kept
