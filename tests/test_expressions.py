"""The expression languages of other tools, read and written."""

import numpy as np
import pytest

from pgmstudio.formats.exchange.expressions import GENIE, HUGIN, NETICA, Untranslatable, distribution_of, expression_of
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.domains import Continuous, Discrete, Site

PARENTS = {"x": Continuous(), "y": Continuous(), "S": Discrete(("yes", "no")), "N": Discrete(("a", "b"), (2.0, 5.0))}
SITE = Site("Z", Continuous(), PARENTS)
RNG = np.random.default_rng(0)
VALUES = {"x": RNG.normal(size=(8, 1)), "y": RNG.normal(size=(8, 1)), "S": np.arange(8) % 2, "N": np.arange(8) // 4}
X, Y, S, N = VALUES["x"][:, 0], VALUES["y"][:, 0], VALUES["S"], VALUES["N"]


def moments(distribution):
    return [np.broadcast_to(each.ravel(), 8) for each in distribution.law(SITE, VALUES).moments()]


@pytest.mark.parametrize(
    ("dialect", "text", "mean", "variance"),
    [
        (HUGIN, "Normal (x, 4)", X, 4),
        (GENIE, "Normal(x, 4)", X, 16),
        (NETICA, "NormalDist (Z, x, 4)", X, 16),
        (GENIE, "Gamma(2, 3)", 6, 18),
        (NETICA, "GammaDist (Z, 2, 3)", 6, 18),
        (NETICA, "ExponentialDist (Z, 4)", 1 / 4, 1 / 16),
        (GENIE, "Choose(2*S+N-1, 7, 8)", np.array([0, 7, 8, 0])[2 * S + N], 0),
        (GENIE, "Choose(S+N, Normal(1, 2), Normal(3, 4))", np.array([1, 3, 0])[S + N], np.array([4, 16, 0])[S + N]),
        (GENIE, "Switch(S+N, 0, 7, 2, 8)", np.array([7, 0, 8])[S + N], 0),
        (GENIE, "Xor(S, N, -3)", (S + N + 1) % 2, 0),
        (HUGIN, "-(x^2) + 2^-1 + mod (7, N)", 0.5 - X**2 + np.where(N, 2, 1), 0),
        (HUGIN, 'if (and (S == "no", x <> 0), #N, 7)', np.where(S, N, 7), 0),
        (GENIE, "2*x - y/4 - 3*normal(1, 2) + Normal(0, 8)", 2 * X - Y / 4 - 3, 100),
        (GENIE, "Choose(S, 0, Binomial(4, 0.5))", 2 * S, S),
        (GENIE, 'S="yes" ? N : Normal(x*y, 2)', np.where(S, X * Y, N), 4 * S),
        (NETICA, "S == no && !(x > 0) ? clip (0, 1, y) : N", np.where(S & (X <= 0), Y.clip(0, 1), 2 + 3 * N), 0),
    ],
)
def test_meanings(dialect, text, mean, variance):
    found = moments(distribution_of(text, dialect, SITE))
    assert found[0] == pytest.approx(mean) and found[1] == pytest.approx(variance)


def test_a_linear_normal_becomes_a_gaussian_with_the_very_numbers():
    site = Site("Z", Continuous(), {"x": Continuous()})
    assert distribution_of("Normal (1e9 - 0.1 * x, 0.3)", HUGIN, site) == Gaussian([[1e9, -0.1, 0.3]])


@pytest.mark.parametrize(
    ("dialect", "text", "cause"),
    [
        (GENIE, "-x^2", "brackets"),
        (HUGIN, "2^3^2", "brackets"),
        (HUGIN, "Gamma (2, 3)", "function Gamma"),
        (GENIE, "Exponential(2)", "function Exponential"),
        (NETICA, "LognormalDist (Z, 0, 1)", "function LognormalDist"),
        (GENIE, "Normal(0,1)*Normal(0,1)", "random parts"),
        (GENIE, "Uniform(0,1)+Normal(0,1)", "random parts"),
        (NETICA, "S + 1", "no numbers"),
        (NETICA, "NormalDist (x, 0, 1)", "node itself"),
        (HUGIN, "Beta (1, 2, 0, 5)", "4 arguments"),
        (HUGIN, "w + 1", "“w”"),
        (HUGIN, "(" * 5000, "nested"),
        (HUGIN, "sinh(" * 40 + "x" + ")" * 40, "too long"),
        (HUGIN, "1 == (" * 60 + "x" + ")" * 60 + " +", "ends too soon"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "",
)
def test_nothing_is_guessed(dialect, text, cause):
    with pytest.raises(Untranslatable, match=cause):
        distribution_of(text, dialect, SITE)


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "S", "N", "2", "0.25", "pi", '(S == "no")', '(N != "a")'])
    templates = [
        *(f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "<", ">=", "and", "or")),
        *("(-{})", "(not {})", "({} / 4)", "(-{} ^ 2)", "((-{}) ^ 2)", "logistic({})", "sign({})", "xor({}, {})"),
        *("if({}, {}, {})", "min({}, {})", "mean({}, {})", "any({}, {})", "log(1 + abs({}))", "[{}, {}][S]"),
    ]
    return rng.choice(templates).format(*(random_formula(rng, depth - 1) for _ in range(3)))


@pytest.mark.parametrize("dialect", [HUGIN, GENIE, NETICA], ids=lambda each: each.title)
def test_what_is_written_reads_back_to_the_same_law(dialect):
    rng = np.random.default_rng(1)
    names = {"normal", "gamma", "beta", "log-normal"} & {draw.family for draw in dialect.draws.values()}
    families = [Family(("2 + N", "3"), family=name) for name in sorted(names)]
    families += [Family(("2 + N",), family="exponential")] * ("gamma" in names)
    formulas = [Formula((random_formula(rng, 3),)) for _ in range(30)]
    for distribution in [*families, Gaussian(rng.random((4, 4))), *formulas]:
        back = distribution_of(expression_of(distribution, dialect, SITE), dialect, SITE)
        assert np.allclose(moments(back), moments(distribution)), distribution
