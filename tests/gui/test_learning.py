import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog

import pgmstudio as pgm
from pgmstudio.gui import clipboard
from pgmstudio.gui.docks.compare import Compare
from pgmstudio.gui.docks.data.columns import Columns
from pgmstudio.gui.docks.data.dock import Data
from pgmstudio.gui.docks.independence.against_data import AgainstData
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.learn.dock import Learn
from pgmstudio.gui.docks.learn.parameters import Parameters
from pgmstudio.gui.docks.learn.prediction import Predict
from pgmstudio.gui.docks.learn.structure import Structure
from pgmstudio.gui.docks.learn.validation import Validate
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.gui.document import Document
from pgmstudio.model.findings import Observed
from tests.gui.test_data_dock import drop_on_window, pick, settle
from tests.gui.user import check_undo_redo_and_reopen, column_texts
from tests.job_data import CAUSES, DECLINE, decline_cases, write_cases


def run(user, page):
    user.push(page.button)
    user.wait(lambda: not page.is_running)
    user.wait_for_answer()
    return page.result


def choose_node(user, field, name):
    user.push(field)
    user.type(name)


def choose_file(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))


def test_from_a_csv_to_predictions(user, tmp_path, choose_path, monkeypatch, look=lambda _: None):
    drop_on_window(user, write_cases(cases := decline_cases(20_000, seed=1), tmp_path / "cases.csv"))
    columns = user.window.docks[Data].turn_to(Columns)
    kinds = dict(zip(column_texts(columns.list), column_texts(columns.list, 1), strict=True))
    assert (kinds["ID"], kinds["Site"], kinds["Nests"]) == ("ID", "Constant", "Number")
    assert (kinds["Symptoms"], kinds["Region"]) == ("3 states", "2 states")
    user.click_cell(columns.list, list(kinds).index("Nests"))
    pick(user, columns.side.kind, "Bins by quantiles")
    user.push(user.window.docks[Data].learn)
    settle(user)
    assert len(user.model.variables) == 8 and len(user.model.variables["Nests"].domain.intervals) == 4

    dock = user.window.docks[Learn]
    structure = dock.turn_to(Structure)
    user.click(user.title("Survey"))
    user.command("Forbid arrows out")
    user.push(structure.rules.forbid)
    user.drag(user.title("Nests"), user.title("Grazing"))
    assert column_texts(structure.rules.list) == ["Nests → Grazing is forbidden", "No arrows out of Survey"]
    assert user.emphasis.tags["Survey"][0] == "no arrows out" and len(user.emphasis.lines) == 1
    look(1)
    structure.resamples.setValue(999)
    steps = user.steps
    user.push(structure.button)
    assert structure.button.text() == "Cancel"
    user.push(structure.button)
    assert not structure.is_running and user.steps == steps and not user.model.arrows
    structure.resamples.setValue(3)
    run(user, structure)
    truth = {*((cause, DECLINE) for cause in CAUSES), (DECLINE, "Survey"), (DECLINE, "Nests")}
    assert set(user.model.arrows) == truth and user.steps == steps + 1
    assert column_texts(structure.list, 1) == ["settled"] * 5 and column_texts(structure.list, 2) == ["100%"] * 5
    look(2)

    fit = dock.turn_to(Parameters)
    pick(user, fit.prior, "Maximum likelihood")
    learnt = user.document.project
    result = run(user, fit)
    assert result.rows == 20_000 and user.document.project is learnt and user.window.proposal_bar.isVisible()
    assert np.diff(fit.plot.plots[0].series[0].y).min() >= -1e-6 and fit.traces[0]
    look(3)
    user.push(user.window.proposal_bar.apply)
    assert user.steps == steps + 2 and user.document.project.variables == result.model.variables
    for name, prior in CAUSES.items():
        assert user.rows(name)[0][user.model.variables[name].position("yes")] == pytest.approx(prior, abs=0.02)
    user.click(user.title(DECLINE))
    table = user.window.docks.bring_up(TableEditor)
    counts = [float(text.replace(",", "")) for text in column_texts(table.view, 2)]
    telling = cases[[DECLINE, "Survey", "Nests"]].notna().any(axis=1).sum()  # the others say nothing of this table
    assert sum(counts) == pytest.approx(telling, abs=5) and " to " in table.grid.interval(0, 0)
    look(4)

    validate = user.window.docks.bring_up(Learn).turn_to(Validate)
    choose_node(user, validate.target, "Pobl")
    checked = run(user, validate)
    assert checked.relearnt and checked.folds == 5 and checked.scored + checked.blank == 20_000
    assert all(measure.beats_baseline for measure in checked.measures.values())
    assert len(validate.plots.plots) == 2 and validate.confusion.rows.rowCount() == 2
    look(5)

    later = decline_cases(50, seed=2).iloc[:, ::-1].astype(object)
    later.loc[3, "Survey"], later.loc[7, "Nests"] = "unsure", "4..2"
    choose_file(monkeypatch, second := write_cases(later, tmp_path / "later.csv"))
    choose_path(output := tmp_path / "scored.csv")
    predict = dock.turn_to(Predict)
    choose_node(user, predict.targets, "Pobl")
    run(user, predict)
    scored = pd.read_csv(output)
    assert len(scored) == 50 and list(np.flatnonzero(scored["reason"].notna())) == [3, 7]
    assert scored[f"P({DECLINE}=yes)"].isna().sum() == 2 and "unsure" in scored["reason"][3]
    assert predict.list.rows.titles[1].startswith(f"P({DECLINE}=")
    assert column_texts(predict.list, 1)[3] == scored["reason"][3] and predict.list.columnSpan(3, 1) == 3
    look(6)

    choose_path(project := tmp_path / "decline.pgms")
    check_undo_redo_and_reopen(user, project)
    assert user.bring_up(Learn, Predict).list.horizontalScrollBar().maximum() == 0
    command = [sys.executable, "-m", "pgmstudio", "predict", project, second, "-t", DECLINE, "-o", tmp_path / "b.csv"]
    subprocess.run(command, capture_output=True, check=False)
    assert (tmp_path / "b.csv").read_bytes() == output.read_bytes()
    assert json.loads(project.read_text(encoding="utf-8"))["learning"]["leaves"] == ["Survey"]


def test_unsettled_arrows_previews_and_comparison(user, tmp_path, look=lambda _: None):
    chain = pgm.Model().add("A", table=[0.4, 0.6]).add("B", parents=["A"], table=[[0.9, 0.1], [0.2, 0.8]])
    drop_on_window(user, write_cases(pgm.sample(chain.add("C"), 500, seed=0), tmp_path / "chain.csv"))
    user.command("Learn structure")
    settle(user)
    dock = user.window.docks[Learn]
    run(user, structure := dock.turn_to(Structure))
    assert column_texts(structure.list, 1) == ["? not settled"] and len(user.canvas.scene.learnt.unsettled) == 1
    look(1)
    compare = user.window.docks.bring_up(Compare)
    user.wait_for_answer()
    assert column_texts(compare.list)[0] == "Arrow added" and "BIC" in compare.verdict.toPlainText()
    look(2)

    fit, learnt, steps = user.window.docks.bring_up(Learn).turn_to(Parameters), user.document.project, user.steps
    pick(user, fit.prior, "Maximum likelihood")
    run(user, fit)
    user.click(user.state("A", "yes"))
    assert user.document.proposal and user.document.project.variables is learnt.variables
    assert user.model.evidence == user.document.project.evidence == {"A": Observed("yes")}
    user.push(user.window.proposal_bar.discard)
    assert user.model.variables is learnt.variables and user.steps == steps + 1

    user.click(user.title("C"))
    user.command("Lock")
    run(user, fit)
    assert (
        user.model.variables["C"] == learnt.variables["C"]
        and user.rows("A") != learnt.variables["A"].distribution.rows.tolist()
    )
    fitted = user.rows("A")
    user.document.edit("Rename", lambda model: pgm.edits.rename_node(model, "C", "D"))
    assert [step.title for step in user.document.history.done[-2:]] == ["Fit", "Rename"]
    assert user.rows("A") == fitted and user.model.learning.locked == ("D",)


def test_a_sketch_is_tested_on_a_csv(user, tmp_path, monkeypatch, look=lambda _: None):
    random, count = np.random.default_rng(0), 3000
    age, ses, preference = random.normal(size=(3, count))
    statin = age + ses + preference + random.normal(size=count) > 0
    diet = ses + 0.5 * age + random.normal(size=count)  # the diagram has no way from Age to Diet
    ldl = -1.0 * statin + random.normal(size=count)
    stroke = age + diet + ldl - 0.5 * statin + random.normal(size=count)
    values = [age, ses, preference, np.where(statin, "taken", "none"), diet, ldl, stroke]
    rows = pd.DataFrame(dict(zip(["Age", "SES", "Preference", "Statin", "Diet", "LDL", "Stroke"], values, strict=True)))
    rows["Clinic"] = statin + stroke + random.normal(size=count)
    choose_file(monkeypatch, write_cases(rows, tmp_path / "cohort.csv"))
    user.keys("Ctrl+N")
    clipboard.put_text(
        "dag { Age -> Statin Age -> Stroke SES -> Statin SES -> Diet Diet -> Stroke Statin -> LDL Statin -> Stroke "
        "LDL -> Stroke Statin -> Clinic Stroke -> Clinic Preference -> Statin }"
    )
    user.keys("Ctrl+V")
    user.wait(lambda: len(user.model.variables) == 8)
    user.command("Test independences")
    page = user.window.docks[Independence].turn_to(AgainstData)
    check = run(user, page)
    verdicts = {(frozenset((each.x, each.y)), each.given): each.verdict for each in check.tests}
    assert verdicts[frozenset(("Age", "SES")), ()] == verdicts[frozenset(("LDL", "Diet")), ("Statin",)] == "consistent"
    assert {check.tests[0].x, check.tests[0].y} == {"Age", "Diet"} and column_texts(page.list, 1)[0] == "contradicted"
    assert user.emphasis.lines and user.steps == 1
    look(1)


def test_a_model_in_time_is_fitted_to_its_own_sequences(user):
    model = pgm.Model().add("Rain", parents=["Rain[t-1]"], in_time=True)
    model = pgm.edits.set_findings(model, {"Rain": ["yes", "yes", "no", "yes", "no", "no", "no"]})
    user.window.workspace.add(Document(model, "Rain"))
    user.command("Fit parameters")
    run(user, user.window.docks[Learn].turn_to(Parameters))
    user.keys("Ctrl+Z")
    assert user.model is model
    run(user, user.window.docks[Learn].turn_to(Parameters))
    assert np.allclose(user.rows("Rain"), [[1 / 3, 2 / 3], [1 / 3, 2 / 3]])
