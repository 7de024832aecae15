"""An expert's model of a population in decline, and a table of cases as an analyst would get it."""

import numpy as np
import pandas as pd

import pgmstudio as pgm

DECLINE = "Población en declive"
CAUSES = {"Drought": 0.3, "Predators": 0.2, "Grazing": 0.4}


def decline_model():
    model = pgm.Model()
    for name, prior in CAUSES.items():
        model = model.add(name, table=[prior, 1 - prior])
    model = model.add(DECLINE, distribution=pgm.noisy_or(dict(zip(CAUSES, (0.6, 0.5, 0.3), strict=True)), leak=0.05))
    return model.add("Survey", ["positive", "negative"], parents=[DECLINE], table=[[0.85, 0.15], [0.1, 0.9]])


def decline_cases(count, seed):
    random = np.random.default_rng(seed)
    rows = pgm.sample(decline_model(), count, seed=seed).astype(object)
    rows["Nests"] = np.round(random.normal(np.where(rows[DECLINE] == "yes", 40, 60), 10), 2)
    rows["Symptoms"] = random.choice(["None", "Mild", "Severe"], count)
    rows["Region"] = random.choice(["NA", "EU"], count)
    rows = rows.mask(random.random(rows.shape) < 0.1)
    return pd.concat([pd.DataFrame({"ID": np.arange(1, count + 1)}), rows.assign(Site="North")], axis=1)


def write_cases(rows, path):
    rows.to_csv(path, sep=";", index=False, encoding="utf-8-sig")
    return path
