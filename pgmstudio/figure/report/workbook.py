"""A report as a workbook: a sheet for each section, with numbers as numbers and all text as text."""

from collections.abc import Iterator

from pgmstudio.figure.report.blocks import Bar, Block, Heading, Number, Paragraph, Report, Table
from pgmstudio.formats.sample_xlsx import CHARACTERS, ROWS
from pgmstudio.formats.sheets import Bold, workbook_of
from pgmstudio.formats.spreadsheet import Cell


def to_workbook(report: Report) -> bytes:
    sheets: dict[str, list[list[Cell]]] = {}
    for title, blocks in report.sections:
        rows: list[list[Cell]] = [Bold([report.title]), [report.subtitle], []]
        rows += [row for block in blocks for row in _rows(block)]
        for start in range(0, len(rows), ROWS):
            sheets[title + f" {start // ROWS + 1}" * bool(start)] = rows[start : start + ROWS]
    return workbook_of(sheets)


def _rows(block: Block) -> Iterator[list[Cell]]:
    match block:
        case Heading(text):
            yield Bold([text])
        case Paragraph(text):
            yield _pieces(text)
        case Table():
            kept = [at for at, kind in enumerate(block.kinds) if kind is not Bar]
            yield Bold(block.headings[at] for at in kept)
            for row in block.rows:
                cells = [row[at] for at in kept]
                yield [
                    *map(_cell, cells[:-1]),
                    *(_pieces(last) if isinstance(last := cells[-1], str) else [_cell(last)]),
                ]
            yield []


def _cell(cell: str | Number | Bar) -> Cell:
    """A number that is approximate keeps the text that says so."""
    if isinstance(cell, Number):
        return cell.text if cell.text.startswith("≈") else float(f"{cell.value:.15g}")
    return str(cell)


def _pieces(text: str) -> list[Cell]:
    """A note that is too long for a cell goes on in the next."""
    return [text[start : start + CHARACTERS] for start in range(0, len(text), CHARACTERS)]
