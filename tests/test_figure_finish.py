"""Details of a drawing: tags, typed LaTeX, axes, plates after aligning, and what is said of parameters."""

import re

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.summaries import Summary
from pgmstudio.figure.arrange import align
from pgmstudio.figure.cards import density_axis
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.layout import automatic_layout
from pgmstudio.figure.parameter_counts import count_summary
from pgmstudio.figure.shapes import holds
from pgmstudio.figure.tag_places import tag_places
from pgmstudio.figure.typed_names import name_for, plain_name, with_typed_name
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.edits.parts import everything
from pgmstudio.model.frozen import FrozenMap
from tests.support import example


def topics(plates, size=3):
    model = pgm.Model()
    for plate in plates:
        model = edits.add_plate(model, plate, size)
    model = model.add("theta", plates=["D"]).add("phi", plates=["K"]).add("z", parents=["theta"], plates=["D", "N"])
    return model.add("w", parents=["z", "phi"], plates=["D", "N"])


@pytest.mark.parametrize("scale", [1, 1.25, 2])
@pytest.mark.parametrize("view", ["notation", "bars"])
def test_a_tag_covers_no_arrowhead_and_no_middle_of_a_node(view, scale):
    diagram = Diagram(automatic_layout(with_looks(example("statins"), view=view)))
    nodes = list(diagram.nodes.shapes.values())
    kept_clear = [point for curve in diagram.arrows.shapes.values() for point in curve.head(10 * scale)]
    kept_clear += [(node.x + side * 0.4 * node.width, node.y) for node in nodes for side in (-1, 0, 1)]
    for node in nodes:
        wishes = [(node, (56 * scale, 16 * scale), is_above) for is_above in (True, False)]
        mark, tag = tag_places(diagram, wishes, 10 * scale)
        assert not any(holds(each.bounds, point) for each in (mark, tag) for point in kept_clear)
        assert abs(mark.x - tag.x) >= mark.width or abs(mark.y - tag.y) >= mark.height


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *[(r"\alpha", "alpha"), ("z_{dn}", "z_dn"), (r"\theta_d", "theta_d"), ("$x$", "x"), ("x^n", "x_n")],
        *[(r"\hat{y}_i", "y_hat_i"), (r"\mathbf{x}^{(i)}", "x_i"), (r"\hat\mu", "mu_hat")],
        *[(text, "") for text in ("blood_pressure", "x_1", "sigma^2", "Cost in $", r"C:\temp", "z_{d", r"In\Out")],
    ],
)
def test_only_latex_gives_a_plain_name(text, name):
    assert plain_name(text) == name


def test_latex_whose_plain_name_is_taken_gets_the_next():
    model = pgm.Model().add("x").add("other")
    typed = with_typed_name(model, "other", r"\mathbf{x}")
    assert typed.variables[name_for(model, "other", r"\mathbf{x}")].label == r"\mathbf{x}"
    assert typed.variables["x"] is model.variables["x"]


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (-2.867, 2.911, ("-3", "3")),
        (-2.98, 3.04, ("-3", "3")),
        (0.002, 0.998, ("0", "1")),
        (0.004, 6.2, ("0", "7")),
        (1000.21, 1000.78, ("1000.2", "1000.8")),
        (-0.5, 44.5, ("0", "44")),
    ],
)
def test_the_axis_of_a_density_has_round_ends(low, high, labels):
    assert density_axis([Summary([0], [1], np.linspace(low, high, 46).tolist(), [1 / 45] * 45)]).labels == labels


def test_nothing_before_a_tikz_picture_makes_a_space(tmp_path):
    pgm.render(with_looks(example("burglary"), view="bars"), path := tmp_path / "bars.tex")
    lines = re.search(r"begin\{document\}\n(.*)\\begin\{tikz", path.read_text(), re.S)[1].splitlines()
    assert lines and all(line.endswith("%") for line in lines)


def test_plates_fit_their_nodes_after_aligning():
    model = edits.place(topics("DNK"), {"theta": (0, 0), "z": (200, 150), "w": (400, 300), "phi": (700, -200)})
    drawn = FrozenMap({plate: frame.bounds for plate, frame in Diagram(model).regions.items()})
    aligned = align(Diagram(with_looks(model, regions=drawn)), everything(model), 1, 0.5)
    assert Diagram(aligned).regions == Diagram(edits.place(model, aligned.looks.positions)).regions


@pytest.mark.parametrize("plates", ["DNK", "NDK", "KND"])
def test_unrolled_words_are_grouped_by_document_whichever_plate_came_first(plates):
    at = pgm.unroll(topics(plates)).looks.positions
    axis = int(plates.index("N") < plates.index("D"))
    for node in "zw":
        row = sorted((name for name in at if name.startswith(f"{node}[")), key=at.get)
        assert [name[2:-1].split(",")[axis] for name in row] == list("000111222")
    assert at["theta[0]"][1] < at["z[0,0]"][1] < at["w[0,0]"][1] < at["phi[0]"][1]


def test_the_count_of_parameters_claims_no_more_than_is_settled():
    assert count_summary(topics("DNK", "M")) == "No count of parameters yet: the distribution of w is not settled"
    model = edits.add_plate(pgm.Model(), "N", "N")
    assert count_summary(model.add("x", plates=["N"])) == "1 free parameter, counting placeholders"
    model = model.add("mu", distribution=pgm.parameter(0)).add(
        "x", distribution=pgm.family("normal", mean="mu", sd=1), parents=["mu"], plates=["N"]
    )
    assert count_summary(model) == "2 parameters, 1 of them fixed, whatever the sizes of the plates"
