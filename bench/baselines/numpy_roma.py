#!/usr/bin/python3
"""ROMA in plain NumPy, as gsatools(7) defines it: a speed baseline and a source of right values.

It reads clean TSV and GMT only, and shares no code with the C tools. Each fit is one LAPACK
eigendecomposition of the smaller Gram matrix, and leaving genes out costs one more.
"""
import argparse
import gzip
import math
import sys
import time
from dataclasses import dataclass
from typing import IO

import numpy as np

Array = np.ndarray
BISECTIONS = 32


@dataclass
class GeneSet:
    name: str
    rows: Array
    weights: Array
    signed: Array  # whether the file gave the weight


@dataclass
class Fit:
    kept: int
    l1: float
    l2: float
    shift: float
    agreement: float
    activity: Array

    @property
    def gap(self) -> float:
        return self.l1 / self.l2 if self.l2 > 1e-13 else math.inf

    @property
    def tested(self) -> tuple[float, float, float]:
        return self.l1, self.gap, abs(self.shift)


def open_text(path: str) -> IO[str]:
    return gzip.open(path, "rt") if path.endswith(".gz") else open(path)


def smaller_gram(a: Array) -> tuple[Array, Array, bool]:
    """Eigenvalues (rising) and eigenvectors of aa' or a'a, and whether it was aa'."""
    by_gene = a.shape[0] <= a.shape[1]
    values, vectors = np.linalg.eigh(a @ a.T if by_gene else a.T @ a)
    return values.clip(min=0), vectors, by_gene


class Model:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.standard = options.center == "standard"
        with open_text(options.matrix) as file:
            self.samples = next(file).rstrip("\n").split("\t")[1:]
            ids, numbers = zip(*(line.split("\t", 1) for line in file))
        x = np.loadtxt(numbers, delimiter="\t", ndmin=2)
        varying = np.flatnonzero(x.max(1) - x.min(1) > 1e-9 * np.abs(x).max(1))
        self.row_of = {ids[old]: new for new, old in enumerate(varying)}
        self.y = x[varying]
        if not options.as_is:
            self.y -= self.y.mean(1)[:, None]
        self.y -= self.y.mean(0)

    def parse_set(self, line: str) -> GeneSet:
        cells = line.rstrip("\n").split("\t")
        given: dict[str, float] = {}
        for cell in cells[2:]:
            gene, bracket, weight = cell.partition("[")
            if bracket or gene not in given:
                given[gene] = float(weight[:-1]) if bracket else math.nan
        genes = [gene for gene, weight in given.items() if weight != 0 and gene in self.row_of]
        weights = np.array([given[gene] for gene in genes])
        return GeneSet(cells[0], np.array([self.row_of[gene] for gene in genes], int),
                       np.nan_to_num(weights, nan=1), ~np.isnan(weights))

    def centred(self, y: Array, weights: Array) -> Array:
        return y - weights @ y / weights.sum() if self.standard else y

    def l1_without_each(self, y: Array) -> Array:
        n = len(y)
        if self.options.refit:
            parts = [self.centred(np.delete(y, i, 0), np.ones(n - 1)) for i in range(n)]
            return np.array([(np.linalg.norm(a, 2) / np.linalg.norm(a)) ** 2 for a in parts])
        # Removing a row with squared coordinates c leaves a top eigenvalue t between the first
        # two, at which sum(c / (values - t)) = 1. About a moving mean, c counts n / (n - 1) times.
        a = self.centred(y, np.ones(n))
        values, vectors, by_gene = smaller_gram(a)
        c = vectors ** 2 * values if by_gene else (a @ vectors) ** 2
        c *= n / (n - self.standard)
        step = (values[-1] - values[-2]) / 2
        top = np.full(n, values[-2] + step)
        with np.errstate(all="ignore"):
            for _ in range(BISECTIONS):
                step /= 2
                top += np.copysign(step, 1 - np.sum(c / (values - top[:, None]), 1))
        return top / (values.sum() - c.sum(1))

    def inliers(self, y: Array) -> Array:
        if self.options.z_max > 0:
            l1 = self.l1_without_each(y)
            sd = l1.std(ddof=1)
            if sd > 1e-9:
                return np.abs(l1 - l1.mean()) / sd <= self.options.z_max
        return np.ones(len(y), bool)

    def fit(self, rows: Array, like: GeneSet) -> Fit:
        kept = self.inliers(self.y[rows])
        y, weights, signed = self.y[rows[kept]], like.weights[kept], like.signed[kept]
        a = self.centred(y, np.abs(weights)) * np.sqrt(np.abs(weights))[:, None]
        values, vectors, by_gene = smaller_gram(a)
        v = vectors[:, -1] @ a / math.sqrt(values[-1]) if by_gene else vectors[:, -1]
        projections = y @ v
        votes = weights * projections * (signed if signed.any() else 1)
        sign = math.copysign(1, votes.sum())
        return Fit(len(y), values[-1] / values.sum(), values[-2] / values.sum(),
                   sign * float(np.median(projections * np.sign(weights))),
                   abs(votes.sum()) / np.abs(votes).sum(), sign * v)

    def draw(self, like: GeneSet, draws: int, random: np.random.Generator) -> Array:
        """The three statistics of random sets, each sorted."""
        fits = (self.fit(random.choice(len(self.y), len(like.rows), replace=False), like)
                for _ in range(draws))
        return np.sort([fit.tested for fit in fits], 0)


def rungs_around(size: int) -> tuple[int, int]:
    below = above = min(size, 16)
    while above < size:
        below, above = above, math.floor(1.25 * above + 0.5)
    return (above, above) if above == size else (below, above)


def is_plain(gene_set: GeneSet) -> bool:
    return bool(np.all(gene_set.weights == 1))


def draw_ladder(model: Model, sets: list[GeneSet], draws: int,
                random: np.random.Generator) -> dict[int, Array]:
    sizes = {rung for each in sets if is_plain(each) for rung in rungs_around(len(each.rows))}
    return {n: model.draw(GeneSet("", np.arange(n), np.ones(n), np.zeros(n, bool)), draws, random)
            for n in sorted(sizes)}


def interpolate(ladder: dict[int, Array], size: int) -> Array:
    below, above = rungs_around(size)
    share = math.log(size / below, above / below) if above > below else 0
    return ladder[below] + share * (ladder[above] - ladder[below])


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix")
    parser.add_argument("sets")
    parser.add_argument("--center", choices=["fixed", "standard"], default="fixed")
    parser.add_argument("--z-max", type=float, default=3)
    parser.add_argument("--as-is", action="store_true")
    parser.add_argument("--min", type=int, default=8)
    parser.add_argument("--max", type=int, default=1000)
    parser.add_argument("--draws", type=int, default=0)
    parser.add_argument("--activity", metavar="FILE")
    parser.add_argument("--refit", action="store_true", help="leave genes out by an SVD each")
    parser.add_argument("--thin", type=int, default=1, metavar="N",
                        help="do every Nth set and draw, and say how long the rest would take")
    return parser.parse_args()


def main() -> None:
    options = read_options()
    model = Model(options)
    with open_text(options.sets) as file:
        everything = [each for each in map(model.parse_set, file)
                      if options.min <= len(each.rows) <= options.max]
    sets, draws = everything[::options.thin], math.ceil(options.draws / options.thin)
    random = np.random.default_rng(1)

    start = time.perf_counter()
    fits = [model.fit(each.rows, each) for each in sets]
    fitted = time.perf_counter()
    ladder = draw_ladder(model, everything, draws, random) if draws else {}
    climbed = time.perf_counter()
    nulls = [interpolate(ladder, len(each.rows)) if is_plain(each)
             else model.draw(each, draws, random) for each in sets if draws]
    drawn = time.perf_counter()
    print("set n kept L1 L2 gap shift agreement".replace(" ", "\t")
          + "\tp_L1\tp_gap\tp_shift" * (draws > 0))
    for i, (each, fit) in enumerate(zip(sets, fits)):
        row = [len(each.rows), fit.kept, fit.l1, fit.l2, fit.gap, fit.shift, fit.agreement]
        if draws:
            row.extend((1 + np.sum(nulls[i] >= fit.tested, 0)) / (draws + 1))
        print(each.name, *(f"{value:.10g}".replace("inf", "Inf") for value in row), sep="\t")

    if options.thin > 1:
        by_sets, by_draws = len(everything) / len(sets), options.draws / draws if draws else 1
        print("skipped seconds:", (fitted - start) * (by_sets - 1)
              + (climbed - fitted) * (by_draws - 1)
              + (drawn - climbed) * (by_sets * by_draws ** (not all(map(is_plain, sets))) - 1),
              file=sys.stderr)
    if options.activity:
        with open(options.activity, "w") as file:
            print("set", *model.samples, sep="\t", file=file)
            for each, fit in zip(sets, fits):
                print(each.name, *(f"{value:.10g}" for value in fit.activity), sep="\t", file=file)


if __name__ == "__main__":
    main()
