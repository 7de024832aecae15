"""What the docks ask a worker for. Every list is one page, found within a time. This must not import Qt."""

from pathlib import Path
from typing import NamedTuple

from pgmstudio.engine import imap
from pgmstudio.engine.effects import Contrast, seeing_and_doing
from pgmstudio.engine.factor import Factor
from pgmstudio.engine.inference import joint
from pgmstudio.engine.settling import plain_whole
from pgmstudio.figure.layout import with_positions
from pgmstudio.formats import dagitty_reader
from pgmstudio.formats.files import read_file
from pgmstudio.graph import independences, trails
from pgmstudio.graph.causal import Effect, Instrument, Study
from pgmstudio.graph.dag import Dag
from pgmstudio.graph.independences import Independence
from pgmstudio.graph.influence import Given
from pgmstudio.graph.lazy import Page, Search, T, first_page
from pgmstudio.graph.separators import Nodes, Separators
from pgmstudio.graph.trails import Trail
from pgmstudio.model.core import Model

SECONDS_PER_ITEM = 0.05
SETS_PER_PAIR = 4
COPY_SECONDS = 10


def _page(search: Search[T], count: int) -> Page[T]:
    return first_page(search, count, count * SECONDS_PER_ITEM)


def trail_page(given: Given, xs: Nodes, ys: Nodes, active_only: bool, count: int) -> Page[Trail]:
    return _page((trails.active_trails if active_only else trails.all_trails)(given, xs, ys), count)


def _whole_given(model: Model, *groups: Nodes) -> Given:
    """The graph and the findings of the whole behind an excerpt, which must have these nodes."""
    whole = plain_whole(model)
    for names in groups:
        whole.variables.checked(names)
    return Given.of(whole.variables, whole.evidence)


def whole_trail_page(model: Model, xs: Nodes, ys: Nodes, active_only: bool, count: int) -> Page[Trail]:
    return trail_page(_whole_given(model, xs, ys), xs, ys, active_only, count)


def whole_separates(model: Model, xs: Nodes, ys: Nodes) -> bool:
    return _whole_given(model, xs, ys).separates(xs, ys)


def influenced_by(model: Model, name: str) -> set[str]:
    """Those of the model's own nodes, under all findings of the whole."""
    return _whole_given(model, frozenset([name])).influenced([name]).intersection(model.variables)


def contrasts(model: Model, exposure: str, outcome: str, memory: int | None) -> list[Contrast]:
    return seeing_and_doing(plain_whole(model), exposure, outcome, memory)


def separator_page(dag: Dag, xs: Nodes, ys: Nodes, count: int) -> Page[Nodes]:
    return _page(Separators(dag, xs, ys).smallest_first(), count)


def _independences(dag: Dag, unmeasured: list[str], is_local: bool) -> Search[Independence]:
    if is_local:
        return independences.local_independences(dag)
    return independences.pairwise_independences(dag, unmeasured, SETS_PER_PAIR)


def independence_page(dag: Dag, unmeasured: list[str], is_local: bool, count: int) -> Page[Independence]:
    return _page(_independences(dag, unmeasured, is_local), count)


def independence_lines(dag: Dag, unmeasured: list[str], is_local: bool, most: int) -> tuple[str, int, bool]:
    """One text, the number of independences in it, and whether those are all."""
    items, is_complete = first_page(_independences(dag, unmeasured, is_local), most, COPY_SECONDS)
    return "\n".join(map(str, items)), len(items), is_complete


def adjustment_page(study: Study, effect: Effect, count: int) -> Page[Nodes]:
    return _page(study.adjustment_sets(effect), count)


def adjustment_verdict(study: Study, effect: Effect) -> tuple[str, list[str]]:
    obstacle = study.obstacle(effect)
    return study.verdict(effect), [obstacle] if obstacle else study.faults(effect)


class Paths(NamedTuple):
    causal: Page[Trail]
    biasing: Page[Trail]


def study_paths(study: Study, count: int) -> Paths:
    return Paths(_page(study.causal_paths(), count), _page(study.biasing_paths(), count))


def instrument_page(study: Study, count: int) -> Page[Instrument]:
    return _page(study.instruments(), count)


def front_door_page(study: Study, count: int) -> Page[Nodes]:
    return _page(study.front_door_sets(), count)


def joint_table(model: Model, names: list[str], memory: int | None) -> Factor:
    return joint(plain_whole(model), names, memory=memory)


def imap_verdict(graph: Model, source: Model | Factor | Path) -> imap.CounterExample | None:
    return imap.check_imap(graph, read_file(source).model if isinstance(source, Path) else source)


def dagitty_for_display(text: str) -> tuple[Model, list[str]]:
    model, losses = dagitty_reader.read(text)
    return with_positions(model), losses
