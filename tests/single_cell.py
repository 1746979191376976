#!/usr/bin/python3
"""Writes one small experiment in every single-cell format, into the current folder, with the tables
that NumPy and pandas make of it. The h5ad files of today's encoding are written by anndata.
"""
import gzip
import shutil
import warnings
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import io, sparse

GENES, CELLS = 300, 24
random = np.random.default_rng(7)
rates = np.outer(random.lognormal(-0.5, 1.5, GENES), random.lognormal(0, 0.4, CELLS))
rates[10:30, ::2] *= 6
counts = random.poisson(rates)
counts[2:, 5] = 0
counts[3], counts[4], counts[-1] = 0, np.arange(CELLS) % 3 * (np.arange(CELLS) != 5), 0
ids = [f"ENSG{i:011}" for i in range(GENES)]
symbols = ["MT-CO1", "NAN", "A B", "TWICE", "TWICE", *(f"G{i}" for i in range(5, GENES))]
names = [*symbols[:3], f"TWICE_{ids[3]}", *symbols[4:]]
barcodes = [f"AC{i}-1" for i in range(CELLS)]
obs = pd.DataFrame({
    "donor": pd.Categorical.from_codes(np.arange(CELLS) % 3, ["d1", "d2", "dé"]),
    "kind": pd.Categorical.from_codes([1, 0] * (CELLS // 2 - 1) + [-1, 0], ["T", "B cell"]),
    "dose": pd.Categorical(np.arange(CELLS) % 3 * 10),
    "note": [f"a\tb{i}" for i in range(CELLS)],
    "score": np.array([0.1, np.nan, -2.5e-7] * (CELLS // 3), np.float32),
    "umis": counts.sum(0) + 2 ** 60,
    "good": np.arange(CELLS) > 0,
    "age": pd.array([40, None, 7] * (CELLS // 3), "Int32"),
    "ill": pd.array([None, True, False] * (CELLS // 3), "boolean"),
}, barcodes)


def write_table(name: str, table: pd.DataFrame) -> None:
    table.to_csv(name, sep="\t", index_label="gene", float_format="%.10g")


def write_expected() -> None:
    table = pd.DataFrame(counts, names, barcodes)
    write_table("counts.tsv", table)
    write_table("by-id.tsv", pd.DataFrame(counts, ids, barcodes))
    labelled = obs.kind.notna()
    groups = (obs.donor.astype(str) + "_" + obs.kind.astype(str))[labelled]
    write_table("sums.tsv", table.T[labelled].groupby(groups, sort=False).sum().T)
    kept = table.loc[:, ((table > 0).sum() >= 3) & (table.loc["MT-CO1"] <= 0.005 * table.sum())]
    kept = kept[(kept > 0).sum(axis=1) >= 3]
    logs = np.log1p(kept / kept.sum() * 1e4)
    write_table("logs.tsv", logs)
    write_table("within.tsv", logs - logs.T.groupby(obs.donor.astype(str)).transform("mean").T)


def write_folders() -> None:
    Path("old").mkdir()
    Path("old/barcodes.tsv").write_text("".join(f"{cell}\n" for cell in barcodes))
    Path("old/genes.tsv").write_text("".join(f"{i}\t{s}\n" for i, s in zip(ids, symbols)))
    io.mmwrite("old/matrix.mtx", sparse.csc_matrix(counts))
    shutil.copytree("old", "new")
    Path("new/genes.tsv").unlink()
    Path("new/features.tsv").write_text("CD3\tG7\tAntibody Capture\n" + "".join(
        f"{i}\t{s}\tGene Expression\n" for i, s in zip(ids, symbols)))
    io.mmwrite("new/matrix.mtx", sparse.csc_matrix(np.vstack([np.full(CELLS, 999), counts])))
    for path in list(Path("new").iterdir()):
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()


def fill(group: h5py.Group, matrix: sparse.spmatrix, texts: dict[str, list[str]]) -> None:
    for part in ["data", "indices", "indptr"]:
        group.create_dataset(part, data=getattr(matrix, part), compression="gzip", shuffle=True)
    for name, values in texts.items():
        group[name] = np.array(values, "S")


def write_tenx_hdf5() -> None:
    with h5py.File("v3.h5", "w") as file:
        fill(file.create_group("matrix"), sparse.csc_matrix(np.vstack([counts, np.ones(CELLS)])),
             {"barcodes": barcodes, "features/id": [*ids, "x"], "features/name": [*symbols, "x"],
              "features/feature_type": ["Gene Expression"] * GENES + ["Peaks"]})
        file["matrix/shape"] = [GENES + 1, CELLS]
    for name, genomes in [("v2.h5", ["hg19"]), ("two.h5", ["hg19", "mm10"])]:
        with h5py.File(name, "w") as file:
            for genome in genomes:
                fill(file.create_group(genome), sparse.csc_matrix(counts),
                     {"barcodes": barcodes, "genes": ids, "gene_names": symbols})
                file[f"{genome}/shape"] = [GENES, CELLS]


def write_h5ad() -> None:
    var = pd.DataFrame({"gene_ids": ids}, symbols)
    by_cell = sparse.csr_matrix(counts.T.astype(np.float32))
    anndata.AnnData(by_cell, obs.copy(), var).write_h5ad("csr.h5ad", compression="gzip")
    umap = {"X_umap": np.arange(2 * CELLS, dtype=np.float32).reshape(CELLS, 2) / 10}
    anndata.AnnData(by_cell, obs.copy(), var, obsm=umap).write_h5ad("lzf.h5ad", compression="lzf")
    anndata.AnnData(by_cell.toarray(), obs[[]], var).write_h5ad("dense.h5ad", compression="gzip")
    anndata.AnnData(by_cell.tocsc(), obs[[]], pd.DataFrame({"feature_name": symbols}, ids)
                    ).write_h5ad("csc.h5ad")
    layered = anndata.AnnData(by_cell, obs[[]], var, layers={"counts": by_cell.astype(np.int32)})
    layered.raw = layered
    layered.X = np.full(layered.shape, np.nan, np.float32)
    layered.write_h5ad("layers.h5ad")
    types = pd.Categorical(["Antibody Capture"] + ["Gene Expression"] * (GENES - 1))
    coded = anndata.AnnData(by_cell, obs[[]], var.assign(feature_types=types.codes))
    coded.raw = coded
    coded.var["feature_types"] = types
    coded.write_h5ad("codes.h5ad")


def write_odd_h5ad() -> None:
    """Copies of csr.h5ad with one dataset or attribute (after @) replaced, or added."""
    starts, rows = sparse.csr_matrix(counts.T).indptr, sparse.csr_matrix(counts.T).indices
    changes = {
        "huge": {"X@shape": [10 ** 12, GENES]},
        "wild": {"X/indices": np.r_[GENES, rows[1:]]},
        "half-shape": {"X@shape": [CELLS + 0.5, GENES]},
        "half-index": {"X/indices": rows + 0.5},
        "half-start": {"X/indptr": np.r_[0, starts[1] - 0.5, starts[2:]]},
        "half-code": {"obs/donor/codes": np.full(CELLS, 0.5)},
        "enum": {"obs/good": np.full(CELLS, 2, h5py.enum_dtype({"low": 1, "high": 2}, "i1"))},
        "blank": {"obs/_index": np.array([" ", *barcodes[1:]], "S")},
        "padded": {"obs/_index": np.array([f"{cell} " for cell in barcodes], "S"),
                   "X/indices": rows.astype(float), "obs@column-order": ["a\tb "],
                   "obs/a\tb ": np.arange(CELLS)},
        "samples": {"obs@column-order": ["sample", "Sample"], "obs/sample": np.arange(CELLS) % 2,
                    "obs/Sample": np.arange(CELLS) % 3 + 7},
    }
    for name, parts in changes.items():
        with h5py.File(shutil.copy("csr.h5ad", f"{name}.h5ad"), "r+") as file:
            for part, value in parts.items():
                path, _, attribute = part.partition("@")
                holder = file[path].attrs if attribute else file
                holder.pop(attribute or path, None)
                holder[attribute or path] = value


def write_old_h5ad() -> None:
    """As versions 0.6 and 0.7 did, which is checked by having anndata read them."""
    by_cell, donors = sparse.csr_matrix(counts.T), np.array(obs.donor.cat.categories, object)
    with h5py.File("0.6.h5ad", "w") as file:
        fill(file.create_group("X"), by_cell, {})
        file["X"].attrs.update(h5sparse_format="csr", h5sparse_shape=by_cell.shape)
        file["obs"] = np.array(list(zip(barcodes, obs.donor.cat.codes, obs.good)),
                               [("index", "S9"), ("donor", "i1"), ("good", "?")])
        file["var"] = np.array(names, [("index", "S21")])
        file["uns/donor_categories"] = donors
    with h5py.File("0.7.h5ad", "w") as file:
        fill(file.create_group("X"), by_cell, {})
        file["X"].attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0",
                                "shape": by_cell.shape})
        file["obs/donor"], file["obs/good"] = obs.donor.cat.codes, obs.good
        file["obs/__categories/donor"] = donors
        file["obs/donor"].attrs["categories"] = file["obs/__categories/donor"].ref
        for frame, index, columns in [("obs", barcodes, ["donor", "good"]), ("var", names, [])]:
            file[f"{frame}/_index"] = np.array(index, object)
            file[frame].attrs.update({"_index": "_index", "column-order": columns,
                                      "encoding-type": "dataframe", "encoding-version": "0.1.0"})
    for name in ["0.6.h5ad", "0.7.h5ad"]:
        again = anndata.read_h5ad(name)
        assert (again.X != by_cell).nnz == 0 and list(again.obs.donor) == list(obs.donor)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    write_expected()
    write_folders()
    write_tenx_hdf5()
    write_h5ad()
    write_odd_h5ad()
    write_old_h5ad()
