"""Ways to an effect where adjusting fails: instruments and front-door sets."""

from pgmstudio.gui import analyses
from pgmstudio.gui.docks.causal.page import marked_study, obstacle
from pgmstudio.gui.docks.lazy_list import LazyList
from pgmstudio.gui.docks.pages import side_by_side
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import column
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import braced

MEANINGS = (
    "An instrument is associated with the exposure, and with the outcome only through it. Estimating the effect "
    "from one takes a further assumption, such as linearity.",
    "A front-door set lies on every causal path, and has no open back door from the exposure, nor to the outcome "
    "given the exposure. Adjusted marks play no part in it.",
)


class Instruments(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.instruments = LazyList(workspace, "Candidate instruments", "There is none.")
        self.doors = LazyList(workspace, "Front-door sets", "There is none.", braced)
        self._meaning = Prose("What these are")
        self.setLayout(column(side_by_side((self.instruments, 2), (self.doors, 2), (self._meaning, 3))))
        self.instruments.changed.connect(self._point_out)
        self.doors.changed.connect(self._point_out)

    def refresh(self, document: Document) -> None:
        study = marked_study(document)
        self._meaning.say(*([obstacle(document.model)] if study is None else MEANINGS))
        for part, question in ((self.instruments, analyses.instrument_page), (self.doors, analyses.front_door_page)):
            if study is None:
                part.say("")
            else:
                part.ask(question, study)
        self._point_out()

    def _point_out(self) -> None:
        door = self.doors.chosen or next(iter(self.doors.items), ())
        tags = dict.fromkeys(door, ("front door", Tone.OPEN))
        for instrument in [self.instruments.chosen] if self.instruments.chosen else self.instruments.items:
            tags[instrument.name] = "instrument", Tone.EXTRA
        self.emphasise(Emphasis(tags=tags))
