"""Tables for nodes that are in time and in a plate."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.formats.data import table_from_text
from pgmstudio.formats.sequences import with_sequences
from pgmstudio.formats.sequences.choice import Choice
from pgmstudio.gui import series_jobs
from pgmstudio.model.edits.sequences import all_sequences
from tests.test_repetition import umbrella

NAMES = ("north", "east", "west")


def sensors(names=NAMES):
    model = edits.add_plate(umbrella(), "Sensors", 3, ["Umbrella"])
    return replace(model, plates=model.plates.updated({"Sensors": replace(model.plates["Sensors"], instances=names)}))


def bound(text, model=None, **keys):
    return with_sequences(model or sensors(), table_from_text(text.replace("|", "\n")), **keys)[0]


def cells(model):
    """Each value, by its sequence, its slice and the name of its instance."""
    names = model.plates["Sensors"].instances
    return {
        (sequence, at // len(names), names[at % len(names)]): ("yes", "no")[value]
        for sequence, findings in all_sequences(model).items()
        for at, value in enumerate(findings["Umbrella"].values.tolist())
        if value >= 0
    }


def spelt(model):
    return ["".join("yn-"[at] for at in each["Umbrella"].values) for each in all_sequences(model).values()]


@pytest.mark.parametrize("names", [NAMES, ()])
@pytest.mark.parametrize("seed", range(3))
def test_shuffled_rows_with_gaps_reach_their_sequence_slice_and_instance(names, seed):
    rng = np.random.default_rng(seed)
    places = [(run, t, name) for run in "abc" for t in range(6) for name in NAMES if t == 0 or rng.random() < 0.7]
    expected = {place: str(rng.choice(["yes", "no"])) for place in places}
    rows = [(run, t + ord(run), name, value) for (run, t, name), value in expected.items()]
    frame = pd.DataFrame(rows, columns=["run", "day", "sensor_id", "Umbrella"]).sample(frac=1, random_state=seed)
    model = pgm.with_sequences(sensors(names), frame)
    assert cells(model) == expected and names in ((), model.plates["Sensors"].instances)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t,Sensor,Umbrella|1,West,yes|0,east,no", "-n---y"),
        ("Sensor,Umbrella|west,yes|west,no||north,no|north,yes", "n-yy-n"),
        ("t,Sensor,Rain,Umbrella|0,east,no,no|0,west,no,yes|1,west,yes,no", "-ny--n"),
        ("Umbrella[west],umbrella[North]|yes,no|no,yes", "n-yy-n"),
        ('t,"Umbrella[t, west]","Umbrella[t,0]"|0,yes,no', "n-y"),
        ('"Umbrella[1,west]","Umbrella[0, east]"|yes,no', "-n---y"),
    ],
)
def test_instances_go_by_their_names(text, expected):
    assert spelt(bound(text)) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,Sensor,Umbrella|0,east,no|0,East,yes", "for the same instance"),
        ("Sensor,Umbrella|east,no|west,no|east,yes", "a column must give the time"),
        ("t,Sensor,unit_id,Umbrella|0,east,7,no|0,west,8,yes|1,east,7,no|1,west,8,no", "or only instances"),
        ("t,Sensor,Umbrella|0,,no", "cannot be blank"),
        ("t,Sensor,Rain,Umbrella|0,east,no,no|0,west,yes,yes", "another value for this slice"),
        ("Umbrella[0],Umbrella[north]|yes,no", "give the same values"),
        ("t,Sensor,Umbrella,Umbrella[west]|0,west,yes,no", "give the same values"),
        ("t,Place,Umbrella|0,east,no", "a key column called Sensors"),
    ],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(pgm.PGMError, match=message):
        bound(text)


def test_numbers_as_names():
    counted = sensors(("1", "2", "3"))
    assert spelt(bound("Umbrella[1],Umbrella[3]|yes,no", counted)) == ["y-n"]
    assert spelt(bound("Umbrella[0],Umbrella[2]|yes,no", counted)) == ["y-n"]
    with pytest.raises(pgm.PGMError, match="or the one at that position"):
        bound("Umbrella[1],Umbrella[2]|yes,no", counted)
    assert spelt(bound("t,Sensor,Umbrella|0,2,yes|0,0,no|0,1,no", sensors(()))) == ["nny"]


def test_headings_name_a_plate_that_has_no_names():
    model = bound("Umbrella[c],Umbrella[a],Umbrella[b]|yes,no,", sensors(()))
    assert cells(model) == {("Sequence 1", 0, "c"): "yes", ("Sequence 1", 0, "a"): "no"}
    with pytest.warns(pgm.LossWarning, match="nort"):
        pgm.with_sequences(sensors(), {"Umbrella[nort]": ["yes"], "Umbrella[east]": ["no"]})


def test_a_fit_is_the_same_from_either_form():
    values = np.random.default_rng(0).choice(["yes", "no"], (12, 3))
    wide = pd.DataFrame(values, columns=[f"Umbrella[{at}]" for at in range(3)])
    long = pd.DataFrame([(t, NAMES[at], values[t, at]) for at in (2, 0, 1) for t in range(12)])
    fits = [pgm.fit(sensors(), each) for each in (wide, long.set_axis(["t", "Sensor", "Umbrella"], axis=1))]
    assert fits[0].variables == fits[1].variables != sensors().variables


def test_earlier_sequences_keep_their_instances(tmp_path):
    (path := tmp_path / "new.csv").write_text("t,Sensor,Umbrella\n0,south,yes\n1,west,no\n")
    first = bound("t,Sensor,Umbrella|0,east,no|1,north,yes")
    old = {("Sequence 1", 0, "east"): "no", ("Sequence 1", 1, "north"): "yes"}
    expected = old | {("new", 0, "south"): "yes", ("new", 1, "west"): "no"}
    assert cells(series_jobs.loaded_sequences(first, path, None)[0]) == expected
    assert cells(pgm.with_data(edits.add_sequence(first, "new"), path)) == expected
    with pytest.raises(pgm.PGMError, match="have no names"):
        series_jobs.loaded_sequences(bound("Umbrella[0]|yes", sensors(())), path, None)


def test_a_key_with_another_heading_is_asked_for(tmp_path):
    (path := tmp_path / "new.csv").write_text("t,Place,Umbrella\n0,west,yes\n0,east,no\n1,east,no\n1,west,no\n")
    with pytest.raises(series_jobs.ColumnsWanted) as asked:
        series_jobs.loaded_sequences(sensors(), path, None)
    guess = asked.value.args[1]
    assert guess == Choice("", "t", {"Umbrella": "Umbrella"}, {"Sensors": "Place"})
    assert spelt(series_jobs.loaded_sequences(sensors(), path, guess)[0]) == ["-ny-nn"]
    with pytest.raises(series_jobs.ColumnsWanted, match="needs a key column"):
        series_jobs.loaded_sequences(sensors(), path, guess._replace(plates={}))


def test_two_plates_in_time():
    model = edits.add_plate(sensors(), "Sites", 2, ["Umbrella"])
    text = "t,site,sensor,Umbrella|0,B,west,yes|0,A,north,no|1,A,north,yes|1,B,east,no"
    flat = pgm.unroll(bound(text, model))
    assert {flat.variables[name].label: finding for name, finding in flat.evidence.items()} == {
        f"Umbrella[{t}, {sensor}, {site}]": pgm.Observed(value)
        for t, site, sensor, value in (row.split(",") for row in text.split("|")[1:])
    }


def test_exports_and_unrolled_labels_have_the_names(tmp_path):
    model = bound("t,Sensor,Umbrella|0,a_1,yes|0,b,no", sensors(()))
    series_jobs.export_timeline(model, tmp_path / "out.csv", None, False, False)
    table = pd.read_csv(tmp_path / "out.csv")
    assert table["Umbrella[t,a_1]: yes (smoothed)"][0] == table["Umbrella[t,b]: no (smoothed)"][0] == 1
    copy = pgm.unroll(model).variables["Umbrella[0,0]"]
    assert (copy.label, copy.latex) == ("Umbrella[0, a_1]", "")


def test_a_key_column_beside_numbered_headings_is_refused():
    with pytest.raises(pgm.PGMError, match="seem to name instances"):
        bound("Sensor,Umbrella[0],Umbrella[1]|north,yes,no|east,no,no|west,no,yes")
