"""Write the bundled examples and the project schema: python -m scripts.make_examples"""

import json
from pathlib import Path

import pgmstudio as pgm
from pgmstudio.formats.examples import RESOURCES, example_path
from pgmstudio.formats.project_schema import json_schema
from scripts.examples import decisions, in_time, kinds, lessons, plates, tables

SCHEMA: Path = RESOURCES / "project.schema.json"


EXAMPLES = {
    "burglary": tables.burglary,
    "sprinkler": tables.sprinkler,
    "student": tables.student,
    "or-gate": tables.or_gate,
    "car-trouble": tables.car_trouble,
    "statins": kinds.statins,
    **lessons.LESSONS,
    "heights": kinds.heights,
    "greenhouse": kinds.greenhouse,
    "weather": kinds.weather,
    "diagnosis": kinds.diagnosis,
    "ising": kinds.ising,
    "drilling": decisions.drilling,
    "test-and-treat": decisions.treatment,
    "umbrella": in_time.umbrella,
    "machine-wear": in_time.machine_wear,
    "vehicle": in_time.vehicle,
    "tracking": in_time.tracking,
    "dirichlet-chain": plates.dirichlet_chain,
    "coin": plates.coin,
    "polynomial-regression": plates.polynomial_regression,
    "university": plates.university,
    "lda": plates.lda,
    "gaussian-mixture": plates.gaussian_mixture,
    "hierarchical-regression": plates.hierarchical_regression,
    "bernoulli-naive-bayes": plates.bernoulli_naive_bayes,
    "multinomial-naive-bayes": plates.multinomial_naive_bayes,
}


def main() -> None:
    for name, make in EXAMPLES.items():
        pgm.save(make(), example_path(name))
    SCHEMA.write_text(json.dumps(json_schema(), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
