"""The independence dock's pages."""

from typing import ClassVar

from pgmstudio.gui.docks.independence.against_data import AgainstData
from pgmstudio.gui.docks.independence.graphs import RelatedGraphs
from pgmstudio.gui.docks.independence.imaps import IMapCheck, MinimalIMap
from pgmstudio.gui.docks.independence.implied import Implied
from pgmstudio.gui.docks.independence.one_node import OneNode
from pgmstudio.gui.docks.independence.reasoning import Reasoning
from pgmstudio.gui.docks.independence.separation import Separation
from pgmstudio.gui.docks.pages import Paged
from pgmstudio.gui.docks.panel import Panel


class Independence(Paged):
    pages: ClassVar[dict[str, type[Panel]]] = {
        "Separation": Separation,
        "One node": OneNode,
        "Reasoning": Reasoning,
        "Implied": Implied,
        "Test on data": AgainstData,
        "I-map check": IMapCheck,
        "Minimal I-map": MinimalIMap,
        "Related graphs": RelatedGraphs,
    }
