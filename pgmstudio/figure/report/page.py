"""A report as one HTML file, which has no script and asks for nothing from outside."""

from collections.abc import Iterator
from html import escape

from pgmstudio.figure.report import blocks
from pgmstudio.figure.report.blocks import Bar, Block, Cell, Heading, Number, Paragraph, Picture, Repeat, Report, Table

_STYLE = f"""
:root {{ color-scheme: light; -webkit-print-color-adjust: exact; print-color-adjust: exact; }}
body {{ margin: 0; background: #f3f4f7; color: {blocks.INK}; font: 15px/1.5 system-ui, "Segoe UI", sans-serif; }}
main {{ box-sizing: border-box; max-width: 940px; margin: 24px auto; padding: 44px 52px; background: #fff;
  border: 1px solid {blocks.RULE}; border-radius: 10px; }}
section {{ display: flex; flex-wrap: wrap; column-gap: 32px; }}
section > * {{ flex: 1 1 100%; min-width: 0; }}
section > .part {{ flex: 1 1 auto; min-width: calc(50% - 16px); }}
h1, h2, h3, p {{ overflow-wrap: anywhere; }}
h1 {{ margin: 0; font-size: 30px; line-height: 1.2; }}
h2 {{ margin: 32px 0 8px; padding-bottom: 6px; border-bottom: 2px solid {blocks.ACCENT}; font-size: 20px; }}
h3 {{ margin: 14px 0 4px; font-size: 16px; }}
h2, h3, h3 + p {{ break-after: avoid; }}
p {{ margin: 6px 0; white-space: pre-wrap; }}
nav {{ margin-top: 16px; }}
nav a {{ display: inline-block; margin: 0 4px 6px 0; padding: 2px 11px; border-radius: 14px; font-size: 14px;
  background: {blocks.TRACK}; color: {blocks.ACCENT}; text-decoration: none; }}
.muted {{ color: {blocks.MUTED}; font-size: 14px; }}
.warning {{ padding: 6px 12px; border-left: 3px solid; background: {blocks.MARKED}; color: {blocks.WARNING}; }}
figure {{ margin: 14px 0; text-align: center; break-inside: avoid; }}
figure svg {{ max-width: 100%; height: auto; }}
.part figure svg {{ width: 100%; }}
.scroll {{ margin: 10px 0 14px; overflow-x: auto; }}
table {{ border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }}
th, td {{ padding: 4px 12px; text-align: left; vertical-align: top; white-space: pre-wrap; overflow-wrap: break-word;
  max-width: 640px; }}
th {{ background: {blocks.TRACK}; font-weight: 600; vertical-align: bottom; }}
tbody tr {{ border-top: 1px solid {blocks.RULE}; break-inside: avoid; }}
tbody tr.more {{ border-top: none; break-before: avoid; }}
tbody {{ border-bottom: 1px solid {blocks.RULE}; }}
tr.marked {{ background: {blocks.MARKED}; font-style: italic; }}
.number {{ text-align: right; }}
td.number {{ white-space: nowrap; }}
.bar {{ position: relative; width: 150px; height: 11px; margin-top: 5px; background: {blocks.TRACK}; }}
.bar b {{ display: block; height: 100%; background: {blocks.ACCENT}; }}
.bar i {{ position: absolute; top: -3px; width: 2px; height: 17px; margin-left: -1px; background: {blocks.INK}; }}
@media screen and (max-width: 700px) {{
  main {{ margin: 0; padding: 16px; border: 0; border-radius: 0; }}
  table {{ font-size: 12px; }}
  th, td {{ padding: 4px 6px; }}
  .bar {{ width: 56px; margin-top: 3px; }}
}}
@page {{ margin: 18mm; }}
@media print {{
  body {{ background: none; font-size: 10pt; }}
  main {{ max-width: none; margin: 0; padding: 0; border: 0; }}
  nav {{ display: none; }}
  section {{ display: block; }}
  table, .muted {{ font-size: 9pt; }}
  th, td {{ padding: 2px 7px; }}
  .scroll {{ overflow: visible; }}
  .bar {{ width: 100px; margin-top: 3px; }}
  figure svg {{ max-height: 200mm; }}
}}
"""


def to_html(report: Report) -> str:
    sections = list(enumerate(report.sections, 1))
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{escape(report.title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<main>",
        f'<h1>{escape(report.title)}</h1>\n<p class="muted">{escape(report.subtitle)}</p>',
        "<nav>",
        *(f'<a href="#section-{at}">{escape(section.title)}</a>' for at, section in sections if len(sections) > 1),
        "</nav>",
    ]
    for at, section in sections:
        lines.append(f'<section id="section-{at}">\n<h2>{escape(section.title)}</h2>')
        lines.append("<div>")
        for block in section.blocks:
            lines += [*['</div>\n<div class="part">'] * isinstance(block, Heading), *_block(block)]
        lines.append("</div>\n</section>")
    return "\n".join([*lines, "</main>\n</body>\n</html>\n"])


def _block(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"<h3>{escape(text)}</h3>"
        case Paragraph(text, tone):
            yield f'<p class="{tone}">{escape(text)}</p>'
        case Picture():
            yield f'<figure role="img" aria-label="{escape(block.description)}">{block.svg}</figure>'
        case Table():
            for part in block.split(blocks.COLUMNS_ACROSS):
                yield from _table(part)


def _table(table: Table) -> Iterator[str]:
    styles = [' class="number"' * (kind is Number) for kind in table.kinds]
    titles = (
        f'<th scope="col"{style}>{escape(title)}</th>' for title, style in zip(table.headings, styles, strict=True)
    )
    yield f'<div class="scroll"><table>\n<thead><tr>{"".join(titles)}</tr></thead>\n<tbody>'
    for at, row in enumerate(table.rows):
        kind = ' class="marked"' if at in table.marked else ' class="more"' * isinstance(row[0], Repeat)
        yield f"<tr{kind}>{''.join(f'<td{s}>{_cell(cell)}</td>' for cell, s in zip(row, styles, strict=True))}</tr>"
    yield "</tbody>\n</table></div>"


def _cell(cell: Cell) -> str:
    if not isinstance(cell, Bar):
        return escape(blocks.text_of(cell))
    tick = "" if cell.tick is None else f'<i style="left:{cell.tick:.2%}"></i>'
    return f'<div class="bar"><b style="width:{cell.length:.2%}"></b>{tick}</div>'
