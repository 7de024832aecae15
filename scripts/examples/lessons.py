"""Small models that each teach one idea."""

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.figure.unfolding import with_unfolding
from pgmstudio.model.edits.workbench import set_factor
from pgmstudio.model.workbench import NodeTable, Operation
from scripts.examples.common import finished, two

INVENTED = "The numbers are invented for this lesson."


def chain_rule() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Frost", table=two(0.2))
        .add("Late bus", parents=["Frost"], table=two(0.6, 0.1))
        .add("Late to work", parents=["Frost", "Late bus"], table=two(0.9, 0.3, 0.8, 0.05))
    )
    return finished(
        edits.place(model, {"Frost": (0, 0), "Late bus": (280, 0), "Late to work": (140, 160)}),
        "The chain rule",
        "With every arrow present, a graph can hold any distribution, and in any order of its nodes.",
        "Open Graph > Factorisation: a factor for each node, and 7 parameters, as many as the joint has.\n\n"
        "Select the top arrow and press R. The factors change, but no bar moves. Then try an arrow from the bottom "
        "node upwards: no order of the nodes allows a cycle.",
        (540, 80),
        INVENTED,
    )


def missing_arrows() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Fresh yeast", table=two(0.8))
        .add("Warm room", table=two(0.6))
        .add("Hot oven", table=two(0.7))
        .add("Risen", parents=["Fresh yeast", "Warm room"], table=two(0.95, 0.6, 0.4, 0.1))
        .add("Crust", parents=["Hot oven"], table=two(0.9, 0.2))
        .add("Sold", parents=["Risen", "Crust"], table=two(0.95, 0.6, 0.4, 0.1))
    )
    places = {"Fresh yeast": (0, 0), "Warm room": (210, 0), "Hot oven": (420, 0), "Risen": (105, 130)}
    return finished(
        edits.place(model, places | {"Crust": (420, 130), "Sold": (260, 260)}),
        "Missing arrows",
        "The arrows that are left out carry the knowledge, and make a loaf easy to simulate.",
        "Open Graph > Factorisation: 13 parameters stand for the 63 of the joint.\n\nThen open Step by step in "
        "Answers > Samples, and press Draw. Parents go first, so each node only has to look up one row of its table.",
        (680, 130),
        INVENTED,
    )


def counting_parameters() -> pgm.Model:
    model, states = pgm.Model(), ["low", "level", "high"]
    changes = [[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.1, 0.3, 0.6]]
    model = model.add("Week 1", states, table=[0.2, 0.5, 0.3])
    for week in (2, 3, 4):
        model = model.add(f"Week {week}", states, parents=[f"Week {week - 1}"], table=changes)
    return finished(
        edits.place(model, {name: (220 * at, 0) for at, name in enumerate(model.variables)}),
        "Counting parameters",
        "Four prices with three states: 80 numbers in general, 20 as a chain, and 8 if the weeks share a table.",
        "Open Graph > Factorisation, which counts 20.\n\nSelect weeks 2 to 4 and tie them, in the Model menu: 8. "
        "Undo that and delete the arrows: 8 again, but now no week tells about another.",
        (330, 170),
        INVENTED,
    )


def factors() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Urn", ["left", "right"], table=two(0.5))
        .add("Ball", ["red", "blue"], parents=["Urn"], table=two(0.8, 0.4))
    )
    recipes = NodeTable("Urn"), NodeTable("Ball"), Operation("multiply", (1, 2))
    for number, recipe in enumerate(recipes, start=1):
        model = set_factor(model, number, recipe)
    return finished(
        edits.place(model, {"Urn": (0, 0), "Ball": (0, 140)}),
        "Factors",
        "Multiply, marginalise and reduce: three operations on tables are all that inference needs.",
        "Open Graph > Workbench. The third factor is the product of the two tables: the joint.\n\nMarginalise Urn "
        "out of it, to get 60% red. Or reduce it to a red ball and normalise, to get 2/3 for the left urn: just what "
        "a click on “red” shows.",
        (300, 70),
        INVENTED,
    )


def trails() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Summer", table=two(0.25))
        .add("Ice cream", parents=["Summer"], table=two(0.7, 0.1))
        .add("Swimming", parents=["Summer"], table=two(0.6, 0.05))
        .add("Leak", table=two(0.1))
        .add("Wet floor", parents=["Swimming", "Leak"], table=two(0.95, 0.8, 0.9, 0.02))
        .add("Mop out", parents=["Wet floor"], table=two(0.9, 0.05))
    )
    places = {"Summer": (110, 0), "Ice cream": (0, 130), "Swimming": (220, 130), "Leak": (440, 130)}
    return finished(
        edits.place(model, places | {"Wet floor": (330, 260), "Mop out": (110, 260)}),
        "Active trails",
        "Observing a chain or a fork closes it. Observing a collider, or what follows from it, opens it.",
        "In Graph > Independence, select Ice cream and Leak: Wet floor blocks their trail.\n\nObserve Mop out, a "
        "descendant of that collider, and the trail opens. Now observe Summer or Swimming too, and it closes again.",
        (710, 130),
        INVENTED,
    )


def i_maps() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Flu", table=two(0.1))
        .add("Fever", parents=["Flu"], table=two(0.8, 0.05))
        .add("Ache", parents=["Flu"], table=two(0.7, 0.2))
    )
    return finished(
        edits.place(model, {"Flu": (130, 0), "Fever": (0, 140), "Ache": (260, 140)}),
        "Independence maps",
        "A distribution factorises over a graph exactly if it has all the independences that the graph implies.",
        "In Graph > Independence, Implied lists one statement: given Flu, the symptoms are independent.\n\n"
        "In Minimal I-map, move Flu to the end of the order. The same distribution now needs 3 arrows, "
        "and the graph no longer shows that independence.",
        (530, 70),
        INVENTED,
    )


def naive_bayes() -> pgm.Model:
    model = pgm.Model().add("Ripe", table=two(0.5))
    for name, rates in {"Smells sweet": (0.6, 0.3), "Looks red": (0.8, 0.2), "Red in photo": (0.8, 0.2)}.items():
        model = model.add(name, parents=["Ripe"], table=two(*rates))
    places = {"Ripe": (220, 0), "Smells sweet": (0, 140), "Looks red": (220, 140), "Red in photo": (440, 140)}
    return finished(
        edits.place(model, places),
        "Naive Bayes",
        "Each trait counts as fresh evidence, even if it only repeats another.",
        "Observe Looks red: ripe is 80%. Add Red in photo: 94%, though a photo shows nothing new.\n\nDraw an arrow "
        "from Looks red to Red in photo, and make its table a copy: 1, 0, 1, 0 under “yes”. Ripe is back at 80%.",
        (700, 70),
        INVENTED,
    )


def two_slices() -> pgm.Model:
    model = (
        pgm.Model()
        .add("Practises", in_time=True, parents=["Practises[t-1]"], table=two(0.8, 0.3), initial=two(0.5))
        .add(
            "In form",
            in_time=True,
            parents=["Practises", "In form[t-1]"],
            table=two(0.95, 0.5, 0.6, 0.05),
            initial=two(0.5, 0.2),
        )
    )
    model = edits.place(edits.set_steps(model, 4), {"Practises": (0, 0), "In form": (0, 150)})
    return finished(
        with_unfolding(model, "slices"),
        "Two slices",
        "If the future needs only the present, and the rules never change, two slices describe all of time.",
        "The faint slice has no tables of its own. Press Unrolled to see the whole network that this stands for.\n\n"
        "There, observe both nodes of slice 1. Findings in slice 0 then move nothing in slices 2 and 3.",
        (340, 75),
        INVENTED,
    )


def nested_plates() -> pgm.Model:
    plates = edits.add_plate(edits.add_plate(pgm.Model(), "Batches", index="b", size=2), "Bulbs", index="i", size=3)
    model = (
        plates.add("Careless maker", table=two(0.2))
        .add("Bad batch", parents=["Careless maker"], table=two(0.6, 0.05), plates=["Batches"])
        .add("Fails", parents=["Bad batch"], table=two(0.5, 0.02), plates=["Batches", "Bulbs"])
    )
    return finished(
        edits.place(model, {"Careless maker": (-30, 0), "Bad batch": (240, 0), "Fails": (490, 0)}),
        "Nested plates",
        "A plate repeats what is in it, and all the copies share whatever is outside.",
        "Press Unrolled: 3 nodes stand for 9. Let one bulb fail. Its own batch is suspected most, and the other only "
        "by way of the maker.\n\nIn the compact view, an arrow out of a plate needs a way to pick or pool its copies.",
        (240, 220),
        INVENTED,
    )


LESSONS = {
    "chain-rule": chain_rule,
    "missing-arrows": missing_arrows,
    "counting-parameters": counting_parameters,
    "factors": factors,
    "active-trails": trails,
    "independence-maps": i_maps,
    "naive-bayes": naive_bayes,
    "two-slices": two_slices,
    "nested-plates": nested_plates,
}
