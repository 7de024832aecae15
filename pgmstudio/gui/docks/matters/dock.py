"""The dock of what matters. Its pages share one target."""

from typing import ClassVar

from pgmstudio.gui.docks.matters.arrows import Arrows
from pgmstudio.gui.docks.matters.conflicts import Conflicts
from pgmstudio.gui.docks.matters.findings import Findings
from pgmstudio.gui.docks.matters.observe import ObserveNext
from pgmstudio.gui.docks.pages import Paged
from pgmstudio.gui.docks.panel import Panel


class Matters(Paged):
    covers_whole = True
    pages: ClassVar[dict[str, type[Panel]]] = {
        "Observe next": ObserveNext,
        "Findings": Findings,
        "Conflicts": Conflicts,
        "Arrows": Arrows,
    }
