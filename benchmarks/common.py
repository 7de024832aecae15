"""What the benchmarks share."""

import multiprocessing
import resource
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pgmstudio as pgm

NETWORKS = Path(__file__).parent.parent.parent / "shared" / "corpus" / "networks"


def parser(description: str | None) -> ArgumentParser:
    made = ArgumentParser(description=description)
    made.add_argument(
        "--networks", type=Path, default=NETWORKS, help="a folder with the bnlearn repository's NAME.bif.gz"
    )
    return made


def network_path(folder: Path, name: str) -> Path:
    if not (path := folder / f"{name}.bif.gz").exists():
        raise SystemExit(f"There is no {path}. Give the folder with --networks.")
    return path


def isolated(
    function: Callable[..., Any], *arguments: Any, memory: float = 12e9, seconds: float = 300, start: str = "spawn"
) -> Any:
    """The result from a fresh process under caps on address space and time, or None if it did not get there."""
    context = multiprocessing.get_context(start)
    ours, theirs = context.Pipe()
    process = context.Process(target=_capped, args=(theirs, int(memory), function, arguments))
    process.start()
    theirs.close()
    try:
        return ours.recv() if ours.poll(seconds) else None
    except EOFError:
        return None
    finally:
        process.kill()


def _capped(connection: Any, memory: int, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    connection.send(function(*arguments))


def to_pyagrum(model: pgm.Model) -> Any:
    """Built through its API, since its BIF reader refuses some of the networks."""
    import pyagrum

    network = pyagrum.BayesNet()
    for name, variable in model.variables.items():
        network.add(pyagrum.LabelizedVariable(name, name, list(variable.states)))
    for name, variable in model.variables.items():
        for parent in reversed(variable.parents):  # its first parent changes fastest
            network.addArc(parent, name)
        network.cpt(name).fillWith(pgm.Factor.of(model, name).values.ravel().tolist())
    return network
