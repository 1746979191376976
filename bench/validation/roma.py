"""The studies of ROMA."""
from typing import Iterator

import numpy as np

from .lab import Lab, Row, Table

STATISTICS = ["L1", "gap", "shift"]
SCORE = "pc1-score --sets sets.gmt matrix.tsv > scores.tsv"
TEST = "null-grid --matrix matrix.tsv --sets sets.gmt"
BRUTE_FORCE_DRAWS = {8: 10**7, 12: 10**7, 18: 10**7, 70: 10**6, 150: 4 * 10**5, 400: 2 * 10**5}


def by_the_paper(lab: Lab, draws: int) -> Table:
    """The nearest of six sizes, whose random sets keep their outliers, as in the Java program."""
    return lab.run("sed 's/:z=3:/:z=0:/' scores.tsv | "
                   f"null-grid --matrix matrix.tsv --grid 6 --draws {draws} | bh-adjust")


def rates(table: Table, chosen: np.ndarray, limit: float, prefix: str = "p") -> Row:
    return {name: float(np.mean(table[f"{prefix}_{name}"][chosen] < limit)) for name in STATISTICS}


def level(lab: Lab) -> Iterator[Row]:
    """How often random sets get p < 0.05. Many draws keep the null's own error out of it."""
    sizes, count, draws = [8, 12, 14, 18, 30, 55, 85, 200], 4000, 20000
    for matrix in lab.matrices:
        genes = lab.use_matrix(matrix)[1]
        lab.write_sets(each for size in sizes for each in lab.random_sets(genes, size, count))
        lab.shell(SCORE)
        for procedure, table in [("ours", lab.run(f"{TEST} --draws {draws} scores.tsv")),
                                 ("paper", by_the_paper(lab, draws // 4))]:
            for size in sizes:
                yield {"matrix": matrix, "procedure": procedure, "weights": "none", "size": size,
                       **rates(table, table["n"] == size, 0.05)}
        for size in 14, 30:
            for kind, weights in [("signs", np.where(np.arange(size) % 3, 1, -1)),
                                  ("real", lab.random.normal(0.5, 1, size).round(3))]:
                lab.write_sets([f"{gene}[{weight}]" for gene, weight in zip(each, weights)]
                               for each in lab.random_sets(genes, size, count))
                table = lab.run(f"{SCORE} && {TEST} --draws {draws} scores.tsv")
                yield {"matrix": matrix, "procedure": "ours", "weights": kind, "size": size,
                       **rates(table, table["n"] > 0, 0.05)}


def far_level(lab: Lab) -> Iterator[Row]:
    """How often random sets get a small p from the default run, as a multiple of the right rate."""
    sizes, count = [9, 12, 18, 28], 100000
    for matrix in lab.matrices:
        genes = lab.use_matrix(matrix)[1]
        lab.write_sets(each for size in sizes for each in lab.random_sets(genes, size, count))
        table = lab.run(f"{SCORE} && {TEST} scores.tsv | cut -f 2,13-15")
        for limit in 1e-2, 1e-3, 1e-4:
            yield {"matrix": matrix, "limit": limit,
                   **{name: float(rate) / limit
                      for name, rate in rates(table, table["n"] > 0, limit).items()}}


def write_imagined_scores(lab: Lab, genes: np.ndarray, size: int) -> None:
    """Scores that run from ordinary to far beyond any random set's."""
    lab.write_sets(lab.random_sets(genes, size, 1))
    model = lab.run(f"{SCORE} && cat scores.tsv")["model"][0]
    pilot = lab.run(f"{TEST} --exact --draws 2000 --shard 1/1 scores.tsv")
    columns = []
    for name in STATISTICS:
        middle, high = np.quantile(pilot[name], [0.5, 0.9])
        columns.append(middle + (high - middle) * np.geomspace(1, 100, 400))
    lab.write("scores.tsv", [["set", "n", *STATISTICS, "model"],
                             *([i, size, *row, model] for i, row in enumerate(zip(*columns)))])


def tails(lab: Lab) -> Iterator[Row]:
    """The default run's p over brute force's, for five seeds, where brute force has 20 hits."""
    test = "null-grid --matrix matrix.tsv scores.tsv"
    for matrix in lab.matrices:
        genes = lab.use_matrix(matrix)[1]
        for size, draws in BRUTE_FORCE_DRAWS.items():
            write_imagined_scores(lab, genes, size)
            brute = lab.run(f"{test} --exact --draws {draws} --seed 100")
            runs = [lab.run(f"{test} --seed {seed}") for seed in range(1, 6)]
            for name in STATISTICS:
                true = brute[f"p_{name}"]
                for wanted in (p for p in (1e-3, 1e-4, 1e-5, 2e-6) if p * draws > 19):
                    at = np.argmin(abs(np.log(true / wanted)))
                    for seed, run in enumerate(runs, 1):
                        yield {"matrix": matrix, "size": size, "statistic": name, "p": wanted,
                               "seed": seed, "ratio": float(run[f"p_{name}"][at] / true[at]),
                               "bound": int(name in run["bound"][at])}


def power(lab: Lab) -> Iterator[Row]:
    """Sets of 30 whose genes share a factor, found at q < 0.05 among 5,000 random sets."""
    strengths, count, size = [0, 0.4, 0.5, 0.6, 0.8, 1, 1.25], 12, 30
    for matrix in lab.matrices:
        samples, genes, values = lab.use_matrix(matrix)
        shuffled = lab.random.permutation(len(genes))
        planted = shuffled[:len(strengths) * count * size].reshape(-1, size)
        for rows, strength in zip(planted, np.repeat(strengths, count)):
            values[rows] += strength * np.outer(values[rows].std(axis=1),
                                                lab.random.normal(size=len(samples)))
        (lab.folder / "matrix.tsv").unlink()
        lab.write_matrix("matrix.tsv", samples, genes, values)
        others = [each for n in (8, 12, 20, 50, 100) for each in lab.random_sets(genes, n, 1000)]
        lab.write_sets([*genes[planted], *others])
        lab.shell(SCORE)
        for procedure, table in [("ours", lab.run(f"{TEST} scores.tsv | bh-adjust")),
                                 ("paper", by_the_paper(lab, 1000))]:
            found = table["q_L1"] < 0.05
            for i, strength in enumerate(strengths):
                yield {"matrix": matrix, "procedure": procedure, "strength": float(strength),
                       "found": float(found[i * count:(i + 1) * count].mean()),
                       "false_calls": int(found[len(planted):].sum())}


def matched(lab: Lab) -> Iterator[Row]:
    """How often random sets of 30 from an extreme tenth of the genes get p < 0.05."""
    for matrix in lab.matrices:
        _, genes, values = lab.use_matrix(matrix)
        for measure, by_gene in ("mean", values.mean(axis=1)), ("variance", values.var(axis=1)):
            ordered, tenth = genes[np.argsort(by_gene, kind="stable")], len(genes) // 10
            for end, chosen in ("lowest", ordered[:tenth]), ("highest", ordered[-tenth:]):
                lab.write_sets(lab.random_sets(chosen, 30, 500))
                lab.shell(SCORE)
                for match in "none", measure:
                    table = lab.run(f"{TEST} --draws 399 --match {match} scores.tsv")
                    yield {"matrix": matrix, "genes": f"{end} {measure}", "match": match,
                           **rates(table, table["n"] > 0, 0.05),
                           "center_r": float(np.median(abs(table["center_r"])))}
