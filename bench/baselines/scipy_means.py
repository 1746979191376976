#!/usr/bin/python3
"""usage: scipy_means.py SPARSE-MATRIX GMT. Each set's plain mean in each cell, by one product."""
import sys

import numpy as np
from scipy import sparse


def read_sparse(path: str) -> tuple[list[str], dict[str, int], sparse.csr_matrix]:
    with open(path) as file:
        cells = next(file).split()[1:]
        ids, _, texts = zip(*(line.partition("\t") for line in file))
    rows = [np.fromstring(text.replace(":", "\t"), sep="\t") for text in texts]
    pairs, starts = np.concatenate(rows), np.cumsum([0, *(len(row) // 2 for row in rows)])
    return cells, {gene: row for row, gene in enumerate(ids)}, sparse.csr_matrix(
        (pairs[1::2], pairs[::2].astype(int) - 1, starts), (len(ids), len(cells)))


def main() -> None:
    cells, row_of, values = read_sparse(sys.argv[1])
    with open(sys.argv[2]) as file:
        listed = (line.rstrip("\n").split("\t") for line in file)
        sets = {name: [row_of[gene] for gene in genes if gene in row_of]
                for name, _, *genes in listed}
    sets = {name: rows for name, rows in sets.items() if 8 <= len(rows) <= 1000}
    sizes = np.array([len(rows) for rows in sets.values()])
    weights = sparse.csr_matrix((np.repeat(1 / sizes, sizes), np.concatenate([*sets.values()]),
                                 np.cumsum([0, *sizes])), (len(sets), len(row_of)))
    print("set", *cells, sep="\t")
    form = "\t%.8g" * len(cells)
    for name, means in zip(sets, (weights @ values).toarray()):
        print(name + form % tuple(means.tolist()))


if __name__ == "__main__":
    main()
