"""Figures as SVG and TikZ, from Python, the command line and a notebook."""

import re
import shutil
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.cli import main
from pgmstudio.figure import styles
from pgmstudio.figure.marks import MARGIN, Label, Link, Shape
from pgmstudio.figure.report.tornado import tornado
from pgmstudio.figure.svg import to_svg
from pgmstudio.figure.tex import tex_maths, tex_text
from pgmstudio.figure.tikz import to_tikz
from pgmstudio.figure.typeset import implied_latex
from pgmstudio.gui.figures import Contents, figure_of
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.looks import Selection
from tests.support import example

ODD_NAMES = [
    "50% & up",
    "blood_pressure",
    "<b>x",
    "高",
    'say "hi"',
    "Población",
    "a.b (c)",
    "a,b",
    "cycle",
    "\\end{x}#~",
]


def lda():
    """A sketch: its sizes are symbols, and phi breaks the rule on a parent's plates."""
    model = pgm.Model().add("alpha", distribution=pgm.parameter()).add("beta", distribution=pgm.parameter())
    model = model.add("theta").add("phi").add("z", parents=["theta"]).add("w", parents=["z", "phi"])
    model = edits.add_arrow(edits.add_arrow(model, "alpha", "theta"), "beta", "phi")
    for plate, nodes in {"N": ["z", "w"], "D": ["theta", "z", "w"], "K": ["phi"]}.items():
        model = edits.add_plate(model, plate, nodes=nodes)
    for name, label in {"theta": r"\theta_d", "z": "z_{dn}", "w": "w_{dn}", "phi": r"\phi_k"}.items():
        model = edits.describe_node(model, name, label=label)
    return edits.set_finding(model, "w", pgm.Shaded())


def odd_model():
    model = pgm.Model()
    for at, name in enumerate(ODD_NAMES):
        model = model.add(name, ["(0, 10]", "a;b", 'say "hi"', "高"], parents=ODD_NAMES[at // 2 : at][:1])
    model = edits.describe_node(model.add("label"), "label", label=r"\input{secret}")
    return edits.add_note(edits.add_plate(model, "100% & <i>", 3, ["label"]), "</svg><script>\x00 $", (0, 0), "#ef4444")


def drawn(model, **contents):
    return figure_of(model, Contents(**contents))


def nodes_of(drawing):
    return {mark.name: mark for mark in drawing.marks if isinstance(mark, Shape) and mark.name}


def words_of(drawing):
    labels = (getattr(mark, "label", mark) for mark in drawing.marks)
    return [label.words.text for label in labels if isinstance(label, Label)]


def links_of(drawing):
    return [mark for mark in drawing.marks if isinstance(mark, Link)]


def test_lda_has_its_symbols_and_no_colour():
    drawing = drawn(lda())
    styled = {name: node.style.name for name, node in nodes_of(drawing).items()}
    assert (styled["alpha"], styled["z"], styled["w"]) == ("parameter", "latent", "observed")
    assert sorted(words_of(drawing)) == sorted(
        [*"DKN", r"\alpha", r"\beta", r"\theta_d", r"\phi_k", "z_{dn}", "w_{dn}"]
    )
    assert set(re.findall(r'"#(\w{6})"', to_svg(drawing))) == {"000000", "ffffff", "cccccc"}
    assert len(to_tikz(drawing).splitlines()) < 36


@pytest.mark.parametrize("view", ["notation", "bars"])
def test_arrows_end_on_outlines_and_keep_their_curves(view):
    model = edits.bend_arrow(example("greenhouse"), ("Inside", "Sensor"), 0.9)
    drawing = drawn(model, view=view)
    for link in links_of(drawing):
        for name, point in zip(link.ends, (link.curve.start, link.curve.end), strict=True):
            assert nodes_of(drawing)[name].outline.distance(point) == pytest.approx(0, abs=1e-9)
    assert re.search(r"\(Inside\) \.\. controls .* \(Sensor\)", to_tikz(drawing))


def test_a_parameters_label_gives_way_to_an_arrow():
    model = edits.add_arrow(pgm.Model().add("sigma", distribution=pgm.parameter()).add("y"), "sigma", "y")
    for place, is_above in (((0, 100), True), ((0, -100), False)):
        drawing = drawn(edits.place(with_looks(model, view="notation"), {"sigma": (0, 0), "y": place}))
        [label] = [mark for mark in drawing.marks if isinstance(mark, Label)]
        assert (label.bounds[0] < 0 < label.bounds[2] and label.bounds[3] < 0) == is_above


def test_the_captions_of_overlapping_plates_are_apart():
    model = pgm.Model().add("Ability").add("Difficulty").add("Answer", parents=["Ability", "Difficulty"])
    model = edits.add_plate(model, "Students", 3, ["Ability", "Answer"])
    model = edits.add_plate(model, "Questions", 4, ["Difficulty", "Answer"])
    [(a, b)] = combinations([mark.bounds for mark in drawn(model).marks if isinstance(mark, Label)], 2)
    assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]
    unrolled = drawn(model, unfolding="unrolled")
    assert (len(nodes_of(unrolled)), len(links_of(unrolled))) == (19, 24)


def test_a_selection_keeps_its_arrows_and_its_plates_shrink():
    whole, part = drawn(lda()), drawn(lda(), selection=Selection(("z", "w")))
    assert (set(nodes_of(part)), [link.ends for link in links_of(part)]) == ({"z", "w"}, [("z", "w")])
    assert sorted(words_of(part)) == ["D", "N", "w_{dn}", "z_{dn}"]
    assert part.bounds[1] + MARGIN > nodes_of(whole)["theta"].bounds[3]


def test_time_in_each_unfolding():
    model = pgm.hidden_markov_model()
    compact, slices, unrolled = (
        drawn(model, view="notation", unfolding=u, copies=3) for u in ("compact", "slices", "unrolled")
    )
    assert [(len(nodes_of(each)), len(links_of(each))) for each in (compact, slices, unrolled)] == [
        (2, 2),
        (4, 3),
        (6, 5),
    ]
    assert ("t-1" in words_of(compact), any(link.curve.lead for link in links_of(compact))) == (True, True)


def test_a_factor_graph_and_a_legend_of_just_what_is_used():
    model = with_looks(example("burglary"), shows_factors=True)
    plain, keyed = (drawn(model, view="notation", legend=legend) for legend in (False, True))
    assert sum(node.style == styles.FACTOR for node in nodes_of(plain).values()) == 5
    assert words_of(keyed)[len(words_of(plain)) :] == ["unobserved variable", "factor"]


def test_bars_show_the_posterior():
    model = edits.set_findings(example("burglary"), {"John": "yes", "Mary": "yes"})
    with_notes, without = (words_of(drawn(model, view="bars", notes=notes)) for notes in (True, False))
    assert ("28.4%" in without, "falls back." in with_notes, "falls back." in without) == (True, True, False)


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("z", "z"),
        ("x12", "x_{12}"),
        ("theta_d", r"\theta_{d}"),
        ("sigma^2", r"\sigma^{2}"),
        ("z[0,1]", "z_{0,1}"),
        ("t_hat", r"\hat{t}"),
        ("Rain", ""),
        ("BP", ""),
        ("a_long_name", ""),
    ],
)
def test_names_that_are_mathematics(name, latex):
    assert implied_latex(name) == latex


def test_copies_take_their_numbers_in_the_place_of_the_index():
    model = edits.add_plate(pgm.Model().add("x_n"), "N", 2, ["x_n"])
    assert words_of(drawn(model, unfolding="unrolled")) == ["x_{0}", "x_{1}"]


def test_svg_holds_only_shapes_whatever_users_typed():
    root = ElementTree.fromstring(to_svg(drawn(odd_model())))
    tags = {element.tag.partition("}")[2] for element in root.iter()}
    assert tags == {"svg", "title", "defs", "path", "rect", "g", "ellipse", "use", "text"}
    assert [element.text for element in root.iter() if element.tag.endswith("}text")] == ["高"]
    assert {element.get("aria-label") for element in root.iter()} >= set(ODD_NAMES)


@pytest.mark.parametrize(
    "label",
    [
        r"\input{a}",
        r"x^^5cinput",
        r"\csname a\endcsname",
        "x$y",
        "x%",
        "{x",
        "x}",
        "x_a_b",
        r"\frac{a}",
        r"\text{\def}",
        "{" * 99,
    ],
)
def test_a_label_that_is_not_plain_mathematics_never_reaches_tex(label):
    assert tex_maths(label) is None


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tikz_compiles(tmp_path):
    rng, hmm = np.random.default_rng(0), pgm.hidden_markov_model()
    pieces = [
        *"xy2{}{}^_'(,",
        r"\hat",
        r"\frac",
        r"\sqrt",
        r"\alpha ",
        r"\mathbf",
        r"\,",
        r"\log",
        r"\text{a_é}",
        "β",
        r"\sum",
    ]
    labels = {tex_maths("".join(rng.choice(pieces, rng.integers(1, 7)))) for _ in range(1500)} - {None}
    text = tex_text("".join(map(chr, [*range(32, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x2030)])))
    models = lda(), odd_model(), hmm, example("heights")
    pictures = [to_tikz(drawn(m, view=view, legend=True), False) for m in models for view in ("notation", "bars")]
    more = "\n".join([*pictures, *(f"${label}$" for label in labels), text, r"\end{document}"])
    (tmp_path / "a.tex").write_text(to_tikz(drawn(hmm, unfolding="slices")).replace(r"\end{document}", more), "ascii")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "-draftmode", "a.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
        check=False,
    )
    assert (run.returncode, len(labels) > 100) == (0, True), run.stdout[-900:]


def test_render_says_what_tikz_cannot_show(tmp_path):
    with pytest.warns(pgm.LossWarning) as caught:
        pgm.render(odd_model(), tmp_path / "a.tex")
    assert ("plain text" in str(caught[0].message), "高" in str(caught[-1].message)) == (True, True)
    assert r"\input" not in (tmp_path / "a.tex").read_text()


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("a.gif", {}, "endings"),
        ("no/a.svg", {}, "cannot be written"),
        ("a.png", {"dpi": 0}, "resolution"),
        ("a.svg", {"view": "3d"}, "no view"),
        ("a.svg", {"nodes": ["Alam"]}, "Alarm"),
        ("a.svg", {"copies": 0}, "copies"),
    ],
)
def test_bad_requests_write_nothing(tmp_path, name, options, said):
    with pytest.raises(pgm.PGMError, match=said):
        pgm.render(example("burglary"), tmp_path / name, **options)
    assert not list(tmp_path.glob("a.*"))


def test_the_command_line(tmp_path, capsys):
    pgm.save(lda(), source := tmp_path / "lda.pgms")
    assert main(["render", str(source), "-o", str(tmp_path / "a.tex"), "--snippet", "--legend"]) == 0
    assert re.match(r"% The preamble needs .*fixed parameter", (tmp_path / "a.tex").read_text(), re.S)
    assert main(["render", str(source), "-o", str(tmp_path / "a.doc")]) == 1
    assert ".svg" in capsys.readouterr().err


def test_a_notebook_needs_no_qt_and_a_png_no_display(tmp_path):
    code = (
        "import os, sys, pgmstudio as pgm; m = pgm.Model().add('a').add('b', parents=['a'])\n"
        "assert m._repr_svg_().count('<ellipse') == 2; pgm.render(m, 'a.svg'); assert 'PySide6' not in sys.modules\n"
        "[os.environ.pop(name, 0) for name in ('DISPLAY', 'WAYLAND_DISPLAY', 'QT_QPA_PLATFORM')]\n"
        "pgm.render(m, 'a.png')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert (tmp_path / "a.png").read_bytes()[1:4] == b"PNG"
    assert pgm.textbook_shape("independent", 2, 2)._repr_svg_() and pgm.Model()._repr_svg_() is None
    assert pgm.unroll(pgm.hidden_markov_model(), 200)._repr_svg_() is None


def test_a_parameter_is_printed_as_a_small_dot_that_its_arrow_reaches():
    marks = drawn(edits.add_arrow(pgm.Model().add("sigma", distribution=pgm.parameter()).add("y"), "sigma", "y")).marks
    dot = next(mark.outline for mark in marks if isinstance(mark, Shape) and mark.name == "sigma")
    arrow = next(mark for mark in marks if isinstance(mark, Link))
    assert dot.width == dot.height == 9 and dot.distance(arrow.curve.start) == pytest.approx(0)


@pytest.mark.parametrize(
    ("label", "earlier"),
    [("x_t", "x_{t-1}"), ("x_{t,n}", "x_{t-1,n}"), ("x^{(t)}", "x^{(t-1)}"), (r"t_{out,\tau}", r"t_{out,\tau}")],
)
def test_a_label_in_the_earlier_slice_says_so(label, earlier):
    model = edits.describe_node(pgm.Model().add("x", in_time=True), "x", label=label, label_is_latex=True)
    marks = drawn(with_looks(model, unfolding="slices")).marks
    assert [mark.label.words.text for mark in marks if isinstance(mark, Shape) and mark.label] == [label, earlier]


def test_a_tornado_chart_is_well_formed_whatever_the_names():
    model = pgm.Model().add("a\x01<b>", table=[0.3, 0.7])
    chart = tornado(pgm.sensitivity(model, "a\x01<b>").bars(3))
    assert "<b>" in "".join(ElementTree.fromstring(chart.svg).itertext())
