"""`pgmstudio report`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import get_args

from pgmstudio.cli import common, findings
from pgmstudio.figure.report.contents import SECTIONS
from pgmstudio.formats.files import stem
from pgmstudio.gui.reports import PAPERS, Choices, make_report
from pgmstudio.model import edits
from pgmstudio.model.findings import Shaded, as_evidence
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import View


def declare(parser: ArgumentParser) -> None:
    """Write a report with the diagram, notes, posteriors, cases, analyses and tables."""
    common.add_file(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="OUT", type=Path, required=True, help="a .html, .pdf or .xlsx file")
    add("-t", "--target", metavar="NAME", action="append", default=[], help="for the cases and the analyses")
    add("--sections", metavar="NAME", nargs="+", choices=SECTIONS, help=f"only these of {', '.join(SECTIONS)}")
    add("--case", metavar="NAME", help="take this case's findings in place of the saved evidence")
    add("--title", default="", help="default: the project's")
    add("--view", choices=get_args(View), help="of the diagram")
    add("--paper", choices=PAPERS, default=PAPERS[0], help="of a PDF (default: %(default)s)")
    findings.add_findings(parser)
    common.add_steps(parser)
    common.add_memory(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    common.require_other_file(options.output, options.file)
    model = common.read_for_drawing(options.file)
    model = model if options.case is None else edits.apply_case(model, options.case)
    if model.variables.repeats:
        shaded = {name: each for name, each in model.evidence.items() if isinstance(each, Shaded)}
        model = findings.posed_by(model, options)
        model = replace(model, evidence=FrozenMap({**shaded, **model.evidence}))
    else:
        model = replace(model, evidence=FrozenMap(as_evidence(model.variables, findings.findings_of(model, options))))
    title, targets = options.title or model.title or stem(options.file), common.node_names(model, options.target)
    choices = Choices(options.sections, targets, title, options.view, options.paper, options.memory)
    with common.progress(f"Writing {options.output.name}") as report:
        gaps = make_report(model, options.output, choices, report)
    common.report_losses(gaps)
