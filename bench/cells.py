"""Seeded single-cell counts, written as Cell Ranger writes them, and gene sets to go with them.

A cell's molecules are drawn from its type's profile, in which a few genes take most of the counts.
Some of the sets are programs, whose genes get further molecules as far as a cell has them on.
"""
import gzip
from pathlib import Path
from typing import Iterator

import numpy as np

GENES, EXPRESSED, TYPES, MARKERS, SETS, PROGRAMS = 33694, 14000, 8, 300, 186, 20
MEDIAN_DEPTH, PROGRAM_SHARE = 3300, 0.004  # which give about 1,500 genes a cell
LOTS, CELLS_AT_ONCE = 1 << 21, 100
Random = np.random.Generator


class Tissue:
    """The same for any number of cells."""

    def __init__(self) -> None:
        random = np.random.default_rng(1)
        self.means = random.lognormal(0, 2.4, GENES)
        expressed = np.argsort(-self.means)[:EXPRESSED]
        sizes = np.geomspace(10, 400, SETS).round().astype(int)
        self.sets = [random.choice(expressed, size, replace=False)
                     for size in random.permutation(sizes)]

    def profile(self, random: Random) -> np.ndarray:
        """A cell type, as a table in which each gene has its share of the places."""
        means = self.means * random.lognormal(0, 0.3, GENES)
        means[random.choice(GENES, MARKERS, replace=False)] *= 8
        places = (np.arange(LOTS) + 0.5) / LOTS * means.sum()
        return np.searchsorted(np.cumsum(means), places).astype(np.uint16)

    def draw(self, profiles: list[np.ndarray], random: Random) -> np.ndarray:
        """The counts of a few cells, cell by cell."""
        depths = random.lognormal(np.log(MEDIAN_DEPTH), 0.45, CELLS_AT_ONCE)
        counts = np.stack([
            np.bincount(profiles[kind][random.integers(LOTS, size=int(depth))], minlength=GENES)
            for kind, depth in zip(random.integers(TYPES, size=CELLS_AT_ONCE), depths)])
        for genes in self.sets[:PROGRAMS]:
            strength = PROGRAM_SHARE * depths * random.gamma(0.5, 2, CELLS_AT_ONCE)
            shares = np.sqrt(self.means[genes])
            counts[:, genes] += random.poisson(np.outer(strength, shares / shares.sum()))
        return counts


def spelled(count: int, ending: bytes) -> np.ndarray:
    """The numbers below count as eight bytes each, padded with zeros."""
    return np.array([b"%d%s" % (number, ending) for number in range(count)], "S8").view(np.uint64)


def header(cells: int, entries: int) -> bytes:
    """Padded and not compressed, so that its length does not depend on the entries."""
    text = f"%%MatrixMarket matrix coordinate integer general\n{GENES} {cells} {entries:<12}\n"
    return gzip.compress(text.encode(), 0, mtime=0)


def cell_sets() -> Iterator[str]:
    for i, genes in enumerate(Tissue().sets):
        name = f"PROGRAM_{i + 1}" if i < PROGRAMS else f"SET_{i + 1}"
        yield "\t".join([name, "", *(f"G{gene + 1}" for gene in genes)]) + "\n"


def write_cells(folder: Path, cells: int) -> None:
    tissue, random = Tissue(), np.random.default_rng(2)
    profiles = [tissue.profile(random) for _ in range(TYPES)]
    places, values = spelled(max(GENES, cells) + 1, b" "), spelled(10 ** 5, b"\n")
    folder.mkdir()
    with gzip.open(folder / "features.tsv.gz", "wt") as features:
        features.writelines(f"ENSG{i:011}\tG{i}\tGene Expression\n" for i in range(1, GENES + 1))
    with gzip.open(folder / "barcodes.tsv.gz", "wt") as barcodes:
        barcodes.writelines(f"CELL{i:012}-1\n" for i in range(cells))

    # Pieces of gzip can be joined, so the header, which counts the entries, can be written last.
    entries = 0
    with open(folder / "matrix.mtx.gz", "wb") as matrix:
        matrix.write(header(cells, entries))
        for first in range(0, cells, CELLS_AT_ONCE):
            counts = tissue.draw(profiles, random)[:cells - first].ravel()
            filled = np.flatnonzero(counts > 0)
            cell, gene = np.divmod(filled, GENES)
            text = np.column_stack(
                [places[gene + 1], places[first + cell + 1], values[counts[filled]]])
            matrix.write(gzip.compress(text.tobytes().translate(None, b"\0"), 1, mtime=0))
            entries += len(filled)
        matrix.seek(0)
        matrix.write(header(cells, entries))
