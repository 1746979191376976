"""The studies of MD-GSA."""
from typing import Iterator

import numpy as np

from .lab import Lab, Row, Table

PROCEDURES = {"ours": "", "paper": "--transform none --test wald"}
TERMS = {"x": "T24", "y": "T72", "interaction": "T24:T72"}


def fit(lab: Lab, options: str, sets: str) -> Table:
    return lab.run(f"logit-gsa --sets {sets} {options} ranks.tsv | bh-adjust | pattern-call")


def summarise(runs: list[Table]) -> Row:
    p = np.array([[run[f"p_{term}"] for term in TERMS.values()] for run in runs])
    calls = np.array([np.sum(~np.isin(run["pattern"], ["NS", "NA"])) for run in runs])
    return {"runs": len(runs), "runs_with_a_call": int(np.sum(calls > 0)),
            "mean_calls": float(calls.mean()),
            "main_p05": float(np.mean(p[:, :2] < 0.05)),
            "interaction_p05": float(np.mean(p[:, 2] < 0.05)),
            "main_p0001": float(np.mean(p[:, :2] < 1e-4)),
            "interaction_p0001": float(np.mean(p[:, 2] < 1e-4))}


def level(lab: Lab) -> Iterator[Row]:
    """GO against real statistics whose genes' names are shuffled."""
    _, genes, values = lab.inputs.table("ranks.tsv")
    runs: dict[str, list[Table]] = {name: [] for name in PROCEDURES}
    for _ in [None] * 100:
        lab.write_matrix("ranks.tsv", ["T24", "T72"], lab.random.permutation(genes), values[:, :2])
        for name, options in PROCEDURES.items():
            runs[name].append(fit(lab, options, f"'{lab.inputs.path('go.gmt')}'"))
    for name in PROCEDURES:
        yield {"procedure": name, **summarise(runs[name])}


def power(lab: Lab) -> Iterator[Row]:
    """Sets of 40 that lean to high x, or to quadrants 1 and 3, among 5,000 random ones."""
    _, names, values = lab.inputs.table("ranks.tsv")
    genes, strengths, count = np.array(names), [0, 0.2, 0.4, 0.6, 0.8, 1], 40
    lab.write_matrix("ranks.tsv", ["T24", "T72"], genes, values[:, :2])
    # Evenly spread ranks, so that the planted effect is neither procedure's own model.
    x, y = (np.sqrt(12) * (values[:, :2].argsort(axis=0).argsort(axis=0) / len(genes) - 0.5)).T
    others = [each for n in (10, 15, 25, 50, 150) for each in lab.random_sets(genes, n, 1000)]
    for effect, along in ("x", x), ("interaction", x * y):
        odds = [np.exp(1.5 * strength * along) for strength in np.repeat(strengths, count)]
        lab.write_sets([*(lab.random.choice(genes, 40, False, each / each.sum()) for each in odds),
                        *others])
        for name, options in PROCEDURES.items():
            found = fit(lab, options, "sets.gmt")[f"q_{TERMS[effect]}"] < 0.05
            for i, strength in enumerate(strengths):
                yield {"effect": effect, "procedure": name, "strength": 1.5 * strength,
                       "found": float(found[i * count:(i + 1) * count].mean()),
                       "false_calls": int(found[len(odds):].sum())}


def labels(lab: Lab) -> Iterator[Row]:
    """The GO sets against two contrasts of hsmm's cells under meaningless labels."""
    matrix = f"'{lab.inputs.path('hsmm.tsv')}'"
    lab.shell(f"gmt-filter --universe {matrix} --min 10 --max 500 '{lab.inputs.path('go.gmt')}' "
              "> sets.gmt")
    sheet = lab.run(f"cat '{lab.inputs.path('samples.tsv')}'")
    sources = {"samples": "--noise noise.tsv", "se": "", "none": "--correlation 0"}
    runs: dict[str, list[Table]] = {name: [] for name in sources}
    for _ in range(40):
        lab.write("sheet.tsv", [("sample", "hours"),
                                *zip(sheet["sample"], lab.random.permutation(sheet["hours"]))])
        lab.shell("mat-compare --samples sheet.tsv --by hours --contrast T24,T0 --contrast T72,T0 "
                  f"--noise noise.tsv {matrix} | rank-join %=- | sed 1s/_vs_T0//g > ranks.tsv")
        for name, options in sources.items():
            runs[name].append(fit(lab, options, "sets.gmt"))
    for name in sources:
        yield {"noise": name, **summarise(runs[name])}
