"""The target that several docks have in common."""

from collections.abc import Sequence

from PySide6.QtCore import QObject

from pgmstudio.gui.docks.node_field import NodeField, Remembered
from pgmstudio.gui.workspace import Workspace


class _Latest(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.names = Remembered(workspace)
        self.choices: dict[str, object] = {}
        """For each document, a token of the last choice."""


class TargetField(NodeField):
    """It takes up the target that was last chosen in any such field, unless it has a list of several."""

    def __init__(self, workspace: Workspace, title: str, when_empty: str = "Choose…", is_single: bool = False) -> None:
        super().__init__(workspace, title, when_empty, is_single)
        self._latest = workspace.findChild(_Latest) or _Latest(workspace)
        self._seen: dict[str, object] = {}

    @property
    def names(self) -> list[str]:
        key = self.workspace.current.key if self.workspace.current else ""
        if self._seen.get(key) is not (choice := self._latest.choices.get(key)):
            self._seen[key] = choice
            if len(self._kept.get()) < 2 and (latest := self._latest.names.get()):
                self._kept.set(latest)
        return super().names

    def set_names(self, names: Sequence[str]) -> None:
        super().set_names(names)
        if (document := self.workspace.current) is not None:
            if names:
                self._latest.names.set(names[-1:])
                self._latest.choices[document.key] = object()
            self._seen[document.key] = self._latest.choices.get(document.key)
