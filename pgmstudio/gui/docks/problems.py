"""The problems dock: whatever holds results up or wants a look. A click goes to the cause."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QModelIndex

from pgmstudio.gui import theme
from pgmstudio.gui.docks.panel import Panel, Role, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import column, tooltip
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.errors import MissingNumbers, listed
from pgmstudio.model.looks import Selection, arrow_text
from pgmstudio.model.repetition import faults_of, sizeless_plates
from pgmstudio.model.variable import Variable


class Problem(NamedTuple):
    severity: int
    """0 stops some results; 1 is a sketch's missing table; 2 only wants a look; 3 is no problem, only a remark."""
    text: str
    nodes: tuple[str, ...]
    row: int | None = None
    step: int | None = None


def _placeholders(variable: Variable) -> Iterator[Problem]:
    name = variable.name
    for step in variable.forms:
        table, where = variable.distribution_at(step), "" if step is None else f" for slice {step}"
        if isinstance(table, Rows) and (count := table.invented_count):
            text = f"{name} has {'a row' if count == 1 else f'{count:,} rows'} of placeholder numbers{where}."
            yield Problem(2, text, (name,), int(table.invented.argmax()), step)
        elif table is not None and table.invented_count:
            yield Problem(2, f"{name} has a placeholder formula{where}.", (name,), 0, step)


def _open_decisions(document: Document) -> list[Problem]:
    """None, if they follow their best policies."""
    model, beliefs = document.model, document.answer.posteriors
    names = [name for name, v in model.variables.special.items() if v.role == "decision" and name not in model.evidence]
    if not names or beliefs.advice is not None:
        return []
    if (error := beliefs.unsolved) is not None and not isinstance(error, MissingNumbers):  # which is listed anyway
        nodes = [name for name in getattr(error, "nodes", names) if name in model.variables]
        return [Problem(0, str(error), tuple(nodes))]
    return [Problem(3, f"{model.variables.why_no_numbers(name)}.", (name,)) for name in names]


def find_problems(document: Document) -> list[Problem]:
    variables, error = document.model.variables, document.answer.error
    if sizeless := sizeless_plates(document.model):  # a figure, of which no numbers are asked
        text = f"To compute, give {listed(sizeless)} a size or data. As a figure, it is fine as it is."
        return [Problem(3, text, tuple(document.model.members(sizeless[0])))]
    problems = [Problem(0, str(error), getattr(error, "nodes", ()))] if error else []
    if not any(variable.distribution for variable in variables.values()):
        return problems  # a sketch is whole without numbers
    problems += [
        Problem(0, f"The hidden cause {arrow_text(pair)} has no numbers. Make it a node to give it some.", pair)
        for pair in variables.two_headed
    ]
    problems += _open_decisions(document)
    faults = faults_of(document.model)
    reasons = document.answer.waiting.reasons if document.is_answered else {}
    suspects = {*variables.unfinished, *faults, *reasons}
    for name in filter(suspects.__contains__, variables):
        variable = variables[name]
        if name in faults:
            problems.append(Problem(0, f"{faults[name]}.", (name,)))
        elif variable.role == "decision":
            continue
        elif variable.distribution is None:
            problems.append(Problem(1, f"{name} has no {'table' if variable.states else 'distribution'}.", (name,), 0))
        elif reason := (reasons.get(name) if not variable.confounded_with else "") or (
            variable.is_draft and variables.why_no_numbers(name)
        ):
            text = f"{reason if reason.startswith(name) else reason[0].upper() + reason[1:]}."
            step = next((s for s in variable.forms if (form := variable.distribution_at(s)) and form.is_draft), None)
            table = variable.distribution_at(step)
            first = int(table.draft_rows[0]) if isinstance(table, Rows) and table.is_draft else 0
            problems.append(Problem(0, text, (name,), first, step))
        elif variable.invented_count:
            problems += _placeholders(variable)
    for scope, weights in variables.potentials.items():
        if weights.invented_count:
            problems.append(Problem(2, f"The potential over {listed(scope)} has placeholder numbers.", scope, 0))
    return sorted(problems, key=lambda problem: problem.severity)


class Problems(Panel):
    follows = ("content_changed", "answer_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.problems: list[Problem] = []
        self._icons = (
            theme.icon("alert", "danger"),
            theme.icon("table-off", "muted"),
            theme.icon("help-circle-outline", "warning"),
            theme.icon("information-outline", "muted"),
        )
        self.list = RowList("Problems", placeholder="No problems.")
        self.setLayout(column(self.list))
        self.setFocusProxy(self.list)
        self.list.clicked.connect(self._go)

    def refresh(self, document: Document) -> None:
        problems = self.problems = find_problems(document)

        def cell(position: int, _: int, role: int) -> object:
            problem = problems[position]
            if role == Role.ToolTipRole:
                return tooltip(problem.text)
            return (
                problem.text
                if role == Role.DisplayRole
                else self._icons[problem.severity]
                if role == Role.DecorationRole
                else None
            )

        self.list.show_rows(len(problems), cell)

    def _go(self, index: QModelIndex) -> None:
        problem = self.problems[index.row()]
        self.workspace.reveal(Selection(problem.nodes))
        if problem.row is not None:
            self.workspace.row_requested.emit(problem.row, problem.step)
