"""The benchmark's inputs: real ones from Debian and conda-forge, and seeded ones."""
import subprocess
import sys
import tempfile
import zlib
from functools import cached_property, partial
from pathlib import Path
from typing import Callable, Iterable, Iterator

import numpy as np

from case import Failure
from cells import cell_sets, write_cells
from facility import QUANTIFIERS, gtf, proteins, write_quantified

ROOT = Path(__file__).resolve().parent.parent
Random = np.random.Generator
Lines = Iterator[str]

# The release that the default ROMA pipe is timed beside.
RELEASES = {"0.1.1": "dbfc8fb"}
PUBLISHED = ["hallmark.gmt", "reactome.gmt", "blood", "blood-x5"]


def run_script(script: str, *arguments: object) -> None:
    if subprocess.run(["bash", "-ec", script, "-", *map(str, arguments)], cwd=ROOT).returncode:
        raise Failure("could not make an input; run make bench-deps, and install micromamba")


class Inputs:
    """A folder of inputs, each made when it is first wanted."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def path(self, name: str) -> Path:
        path = self.folder / name
        if not path.exists():
            print(f"making {path}", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=self.folder) as unfinished:
                self.make(name, Path(unfinished))
                for made in Path(unfinished).iterdir():
                    made.replace(self.folder / made.name)
        return path

    def make(self, name: str, folder: Path) -> None:
        if name in RECIPES:
            random = np.random.default_rng(zlib.crc32(name.encode()))
            with open(folder / name, "w") as file:
                file.writelines(RECIPES[name](self, random))
        elif name in QUANTIFIERS:
            write_quantified(folder / name)
        elif name.startswith("10x-"):
            write_cells(folder / name, int(name.removeprefix("10x-")))
        elif name in RELEASES:
            run_script('mkdir "$2"; git archive "$1" | tar -x -C "$2"; make -s -C "$2"',
                       RELEASES[name], folder / name)
        elif name in PUBLISHED:
            run_script('micromamba create -qy --no-deps -c conda-forge -p "$1/packages" '
                       'r-msigdbr=7.5.1 r-harmony=1.2.4; '
                       'bench/published.R "$1/packages/lib/R/library" "$1"; rm -r "$1/packages"',
                       folder)
        else:
            run_script('bench/inputs.R "$1"', folder)

    def table(self, name: str) -> tuple[list[str], list[str], np.ndarray]:
        """Column names, ids and values."""
        with open(self.path(name)) as file:
            names = next(file).split()[1:]
            ids, numbers = zip(*(line.split("\t", 1) for line in file))
        return names, list(ids), np.loadtxt(numbers)

    @cached_property
    def genes(self) -> list[str]:
        return self.table("ranks.tsv")[1]


def table_lines(names: list[str], ids: Iterable[str], rows: Iterable[np.ndarray],
                form: str = "%.6g", corner: str = "gene") -> Lines:
    yield "\t".join([corner, *names]) + "\n"
    cells = f"\t{form}" * len(names) + "\n"
    for name, row in zip(ids, rows):
        yield name + (cells % tuple(row.tolist())).replace("nan", "NA")


def resized(inputs: Inputs, random: Random, source: str = "hsmm.tsv", rows: int = 0,
            columns: int = 0, form: str = "%.5g", hidden: float = 0, noise: float = 0.2) -> Lines:
    """The source's rows and columns, repeated as often as it takes, with noise on every cell."""
    names, ids, values = inputs.table(source)
    rows, columns = rows or len(ids), columns or len(names)
    picked = np.arange(columns) * len(names) // columns

    def row(i: int) -> np.ndarray:
        cells = values[i % len(ids), picked] * np.exp(noise * random.normal(size=columns))
        return np.where(random.random(columns) < hidden, np.nan, cells)
    return table_lines(names if columns == len(names) else [f"S{j}" for j in range(columns)],
                       (ids[i] if i < len(ids) else f"G{i}" for i in range(rows)),
                       map(row, range(rows)), form)


def random_sets(inputs: Inputs, random: Random, count: int, smallest: int, largest: int,
                weight: Callable[[Random], str] = lambda _: "") -> Lines:
    """Sizes spread evenly in 1 / sqrt(size), much as GO's are."""
    for i, root in enumerate(random.uniform(largest ** -0.5, smallest ** -0.5, count)):
        rows = random.choice(len(inputs.genes), round(root ** -2), replace=False)
        yield "\t".join([f"S{i}", "", *(inputs.genes[row] + weight(random) for row in rows)]) + "\n"


def repeated_sets(inputs: Inputs, random: Random, source: str, times: int) -> Lines:
    """The source's sets, each time on other genes."""
    for copy in range(times):
        other = dict(zip(inputs.genes, random.permutation(inputs.genes).tolist()))
        with open(inputs.path(source)) as file:
            for line in file:
                name, description, *genes = line.rstrip("\n").split("\t")
                members = (other.get(gene, gene) for gene in genes)
                yield "\t".join([f"{name}.{copy}", description, *members]) + "\n"


def heavy_ranks(inputs: Inputs, random: Random) -> Lines:
    """Like sign x -log10(p), which grows as t squared."""
    names, ids, t = inputs.table("ranks.tsv")
    return table_lines(names, ids, t * np.abs(t))


def p_values(inputs: Inputs, random: Random, rows: int) -> Lines:
    values = np.column_stack([random.normal(size=rows), random.beta(0.5, 1, rows)])
    return table_lines(["effect", "p"], (f"T{i}" for i in range(rows)), values, corner="test")


def ensembl_ids(inputs: Inputs) -> list[str]:
    with open(inputs.path("ensembl.tsv")) as file:
        known = [line.split("\t")[0] for line in file][1:]
    return known + [f"ENSG9{i:010}" for i in range(60000 - len(known))]


def counts(inputs: Inputs, random: Random) -> Lines:
    """Negative binomial counts of 60,000 genes in 96 libraries of unequal depth."""
    ids = ensembl_ids(inputs)
    means = np.outer(random.lognormal(2, 2.5, len(ids)), random.lognormal(0, 0.3, 96))
    return table_lines([f"S{j}" for j in range(96)], ids,
                       random.poisson(means * random.gamma(8, 1 / 8, means.shape)), "%d")


def deseq2_results(inputs: Inputs, random: Random) -> Lines:
    ids = ensembl_ids(inputs)
    stat, error = random.standard_t(4, len(ids)), random.uniform(0.1, 1, len(ids))
    stat[random.random(len(ids)) < 0.2] = np.nan
    p = np.exp(-stat ** 2 / 2)
    columns = [random.lognormal(2, 2.5, len(ids)), stat * error, error, stat, p, np.sqrt(p)]
    return table_lines("baseMean log2FoldChange lfcSE stat pvalue padj".split(), ids,
                       np.column_stack(columns), "%.15g")


def gct(inputs: Inputs, random: Random) -> Lines:
    header, *rows = inputs.path("hsmm.tsv").read_text().splitlines(keepends=True)
    yield f"#1.2\n{len(rows)}\t{len(header.split()) - 1}\n"
    yield header.replace("gene", "Name\tDescription", 1)
    yield from (row.replace("\t", "\tna\t", 1) for row in rows)


def groups_sheet(inputs: Inputs, random: Random, groups: int) -> Lines:
    """For hsmm's columns, in turn."""
    yield "sample\tgroup\n"
    yield from (f"{name}\tg{j % groups}\n" for j, name in enumerate(inputs.table("hsmm.tsv")[0]))


def called_sets(inputs: Inputs, random: Random, count: int) -> Lines:
    """A table in which the first of the 30,000 random sets are all significant."""
    return table_lines(["p", "q"], (f"S{i}" for i in range(count)),
                       random.uniform(0, 0.01, (count, 1)).repeat(2, 1), corner="set")


def tiny_sets(inputs: Inputs, random: Random) -> Lines:
    for i, name in enumerate(["A_UP", "A_DN", "B"]):
        yield "\t".join([name, "", *inputs.genes[15 * i:15 * i + 12]]) + "\n"


# Inputs.make() has the other names.
RECIPES: dict[str, Callable[[Inputs, Random], Lines]] = {
    "reactome-x10.gmt": partial(repeated_sets, source="reactome.gmt", times=10),
    "go-x10.gmt": partial(repeated_sets, source="go.gmt", times=10),
    "30000-sets.gmt": partial(random_sets, count=30000, smallest=10, largest=500),
    "sets-of-100.gmt": partial(random_sets, count=50, smallest=100, largest=100),
    "sets-of-1000.gmt": partial(random_sets, count=50, smallest=1000, largest=1000),
    "signed.gmt": partial(random_sets, count=1000, smallest=10, largest=500,
                          weight=lambda random: "[1]" if random.random() < 0.7 else "[-1]"),
    "weighted.gmt": partial(random_sets, count=100, smallest=10, largest=500,
                            weight=lambda random: f"[{random.normal():.4g}]"),
    "12-samples.tsv": partial(resized, columns=12, noise=0),
    "1000-samples.tsv": partial(resized, columns=1000),
    "2000-samples.tsv": partial(resized, columns=2000),
    "60000-genes.tsv": partial(resized, rows=60000),
    "samples-x10.tsv": partial(resized, columns=2710),
    "genes-x10.tsv": partial(resized, rows=148500),
    "500-mb.tsv": partial(resized, rows=415000),
    "17-digits.tsv": partial(resized, form="%.17g", noise=1e-6),
    "hsmm-holes.tsv": partial(resized, hidden=0.1, noise=0, form="%.8g"),
    "all-holes.tsv": partial(resized, source="all.tsv", hidden=0.1, noise=0, form="%.8g"),
    "samples-x10-holes.tsv": partial(resized, columns=2710, hidden=0.1),
    "genes-x10-holes.tsv": partial(resized, rows=148500, hidden=0.1),
    "ranks-60000.tsv": partial(resized, source="ranks.tsv", rows=60000),
    "ranks-x10.tsv": partial(resized, source="ranks.tsv", rows=148500),
    "ranks-17-digits.tsv": partial(resized, source="ranks.tsv", form="%.17g", noise=1e-6),
    "ranks-heavy.tsv": heavy_ranks,
    "p-values.tsv": partial(p_values, rows=1000000),
    "p-values-tenth.tsv": partial(p_values, rows=100000),
    "groups-6.tsv": partial(groups_sheet, groups=6),
    "groups-60.tsv": partial(groups_sheet, groups=60),
    "called-3000.tsv": partial(called_sets, count=3000),
    "called-30000.tsv": partial(called_sets, count=30000),
    "counts.tsv": counts,
    "deseq2-a.tsv": deseq2_results,
    "deseq2-b.tsv": deseq2_results,
    "hsmm.gct": gct,
    "genes.gtf": lambda inputs, random: gtf(),
    "maxquant.txt": lambda inputs, random: proteins(is_maxquant=True),
    "dia-nn.tsv": lambda inputs, random: proteins(is_maxquant=False),
    "tiny.tsv": partial(resized, rows=50),
    "tiny-holes.tsv": partial(resized, rows=50, columns=12, hidden=0.03),
    "tiny-ranks.tsv": partial(resized, source="ranks.tsv", rows=200, columns=2),
    "tiny-p.tsv": partial(p_values, rows=20),
    "cells.gmt": lambda inputs, random: cell_sets(),
    "tiny.gmt": tiny_sets,
}
