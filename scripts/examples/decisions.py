"""Examples of influence diagrams."""

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.model.variable import Role
from scripts.examples.common import finished, two


def _with_roles(model: pgm.Model, decisions: list[str], utilities: list[str]) -> pgm.Model:
    roles: dict[str, Role] = {**dict.fromkeys(decisions, "decision"), **dict.fromkeys(utilities, "utility")}
    for name, role in roles.items():
        model = edits.set_role(model, name, role)
    return model


def drilling() -> pgm.Model:
    echoes = [[0.1, 0.25, 0.65, 0], [0.35, 0.45, 0.2, 0], [0.7, 0.25, 0.05, 0], *[[0, 0, 0, 1]] * 3]
    model = (
        pgm.Model()
        .add("Reservoir", ["dry", "modest", "rich"], table=[0.55, 0.3, 0.15])
        .add("Survey")
        .add("Echo", ["strong", "faint", "flat", "no survey"], parents=["Survey", "Reservoir"], table=echoes)
        .add("Drill", parents=["Echo"])
        .add("Survey cost", parents=["Survey"], distribution=pgm.amounts([-30, 0]))
        .add("Well profit", parents=["Drill", "Reservoir"], distribution=pgm.amounts([-400, 300, 1100, 0, 0, 0]))
    )
    places = {"Survey": (0, 0), "Echo": (220, 0), "Drill": (440, 0)}
    places |= {"Survey cost": (0, 180), "Reservoir": (220, 180), "Well profit": (440, 180)}
    return finished(
        edits.place(_with_roles(model, ["Survey", "Drill"], ["Survey cost", "Well profit"]), places),
        "To drill or not",
        "Pay for a survey first, or drill blind? Two decisions, and what a test is worth.",
        "Each option shows its expected utility, in thousands. Click Drill to see its policy.\n\n"
        "Choose yes for Survey, then click an echo. Or raise the survey's cost until it no longer pays.",
        (700, 70),
        "The numbers are invented for this example.",
    )


def treatment() -> pgm.Model:
    results = [[0.9, 0.1, 0], [0.08, 0.92, 0], [0, 0, 1], [0, 0, 1]]
    model = (
        pgm.Model()
        .add("Infection", table=[0.1, 0.9])
        .add("Fever", parents=["Infection"], table=two(0.75, 0.15))
        .add("Test", parents=["Fever"])
        .add("Result", ["positive", "negative", "not tested"], parents=["Test", "Infection"], table=results)
        .add("Treat", parents=["Result"])
        .add("Complication", parents=["Treat", "Infection"], table=two(0.06, 0.01, 0.4, 0.01))
        .add("Test burden", parents=["Test"], distribution=pgm.amounts([-1, 0]))
        .add("Healthy days", parents=["Treat", "Complication"], distribution=pgm.amounts([264, 359, 270, 365]))
    )
    places = {"Fever": (0, 170), "Test": (0, 0), "Test burden": (-220, 0), "Result": (220, 0), "Treat": (440, 0)}
    places |= {"Infection": (220, 170), "Complication": (440, 170), "Healthy days": (660, 85)}
    return finished(
        edits.place(_with_roles(model, ["Test", "Treat"], ["Test burden", "Healthy days"]), places),
        "Test and treat",
        "Whom to test, and whom to treat? A policy that follows a symptom and a result.",
        "Click Test, then Treat, to see their policies.\n\nObserve a fever, and the options change.",
        (-220, 170),
        "The numbers are invented for this example, and are no medical advice.",
    )
