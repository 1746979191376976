"""A scratch folder in which a study writes files and runs pipelines."""
import subprocess
import zlib
from pathlib import Path
from typing import Iterable, Sequence, Union

import numpy as np

from inputs import Inputs

Row = dict[str, Union[str, int, float]]
Table = dict[str, np.ndarray]


def parse_table(text: str) -> Table:
    names, *rows = (line.split("\t") for line in text.splitlines())
    table = {}
    for name, cells in zip(names, zip(*rows)):
        try:
            table[name] = np.array(["nan" if cell == "NA" else cell for cell in cells], float)
        except ValueError:
            table[name] = np.array(cells)
    return table


class Lab:
    def __init__(self, folder: Path, inputs: Inputs, matrices: list[Path], study: str) -> None:
        self.folder, self.inputs = folder, inputs
        self.random = np.random.default_rng(zlib.crc32(study.encode()))
        self.matrices = {path.stem: path for path in matrices}

    def shell(self, pipeline: str) -> str:
        done = subprocess.run(["bash", "-o", "pipefail", "-c", pipeline], cwd=self.folder,
                              capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(f"{pipeline}\n{done.stderr}")
        return done.stdout

    def run(self, pipeline: str) -> Table:
        return parse_table(self.shell(pipeline))

    def write(self, name: str, rows: Iterable[Iterable[object]]) -> None:
        with open(self.folder / name, "w") as file:
            file.writelines("\t".join(map(str, row)) + "\n" for row in rows)

    def write_sets(self, sets: Iterable[Iterable[str]]) -> None:
        self.write("sets.gmt", ([f"set{i}", "", *genes] for i, genes in enumerate(sets)))

    def write_matrix(self, name: str, columns: Sequence[str], genes: Iterable[str],
                     values: np.ndarray) -> None:
        self.write(name, [["gene", *columns],
                          *([gene, *row] for gene, row in zip(genes, values.round(5).tolist()))])

    def use_matrix(self, name: str) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Makes it matrix.tsv, and gives its samples and the ids and values of rows that vary."""
        link = self.folder / "matrix.tsv"
        link.unlink(missing_ok=True)
        link.symlink_to(self.matrices[name])
        head, *rows = (line.split("\t") for line in link.read_text().splitlines())
        values = np.array([row[1:] for row in rows], float)
        varies = np.ptp(values, axis=1) > 1e-9 * abs(values).max(axis=1)
        return head[-values.shape[1]:], np.array([row[0] for row in rows])[varies], values[varies]

    def random_sets(self, genes: np.ndarray, size: int, count: int) -> list[np.ndarray]:
        return [self.random.choice(genes, size, replace=False) for _ in range(count)]
