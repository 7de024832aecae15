"""Examples of sketches, ties and the other kinds of node."""

from itertools import pairwise, product

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.formats import dagitty_reader
from pgmstudio.model.looks import Selection
from scripts.examples.common import finished, two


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
        "Open Graph > Causal, and click a minimal set.\n\nThen select LDL or Clinic and press J, to "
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
        "States, numbers and a formula in one model. Read the thermometer: is the vent stuck?",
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
