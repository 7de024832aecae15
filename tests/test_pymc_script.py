"""The PyMC script. Tests that run it skip where PyMC is absent."""

import ast

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.mcmc.factors import factors_of, log_density
from pgmstudio.engine.mcmc.forward import Forward, dispersed
from pgmstudio.engine.mcmc.scope import Scope
from pgmstudio.formats.pymc_page import Page
from pgmstudio.model.formulas.evaluation import FUNCTIONS
from pgmstudio.model.posing import posed
from tests import mcmc_models as models
from tests.mcmc_models import F, normal, plated

ODD = ["a'); import os #", 'b"""\nraise SystemExit', "np", "class", "θ", "theta", "1/2", "x__", "\\"]
FORMULAS = [
    *(f"{name}(u)" for name, (count, _) in FUNCTIONS.items() if count < 2),
    *(f"{name}(v, u, 0.3)" for name in ("min", "max", "sum", "mean", "any", "all")),
    *(f"1 * ((u > 0.5) {word} (x <= 1))" for word in ("and", "or", "==", "!=")),
    "-u^2 - (u - x) / (2 * x) + (-2)^3 % 5 + 2^-u + (u^2)^x",
    "xor(u < 0.5, not (x >= 1)) + sqrt(2) * pi",
    "dot(softmax(v * u), [1, x, u]) + polynomial(v, x) + (v * x)[c] + v[c] + v[1]",
    '(u if k == "b" else -u) + (k != "a") + c * 2 + (if(u > 0.5, "a", "b") == k)',
    "v * u + x",
]


def odd_names():
    model = plated(**{ODD[0]: 2})
    for name in ODD:
        model = model.add(name, ODD[:3], parents=list(model.variables)[-1:], plates=[ODD[0]])
    test = pgm.formula('`1/2` == "a\'); import os #"')
    return posed(model.add("test", distribution=test, plates=[ODD[0]]), {"\\": [ODD[1], None]})


def formulas():
    model = (
        plated(N=4).add("x", distribution=pgm.parameter(2), plates=["N"]).add("v", distribution=normal([0, 1, 2], 1))
    )
    model = model.add("u", distribution=F("beta", alpha=2, beta=2), plates=["N"])
    model = model.add("c", list("012"), plates=["N"]).add("k", list("ab"), plates=["N"])
    for number, text in enumerate(FORMULAS):
        model = model.add(f"f{number}", distribution=pgm.formula(text), plates=["N"])
    model = model.add(
        "s", list("abc"), parents=["u", "k"], distribution=pgm.softmax([0, 1, 2], [1, -1, 0]), plates=["N"]
    )
    for name in ("poisson", "binomial", "log-normal", "uniform", "exponential", "gamma"):
        model = model.add(name, distribution=F(name))
    model = model.add("left", distribution=pgm.field([1, 2]), plates=["N"]).add("right", distribution=pgm.field())
    model = edits.add_potential(model, ["left", "right"], [[3, 1], [2, 5]])
    return posed(model, {"x": [0.5, 1, None, 3], "f0": [pgm.Measured((7.0,), True), None, None, None]})


CASES = {
    "topics": lambda: models.topics(documents=3, words=4)[0],
    "mixture": lambda: models.mixture(points=10),
    "hierarchy": models.hierarchy,
    "university": models.university,
    "logistic": lambda: models.logistic(sd=1),
    "naive Bayes": lambda: models.naive_bayes(rows=12),
    "discrete": lambda: models.discrete_mix(0),
    "Gaussian": lambda: models.gaussian_mix(0),
    "formulas": formulas,
    "odd names": odd_names,
}


@pytest.mark.parametrize("case", CASES)
def test_a_script_defines_all_that_it_uses_and_imports_nothing_else(case):
    nodes = list(ast.walk(ast.parse(pgm.pymc_script(CASES[case]()))))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    stored = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    assert len(stored) == len(set(stored))
    assert {name.id for name in names} - set(stored) <= {"np", "pm", "pt", "az", "print", "abs", "__name__"}
    assert sum(isinstance(node, ast.Import | ast.ImportFrom | ast.Raise) for node in nodes) == 4


def test_a_script_is_vectorised_and_reads_like_the_model(tmp_path):
    pgm.save(models.hierarchy(), tmp_path / "model.py", script="pymc")
    body = (tmp_path / "model.py").read_text(encoding="utf-8").partition("with pm.Model() as model:\n")[2]
    assert "y = pm.Normal('y', mu=a[G_of_G_N] + b[G_of_G_N] * x, sigma=sigma, observed=y_data)" in body
    assert len(body.partition("\n\n")[0].splitlines()) == 9


def test_time_is_unrolled_with_a_warning(tmp_path):
    model = pgm.Model().add("Rain", in_time=True, parents=["Rain[t-1]"], table=[[0.7, 0.3], [0.3, 0.7]])
    with pytest.warns(pgm.LossWarning, match="unrolled over 3 slices"):
        pgm.save(posed(model, steps=3), tmp_path / "model.py", script="pymc")
    assert "pm.Categorical('Rain[2]'" in (tmp_path / "model.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda m: posed(m.add("y", distribution=pgm.formula("2 * x")), {"y": 1}), "y is observed"),
        (lambda m: m.add("y", table=[0.5, 0.2]), "table of y sums to 0.7"),
        (lambda m: posed(m.add("y"), {"y": pgm.FixedProbability(0.1, 0.9)}), "fixed probability"),
        (lambda m: edits.add_plate(m, "N", "n", ["x"]), "needs a number for its size"),
        (lambda m: m.add("y", list("01"), distribution=F("binomial", n=1, p="logistic(x)")), "y sorts a number"),
    ],
)
def test_what_it_cannot_express_is_refused(change, words):
    with pytest.raises(pgm.FileError, match=words):
        pgm.pymc_script(change(pgm.Model().add("x", distribution=normal(0, 1))))


@pytest.mark.parametrize("case", CASES)
def test_pymc_gives_the_same_density_and_formulas(case):
    """At several joint states, up to a constant."""
    pytensor = pytest.importorskip("pytensor")
    pytest.importorskip("pymc")
    model, script, rng = CASES[case](), {"__name__": "script"}, np.random.default_rng(0)
    exec(pgm.pymc_script(model), script)
    network, theirs = Scope(model, {}).network(model.variables), script["model"]
    for node in network.nodes.values():
        node.live = np.ones(node.size, dtype=bool)
        node.__dict__.pop("free", None)
    network.moving = [name for name, node in network.nodes.items() if len(node.free)]
    with np.errstate(all="ignore"):
        factors = factors_of(network)
        state = Forward(network).filled(dispersed(network, factors, 5, rng), rng)
        ours, computed = log_density(factors, state), [n for n, node in network.nodes.items() if node.is_computed]
    titles = {ast.literal_eval(Page(model).title(name)): name for name in model.variables}
    plain = pytest.importorskip("pymc.model.transform.conditioning").remove_value_transforms(theirs)
    outputs = [plain.logp(), *plain.replace_rvs_by_values([plain[name] for name in computed])]
    function = pytensor.function(plain.value_vars, outputs, mode="FAST_COMPILE", on_unused_input="ignore")
    differences = []
    for chain in range(state.chains):
        nodes = [network.nodes[titles[each.name.removesuffix(" (gaps)")]] for each in plain.value_vars]
        values = [state[node.name][chain, node.free] for node in nodes]
        shaped = [
            v.reshape(each.type.shape).astype(each.dtype) for v, each in zip(values, plain.value_vars, strict=True)
        ]
        density, *found = function(*shaped)
        differences.append(density - ours[chain])
        for name, value in zip(computed, found, strict=True):
            assert value.ravel() == pytest.approx(state[name][chain].ravel(), rel=1e-12), model.variables[name]
    assert np.ptp(differences) < 1e-6  # PyTensor keeps some literals in single precision
