"""What the frozen program carries, and what it leaves out."""

import re
import shutil
import sys
from importlib.metadata import Distribution, distribution, packages_distributions
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from product import BUILD, NAME, PROJECT, ROOT

Entry = tuple[str, str, str]
"""PyInstaller's record of a file: its place in the bundle, its source and its kind."""

RESOURCES = f"{NAME}/resources"
ICON_FONT = "mdi6"
WITH_DATA = ("latex2mathml", "ziafont", "ziamath")
"""Packages with files beside their code, and no hook that collects them."""

UNUSED_MODULES = """
    readline _gdbm _dbm dbm curses _curses tkinter _tkinter sqlite3 _sqlite3 ssl _ssl nis _crypt
    distutils doctest ensurepip idlelib lib2to3 pdb pydoc_data test xmlrpc
    pandas.conftest pandas.io.clipboard pandas.io.formats.style pandas.plotting._matplotlib pandas.tests
    PySide6.QtDBus PySide6.QtNetwork PySide6.QtOpenGL PySide6.QtOpenGLWidgets
""".split()  # noqa: SIM905
UNUSED_FILES = re.compile(
    r"/translations/|/tests?/|opengl32sw|(?<!pgmstudio/__init__)\.pyi$|py\.typed$|training_metadata|\.dist-info/RECORD$"
)
PART_OF_WINDOWS = re.compile(r"(api-ms-win-.*|ucrtbase|icuuc)\.dll", re.IGNORECASE)
"""PyInstaller would take whichever copy it finds on the PATH of the machine that builds."""
CARRIED_ON_LINUX = re.compile(r"lib(python3|bz2|ffi)")
"""Their file names differ between distributions. Every other system library comes from the user's system."""


def own_modules() -> list[str]:
    """All of them, so that one which is imported only by name, or in a worker, is not lost."""
    paths = (path.relative_to(ROOT).with_suffix("") for path in (ROOT / NAME).rglob("*.py"))
    return sorted(".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__")


def own_data() -> list[tuple[str, str]]:
    """Pairs of a source and a folder in the bundle."""
    manual = f"{RESOURCES}/manual"
    places = {"resources": RESOURCES, "docs": f"{manual}/docs"}
    places |= dict.fromkeys(("README.md", "CHANGELOG.md", "LICENSE"), manual)
    pairs = [(str(ROOT / source), folder) for source, folder in places.items()]
    beside_code = (path for path in (ROOT / NAME).rglob("*.*") if path.is_file() and path.suffix not in (".py", ".pyc"))
    return pairs + [(str(path), str(path.parent.relative_to(ROOT))) for path in beside_code]


def requirements() -> dict[str, Distribution]:
    """The program's dependencies, and theirs."""
    found: dict[str, Distribution] = {}
    waiting = list(PROJECT["dependencies"])
    while waiting:
        wanted = Requirement(waiting.pop())
        name = canonicalize_name(wanted.name)
        if name not in found and (wanted.marker is None or wanted.marker.evaluate({"extra": ""})):
            found[name] = distribution(name)
            waiting += found[name].requires or []
    return found


def metadata() -> list[tuple[str, str]]:
    """Some libraries read their own version from it on import."""
    files = (file for each in requirements().values() for file in each.files or ())
    return [(str(file.locate()), file.parts[0]) for file in files if file.match("*.dist-info/METADATA")]


def excluded_modules() -> list[str]:
    """With whatever else is installed: libraries import matplotlib or pytest if they can, and it would come along."""
    needed = set(requirements())
    others = [
        module
        for module, owners in packages_distributions().items()
        if module.isidentifier() and module not in sys.stdlib_module_names and module != NAME
        if needed.isdisjoint(map(canonicalize_name, owners))
    ]
    return [*UNUSED_MODULES, *others]


def trimmed_qtawesome() -> Path:
    """A copy with one of its twelve fonts. It has no setting for that, and fails if a font in its list is absent."""
    import qtawesome

    copy = BUILD / "trimmed" / "qtawesome"
    shutil.rmtree(copy, ignore_errors=True)
    kept = [font for font in qtawesome._BUNDLED_FONTS if font[0] == ICON_FONT]
    unused = [file for font in qtawesome._BUNDLED_FONTS if font not in kept for file in font[1:]]
    shutil.copytree(Path(find_spec("qtawesome").origin).parent, copy, ignore=shutil.ignore_patterns(*unused))
    with (copy / "__init__.py").open("a", encoding="utf-8") as source:
        source.write(f"\n_BUNDLED_FONTS = {kept!r}\n")
    return copy


def without_unused(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix()) and not _is_system(entry)]


def _is_system(entry: Entry) -> bool:
    """An old copy of libstdc++, glib, fontconfig or xcb would break the desktop's drivers and themes."""
    place, source, kind = entry
    if PART_OF_WINDOWS.fullmatch(place):
        return True
    if sys.platform != "linux" or kind != "BINARY" or CARRIED_ON_LINUX.match(place):
        return False
    return source.startswith(("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")) and "-packages/" not in source
