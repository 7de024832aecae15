"""A machine edits at random. After each step the history, the file, the canvas and the engine must agree."""

import random

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.inference import infer_available
from pgmstudio.figure.layout import automatic_layout
from pgmstudio.figure.neighbourhood import Neighbourhood
from pgmstudio.figure.opening import with_collapsed, with_members_added, with_members_released
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.spacing import switch_view
from pgmstudio.formats import project
from pgmstudio.gui.docks.node_field import NodeField
from pgmstudio.model.core import MARKS
from pgmstudio.model.edits.workbench import next_factor, set_factor
from pgmstudio.model.looks import Selection
from pgmstudio.model.workbench import NodeTable, Operation
from tests.support import random_evidence

WORDS = ["a", "b b", "<b>", "=1", "高", '"', "50% & up", "0", "x\\y"]


def random_edit(rng, model, priors):
    if len(model.variables) < 3:
        return model.add(edits.unused_name("X1", model.variables))
    name, other = rng.sample(list(model.variables), 2)
    variable, word, point = model.variables[name], rng.choice(WORDS), (rng.uniform(0, 600), rng.uniform(0, 300))
    states, state = rng.sample(variable.states, len(variable.states)), rng.choice(variable.states)
    arrow = rng.choice(model.all_arrows or [(name, other)])
    some = Selection((name, other), (), tuple(model.looks.notes)[:1])
    finding = next(iter(random_evidence(model, np.random.default_rng(rng.getrandbits(30)), 1).items()), (name, None))
    group = rng.choice([*model.looks.groups] or [word])
    part = rng.choice([some, Selection((name,)), Selection((name,), groups=(group,) * (group in model.looks.groups))])
    choices = [
        lambda: edits.group_selection(model, word, part),
        lambda: with_collapsed(edits.group_selection(model, word, part), [word], True),
        lambda: with_collapsed(model, [group], rng.random() < 0.6),
        lambda: with_members_added(model, group, part),
        lambda: with_members_released(model, part),
        lambda: edits.rename_group(edits.describe_group(model, group, word), group, word),
        lambda: edits.ungroup(model, group),
        lambda: edits.paste(model, edits.extract(model, part, priors), point)[0],
        lambda: edits.add_node(model, word, point),
        lambda: edits.add_arrow(model, name, other),
        lambda: edits.add_arrow(model, other, name),
        lambda: edits.remove(model, Selection(arrows=(arrow,)), priors),
        lambda: edits.remove(model, some if len(model.variables) > 7 else Selection((name,)), priors),
        lambda: edits.paste(model, edits.extract(model, some, priors), point)[0],
        lambda: edits.rename_node(model, name, word),
        lambda: edits.describe_node(model, name, label=word, label_is_latex=rng.random() < 0.5, notes=word),
        lambda: edits.add_state(model, name, word),
        lambda: edits.rename_state(model, name, state, word),
        lambda: edits.remove_state(model, name, state),
        lambda: edits.reorder_states(model, name, states),
        lambda: edits.merge_states(model, name, states[:2], word, priors.get(name)),
        lambda: edits.reorder_parents(model, name, rng.sample(variable.parents, len(variable.parents))),
        lambda: edits.set_cells(model, name, [0], [0], rng.choice([0, 1, rng.random()])),
        lambda: edits.make_random(model, name, seed=rng.getrandbits(30)),
        lambda: edits.normalise_rows(model, name),
        lambda: edits.accept_rows(model, name, [0]),
        lambda: edits.set_table(model, name) if rng.random() < 0.7 else edits.remove_table(model, name),
        lambda: edits.set_finding(model, *finding),
        lambda: edits.set_finding(model, name, pgm.FixedProbability([1 / len(states)] * len(states))),
        lambda: edits.clear_evidence(model),
        lambda: edits.move(model, some, *point),
        lambda: edits.bend_arrow(model, arrow, rng.uniform(-1, 1)),
        lambda: edits.set_color(model, some, rng.choice([None, "#123456"])),
        lambda: edits.add_note(model, word, point),
        lambda: switch_view(model, rng.choice(["bars", "notation"])),
        lambda: automatic_layout(model),
        lambda: edits.set_mark(model, name, rng.choice([None, *MARKS])),
        lambda: edits.set_mark(edits.set_mark(model, name, "exposure"), other, "outcome"),
        lambda: edits.add_two_headed(model, name, other),
        lambda: edits.reveal_hidden_cause(model, *rng.choice(model.variables.two_headed or [arrow]), point),
        lambda: edits.reverse_arrow(model, *arrow),
        lambda: edits.set_cost(model, name, rng.choice([None, 2.5])),
        lambda: edits.interpolate_rows(model, name),
        lambda: edits.pin_case(edits.save_case(model, word), rng.choice([word, None])),
        lambda: edits.constrain_arrow(model, name, other, rng.choice(["required", "forbidden", None])),
        lambda: edits.constrain_nodes(model, name, rng.choice(["in", "out"]), rng.random() < 0.7),
        lambda: edits.set_locked(edits.set_tier(model, name, rng.choice([None, 1, 2])), other),
        lambda: set_factor(
            model, next_factor(model), rng.choice([NodeTable(name), Operation("marginalise", (1,), name)])
        ),
    ]
    return rng.choice(choices)()


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_undo_redo_save_and_reload(user, tmp_path, seed):
    user.open("student")
    rng, document, path = random.Random(seed), user.document, tmp_path / "random.pgms"
    timeline, now = [project.write(document.model)[0]], 0
    for _ in range(150):
        roll = rng.random()
        if roll < 0.15:
            document.undo()
            now = max(0, now - 1)
        elif roll < 0.25:
            document.redo()
            now = min(len(timeline) - 1, now + 1)
        else:
            before = document.model
            document.edit("Edit", lambda model: random_edit(rng, model, document.priors))
            if document.model is not before:
                timeline[now + 1 :], now = [project.write(document.model)[0]], now + 1
        model = document.model
        pgm.save(model, path)
        assert (path.read_bytes(), pgm.load(path)) == (timeline[now], model)
        for layer in ("nodes", "arrows", "notes", "boxes", "bundles"):
            assert getattr(user.canvas.diagram, layer).shapes == getattr(Shown(document.drawn), layer).shapes
        (name,) = rng.sample(list(model.variables), 1)
        if (roll := rng.random()) < 0.3:
            document.look_round(Neighbourhood(name, rng.randrange(3)) if roll < 0.1 else None)
        document.select(Selection((name,)))
        user.window.commands.run(
            rng.choice([name for name in user.window.commands.commands if name.startswith(("dock-", "page-"))])
        )
        for field in user.window.findChildren(NodeField):
            if field.isVisible() and not field.names:
                field.chosen.emit(rng.sample(list(model.variables), 1))
        user.wait_for_answer()
        user.window.grab()
        if document.answer.error is None:
            for name, marginal in infer_available(pgm.load(path)).items():
                np.testing.assert_allclose(document.belief(name), marginal.probabilities, atol=1e-9)
        else:
            assert isinstance(document.answer.error, pgm.ImpossibleEvidence)
    assert len(timeline) > 40
    for expected in reversed(timeline[:now]):
        document.undo()
        assert project.write(document.model)[0] == expected
