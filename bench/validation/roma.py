"""The studies of ROMA."""
from typing import Iterator

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import rankdata

from .lab import Lab, Row, Table

STATISTICS = ["concordance", "L1", "gap", "shift"]
SCORE = "pc1-score --sets sets.gmt matrix.tsv > scores.tsv"
TEST = "null-grid --matrix matrix.tsv --sets sets.gmt"
# A set's size, the p-values to try it at, and the draws of brute force.
TAIL_CASES = [*((size, [3e-3, 2e-4], 400000) for size in (8, 12, 18, 30, 50)),
              *((size, [3e-3, 2e-4], 150000) for size in (100, 200)),
              *((size, [2e-5, 3e-6], 10000000) for size in (10, 16))]


def by_the_paper(lab: Lab, draws: int) -> Table:
    """The nearest of six sizes, whose random sets keep their outliers, as in the Java program."""
    return lab.run("sed 's/:z=3:/:z=0:/' scores.tsv | "
                   f"null-grid --matrix matrix.tsv --grid 6 --draws {draws} | bh-adjust")


def rates(table: Table, chosen: np.ndarray, limit: float = 0.05) -> Row:
    return {name: float(np.mean(table[f"p_{name}"][chosen] < limit)) for name in STATISTICS}


def level(lab: Lab) -> Iterator[Row]:
    """How often uniformly random sets get a small p."""
    counts = {8: 4000, 12: 4000, 18: 3000, 30: 2000, 85: 2000, 200: 1000}
    for matrix in lab.matrices:
        genes = lab.use_matrix(matrix)[1]
        lab.write_sets(each for size, count in counts.items()
                       for each in lab.random_sets(genes, size, count))
        ours = lab.run(f"{SCORE} && {TEST} scores.tsv")
        row: Row = {"matrix": matrix, "procedure": "ours", "weights": "none"}
        for procedure, table in ("ours", ours), ("paper", by_the_paper(lab, 2000)):
            for size in counts:
                yield {**row, "procedure": procedure, "size": size, "limit": 0.05,
                       **rates(table, table["n"] == size)}
        for limit in 0.05, 0.01, 0.001:
            yield {**row, "size": 0, "limit": limit, **rates(ours, ours["n"] > 0, limit)}
        lab.write_sets([f"{gene}[{lab.random.normal(0.5):.3f}]" for gene in each]
                       for each in lab.random_sets(genes, 14, 2000))
        table = lab.run(f"{SCORE} && {TEST} scores.tsv")
        yield {**row, "weights": "real", "size": 14, "limit": 0.05, **rates(table, table["n"] > 0)}


def scores_at(lab: Lab, genes: np.ndarray, size: int, wanted: list[float]) -> None:
    """Gives a random set the scores at which a trial run finds about those p-values."""
    lab.write_sets(lab.random_sets(genes, size, 1))
    model = lab.run(f"{SCORE} && cat scores.tsv")["model"][0]
    null = lab.run(f"{TEST} --draws 1000 --shard 1/1 scores.tsv")

    def write(columns: list[np.ndarray]) -> None:
        lab.write("scores.tsv", [["set", "n", *STATISTICS, "model"],
                                 *([i, size, *row, model] for i, row in enumerate(zip(*columns)))])

    steps = []
    for name in STATISTICS:
        middle, high = (null[name][null["draw"] == row][0] for row in ("50%", "95%"))
        steps.append(middle + (high - middle) * np.geomspace(1, 16, 30))
    write(steps)
    trial = lab.run(f"{TEST} --min-p 1e-7 --seed 100 scores.tsv")
    write([np.interp(-np.log(wanted), np.sort(-np.log(trial[f"p_{name}"])), values)
           for name, values in zip(STATISTICS, steps)])


def tails(lab: Lab) -> Iterator[Row]:
    """The default run's p over brute force's, for five seeds, where brute force has 10 hits."""
    for matrix in lab.matrices:
        genes = lab.use_matrix(matrix)[1]
        for size, wanted, draws in TAIL_CASES:
            scores_at(lab, genes, size, wanted)
            brute = lab.run(f"{TEST} --draws {draws} --seed 200 scores.tsv")
            for effort, options in (1, ""), (5, "--draws 5000 --min-p 1e-6"):
                for seed in range(1, 6 if effort == 1 else 3):
                    run = lab.run(f"{TEST} {options} --seed {seed} scores.tsv")
                    for name in STATISTICS:
                        for true, p, bound in zip(brute[f"p_{name}"], run[f"p_{name}"],
                                                  run["bound"]):
                            if true * draws > 10:
                                yield {"matrix": matrix, "size": size, "statistic": name,
                                       "effort": effort, "p": float(true),
                                       "ratio": float(p / true), "bound": int(name in bound)}


def power(lab: Lab) -> Iterator[Row]:
    """Sets of 30 whose genes share a factor, found at q < 0.05 among 2,000 random sets."""
    strengths, count, size = [0, 0.2, 0.3, 0.4, 0.6, 0.8, 1.25], 12, 30
    for matrix in lab.matrices:
        samples, genes, values = lab.use_matrix(matrix)
        shuffled = lab.random.permutation(len(genes))
        planted = shuffled[:len(strengths) * count * size].reshape(-1, size)
        for rows, strength in zip(planted, np.repeat(strengths, count)):
            values[rows] += strength * np.outer(values[rows].std(axis=1),
                                                lab.random.normal(size=len(samples)))
        (lab.folder / "matrix.tsv").unlink()
        lab.write_matrix("matrix.tsv", samples, genes, values)
        others = [each for n in (8, 12, 20, 50) for each in lab.random_sets(genes, n, 500)]
        lab.write_sets([*genes[planted], *others])
        ours = lab.run(f"{SCORE} && {TEST} --tests concordance,L1 scores.tsv | bh-adjust")
        for procedure, q in [("ours", ours["q_concordance"]), ("our L1", ours["q_L1"]),
                             ("paper", by_the_paper(lab, 1000)["q_L1"])]:
            for i, strength in enumerate(strengths):
                yield {"matrix": matrix, "procedure": procedure, "strength": float(strength),
                       "found": float(np.mean(q[i * count:(i + 1) * count] < 0.05)),
                       "false_calls": int(np.sum(q[len(planted):] < 0.05))}


def unlike_sets(lab: Lab, genes: np.ndarray, values: np.ndarray) -> dict[str, list[np.ndarray]]:
    """Reactome's sets; their decoys, with each member swapped for one of the 50 genes nearest in
    rank of mean and variance; and random sets of 30 from the extreme tenths."""
    index = {gene: i for i, gene in enumerate(genes)}
    lines = lab.inputs.path("reactome.gmt").read_text().splitlines()
    found = ([index[gene] for gene in line.split("\t")[2:] if gene in index] for line in lines)
    real = [rows for rows in found if 8 <= len(rows) <= 200]
    ranks = np.column_stack([rankdata(values.mean(axis=1)), rankdata(values.var(axis=1))])
    nearest = KDTree(ranks).query(ranks, 51)[1][:, 1:]
    orders = np.argsort(ranks, axis=0, kind="stable").T
    tenth = len(genes) // 10
    return {"real": [genes[rows] for rows in real],
            "decoys": [genes[nearest[rows, lab.random.integers(50, size=len(rows))]]
                       for rows in real],
            **{f"{end} {measure}": lab.random_sets(genes[chosen], 30, 300)
               for measure, order in zip(["mean", "variance"], orders)
               for end, chosen in [("lowest", order[:tenth]), ("highest", order[-tenth:])]}}


def matched(lab: Lab) -> Iterator[Row]:
    """How often sets that are only unlike the other genes get p < 0.05, and how many are called."""
    lab.shell(f"mat-import '{lab.inputs.path('blood')}' | mat-norm > sparse.tsv && "
              "mat-import --to dense sparse.tsv > blood.tsv")
    lab.matrices = {"hsmm": lab.inputs.path("hsmm.tsv"), "blood": lab.folder / "blood.tsv"}
    for matrix in lab.matrices:
        _, genes, values = lab.use_matrix(matrix)
        if matrix == "blood":
            (lab.folder / "sparse.tsv").replace(lab.folder / "matrix.tsv")
        for kind, sets in unlike_sets(lab, genes, values).items():
            lab.write_sets(sets)
            lab.shell(SCORE)
            for match, options in ("both", ""), ("none", "--draws 1000"):
                table = lab.run(f"{TEST} --match {match} {options} scores.tsv | bh-adjust")
                yield {"matrix": matrix, "sets": kind, "count": len(table["n"]), "match": match,
                       **rates(table, table["n"] > 0),
                       **{f"{name}_calls": int(np.sum(table[f"q_{name}"] < 0.05))
                          for name in STATISTICS}}
