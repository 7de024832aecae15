"""Columns become nodes, and later files find them again."""

import csv
import math
import pickle
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio.formats.data import read_table, table_from_text
from pgmstudio.learning import cuts
from pgmstudio.learning.binning import cuts_of, rebinned
from pgmstudio.learning.columns import add_columns, set_kind
from pgmstudio.learning.dataset import encode, try_encode
from pgmstudio.learning.matching import Stray, match
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.learning import set_locked, with_learning
from pgmstudio.model.edits.states import add_state, merge_states, remove_state, rename_state
from pgmstudio.model.learning import Binding, Bins
from tests.support import SHARED, needs_corpus

NAN = np.nan


def described(cells, name="x", **options):
    return pgm.describe_data({name: cells}, **options)[name]


def codes(model, data):
    return {name: values.ravel().tolist() for name, values in encode(model, data).values.items()}


@pytest.mark.parametrize(
    ("cells", "states", "gaps"),
    [
        ("Severe,None,Mild,", "None,Mild,Severe", 1),
        ("NA,EU,", "EU,NA", 1),
        ("Na,K,NA,Cl", "Cl,K,Na", 1),
        ("NA,Brazil", "Brazil,NA", 0),
        ("FALSE,TRUE,", "TRUE,FALSE", 1),
        ("NO,YES,NA", "YES,NO", 1),
        ("high,NA,low,?,*,N/A,-", "low,high", 5),
        ("-,+,?", "+,-", 1),
        ("**,*,***", "*,**,***", 0),
        ("10,2,1.0,1,2,NA,10,1", "1,2,10", 1),
        ("02,01,01", "01,02", 0),
        ("12+,<5,5-12", "<5,5-12,12+", 0),
        ("a10,a2,B1", "a2,a10,B1", 0),
        ("light rain,Light Rain,light rain,LIGHT_RAIN,sun", "light rain,sun", 0),
        ("aa,Aa,AA", "AA,Aa,aa", 0),
        ("1,2,1,2,3+", "1,2,3+", 0),
        ("maybe,no,yes", "yes,no,maybe", 0),
    ],
)
def test_states_and_gaps_whatever_the_order_of_the_rows(cells, states, gaps):
    for column in (cells.split(","), cells.split(",")[::-1]):
        found = described(column)
        assert (",".join(found.states), found.blanks, found.flag) == (states, gaps, "")
        positions = encode(pgm.from_columns({"x": column}), {"x": column}).values["x"]
        assert np.bincount(positions + 1).tolist() == [gaps, *found.counts]


def test_the_user_says_what_is_missing():
    assert described(["NA", "EU", "US"], missing="NA").states == ("EU", "US")
    assert described(["yes", "no", "NA"], keep={"X": "NA"}).states == ("yes", "no", "NA")
    data = {"a": [1.5, -99.0, 2.5, 3.5], "b": ["u", "Refused", "v", "-99.0"]}
    model = pgm.from_columns(data, missing=[-99, "refused"])
    np.testing.assert_equal(codes(model, data), {"a": [1.5, NAN, 2.5, 3.5], "b": [0, -1, 1, -1]})
    with pytest.raises(pgm.UnknownName, match="no column “c”"):
        pgm.from_columns(data, missing={"c": 1})


def test_a_frame_keeps_its_categories():
    frame = pd.DataFrame(
        {"x": pd.Categorical(["NA", "b", None], ["z", "b", "NA"]), "n": pd.Categorical([1, 3, 1], [3, 1])}
    )
    model = pgm.from_columns(frame)
    assert model.variables.states == {"x": ("z", "b", "NA"), "n": ("3", "1")}
    assert codes(model, frame) == {"x": [2, 1, -1], "n": [1, 0, 1]}


def test_flags():
    rng, rows = np.random.default_rng(0), range(60)
    data = {
        "row": rng.permutation(60),
        "CustomerID": rng.integers(10**8, size=60),
        "key": [f"k{at}" for at in rows],
        "site": ["A", "a ", None] * 20,
        "one": [1.0] * 60,
        "nothing": [None, "NA"] * 30,
        "remark": [f"seen by doctor {at} today" for at in rows],
        "day": [f"2024-03-{at % 9 + 1:02}" for at in rows],
        "income": rng.integers(10**5, size=60),
        "paid": [0, 1] * 30,
    }
    flags = ["ID", "ID", "ID", "constant", "constant", "empty", "free text", "date", "", ""]
    assert [each.flag for each in pgm.describe_data(data).values()] == flags
    assert list(pgm.from_columns(data).variables) == ["income", "paid"]
    assert len(pgm.from_columns(data, ["day"]).variables["day"].states) == 9
    with pytest.raises(pgm.FileError, match=r"key \(ID\)"):
        pgm.from_columns({"key": data["key"]})


def test_malformed_cells_are_named_and_make_no_states():
    table = table_from_text("x,y\n" + "".join(f"{at / 4},a\n" for at in range(99)) + "1..2,b\nNA,b\n")
    found = pgm.describe_data(table)["x"]
    assert (found.kind, found.range, found.blanks, list(found.malformed)) == ("number", (0, 24.5), 1, [99])
    assert found.counts == tuple(np.histogram(np.arange(99) / 4, found.edges)[0])
    assert "line 101. “1..2” is not a number" in found.reason
    with pytest.raises(pgm.FileError, match="Line 101, column “x”"):
        encode(pgm.from_columns(table), table)
    assert "row 201. “l”" in described([0, 1] * 100 + ["l"]).reason


def test_faults_weights_and_what_was_not_used():
    model = Model().add("A").add("H").add("k", distribution=pgm.parameter(1))
    model = with_learning(model, weight_column="w")
    table = table_from_text("A,w,k\nyes,2,1\nperhaps,1,1\nno,-1,1\nno,,1\nhm,x,1\n")
    found = pickle.loads(pickle.dumps(try_encode(model, table)))
    assert (found.values["A"].tolist(), found.weights.tolist()) == ([0, -1, 1, 1, -1], [2, 1, 0, 0, 0])
    assert (found.hidden, found.unused, list(found.faults)) == (("H",), ("k",), [1, 2, 3, 4])
    assert re.fullmatch("Column “A”: “hm”.* Column “w”: “x” is not a number.", found.faults[4])
    assert found.taken(np.array([3, 0])).faults == {0: "Column “w”: The weight is missing."}
    assert encode(model, found) is found
    with pytest.raises(pgm.FileError, match="Line 4, column “w”: A weight cannot be negative"):
        encode(model, table.taken(np.array([0, 2])))
    assert "each row counts once" in encode(model, {"A": ["no"]}).notes[0]
    assert list(try_encode(model, table_from_text("A,NumCases\nyes,2\nno,-2\n")).faults) == [1]
    with pytest.raises(pgm.FileError, match="columns are B; the nodes are A, H and k"):
        encode(model, {"B": ["no"]})


def test_matching_suggests_columns_and_states():
    model = Model().add("Smoker").add("Pain", ["mild", "severe"]).add("Weather", ["sun", "rain"]).add("z")
    table = table_from_text("smoker,Pain,Sky,z,z\n1,sevre,sun,,\n0,mild,rain,,\n1,x,sun,,\n")
    found = match(model, table)
    assert found["Smoker"].strays == (Stray("1", 2, 0, "yes"), Stray("0", 1, 1, "no"))
    assert found["Pain"].strays == (Stray("sevre", 1, 0, "severe"), Stray("x", 1, 2, ""))
    assert (found["Weather"].column, found["Weather"].suggestions) == ("", ("Sky",))
    assert "could each be" in found["z"].problem
    bindings = {"Smoker": Binding(aliases={"1": "yes", "0": "no"}), "Weather": Binding("Sky"), "z": Binding("z (1)")}
    bound = with_learning(model, bindings=bindings | {"Pain": Binding("", {"sevre": "severe"}, ("x",))})
    bound = edits.rename_node(bound, "Smoker", "S")
    assert codes(bound, table) == {"S": [0, 1, 0], "Pain": [1, 0, -1], "Weather": [0, 1, 0], "z": [-1] * 3}


def test_files_still_fit_after_states_are_edited(tmp_path):
    data = {"x": list("abcd"), "n": [1, 2, 1, 2], "t": ["yes", "no"] * 2}
    model = edits.rename_node(pgm.from_columns(data), "x", "X1")
    for node, old, new in [
        ("X1", "a", "_"),
        ("X1", "b", "a"),
        ("X1", "_", "b"),
        ("n", "1", "low"),
        ("t", "yes", "ill"),
    ]:
        model = rename_state(model, node, old, new)
    later = {"x": list("ABCD"), "n": [1.0, 2.0, 1.0, NAN], "t": [True, False, True, True]}
    assert codes(model, later) == {"X1": [0, 1, 2, 3], "n": [0, 1, 0, -1], "t": [0, 1, 0, 0]}
    model = remove_state(merge_states(model, "X1", ["a", "c"], "m"), "X1", "d")
    pgm.save(model, tmp_path / "m.pgms")
    assert codes(pgm.load(tmp_path / "m.pgms"), data)["X1"] == [0, 1, 1, -1]
    assert codes(add_state(add_state(model, "X1", "d"), "X1", "c"), data)["X1"] == [0, 1, 3, 2]
    assert codes(model, {"X1": ["m"]}) == {"X1": [1]}


def test_bins_are_round_open_and_saved(tmp_path):
    rng = np.random.default_rng(1)
    x, w = rng.normal(50, 10, 4000), rng.integers(4, size=4000)
    model = pgm.from_columns({"x": x, "w": w}, bins={"x": 4}, weights="w")
    domain = model.variables["x"].discrete
    positions = np.digitize(x, cuts_of(domain))
    np.testing.assert_allclose(np.bincount(positions, w) / w.sum(), 0.25, atol=0.006)
    np.testing.assert_allclose(
        domain.values, [np.average(x[positions == k], weights=w[positions == k]) for k in range(4)]
    )
    assert all(cut == round(cut, 1) for cut in cuts_of(domain))
    assert cuts_of(domain) == cuts_of(pgm.from_columns({"x": np.repeat(x, w)}, bins={"x": 4}).variables["x"].domain)
    pgm.save(model, tmp_path / "m.pgms")
    assert codes(pgm.load(tmp_path / "m.pgms"), {"x": [-1e9, cuts_of(domain)[0], 1e9]}) == {"x": [0, 1, 3]}


@pytest.mark.parametrize(
    ("values", "kind", "states"),
    [
        ([0, 3, 100], Bins("width", 4), ("below 25", "25 to 50", "50 to 75", "75 and up")),
        ([0] * 70 + [1, 2, 3] * 10, 4, ("below 1", "1 to 2", "2 to 3", "3 and up")),
        ([9] * 70 + [1, 2, 3] * 10, 4, ("below 2", "2 to 3", "3 to 6", "6 and up")),
        ([0.5, 0.5, 0.7], 5, ("below 0.6", "0.6 and up")),
        ([2.5, 2.5], 3, ("any",)),
        ([1.5, 70], [65, 18], ("below 18", "18 to 65", "65 and up")),
    ],
)
def test_ways_of_cutting(values, kind, states):
    assert pgm.from_columns({"x": values}, bins={"x": kind}).variables["x"].states == states


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        ({"x": 0}, "whole number of bins"),
        ({"x": ["a"]}, "must be numbers"),
        ({"x": Bins("hand")}, "Give the cut points"),
        ({"x": Bins("target")}, "another node"),
        ({"x": Bins("target", 2, "q")}, "no column “q”"),
        ({"x": 10**9}, "the limit is"),
        ({"x": "bins"}, "not as “bins”"),
        ({"x": 2.5}, "as a count"),
        ({"s": 2}, "does not hold numbers"),
    ],
)
def test_bad_bins(bins, message):
    with pytest.raises(pgm.PGMError, match=message):
        pgm.from_columns({"x": [0.5, 1.5], "s": ["a", "b"]}, bins=bins)


def textbook_cuts(rows):
    """Fayyad and Irani's recursion over sorted pairs of a number and a class."""

    def entropy(part):
        return -sum(n / len(part) * math.log2(n / len(part)) for n in Counter(c for _, c in part).values())

    def price(part):
        return len({c for _, c in part}) * entropy(part)

    n, places = len(rows), [at for at in range(1, len(rows)) if rows[at - 1][0] < rows[at][0]]
    left, at = min((((a * entropy(rows[:a]) + (n - a) * entropy(rows[a:])) / n, a) for a in places), default=(9, 0))
    delta = math.log2(3 ** len({c for _, c in rows}) - 2) - price(rows) + price(rows[:at]) + price(rows[at:])
    if entropy(rows) - left <= (math.log2(max(n - 1, 1)) + delta) / n:
        return []
    return [*textbook_cuts(rows[:at]), rows[at][0], *textbook_cuts(rows[at:])]


@pytest.mark.parametrize("seed", range(8))
def test_bins_against_a_target_are_the_textbook_ones(seed):
    rng = np.random.default_rng(seed)
    x, w = rng.integers(30, size=90).astype(float), rng.integers(1, 4, size=90)
    y = np.digitize(x + rng.normal(0, 2.5, 90), [8, 15, 23])
    expected = textbook_cuts(sorted(zip(np.repeat(x, w).tolist(), np.repeat(y, w).tolist(), strict=True)))
    model = pgm.from_columns({"x": x, "y": y, "w": w}, bins={"x": Bins("target", 30, "y")}, weights="w")
    assert len(expected) > 1
    assert np.array_equal(np.digitize(x, cuts_of(model.variables["x"].domain)), np.digitize(x, expected))
    assert len(cuts.by_target(x, w * 1.0, y, 2)) == 1


def test_rounding_stays_between_the_neighbours():
    values = np.sort(np.random.default_rng(0).normal(size=300) * 10.0 ** np.arange(-15, 15).repeat(10))
    assert all(low < cuts.roundest(low, high) <= high for low, high in pairwise(values.tolist()))
    assert (cuts.roundest(0.31, 0.47), cuts.roundest(940.0, 1100.0), cuts.roundest(-3.0, 8.0)) == (0.4, 1000, 0)


def binned_with_children():
    table = read_table({"x": np.arange(40) + 0.5, "y": ["yes", "no"] * 20})
    model = pgm.from_columns(table, ["x"], bins={"x": 4}).add("y", parents=["x"])
    return model.add("g", parents=["x"], distribution=pgm.gaussian()), table


def test_rebinning_sees_only_its_rows_and_leaves_a_valid_model():
    model, table = binned_with_children()
    half = rebinned(model, table.taken(slice(20)))
    assert (cuts_of(half.variables["x"].domain), half.variables["x"].domain.values) == (
        [5, 10, 15],
        (2.5, 7.5, 12.5, 17.5),
    )
    assert half.variables["y"].distribution == model.variables["y"].distribution
    fewer = rebinned(model, table.taken(slice(2)))
    Model.of(fewer.variables.values())
    assert (len(fewer.variables["x"].states), fewer.variables["y"].distribution) == (2, None)
    assert type(fewer.variables["g"].distribution) is type(model.variables["g"].distribution)
    for node in ("x", "y"):
        assert rebinned(set_locked(model, node), table.taken(slice(2))).variables is model.variables
    merged = merge_states(model, "x", model.variables["x"].states[:2], "low")
    kept = rebinned(merged, table.taken(slice(4))).variables["x"].domain
    assert (kept.states[0], cuts_of(kept), kept.values[0]) == ("low", [20, 30], 2)


def test_changing_a_kind_carries_what_it_can():
    model, table = binned_with_children()
    number = set_kind(set_locked(model, "y"), table, "x", "number")
    assert [v.distribution for v in number.variables.values()] == [None] * 3
    assert (number.learning.locked, number.learning.binding("x").bins) == ((), None)
    seen = edits.set_finding(number, "x", pgm.Measured((12.5,)))
    assert set_kind(seen, table, "x", "states").evidence["x"] == pgm.Observed("12.5")
    cut = set_kind(seen, table, "x", Bins("hand"), [10, 20])
    assert cut.evidence["x"] == pgm.Observed("10 to 20")
    assert set_kind(cut, table, "x", [20]).evidence["x"] == pgm.Observed("below 20")
    assert not set_kind(cut, table, "x", [15]).evidence
    assert set_kind(model, table, "y", "states").variables == model.variables
    assert add_columns(model, table) == model


CORPUS = {  # rows, cases, the columns of numbers, and those left out
    "jrzkaminski__child.csv": (10000, 10000, 0, 0),
    "ncullen93__mushroom.csv": (8124, 8124, 0, 1),
    "pgmpy__crx.data.mixed.maximum.14.txt": (690, 690, 6, 0),
    "pgmpy__hungary-chickenpox.continuous.txt": (522, 522, 20, 0),
    "pgmpy__sachs.2005.continuous.txt": (7466, 7466, 11, 0),
    "pgmpy__sachs.2005.discrete.txt": (5400, 5400, 0, 0),
    "sergioluengosanchez__asia.csv": (500, 500, 0, 0),
    "voracity__cancer_cases_missing.txt": (1000, 1000, 0, 0),
    "ValueFromData__BreastCancer.cas": (699, 699, 0, 0),
    "ValueFromData__ChestClinic.cas": (200, 200, 0, 0),
    "ValueFromData__LearnLatent.cas": (8, 100_000, 0, 0),
    "ralmond__IRT10.2PL.200.items.cas": (200, 200, 0, 0),
    "ralmond__abctestcases.cas": (3, 4, 0, 0),
    "zacharywhitley__Vehicles.cas": (100, 100, 0, 0),
}


@needs_corpus
@pytest.mark.parametrize("name", CORPUS)
def test_other_peoples_files_cell_by_cell(name):
    path = SHARED / "corpus" / ("cas" if name.endswith("cas") else "csv") / name
    lines = [line for line in path.read_text().splitlines() if line.strip() and not line.startswith("//")]
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter="," if "," in lines[0] else "\t")]
    headings = [str(at + 1) for at in range(23)] if "mushroom" in name else rows.pop(0)
    table = read_table(path)
    model = pgm.from_columns(table, bins=dict.fromkeys(["A11", "A15"] * ("crx" in name), "number"))
    found = encode(model, table)
    numbers = [node for node, variable in model.variables.items() if not variable.states]
    assert (len(found), found.weights.sum(), len(numbers), len(found.unused)) == CORPUS[name]
    assert {*model.variables, *found.unused} == {each for each in headings if each.lower() not in ("idnum", "numcases")}
    for node, values in found.values.items():
        at = headings.index(node)
        cells = ["" if row[at] in ("?", "*") else row[at] for row in rows]
        if node in numbers:
            np.testing.assert_array_equal(values[:, 0], [float(cell or "nan") for cell in cells])
        else:
            assert np.array([*model.variables[node].states, ""])[values].tolist() == cells
