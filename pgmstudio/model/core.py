"""The model: one immutable value with the mathematics, the evidence and the looks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError as SorterCycle
from graphlib import TopologicalSorter
from typing import Any, Literal, get_args

from numpy.typing import ArrayLike

from pgmstudio.model import limits, specs
from pgmstudio.model.domains import Discrete
from pgmstudio.model.errors import CycleError, InvalidModel, InvalidQuery, counted, suggestion
from pgmstudio.model.findings import Finding
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.learning import Learning
from pgmstudio.model.looks import TIME, Arrow, Looks
from pgmstudio.model.plates import Cells, Plates
from pgmstudio.model.references import check_links, links_for, with_references
from pgmstudio.model.specs import Spec
from pgmstudio.model.timeline import Time
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables
from pgmstudio.model.workbench import Recipe

Mark = Literal["exposure", "outcome", "adjusted", "unmeasured"]
MARKS: tuple[Mark, ...] = get_args(Mark)


@dataclass(frozen=True, repr=False)
class Model:
    variables: Variables = field(default_factory=Variables)
    evidence: FrozenMap[str, Finding] = field(default_factory=FrozenMap)
    looks: Looks = field(default_factory=Looks)
    title: str = ""
    notes: str = ""
    properties: tuple[str, ...] = ()
    marks: FrozenMap[str, Mark] = field(default_factory=FrozenMap)
    workbench: FrozenMap[int, Recipe] = field(default_factory=FrozenMap)
    time: Time = field(default_factory=Time)
    plates: Plates = field(default_factory=Plates)
    cells: tuple[Cells, ...] = ()
    cases: FrozenMap[str, FrozenMap[str, Finding]] = field(default_factory=FrozenMap)
    learning: Learning = field(default_factory=Learning)

    @classmethod
    def of(cls, variables: Iterable[Variable]) -> Model:
        """A model of variables given in any order, checked as a whole."""
        by_name: dict[str, Variable] = {}
        for variable in variables:
            if by_name.setdefault(variable.name, variable) is not variable:
                raise InvalidModel(f"Two nodes are called “{variable.name}”.")
        checked = Variables(by_name)
        limits.require_model(len(checked), checked.table_entries())
        for name in checked:
            check_variable(checked, name)
        topological_order(checked)
        return cls(checked)

    def add(
        self,
        name: str,
        states: Iterable[object] | None = None,
        *,
        parents: Sequence[str] = (),
        table: ArrayLike | None = None,
        distribution: Spec | None = None,
        in_time: bool = False,
        initial: ArrayLike | Spec | Sequence[ArrayLike | Spec] | None = None,
        plates: Iterable[str] = (),
    ) -> Model:
        """This model with one more node, whose states are yes and no unless it is given others or is continuous.

        `table` has a row for each combination of the parents' states, the last parent changing fastest,
        or an axis for each parent. `distribution` is any other kind. With neither, the table is uniform and
        marked as invented.

        A parent may be written Rain[t-1], phi[z] or mean(Score). `initial` is the table or distribution of
        slice 0, which lacks the lagged parents; with a lag of k it is a list of k of them.
        """
        if name in self.variables:
            raise InvalidModel(f"There already is a node called “{name}”.")
        if isinstance(states, str) or not isinstance(states, Iterable | None):
            raise InvalidModel(f"Give the states of {name} as a list of names.")
        if not isinstance(distribution, Spec | None) or (distribution is not None and table is not None):
            raise InvalidModel(f"Give {name} either a table, or a distribution such as pgm.gaussian(...).")
        limits.require(len(self.variables) + 1, limits.NODES, "The model", "nodes")
        own = None if states is None else Discrete(tuple(map(str, states)))
        inside = frozenset(plate for plate in ([plates] if isinstance(plates, str) else plates) if self.plates[plate])
        variable = Variable(name, own or Discrete(), in_time=in_time, plates=inside)
        known = self.variables.updated({name: variable})
        spec = with_references(known, name, distribution or specs.table(table))
        links = links_for(known, name, [parents] if isinstance(parents, str) else parents, spec.mentions)
        variable = replace(variable, links=links)
        starts = [with_references(known, name, each) for each in _initial_specs(variable, initial)]
        for each in (*starts[:1], spec):  # a node that is its own parent takes its shape from its first slice
            known = known.updated({name: variable})
            site = known.site(name, step=None if each is spec else 0)
            variable = replace(variable, domain=each.domain(own, site.parents))
            own = own or (variable.domain if each is not spec and variable.domain.length > 1 else None)  # type: ignore[assignment]
        if states is not None and own != variable.domain:
            raise InvalidModel(f"The distribution of {name} does not suit these states.")
        known = known.updated({name: variable})
        starts = starts or [specs.table() if variable.states else specs.gaussian()] * variable.initial_count
        first = tuple(each.build(known.site(name, step=step)) for step, each in enumerate(starts))
        model = self.with_variables(replace(variable, distribution=spec.build(known.site(name)), initial=first))
        check_variable(model.variables, name)
        return model

    def with_variables(self, *variables: Variable) -> Model:
        """With these variables added or replaced, unchecked: for edits that keep the model whole.

        One whose distribution is no longer that of its tie leaves the tie.
        """
        changed = {variable.name: variable for variable in variables}
        updated = self.variables.updated(changed)
        for tie in {variable.tie for variable in variables if variable.tie is not None}:
            members = sorted(updated.ties[tie], key=changed.__contains__)
            form = updated[members[0]].shared_form
            strays = (updated[name] for name in members if name in changed and updated[name].shared_form != form)
            updated = updated.updated({stray.name: replace(stray, tie=None) for stray in strays})
        return replace(self, variables=updated)

    @property
    def arrows(self) -> list[Arrow]:
        return list(self.variables.arrows)

    @property
    def regions(self) -> list[str]:
        """The plates, after TIME if there is a time region."""
        return [*[TIME] * bool(self.variables.in_time or TIME in self.looks.regions), *self.plates]

    def members(self, region: str) -> list[str]:
        variables = self.variables
        return (
            variables.in_time if region == TIME else [n for n in variables.in_plates if region in variables[n].plates]
        )

    @property
    def question(self) -> Model:
        """Only what answers depend on."""
        time = Time(self.time.steps) if self.variables.in_time else Time()
        return Model(self.variables, self.evidence, time=time, plates=self.plates, cells=self.cells)

    @property
    def all_arrows(self) -> list[Arrow]:
        """The two-headed and the undirected ones too."""
        return [*self.arrows, *self.variables.two_headed, *self.variables.undirected]

    def marked(self, mark: Mark) -> list[str]:
        return [name for name in self.variables if self.marks.get(name) == mark] if self.marks else []

    def __repr__(self) -> str:
        return f"<Model {self.title!r}: {len(self.variables)} nodes, {len(self.arrows)} arrows>"


def _initial_specs(variable: Variable, given: Any) -> list[Spec]:
    count = variable.initial_count
    if given is None:
        return []
    is_one = isinstance(given, Spec) or (count == 1 and not isinstance(next(iter(given), None), Spec))
    starts = [given] if is_one else list(given)
    if len(starts) != count:
        raise InvalidModel(f"The lags of {variable.name} call for {count} initial distributions, not {len(starts)}.")
    return [each if isinstance(each, Spec) else specs.table(each) for each in starts]


def require_model(model: object) -> None:
    if not isinstance(model, Model):
        raise InvalidQuery(f"The first argument must be a model, not {type(model).__name__}. pgm.load reads one.")


def size_text(model: Model) -> str:
    links = len(model.variables.undirected)
    counts = {"node": len(model.variables), "arrow": len(model.all_arrows) - links, "link": links}
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count or noun == "node")


def topological_order(variables: Variables) -> list[str]:
    """The names, parents in the same slice before children."""
    return parents_first({name: [link.parent for link in v.links if not link.lag] for name, v in variables.items()})


def require_acyclic(parents: dict[str, list[str]]) -> None:
    """Most files declare parents first, which is proof enough."""
    seen: set[str] = set()
    for name, own in parents.items():
        if not seen.issuperset(own):
            parents_first(parents)
            return
        seen.add(name)


def parents_first(parents: dict[str, list[str]]) -> list[str]:
    try:
        return list(TopologicalSorter(parents).static_order())
    except SorterCycle as error:
        cycle = error.args[1]
        raise CycleError(f"The arrows form a cycle: {' → '.join(cycle)}.", cycle[:-1]) from None


def check_variable(variables: Variables, name: str) -> None:
    variable = variables[name]
    for parent in (*variable.parents, *(other for potential in variable.potentials for other in potential.others)):
        if parent not in variables:
            hint = suggestion(parent, variables)
            raise InvalidModel(f"The parent “{parent}” of {variable.name} is not a node.{hint}")
    for other in variable.confounded_with:
        if other == variable.name or other not in variables or variable.name not in variables[other].confounded_with:
            raise InvalidModel(f"The two-headed arrow from {variable.name} to “{other}” needs another node at its end.")
    check_links(variables, name)
    if variable.role == "decision" and any((variable.distribution, *variable.initial)):
        raise InvalidModel(f"{name} is a decision, so it has no distribution.")
    if variable.role == "utility" and (variable.domain.length != 1 or variable.is_parameter):
        raise InvalidModel(f"{name} is a utility, so it must be one number that its parents determine.")
    if len(variable.initial) != variable.initial_count:
        raise InvalidModel(f"{name} needs {variable.initial_count} initial distributions, not {len(variable.initial)}.")
    for step in variable.forms:
        if (distribution := variable.distribution_at(step)) is not None:
            distribution.check(variables.site(name, step=step))
    if variable.is_in_field and variable.links:
        raise InvalidModel(f"{name} is in a random field, so no arrow can lead into it.")
    for others, weights in variable.potentials:
        if len({*others, name}) <= max(1, len(others)) or not all(variables[n].is_in_field for n in (*others, name)):
            raise InvalidModel(f"A potential of {name} must be over different nodes of a random field.")
        weights.check(variables.site(name, others))
