"""Splitting a model, under its evidence, into independent parts, and solving those that have exact answers."""

from collections.abc import Collection, Iterable, Iterator

from pgmstudio.engine.marginals import Belief
from pgmstudio.engine.plates.conjugate import is_conjugate
from pgmstudio.engine.plates.data import Data
from pgmstudio.engine.plates.discrete import Discrete
from pgmstudio.engine.plates.linear import Linear
from pgmstudio.engine.plates.solution import Solution
from pgmstudio.engine.posterior import Waiting
from pgmstudio.graph.dag import components
from pgmstudio.model.errors import NoExactAnswer, TooLarge
from pgmstudio.model.walks import closure


class Parts:
    """The nodes that bear on the evidence are the core. The others only predict, and can spoil nothing above them."""

    def __init__(self, data: Data, targets: Collection[str], limit: int) -> None:
        self.data, self._targets, self._limit = data, set(targets), limit
        self._parents = {name: data.latent_parents(name) for name in data.order}
        self.core = closure(self._parents, filter(data.is_informative, data.order))
        needed = (self.core | closure(self._parents, targets)) - data.settled
        self._rank = {name: at for at, name in enumerate(data.order) if name in needed}
        self.waiting = self._spread({name: name for name in self._rank if name in data.missing})
        """The nodes that lack numbers for their answer, each with the one to blame."""
        self._linear: set[str] = set()
        obstacles = {name: self._obstacle(name) for name in self._rank if name not in self.waiting}
        self.unsolved = self._spread({name: reason for name, reason in obstacles.items() if reason})
        """The nodes without an exact answer here, each with a clause that says why."""
        self.unsolved = {name: reason for name, reason in self.unsolved.items() if name not in self.waiting}
        self.solutions: dict[str, Solution] = {}
        self.beliefs: dict[str, Belief] = {}
        """Of the targets that were solved and are not certain."""
        for names in self.groups(self._rank.keys() - self.waiting.keys() - self.unsolved.keys()):
            self._solve(names)

    @property
    def lacking(self) -> Waiting:
        """A node that is certain needs no numbers for its own answer."""
        nodes = {name: culprit for name, culprit in self.waiting.items() if name not in self.data.certain}
        evidence = next((culprit for name, culprit in self.waiting.items() if name in self.core), None)
        return Waiting(nodes, evidence, self.data.missing)

    def groups(self, names: Iterable[str]) -> Iterator[list[str]]:
        """These nodes in the sets that latent parents connect, parents first."""
        return components(sorted(names, key=self._rank.__getitem__), self._parents.__getitem__)

    def _spread(self, troubles: dict[str, str]) -> dict[str, str]:
        """A trouble in the core reaches its whole part, and any trouble reaches the predictions below it."""
        for group in self.groups(self.core) if troubles else ():
            if trouble := next((troubles[name] for name in group if name in troubles), None):
                troubles = dict.fromkeys(group, trouble) | troubles
        for name in self._rank if troubles else ():
            if trouble := next((troubles[parent] for parent in self._parents[name] if parent in troubles), None):
                troubles.setdefault(name, trouble)
        return troubles

    def _obstacle(self, name: str) -> str:
        """What keeps a node out of both methods. It notes those that suit the linear one."""
        data, variable = self.data, self.data.variables[name]
        latent = [link for link in variable.links if link.parent not in data.certain]
        keys, forms = [link.key for link in latent], map(variable.distribution_at, variable.forms)
        if (
            not variable.states
            and all(link.parent in self._linear and link.aggregate not in ("count", "any") for link in latent)
            and all(form is not None and form.is_linear_gaussian(keys) for form in forms)
            and (latent or name not in data.certain)
        ):
            self._linear.add(name)
            return ""
        for step in variable.forms:
            for link in (link for link in variable.links_at(step) if link in latent):
                if not data.variables[link.parent].states and not is_conjugate(data, name, step, link):
                    if link.parent in self._linear and (
                        states := [k for k in latent if data.variables[k.parent].states]
                    ):
                        return f"{name} depends on both {link.parent} and {states[0].parent}, which is not observed"
                    return f"{name} depends on {link.parent}, which is continuous, in a way that has no closed form"
                if link.aggregate and name in self.core:
                    return f"the evidence depends on {link.key}, which ties all its instances together"
        return ""

    def _solve(self, names: list[str]) -> None:
        try:
            solution = (
                Linear(self.data, names)
                if names[0] in self._linear
                else Discrete(self.data, names, self._targets, self._limit)
            )
            wanted = self._targets.intersection(names) - self.data.certain.keys() - solution.declined.keys()
            self.beliefs |= {name: solution.belief(name) for name in names if name in wanted}
        except (NoExactAnswer, TooLarge) as error:
            spared = [name for name in names if name in self.core or not self._parents[name]]
            spared = spared if len(spared) < len(names) else [name for name in names if name in self.core]
            spared = spared if len(spared) < len(names) else []
            self.unsolved |= dict.fromkeys((name for name in names if name not in spared), str(error))
            for group in self.groups(spared):
                self._solve(group)
        else:
            self.solutions |= dict.fromkeys(names, solution)
            self.unsolved |= solution.declined

    def log_evidence(self, without: Collection[str] = ()) -> float:
        """Of the parts that were solved."""
        solutions = dict.fromkeys(each for name, each in self.solutions.items() if name in self.core - set(without))
        return float(sum(solution.log_evidence for solution in solutions))
