"""The statements of a PyMC script for one node: its distribution, and its evidence."""

import math
from functools import reduce
from typing import Any

import numpy as np

from pgmstudio.formats import pymc_formulas as codes
from pgmstudio.formats.pymc_formulas import Code, constant, tensor
from pgmstudio.formats.pymc_page import Page
from pgmstudio.model import limits
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family, success_order
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Linear
from pgmstudio.model.distributions.potential import Potential
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.domains import combinations
from pgmstudio.model.errors import FileError
from pgmstudio.model.findings import state_weights
from pgmstudio.model.formulas.syntax import parse
from pgmstudio.model.laws import Categorical
from pgmstudio.model.links import Link
from pgmstudio.model.misfits import widest
from pgmstudio.model.observations import series_on
from pgmstudio.model.tabulation import is_computed, law_of, parameter_values

_FAMILIES = {
    "binomial": ("Binomial", "n", "p"),
    "poisson": ("Poisson", "mu"),
    "normal": ("Normal", "mu", "sigma"),
    "log-normal": ("LogNormal", "mu", "sigma"),
    "uniform": ("Uniform", "lower", "upper"),
    "exponential": ("Exponential", "lam"),
    "gamma": ("Gamma", "alpha", "beta"),
    "beta": ("Beta", "alpha", "beta"),
    "dirichlet": ("Dirichlet", "a"),
    "categorical": ("Categorical", "p"),
}
Call = tuple[str, dict[str, Code]]


def cannot(cause: str) -> FileError:
    return FileError(f"A PyMC script cannot express this model, because {cause}.")


class Statements:
    def __init__(self, page: Page, name: str) -> None:
        self._page, self._name, self._word = page, name, page.words[name]
        self._variable, self._site = page.model.variables[name], page.model.variables.site(name)
        self._series = series_on(page.model, name).resized(page.size(name))
        self._length = self._variable.domain.length
        self._tail = (self._length,) * (self._length > 1)
        self._shape = (len(self._series),) * bool(self._variable.plates) + self._tail

    def write(self) -> None:
        page, variable, series, form = self._page, self._variable, self._series, self._variable.distribution
        if isinstance(form, Constant) or series.forced.all():
            values = (
                np.where(series.is_known[:, None], series.values, form.value)
                if isinstance(form, Constant)
                else series.values
            )
            self._assign(f"pm.Data({page.title(self._name)}, {self._data('data', values)})")
        else:
            self._parents = {link.key: page.parent(link, variable.plates) for link in variable.links}
            if is_computed(variable):
                self._computed()
            else:
                self._random(*self._call())
        if series.soft:
            places = sorted(series.soft)
            weights = page.array(f"{self._word} weights", [state_weights(variable, series.soft[at]) for at in places])
            chosen = f"{self._word}[{page.array(f'{self._word} soft', places)}]" if variable.plates else self._word
            self._weigh("soft evidence", f"pt.as_tensor({weights})[np.arange({len(places)}), {chosen}]")
        for number, potential in enumerate(variable.potentials, 1):
            self._weigh(f"potential {number}", self._potential(potential))

    def _assign(self, text: str) -> None:
        self._page.body.append(f"{self._word} = {text}")

    def _weigh(self, part: str, weights: str) -> None:
        self._page.body.append(f"pm.Potential({self._page.title(self._name, part)}, pt.log({weights}))")

    def _data(self, part: str, values: Any) -> str:
        values = values.reshape(len(values), *self._tail)
        return self._page.array(f"{self._word} {part}", values) if self._variable.plates else constant(values).text

    def _potential(self, potential: Potential) -> str:
        scope = [self._page.model.variables[name] for name in (*potential.others, self._name)]
        plates = (widest(scope) or self._variable).plates
        table = tensor(potential.weights.rows.reshape([len(each.states) for each in scope]))
        return f"{table}[{', '.join(self._page.parent(Link(each.name), plates).text for each in scope)}]"

    def _by_row(self, table: Any, hint: str = "") -> Code:
        """The entry of a table for the states of the discrete parents."""
        length = math.prod(table.shape[1:])
        if (table == table[0]).all():
            return constant(table[0]) if table.ndim < 3 else Code(tensor(table[0]), False, length)
        pickers = [code for code in self._parents.values() if code.states is not None]
        shape = [len(code.states.states) for code in pickers if code.states] + [*table.shape[1:]] * (length > 1)
        whole = (
            f"pt.as_tensor({self._page.array(f'{self._word} {hint}', table.reshape(shape))})"
            if hint
            else tensor(table.reshape(shape))
        )
        return Code(f"{whole}[{', '.join(code.text for code in pickers)}]", any(c.has_rows for c in pickers), length)

    def _scores(self, form: Linear) -> Code:
        inputs = [codes.element(c, at) for c in self._parents.values() if c.states is None for at in range(c.length)]
        terms = [codes.combined("*", self._by_row(form.coefficients[:, :, at]), x) for at, x in enumerate(inputs, 1)]
        return reduce(lambda a, b: codes.combined("+", a, b), terms, self._by_row(form.coefficients[:, :, 0]))

    def _call(self) -> Call:
        form, variable = self._variable.distribution, self._variable
        if isinstance(form, Family) and (self._length or form.family in ("bernoulli", "categorical")):
            given = [codes.as_numbers(codes.translated(parse(text), self._parents)) for text in form.texts]
            if form.family == "bernoulli":
                p = self._named("p", given[0])
                pair = [p, codes.combined("-", constant(1.0), p)][:: success_order(variable.domain)]
                return "Categorical", {"p": codes.joined(pair)}
            title, *keys = _FAMILIES[form.family]
            if form.family == "dirichlet" and given[0].length == 1:
                given = [codes.combined("*", given[0], Code(f"np.ones({self._length})", False, self._length))]
            return title, dict(zip(keys, given, strict=True))
        if isinstance(form, Softmax):
            return "Categorical", {"logit_p": self._scores(form)}
        if isinstance(form, Gaussian) and self._length:
            if np.linalg.eigvalsh(form.covariances).min() <= 0:
                raise cannot(f"the variance of {self._name} is 0 in some case or direction")
            if self._length > 1:
                return "MvNormal", {"mu": self._scores(form), "cov": self._by_row(form.covariances, "covariance")}
            return "Normal", {"mu": self._scores(form), "sigma": self._by_row(np.sqrt(form.covariances[:, 0]))}
        if self._length:
            raise cannot(f"it has no counterpart for the distribution of {self._name}")
        if variable.is_in_field:
            return "Categorical", {"p": constant(form.rows / form.rows.sum())}  # type: ignore[union-attr]
        return "Categorical", {"p": self._by_row(self._table(), "table")}

    def _table(self) -> Any:
        variables, site = self._page.model.variables, self._site
        fixed = {name: value for name, value in parameter_values(variables).items() if not variables[name].plates}
        if loose := [key for key, domain in site.parents.items() if domain.length and key not in fixed]:
            raise cannot(f"{self._name} sorts a number that depends on {loose[0]} into states")
        limits.require_table(self._name, site.row_count * len(site.domain.states))
        sizes = {key: len(domain.states) for key, domain in site.parents.items() if domain.states}
        law = law_of(variables, self._name, {**fixed, **combinations(sizes)})
        assert isinstance(law, Categorical)
        return np.broadcast_to(law.probabilities, (site.row_count, len(site.domain.states)))

    def _named(self, hint: str, code: Code) -> Code:
        """For an expression that is needed twice."""
        if code.text.isidentifier():
            return code
        word = self._page.new_word(f"{self._word} {hint}")
        self._page.body.append(f"{word} = {code.text}")
        return Code(word, code.has_rows, code.length)

    def _random(self, family: str, arguments: dict[str, Code]) -> None:
        page, series = self._page, self._series
        is_whole = not series.forced.any() and (series.is_known.all() or not series.is_known.any())
        arguments = {k: self._named(k, c) if c.has_rows and not is_whole else c for k, c in arguments.items()}

        def call(part: str, rows: str, last: str) -> str:
            texts = []
            for key, code in arguments.items():
                text = f"{code.tight()}[{rows}]" if code.has_rows and rows else code.text
                is_short = code.has_rows and code.length < self._length
                texts.append(f"{key}={f'({text})[:, None]' if is_short else text}")
            return f"pm.{family}({', '.join(filter(None, [page.title(self._name, part), *texts, last]))})"

        if is_whole:
            shape = f"shape={self._shape}" if self._shape else ""
            self._assign(
                call(
                    "",
                    "",
                    f"observed={self._data('data', series.values)}"
                    if series.count and series.is_known.all()
                    else shape,
                )
            )
            return
        whole = self._data("data", series.values)
        if len(seen := np.flatnonzero(series.is_known & ~series.forced)):
            rows = page.array(f"{self._word} seen", seen)
            page.body.append(call("seen", rows, f"observed={whole}[{rows}]"))
        text = f"pt.as_tensor({whole})"
        if len(gaps := np.flatnonzero(~series.is_known)):
            rows, drawn = page.array(f"{self._word} gaps", gaps), page.new_word(f"{self._word} drawn")
            page.body.append(f"{drawn} = {call('gaps', rows, f'shape={(len(gaps), *self._tail)}')}")
            text = f"pt.set_subtensor({text}[{rows}], {drawn})"
        self._assign(f"pm.Deterministic({page.title(self._name)}, {text})")

    def _computed(self) -> None:
        page, series, form = self._page, self._series, self._variable.distribution
        if (series.is_known & ~series.forced).any():
            raise cannot(f"{self._name} is observed, and PyMC cannot condition on a formula")
        assert isinstance(form, Formula | Linear)
        code = (
            codes.translated(parse(form.texts[0]), self._parents) if isinstance(form, Formula) else self._scores(form)
        )
        code = self._state_of(code) if self._variable.states else codes.as_numbers(code)
        text = code.text if "pt." in code.text[:3] else f"pt.as_tensor({code.text})"
        text = f"pt.broadcast_to({text}, {self._shape})" if self._variable.plates and not code.has_rows else text
        if series.is_known.any():
            rows = page.array(f"{self._word} forced", np.flatnonzero(series.is_known))
            text = f"pt.set_subtensor(({text})[{rows}], {self._data('data', series.values[series.is_known])})"
        self._assign(f"pm.Deterministic({page.title(self._name)}, {text})")

    def _state_of(self, code: Code) -> Code:
        domain = self._variable.discrete
        if code.states is not None and (code.states.numbers is None or set(code.states.states) <= set(domain.states)):
            if strays := set(code.states.states) - set(domain.states):
                raise cannot(f"the formula of {self._name} can give “{min(strays)}”, which is not one of its states")
            return Code(codes.renumbered(code, domain.positions), code.has_rows)
        value = f"pt.as_tensor({codes.as_numbers(code).text})[..., None]"
        if domain.intervals is not None:
            lows = [low for low, _ in domain.intervals]
            return Code(
                f"{tensor(np.argsort(lows))}[pt.sum({value} >= {constant(sorted(lows)).text}, axis=-1) - 1]",
                code.has_rows,
            )
        if domain.numbers is None:
            raise cannot(f"{self._name} gets a number, but its states have none")
        return Code(f"pt.argmin(abs({value} - {constant(domain.numbers).text}), axis=-1)", code.has_rows)
