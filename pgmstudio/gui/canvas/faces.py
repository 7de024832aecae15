"""All that decides how one node is drawn, as a value that tells when to draw it again."""

from typing import NamedTuple

from pgmstudio.engine.decisions.advice import Option
from pgmstudio.engine.summaries import Summary
from pgmstudio.gui.document import Document
from pgmstudio.model.core import Model
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.findings import Finding
from pgmstudio.model.looks import View
from pgmstudio.model.variable import Variable


class Face(NamedTuple):
    variable: Variable
    view: View
    color: str | None
    finding: Finding | None
    posterior: list[float] | None = None
    prior: list[float] | None = None
    dimmed: bool = False
    in_conflict: bool = False
    seen: list[float] | None = None
    is_unmeasured: bool = False
    summary: Summary | None = None
    prior_summary: Summary | None = None
    is_sampled: bool = False
    is_ghost: bool = False
    pinned: list[float] | None = None
    options: list[Option] | None = None


def plain_face(model: Model, name: str) -> Face:
    face = Face(model.variables[name], model.looks.view, model.looks.colors.get(name), model.evidence.get(name))
    return face._replace(is_unmeasured=True) if model.marks.get(name) == "unmeasured" else face


def answered_face(document: Document, name: str) -> Face:
    face = plain_face(document.model, name)
    face = face._replace(
        in_conflict=isinstance(error := document.answer.error, ImpossibleEvidence) and name in error.nodes
    )
    if face.view == "notation":
        return face
    answer, face = document.answer, face._replace(finding=document.finding(name))
    beliefs = (document.belief(name, each) for each in (answer.posteriors, answer.priors, answer.seen, document.pinned))
    posterior, prior, seen, pinned = (None if belief is None else belief.tolist() for belief in beliefs)
    return face._replace(
        posterior=posterior,
        prior=prior if document.model.evidence else None,
        seen=seen,
        pinned=pinned,
        options=None if posterior is None else answer.posteriors.options(name),
        dimmed=document.dimmed,
        summary=answer.posteriors.summaries.get(name),
        prior_summary=answer.priors.summaries.get(name) if document.model.evidence else None,
        is_sampled=name in answer.posteriors.errors,
    )
