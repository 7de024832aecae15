"""How the last change of evidence reached each node, and how far it moved it."""

from typing import NamedTuple

from pgmstudio.graph.influence import Pattern, reasoning_patterns
from pgmstudio.gui.docks.gate import HIDDEN_FINDINGS
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Panel, Role, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import ElidedLabel, column
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import listed
from pgmstudio.model.findings import describe
from pgmstudio.model.looks import Selection
from pgmstudio.model.numbers import format_numbers, format_percent
from pgmstudio.model.unrolling.undrawn import may_hide_findings

PATTERNS: dict[Pattern, tuple[str, Tone]] = {
    "causal": ("From a cause to its effect, along the arrows", Tone.OPEN),
    "evidential": ("From an effect to its cause, against the arrows", Tone.PLAIN),
    "intercausal": ("From one cause to another, through an observed effect", Tone.EXTRA),
    "mixed": ("Both against the arrows and along them", Tone.BLOCKED),
}


class Move(NamedTuple):
    node: str
    pattern: Pattern
    distance: float | None
    """The total variation distance."""
    belief: str


class Reasoning(Panel):
    follows = ("answer_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._moves: list[Move] = []
        self.heading = ElidedLabel("heading")
        self.list = RowList("Reasoning", ("Node", "Pattern", "Posterior", "Moved by"))
        self.list.rows.numeric = (3,)
        self.list.fix_column(1, 110)
        self.list.fix_column(3, 120)
        self.setLayout(column(controls(self.heading), self.list, spacing=0))
        self.list.clicked.connect(lambda index: workspace.reveal(Selection((self._moves[index.row()].node,))))

    def refresh(self, document: Document) -> None:
        moves: list[Move] = []
        self.heading.setText("")
        self.list.placeholder = "Observe a node or retract a finding, to see how the news travels."
        if may_hide_findings(document.model):
            self.list.placeholder = HIDDEN_FINDINGS
        elif document.earlier is not None and (model := document.answered) is not None:
            (before, old), after, new = document.earlier, model.evidence, document.answer.posteriors
            added = [describe(name, finding) for name, finding in after.items() if before.get(name) != finding]
            self.heading.setText(
                f"After {listed(added + [f'retracting {name}' for name in before if name not in after], 4)}"
            )
            self.list.placeholder = "That change reaches no other node."
            for name, pattern in reasoning_patterns(model.variables, before, after).items():
                if name in old and name in new:
                    change = new[name] - old[name]
                    state = int(change.argmax())
                    belief = (
                        f"{model.variables[name].states[state]}: {format_percent(old[name][state])} → "
                        f"{format_percent(new[name][state])}"
                    )
                    moves.append(Move(name, pattern, float(abs(change).sum()) / 2, belief))
                elif name in old.summaries and name in new.summaries:
                    means = (format_numbers(each.summaries[name].mean[:4], 4) for each in (old, new))
                    moves.append(Move(name, pattern, None, f"mean: {' → '.join(means)}"))
                else:
                    moves.append(Move(name, pattern, None, "–"))
        moves = self._moves = sorted(moves, key=lambda move: -(move.distance or 0))

        def cell(position: int, part: int, role: int) -> object:
            node, pattern, distance, belief = moves[position]
            if role == Role.ToolTipRole:
                return ("", PATTERNS[pattern][0], "", "The share of probability that went to other states")[
                    part
                ] or None
            moved = "–" if distance is None else format_percent(distance if distance > 1e-13 else 0)
            return (node, pattern, belief, moved)[part] if role == Role.DisplayRole else None

        self.list.show_rows(len(moves), cell)
        self.emphasise(Emphasis(tags={move.node: (move.pattern, PATTERNS[move.pattern][1]) for move in moves}))
