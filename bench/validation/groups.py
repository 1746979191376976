"""The studies of sets between groups, beside limma's camera and fry."""
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, Sequence

import numpy as np

from inputs import ROOT

from .lab import Lab, Row

HERE = Path(__file__).resolve().parent
EXAMPLE = ROOT / "examples/data"
RUNS = 100
Sheet = dict[str, Sequence[str]]


def count_calls(lab: Lab, matrix: str, sets: str, sheets: list[Sheet]) -> dict[str, np.ndarray]:
    """Each method's number of calls, by sheet."""
    names = [f"sheet{i}.tsv" for i in range(len(sheets))]
    for name, sheet in zip(names, sheets):
        lab.write(name, [sheet, *zip(*sheet.values())])

    def ours(name: str, sheet: Sheet) -> list[int]:
        options = f"--sets {sets} --min 8 --max 1000 --samples {name} --by group"
        options += " --adjust pair" * ("pair" in sheet)
        q = lab.run(f"set-compare {options} {matrix} | bh-adjust")["q"]
        patterns = lab.run(f"md-gsa {options} --matrix {matrix} --no-report --out md && "
                           "cat md/patterns.tsv")["pattern"]
        return [int(np.sum(q < 0.05)), int(np.sum(patterns != "NS"))]

    with ThreadPoolExecutor() as background:
        peers = background.submit(lab.run, f"'{HERE}/peers.R' {matrix} {sets} {' '.join(names)}")
        calls = np.transpose(list(map(ours, names, sheets)))
        return {"set-compare": calls[0], "md-gsa": calls[1], **peers.result()}


def two_groups(first: Sequence[str], second: Sequence[str], paired: bool = False) -> Sheet:
    sheet: Sheet = {"sample": [*first, *second], "group": ["a"] * len(first) + ["b"] * len(second)}
    return {**sheet, "pair": [f"p{i}" for i in range(len(first))] * 2} if paired else sheet


def keep_samples(lab: Lab, matrix: object, samples: Sequence[str], name: str) -> None:
    with open(lab.folder / str(matrix)) as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    columns = [0, *(rows[0].index(sample) for sample in samples)]
    lab.write(name, ([row[i] for i in columns] for row in rows))


def false_calls(lab: Lab) -> Iterator[Row]:
    """Samples that are alike, put in two groups at random."""
    lab.shell(f"'{HERE}/cohorts.R'")
    flu, cells = lab.run("cat flu-samples.tsv"), lab.run(f"cat '{lab.inputs.path('samples.tsv')}'")
    cohorts = {"blood": list(flu["sample"][flu["hours"] == 0]),
               "myoblasts": list(cells["sample"][cells["hours"] == "T0"])}
    keep_samples(lab, "flu.tsv", cohorts["blood"], "blood.tsv")
    keep_samples(lab, lab.inputs.path("hsmm.tsv"), cohorts["myoblasts"], "myoblasts.tsv")

    def summarise(name: str, design: str, matrix: str, sheets: list[Sheet]) -> Row:
        calls = count_calls(lab, matrix, "kegg.gmt", sheets)
        return {"cohort": name, "design": design, "runs": len(sheets),
                **{method: int(np.sum(count > 0)) for method, count in calls.items()}}

    designs = [("blood", 3, 3, False), ("blood", 3, 3, True), ("blood", 8, 8, False),
               ("myoblasts", 3, 25, False), ("myoblasts", 25, 25, False)]
    for name, a, b, paired in designs:
        orders = [list(lab.random.permutation(cohorts[name])) for _ in range(RUNS)]
        yield summarise(name, f"{a} pairs" if paired else f"{a} against {b}", f"{name}.tsv",
                        [two_groups(order[:a], order[a:a + b], paired) for order in orders])
    subjects = np.unique(flu["subject"])
    chosen = [np.isin(flu["subject"], lab.random.choice(subjects, 8, False)) for _ in range(RUNS)]
    yield summarise("blood", "8 against 9 people, 15 samples each", "flu.tsv",
                    [{"sample": list(flu["sample"]), "subject": list(flu["subject"]),
                      "group": list(np.where(each, "a", "b"))} for each in chosen])


def real_calls(lab: Lab) -> Iterator[Row]:
    """Real differences: calls among KEGG's pathways, and among 200 random sets."""
    lab.shell(f"'{HERE}/cohorts.R' && ln -s '{lab.inputs.path('hsmm.tsv')}' hsmm.tsv && "
              f"id-map --map '{EXAMPLE}/ensembl-symbol.tsv.gz' --duplicates sum "
              f"'{EXAMPLE}/counts.tsv.gz' | mat-norm > androgen.tsv")
    flu, cells = lab.run("cat flu-samples.tsv"), lab.run(f"cat '{lab.inputs.path('samples.tsv')}'")
    lanes = lab.run(f"cat '{EXAMPLE}/counts-samples.tsv'")
    before, ill, well = (list(flu["sample"][(flu["outcome"] == outcome) & (flu["hours"] == hours)])
                         for outcome, hours in [("sx", 0), ("sx", 69), ("asx", 69)])
    control, androgen = (list(lanes["sample"][lanes["treatment"] == arm])
                         for arm in ["control", "androgen"])
    early, late = (list(cells["sample"][cells["hours"] == hours]) for hours in ["T0", "T72"])
    studies = {"influenza, 9 people before and after": ("flu.tsv", two_groups(before, ill, True)),
               "influenza, 9 ill against 8 well": ("flu.tsv", two_groups(well, ill)),
               "androgen, 3 against 4": ("androgen.tsv", two_groups(control, androgen)),
               "myoblasts, 49 against 69": ("hsmm.tsv", two_groups(early, late))}
    for name, (matrix, sheet) in studies.items():
        genes = np.array(lab.shell(f"cut -f 1 {matrix}").split()[1:])
        lab.write_sets(each for n in (15, 30, 60, 120) for each in lab.random_sets(genes, n, 50))
        for kind, sets in ("KEGG", "kegg.gmt"), ("random", "sets.gmt"):
            calls = count_calls(lab, matrix, sets, [sheet])
            yield {"study": name, "sets": kind,
                   **{method: int(count[0]) for method, count in calls.items()}}
