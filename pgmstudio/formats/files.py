"""Loading and saving a model in any format: read by content, written by extension."""

import gzip
import os
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from pgmstudio.formats import disk
from pgmstudio.formats.binary import refuse_binary
from pgmstudio.model import limits
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.errors import FileError, LossWarning, listed


@dataclass(frozen=True)
class Format:
    """It names its code, which is imported only when a file needs it."""

    title: str
    extensions: tuple[str, ...]
    writer: str
    """A function from a model to bytes and losses."""
    reader: str = ""
    """A module with `read`, from text to a model and losses, and `SIGNATURE`, a pattern found in any such file."""
    beside: str = ""
    """A module with `read_beside` and `write_beside`, for a format that keeps a part of the model in a second file."""
    key: str = ""
    """What tells it from another with the same extension."""
    reads_folder: bool = False
    """Whether its files refer to others, so that `read` is given their folder too."""
    pattern: str = ""
    """In place of its reader's `SIGNATURE`."""
    needs_plain: bool = False
    """Whether its writer must be given time and plates already unrolled."""

    @property
    def signature(self) -> str:
        return self.pattern or str(_code(self.reader).SIGNATURE)

    @property
    def read(self) -> Callable[..., tuple[Model, list[str]]]:
        return _code(self.reader).read  # type: ignore[no-any-return]

    @property
    def write(self) -> Callable[[Model], tuple[bytes, list[str]]]:
        return _code(self.writer)  # type: ignore[no-any-return]


def _code(name: str) -> Any:
    return resolve_name(f"pgmstudio.formats.{name}")


PROJECT = Format("PGM Studio project", (".pgms", ".json"), "project:write", "project", pattern=r"\A\s*\{")
BIF = Format("Bayesian Interchange Format", (".bif",), "bif_writer:write", "bif_reader")
DAGITTY = Format(
    "DAGitty text", (".dag", ".dagitty", ".txt"), "dagitty_writer:write", "dagitty_reader", needs_plain=True
)
LEGACY_DAGITTY = replace(
    DAGITTY, title="Legacy DAGitty text", extensions=(".legacy-dag",), writer="dagitty_writer:write_legacy"
)
UAI = Format("UAI", (".uai",), "uai_writer:write", "uai_reader", beside="uai_evidence", needs_plain=True)
MODEL_STRING = Format("bnlearn model string", (".bnstring",), "model_string:write", "model_string", needs_plain=True)
DNE = Format("Netica DNE", (".dne", ".dnet"), "netica.writer:write", "netica.reader")
NET = Format("Hugin NET", (".net", ".hugin"), "hugin:write", "hugin", reads_folder=True)
OOBN = replace(NET, title="Hugin class", extensions=(".oobn",), writer="hugin:write_class")
XDSL = Format("GeNIe XDSL", (".xdsl",), "xdsl:write", "xdsl")
XMLBIF = Format("XMLBIF", (".xmlbif", ".xml", ".bifxml", ".xbif"), "xmlbif:write", "xmlbif")
FORMATS = [PROJECT, XDSL, XMLBIF, NET, OOBN, DNE, MODEL_STRING, BIF, UAI, DAGITTY, LEGACY_DAGITTY]
SCRIPT = Format("PGM Studio script", (".py",), "scripts.own:write", key="pgmstudio")
PGMPY = Format("pgmpy script", (".py",), "scripts.peers:write_pgmpy", key="pgmpy", needs_plain=True)
PYAGRUM = Format("pyAgrum script", (".py",), "scripts.peers:write_pyagrum", key="pyagrum", needs_plain=True)
PYMC = Format("PyMC script", (".py",), "pymc_script:write", key="pymc")
DOT = Format("Graphviz DOT", (".dot", ".gv"), "dot:write")
WRITTEN = [*FORMATS, DOT, SCRIPT, PGMPY, PYAGRUM, PYMC]
"""With those that are never read."""


class Opened(NamedTuple):
    model: Model
    losses: list[str]
    is_project: bool


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model in any supported format, gzip too. Whatever it cannot keep is told in a LossWarning."""
    opened = read_file(Path(path))
    _warn(opened.losses)
    return opened.model


def save(model: Model, path: str | os.PathLike[str], *, script: str = "") -> None:
    """Write in the format that the extension names. Whatever that cannot hold is told in a LossWarning.

    A .py file is a script for "pgmstudio", unless `script` is "pgmpy", "pyagrum" or "pymc".
    """
    require_model(model)
    _warn(write_file(model, Path(path), script))


def read_file(path: Path) -> Opened:
    data = disk.read_bytes(path)
    refuse_binary(data, path.name)
    text = disk.decode(data)
    del data
    found = next((each for each in FORMATS if re.search(each.signature, text)), None)
    if found is None:
        known = listed([each.title for each in FORMATS])
        cause = f"It is in no format that PGM Studio reads: {known}." if text.strip() else "The file is empty."
        raise FileError(f"{path.name}: {cause}")
    try:
        model, losses = found.read(text, path.parent) if found.reads_folder else found.read(text)
        model, more = _code(found.beside).read_beside(model, path) if found.beside else (model, [])
        return Opened(model, losses + more, found is PROJECT)
    except FileError as error:
        raise FileError(f"{path.name}{',' if str(error).startswith('line ') else ':'} {error}") from None


def write_file(model: Model, path: Path, script: str = "") -> list[str]:
    """Returns a sentence for each thing that the file loses or renames."""
    from pgmstudio.formats.plain_network import written_out

    found = format_for(path)
    if found is None:
        known = ", ".join(dict.fromkeys(extension for each in WRITTEN for extension in each.extensions))
        raise FileError(f"{path.name}: The extension must be one of {known}, with or without .gz after it.")
    if script and (found := next((e for e in WRITTEN if e.key == script.lower() and found is SCRIPT), None)) is None:
        raise FileError(f"{path.name}: A script is a .py file, for {listed([e.key for e in WRITTEN if e.key])}.")
    try:
        model, changes = written_out(model, found.title) if found.needs_plain else (model, [])
        data, losses = found.write(model)
    except FileError as error:
        raise FileError(f"{path.name}: {error}") from None
    except UnicodeEncodeError:
        raise FileError(f"{path.name} cannot be written: a name or a note is not valid Unicode.") from None
    limits.require(len(data), limits.FILE_BYTES, path.name, "bytes")  # never write what cannot be opened
    disk.write_atomically(path, gzip.compress(data, 6, mtime=0) if path.suffix.lower() == ".gz" else data)
    return changes + losses + (_code(found.beside).write_beside(model, path) if found.beside else [])


def format_for(path: Path) -> Format | None:
    name = path.name.lower().removesuffix(".gz")
    return next((each for each in WRITTEN if name.endswith(each.extensions)), None)


def stem(path: Path) -> str:
    """The file's name without its extensions."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def _warn(losses: list[str]) -> None:
    if losses:
        warnings.warn("\n".join(losses), LossWarning, stacklevel=3)
