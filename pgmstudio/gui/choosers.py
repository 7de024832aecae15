"""Drop-down lists whose options come from the project, and change with it."""

from collections.abc import Iterable

from PySide6.QtWidgets import QComboBox

from pgmstudio.gui.widgets import chooser, configure


def picker(name: str, letters: int = 8) -> QComboBox:
    """Its width does not depend on the user's names."""
    policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
    return configure(QComboBox(), accessibleName=name, sizeAdjustPolicy=policy, minimumContentsLength=letters)


def offer(box: QComboBox, options: Iterable[tuple[str, object]], current: object) -> None:
    """Each option is a text and a plain value. An open list is left alone unless the options have changed."""
    wanted = list(options)
    if wanted != [(box.itemText(at), box.itemData(at)) for at in range(box.count())]:
        box.clear()
        for text, value in wanted:
            box.addItem(text, value)
        box.view().setMinimumWidth(min(360, box.view().sizeHintForColumn(0) + 24))
    box.setCurrentIndex(next((at for at, (_, value) in enumerate(wanted) if value == current), -1))


def offer_again(box: QComboBox, options: Iterable[tuple[str, object]]) -> None:
    """The choice stays if it is still among them; otherwise it is the first."""
    offer(box, options, box.currentData())
    box.setCurrentIndex(max(0, box.currentIndex()))


def fitted_picker(name: str) -> QComboBox:
    """As wide as its longest option."""
    return configure(chooser(name, {}), sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
