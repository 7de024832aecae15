"""All that decides how one node is drawn, as a value that tells when to draw it again."""

from typing import NamedTuple

from pgmstudio.gui.document import Document
from pgmstudio.model.core import Model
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


def plain_face(model: Model, name: str) -> Face:
    return Face(model.variables[name], model.looks.view, model.looks.colors.get(name), model.evidence.get(name))


def answered_face(document: Document, name: str) -> Face:
    face = plain_face(document.model, name)
    face = face._replace(in_conflict=name in getattr(document.answer.error, "nodes", ()))
    if face.view == "notation":
        return face
    posterior = document.belief(name)
    prior = document.belief(name, prior=True) if document.model.evidence else None
    return face._replace(
        posterior=None if posterior is None else posterior.tolist(),
        prior=None if prior is None else prior.tolist(),
        dimmed=document.dimmed,
    )
