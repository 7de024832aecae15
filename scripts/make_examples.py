"""Write the bundled examples and the project schema: python -m scripts.make_examples"""

import json
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.formats import dagitty_reader
from pgmstudio.formats.examples import RESOURCES, example_path
from pgmstudio.formats.project_schema import json_schema
from pgmstudio.model.looks import Selection
from pgmstudio.model.numbers import complement

SCHEMA: Path = RESOURCES / "project.schema.json"


def two(*firsts: float) -> list[list[float]]:
    return [[first, complement(first)] for first in firsts]


def causes(leak: float, *strengths: float) -> list[list[float]]:
    """Each parent's first state can bring the child's first state about on its own."""
    rows = []
    for present in product([True, False], repeat=len(strengths)):
        absent = 1 - leak
        for is_present, strength in zip(present, strengths, strict=True):
            absent *= 1 - strength * is_present
        rows.append(round(1 - absent, 6))
    return two(*rows)


def finished(
    model: pgm.Model, title: str, summary: str, to_try: str, at: tuple[float, float], credit: str = ""
) -> pgm.Model:
    return edits.add_note(replace(model, title=title, notes=f"{summary}\n\n{credit}".strip()), to_try, at)


def burglary() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Burglary", table=two(0.001))
        .add("Earthquake", table=two(0.002))
        .add("Alarm", parents=["Burglary", "Earthquake"], table=two(0.95, 0.94, 0.29, 0.001))
        .add("John", parents=["Alarm"], table=two(0.9, 0.05))
        .add("Mary", parents=["Alarm"], table=two(0.7, 0.01))
    )
    for name in ("John", "Mary"):
        model = edits.describe_node(model, name, notes=f"{name} phones to say that the alarm is ringing.")
    places = {"Burglary": (0, 0), "Earthquake": (280, 0), "Alarm": (140, 130), "John": (0, 260), "Mary": (280, 260)}
    return finished(
        edits.place(model, places),
        "Burglary",
        "Two neighbours phone about your alarm. See how an earthquake explains their calls away.",
        "Click “yes” on John and on Mary: a burglary rises from 0.1% to 28%.\n\nThen observe an earthquake. "
        "It explains the alarm, and the burglary falls back.",
        (520, 130),
        "After Judea Pearl, with the numbers of Russell and Norvig's Artificial Intelligence: A Modern Approach.",
    )


def sprinkler() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Cloudy", table=two(0.5))
        .add("Sprinkler", ["on", "off"], parents=["Cloudy"], table=two(0.1, 0.5))
        .add("Rain", parents=["Cloudy"], table=two(0.8, 0.2))
        .add("Wet grass", parents=["Sprinkler", "Rain"], table=two(0.99, 0.9, 0.9, 0))
    )
    places = {"Cloudy": (140, 0), "Sprinkler": (0, 130), "Rain": (280, 130), "Wet grass": (140, 260)}
    return finished(
        edits.place(model, places),
        "Sprinkler",
        "Seeing is not doing. Observe the sprinkler on, then switch it on yourself, and compare the clouds.",
        "Click “on”: seeing the sprinkler on makes clouds less likely.\n\nNow Alt-click it, to switch it on "
        "yourself. The grass gets wet, but the sky stays as it was.",
        (530, 130),
        "The numbers are those of Russell and Norvig's Artificial Intelligence: A Modern Approach.",
    )


def student() -> pgm.Model:
    grades = [[0.3, 0.4, 0.3], [0.9, 0.08, 0.02], [0.05, 0.25, 0.7], [0.5, 0.3, 0.2]]
    model = (
        pgm.Model()
        .add("Difficulty", ["easy", "hard"], table=two(0.6))
        .add("Intelligence", ["low", "high"], table=two(0.7))
        .add("Grade", ["A", "B", "C"], parents=["Difficulty", "Intelligence"], table=grades)
        .add("SAT", ["low", "high"], parents=["Intelligence"], table=two(0.95, 0.2))
        .add("Letter", ["weak", "strong"], parents=["Grade"], table=two(0.1, 0.4, 0.99))
    )
    places = {
        "Difficulty": (0, 0),
        "Intelligence": (240, 0),
        "Grade": (120, 140),
        "SAT": (360, 140),
        "Letter": (120, 280),
    }
    return finished(
        edits.place(model, places),
        "Student",
        "A poor grade, but a high test score. Follow the evidence up, down and across the diagram.",
        "Observe grade C: high intelligence drops from 30% to 8%.\n\nAdd a high SAT score. The course now "
        "looks hard, though no arrow joins the two.",
        (590, 140),
        "From Koller and Friedman's Probabilistic Graphical Models.",
    )


def or_gate() -> pgm.Model:
    model = pgm.Model().add("X1", ["1", "0"], table=two(0.5)).add("X2", ["1", "0"], table=two(0.5))
    model = model.add("Y", ["1", "0"], parents=["X1", "X2"], table=two(1, 1, 1, 0))
    for name, label in (("X1", "x_1"), ("X2", "x_2"), ("Y", "y")):
        model = edits.describe_node(model, name, label=label)
    return finished(
        edits.place(model, {"X1": (0, 0), "X2": (240, 0), "Y": (120, 150)}),
        "OR gate",
        "Two fair coins are independent, until you see their OR. Observe the output, then one input.",
        "Observe y = 1: each input rises to 2/3. Then observe x₁ = 1, and x₂ is back at 1/2.\n\nTry y = 0 "
        "with x₁ = 1, to see what impossible evidence looks like.",
        (480, 75),
    )


def car_trouble() -> pgm.Model:
    bad = ["faulty", "fine"]
    nodes = [
        ("Old car", None, [], two(0.4)),
        ("Cold night", None, [], two(0.25)),
        ("Lights left on", None, [], two(0.03)),
        ("Missed service", None, ["Old car"], two(0.4, 0.1)),
        ("Battery", ["worn", "fine"], ["Old car"], two(0.2, 0.03)),
        ("Fan belt", bad, ["Missed service"], two(0.06, 0.005)),
        ("Alternator", bad, ["Old car"], two(0.03, 0.004)),
        ("Charging", bad, ["Fan belt", "Alternator"], causes(0.002, 0.85, 0.95)),
        ("Battery flat", None, ["Battery", "Charging", "Lights left on", "Cold night"],
         causes(0.002, 0.2, 0.7, 0.85, 0.02)),
        ("Belt squeals", None, ["Fan belt"], two(0.7, 0.02)),
        ("Charge lamp", ["lit", "dark"], ["Charging"], two(0.9, 0.005)),
        ("Headlights", ["dim", "bright"], ["Battery flat"], two(0.95, 0.01)),
        ("Radio", ["silent", "plays"], ["Battery flat"], two(0.7, 0.02)),
        ("Starter", bad, ["Old car"], two(0.02, 0.003)),
        ("Engine turns", ["no", "yes"], ["Battery flat", "Starter"], causes(0.001, 0.95, 0.9)),
        ("Clicking", None, ["Engine turns"], two(0.75, 0.005)),
        ("Spark plugs", ["worn", "fine"], ["Missed service"], two(0.25, 0.03)),
        ("Ignition coil", bad, [], two(0.008)),
        ("Spark", ["weak", "strong"], ["Spark plugs", "Ignition coil"], causes(0.002, 0.3, 0.95)),
        ("Misfires", None, ["Spark"], two(0.8, 0.02)),
        ("Fuel leak", None, [], two(0.005)),
        ("Fuel smell", None, ["Fuel leak"], two(0.9, 0.01)),
        ("Tank", ["empty", "low", "full"], ["Fuel leak"], [[0.6, 0.35, 0.05], [0.015, 0.285, 0.7]]),
        ("Fuel gauge", ["empty", "low", "full"], ["Battery flat", "Tank"],
         [[0.99, 0.01, 0], [0.7, 0.29, 0.01], [0.65, 0.05, 0.3],
          [0.95, 0.05, 0], [0.05, 0.9, 0.05], [0.005, 0.045, 0.95]]),
        ("Fuel pump", bad, [], two(0.007)),
        ("Fuel filter", ["clogged", "fine"], ["Missed service"], two(0.08, 0.01)),
        ("Fuel arrives", ["no", "yes"], ["Tank", "Fuel pump", "Fuel filter"],
         two(1, 1, 1, 1, 0.97, 0.95, 0.35, 0.005, 0.97, 0.95, 0.3, 0.001)),
        ("Pump hums", ["no", "yes"], ["Fuel pump"], two(0.9, 0.05)),
        ("Car starts", ["no", "yes"], ["Engine turns", "Spark", "Fuel arrives"], causes(0.002, 1, 0.6, 1)),
    ]  # fmt: skip
    model = pgm.Model()
    for name, states, parents, table in nodes:
        model = model.add(name, states or ["yes", "no"], parents=parents, table=table)
    signs = (
        "Belt squeals",
        "Charge lamp",
        "Headlights",
        "Radio",
        "Clicking",
        "Misfires",
        "Fuel smell",
        "Fuel gauge",
        "Pump hums",
        "Car starts",
    )
    faults = (
        "Battery",
        "Fan belt",
        "Alternator",
        "Starter",
        "Spark plugs",
        "Ignition coil",
        "Fuel leak",
        "Fuel pump",
        "Fuel filter",
        "Tank",
    )
    model = edits.set_color(edits.set_color(model, Selection(signs), "#22c55e"), Selection(faults), "#f97316")
    grid = [
        "||Fuel pump|Fuel filter|Tank|Fuel leak|",
        "|Pump hums|Missed service|Fuel arrives|Fuel gauge|Fuel smell|Ignition coil",
        "Belt squeals|Fan belt|Alternator|Old car||Spark plugs|Spark",
        "Lights left on|Charging|Battery flat|Battery|Starter|Car starts|Misfires",
        "Charge lamp|Headlights|Cold night|Radio||Engine turns|Clicking",
    ]
    places = {name: (204 * x, 128 * y) for y, line in enumerate(grid) for x, name in enumerate(line.split("|")) if name}
    return finished(
        edits.place(model, places),
        "Car trouble",
        "The car will not start. Check the green signs one by one, and watch the orange faults compete.",
        "Observe that the car does not start. Then check green signs, such as dim headlights, and watch the "
        "orange faults compete.",
        (70, 0),
        "The numbers are invented for this example. Do not repair a car by them.",
    )


def statins() -> pgm.Model:
    model, _ = dagitty_reader.read(
        """dag {
        Age -> { Statin Stroke }  SES -> { Statin Diet }  Diet -> Stroke  Preference -> Statin
        Statin -> { LDL Stroke Clinic }  LDL -> Stroke  Stroke -> Clinic
        Statin [exposure]  Stroke [outcome]
        }"""
    )
    places = {"SES": (90, 0), "Diet": (290, 0), "Age": (190, 70), "Preference": (-150, 160), "Statin": (0, 160)}
    places |= {"Stroke": (380, 160), "LDL": (190, 215), "Clinic": (190, 295)}
    return finished(
        edits.place(model, places),
        "Statins and stroke",
        "A causal sketch with no numbers. Find what to adjust for, and see what the wrong choice does.",
        "Open Causal in the toolbar, and click a minimal set.\n\nThen select LDL or Clinic and press J, to "
        "adjust for the wrong node. Press U on SES and Diet: only an instrument is left.",
        (600, 150),
        "The diagram is invented for this example.",
    )


def heights() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Mother", distribution=pgm.gaussian(165, sd=6))
        .add("Father", distribution=pgm.gaussian(178, sd=7))
        .add("Daughter", parents=["Mother", "Father"], distribution=pgm.gaussian(27.8, [0.4, 0.4], sd=5))
        .add("Son", parents=["Mother", "Father"], distribution=pgm.gaussian(40.8, [0.4, 0.4], sd=5.5))
        .add("Grandson", parents=["Son"], distribution=pgm.gaussian(106.8, [0.4], sd=6))
    )
    places = {"Mother": (0, 0), "Father": (280, 0), "Daughter": (0, 170), "Son": (280, 170), "Grandson": (280, 340)}
    return finished(
        edits.place(model, places),
        "Family heights",
        "A linear-Gaussian network. Type one person's height, and watch the relatives' curves shift and narrow.",
        "Type 180 on the card of Daughter: both parents, and so her brother, are now likely to be tall.\n\n"
        "Then type 182 for Mother. That explains the daughter's height, and Father falls back.",
        (540, 170),
        "Heights are in centimetres. The numbers are invented for this example.",
    )


def greenhouse() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Weather", ["sunny", "overcast"], table=two(0.6))
        .add("Vent", ["open", "stuck"], table=two(0.9))
        .add("Outside", parents=["Weather"], distribution=pgm.gaussian([22, 15], sd=[3, 2.5]))
        .add("Sun", parents=["Weather", "Vent"], distribution=pgm.gaussian([6, 16, 2, 5], sd=[1.5, 3, 1, 1.5]))
        .add("Heater", distribution=pgm.parameter(2, 0, 10))
        .add("Inside", distribution=pgm.formula("Outside + Sun + Heater"))
        .add("Sensor", parents=["Inside"], distribution=pgm.gaussian(0, [1], sd=1))
        .add("Plants wilt", parents=["Inside"], distribution=pgm.logistic(-18, [0.5]))
    )
    model = edits.describe_node(model, "Sun", notes="The degrees that sunlight adds.")
    model = edits.describe_node(model, "Heater", notes="The degrees that the heater adds.")
    places = {"Weather": (0, 0), "Vent": (280, 0), "Outside": (0, 145), "Sun": (280, 145), "Heater": (-80, 300)}
    places |= {"Inside": (140, 300), "Sensor": (0, 455), "Plants wilt": (280, 455)}
    return finished(
        edits.place(model, places),
        "Greenhouse",
        "States, numbers and a formula in one model. Read the thermometer, and find out whether the vent is stuck.",
        "Type 41 on the card of Sensor: the vent is probably stuck.\n\nThen select Heater and drag its slider up. "
        "The heater explains the reading, and the vent is cleared.",
        (540, 220),
        "Temperatures are in degrees Celsius. The numbers are invented for this example.",
    )


def weather() -> pgm.Model:
    days, states = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"], ["sun", "cloud", "rain"]
    model = pgm.Model().add(days[0], states, table=[0.5, 0.3, 0.2])
    for before, day in pairwise(days):
        model = model.add(day, states, parents=[before], table=[[0.7, 0.2, 0.1], [0.3, 0.4, 0.3], [0.2, 0.3, 0.5]])
    return finished(
        edits.place(edits.tie(model, days[1:]), {day: (210 * step, 0) for step, day in enumerate(days)}),
        "A week of weather",
        "A Markov chain whose days share one table. Edit it once, and the whole week changes.",
        "Observe rain on Wednesday: it tells less about each day further off.\n\nThen edit the table of Friday. "
        "Four days are tied to it, so the chain has 8 parameters, not 26.",
        (420, 170),
        "The numbers are invented for this example.",
    )


def diagnosis() -> pgm.Model:
    illnesses = {"Hay fever": 0.1, "Cold": 0.15, "Flu": 0.04, "Pneumonia": 0.005}
    signs = {
        "Itchy eyes": ({"Hay fever": 0.7}, 0.02),
        "Sneezing": ({"Hay fever": 0.85, "Cold": 0.7, "Flu": 0.2}, 0.03),
        "Cough": ({"Hay fever": 0.1, "Cold": 0.5, "Flu": 0.7, "Pneumonia": 0.9}, 0.04),
        "Fever": ({"Cold": 0.1, "Flu": 0.85, "Pneumonia": 0.8}, 0.01),
        "Breathless": ({"Flu": 0.05, "Pneumonia": 0.7}, 0.01),
    }
    model = pgm.Model()
    for name, prior in illnesses.items():
        model = model.add(name, table=two(prior))
    for name, (strengths, leak) in signs.items():
        model = model.add(name, distribution=pgm.noisy_or(strengths, leak))
    model = edits.set_color(model, Selection(tuple(signs)), "#22c55e")
    model = edits.set_color(model, Selection(tuple(illnesses)), "#f97316")
    places = {name: (100 + 200 * step, 0) for step, name in enumerate(illnesses)}
    return finished(
        edits.place(model, places | {name: (200 * step, 200) for step, name in enumerate(signs)}),
        "Diagnosis",
        "Each symptom is a noisy-OR, with one number for each illness. Add symptoms, and watch the illnesses compete.",
        "Observe a cough and a fever: flu leads. Add breathlessness, and pneumonia overtakes it.\n\nSelect Cough: "
        "five numbers stand for a table of 16 rows.",
        (400, 360),
        "The numbers are invented for this example. They are not medical advice.",
    )


def ising() -> pgm.Model:
    spins = {(row, column): f"{'ABCD'[row]}{column + 1}" for row, column in product(range(4), repeat=2)}
    model = pgm.Model()
    for name in spins.values():
        model = model.add(name, ["up", "down"], distribution=pgm.field())
    for (row, column), name in spins.items():
        for neighbour in filter(None, map(spins.get, [(row, column + 1), (row + 1, column)])):
            model = edits.add_potential(model, [name, neighbour], [[2, 1], [1, 2]])
    return finished(
        edits.place(model, {name: (200 * column, 120 * row) for (row, column), name in spins.items()}),
        "Ising grid",
        "A Markov random field in which neighbours like to agree. Fix one spin, and see how far its pull reaches.",
        "Observe B2 up: its neighbours lean the same way, and distant spins hardly do.\n\nObserve all of column 3. "
        "It separates the grid: a finding on the left no longer moves column 4.",
        (850, 180),
    )


EXAMPLES = {
    "burglary": burglary,
    "sprinkler": sprinkler,
    "student": student,
    "or-gate": or_gate,
    "car-trouble": car_trouble,
    "statins": statins,
    "heights": heights,
    "greenhouse": greenhouse,
    "weather": weather,
    "diagnosis": diagnosis,
    "ising": ising,
}


def main() -> None:
    for name, make in EXAMPLES.items():
        pgm.save(make(), example_path(name))
    SCHEMA.write_text(json.dumps(json_schema(), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
