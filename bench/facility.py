"""Seeded inputs in the formats of the programs that come before ours."""
from pathlib import Path
from typing import Iterator

import numpy as np

GENES, TRANSCRIPTS, SAMPLES, PROTEINS = 40000, 200000, 12, 10000

# Each program's file, and the format of its header and of a row, from id and count.
QUANTIFIERS = {
    "salmon": ("{}/quant.sf", "Name\tLength\tEffectiveLength\tTPM\tNumReads\n",
               "ENST{0:011}.1\t1500\t1312.417\t{2:.6f}\t{1:.3f}\n"),
    "kallisto": ("{}/abundance.tsv", "target_id\tlength\teff_length\test_counts\ttpm\n",
                 "ENST{0:011}.1\t1500\t1312.42\t{1:.6g}\t{2:.6g}\n"),
    "rsem": ("{}.genes.results",
             "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n",
             "ENSG{0:011}\tENST{0:011}\t1500.00\t1312.42\t{1:.2f}\t{2:.2f}\t{2:.2f}\n"),
    "star": ("{}_ReadsPerGene.out.tab", "N_unmapped\t9\t9\t9\n",
             "ENSG{0:011}\t{1:.0f}\t0\t{1:.0f}\n"),
    "htseq": ("{}.txt", "", "ENSG{0:011}\t{1:.0f}\n"),
}


def write_quantified(folder: Path) -> None:
    """The folder is named after a program."""
    name, header, row = QUANTIFIERS[folder.name]
    random = np.random.default_rng(1)
    means = random.lognormal(2, 2.5, TRANSCRIPTS if "ENST" in row[:4] else GENES)
    for sample in range(SAMPLES):
        path = folder / name.format(f"S{sample:02}")
        path.parent.mkdir(parents=True, exist_ok=True)
        counts = means * random.gamma(8, 1 / 8, len(means))
        path.write_text(header + "".join(row.format(i, x, x / 30) for i, x in enumerate(counts)))


def gtf() -> Iterator[str]:
    for transcript in range(TRANSCRIPTS):
        gene = transcript % GENES
        for feature in ["transcript"] + 5 * ["exon"]:
            yield (f'1\tx\t{feature}\t1\t9\t.\t+\t.\tgene_id "ENSG{gene:011}.2"; transcript_id '
                   f'"ENST{transcript:011}.1"; gene_type "protein_coding"; gene_name "G{gene}";\n')


def proteins(is_maxquant: bool) -> Iterator[str]:
    random = np.random.default_rng(1)
    samples = [f"S{j}" for j in range(8 * SAMPLES)]
    if is_maxquant:
        kinds = ["Peptides", "Intensity", "LFQ intensity"]
        names = ["Protein IDs", "Majority protein IDs", "Gene names", "Reverse",
                 *(f"{kind} {sample}" for kind in kinds for sample in samples)]
    else:
        names = ["Protein.Group", "Protein.Ids", "Genes", "First.Protein.Description",
                 *(f"/runs/{sample}.raw" for sample in samples)]
    yield "\t".join(names) + "\n"
    for i in range(PROTEINS):
        values = 2 ** (random.normal(25, 2) + random.normal(0, 0.4, len(names) - 4))
        cells = [f"{x:.0f}" if x > 1e7 else "0" if is_maxquant else "" for x in values]
        yield "\t".join([f"P{i}", f"P{i}", f"G{i};H{i}", "+" * (i % 50 == 0), *cells]) + "\n"
