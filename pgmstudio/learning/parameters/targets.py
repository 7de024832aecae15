"""Which distributions are fitted, by which estimator, and why the others are left alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from pgmstudio.learning.parameters.cases import Cases, Place
from pgmstudio.learning.parameters.estimators.base import Estimator, Task
from pgmstudio.learning.parameters.estimators.families import LIKE_ROWS, FamilyEstimator, RowFamilyEstimator
from pgmstudio.learning.parameters.estimators.gaussians import GaussianEstimator
from pgmstudio.learning.parameters.estimators.noisy_max import NoisyMaxEstimator
from pgmstudio.learning.parameters.estimators.softmax import SoftmaxEstimator
from pgmstudio.learning.parameters.estimators.tables import TableEstimator
from pgmstudio.learning.parameters.observations import Observations
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.learning import Fitting
from pgmstudio.model.tabulation import is_computed
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables


class Target(NamedTuple):
    """One distribution, and all the places that share it."""

    places: list[Place]
    estimator: Estimator


def obstacle(model: Model, name: str, step: int | None) -> str:
    """Why a distribution cannot be fitted whatever the data, as a clause; empty if it can."""
    variables = model.variables
    variable, form = variables[name], variables[name].distribution_at(step)
    if name in model.learning.locked:
        return "it is locked"
    if step is None and (locked := [other for other in variables.tied_with(name) if other in model.learning.locked]):
        return f"it is tied to {locked[0]}, which is locked"
    if variable.role != "random":
        return f"it is a {variable.role}"
    if variable.is_parameter:
        return "it is a fixed parameter"
    if variable.confounded_with:
        return f"it shares a hidden cause with {min(variable.confounded_with)}"
    if isinstance(form, Family):
        return _family_obstacle(form, variables.site(name, step=step))
    if isinstance(form, Gaussian) and variable.states:
        return "its states are intervals of a Gaussian"
    if form is None or isinstance(form, Table | NoisyMax | Gaussian | Softmax):
        return ""
    return "its parents determine it" if is_computed(variable) else f"a {form.title.lower()} cannot be fitted"


def _family_obstacle(form: Family, site: Site) -> str:
    if site.parents or form.mentions:
        return "its family depends on other nodes"
    if flaw := form.flaw(site):
        return flaw
    if site.domain.states and form.family not in ("bernoulli", "categorical"):
        return f"its states are values of the {form.family} family"
    if form.family == "normal" and site.domain.length > 1:
        return "only a Gaussian can be fitted to a normal vector"
    try:
        form.law(site, {})
    except InvalidModel as error:
        return str(error)
    return ""


def _placeholder(site: Site) -> Distribution:
    if not site.domain.states:
        return Gaussian.blank(site)
    limits.require_table(site.name, site.row_count * len(site.domain.states) * (1 + len(site.inputs)))
    even = Table.uniform(site.row_count, len(site.domain.states))
    return Softmax.like(even, len(site.inputs)) if site.inputs else even


def with_placeholders(model: Model, places: list[Place]) -> Model:
    """With sound numbers in these places, so that what else lacks numbers can be told."""
    forms = {(name, step): model.variables[name].distribution_at(step) for name, step in places}
    unsound = (place for place, form in forms.items() if form is None or form.is_draft)
    return with_forms(model, {(n, step): _placeholder(model.variables.site(n, step=step)) for n, step in unsound})


def with_forms(model: Model, forms: Mapping[Place, Distribution]) -> Model:
    """None of them may mention a parent by name."""
    changed: dict[str, Variable] = {}
    for (name, step), form in forms.items():
        changed[name] = changed.get(name, model.variables[name]).with_form(step, form)
    return replace(model, variables=model.variables.updated(changed)) if changed else model


def targets_for(variables: Variables, places: list[Place], data: Observations, settings: Fitting) -> list[Target]:
    """Of those of the places that the data tell of. `variables` have the user's own numbers."""
    groups: dict[object, list[Place]] = {}
    for name, step in places:
        groups.setdefault((step is None and variables[name].tie) or (name, step), []).append((name, step))
    targets = []
    for members in groups.values():
        if told := [place for place in members if place[0] in data.relevant]:
            name, step = told[0]
            task = Task(
                variables.site(name, step=step),
                variables[name].distribution_at(step),
                Cases.pooled([data.seen(place) for place in told]),
                settings,
                is_latent=all(not data.latent.isdisjoint((n, *variables[n].parents)) for n, _ in told),
                keeps_zeros=variables[name].in_time,
            )
            targets.append(Target(members, _estimator(task)))
    return targets


def _estimator(task: Task) -> Estimator:
    if isinstance(task.current, Family):
        return (RowFamilyEstimator if task.current.family in LIKE_ROWS else FamilyEstimator)(task)
    if isinstance(task.current, NoisyMax):
        return NoisyMaxEstimator(task)
    if not task.site.domain.states:
        return GaussianEstimator(task)
    is_softmax = task.site.inputs or isinstance(task.current, Softmax)
    return SoftmaxEstimator(task) if is_softmax else TableEstimator(task)
