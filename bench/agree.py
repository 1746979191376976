"""Checks that our answer is the baseline's."""
import filecmp
import itertools
import math
from pathlib import Path
from typing import Optional

import numpy as np

from case import Answers, Check, Failure

# Of a longer table, about this many evenly spaced rows are compared.
SAMPLED_ROWS = 2000

Table = dict[str, dict[str, str]]


def read_table(path: Path, ids: Optional[Table] = None) -> Table:
    """The rows that `ids` has, or else a sample, by first cell and column name."""
    step = 1 if ids else max(1, count_lines(path) // SAMPLED_ROWS)
    with open(path) as file:
        names = next(file).rstrip("\n").split("\t")[1:]
        rows = (line.rstrip("\n").split("\t", 1) for line in itertools.islice(file, 0, None, step))
        return {name: dict(zip(names, cells.split("\t")))
                for name, cells in rows if not ids or name in ids}


def count_lines(path: Path) -> int:
    with open(path, "rb") as file:
        return sum(1 for _ in file)


def read_both(answers: Answers) -> tuple[Table, Table]:
    rows, their_rows = count_lines(answers.ours) - 1, count_lines(answers.theirs) - 1
    if their_rows < 1 or math.ceil(rows / answers.thin) != their_rows:
        raise Failure(f"{rows} rows against the baseline's {their_rows}")
    theirs = read_table(answers.theirs)
    ours = read_table(answers.ours, theirs)
    for name, row in theirs.items():
        if not row.keys() <= ours.get(name, {}).keys():
            raise Failure(f"row {name} or one of its columns is missing")
    return ours, theirs


def difference(got: str, wanted: str) -> float:
    """Absolute for values below 1, and relative above."""
    if got == wanted:
        return 0
    try:
        size = abs(float(got) - float(wanted)) / max(1, abs(float(wanted)))
    except ValueError:
        return math.inf
    return math.inf if math.isnan(size) else size


def sampling_error(got: float, wanted: float, draws: int) -> float:
    """How far two p-values from at least `draws` draws each may lie apart, at five sds."""
    middle = (got + wanted) / 2
    return 5 * math.sqrt(2 * middle * (1 - middle) / draws) + 2 / draws


def same_numbers(tolerance: float, draws: int = 0) -> Check:
    """Compares the baseline's columns. With `draws`, p_* columns come from that many draws."""
    def check(answers: Answers) -> str:
        ours, theirs = read_both(answers)
        worst = 0.0
        for name, row in theirs.items():
            for column, wanted in row.items():
                got, allowed = ours[name][column], tolerance
                if draws and column.startswith("p_"):
                    allowed = sampling_error(float(got), float(wanted), draws // answers.thin)
                else:
                    worst = max(worst, difference(got, wanted))
                if difference(got, wanted) > allowed:
                    raise Failure(f"{name}, {column}: {got} against the baseline's {wanted}")
        return f"within {worst:.0e}" if worst else "same values"
    return check


def same_bytes(answers: Answers) -> str:
    if not filecmp.cmp(answers.ours, answers.theirs, shallow=False):
        raise Failure("the bytes differ")
    return "same bytes"


def same_sets(answers: Answers) -> str:
    def read(path: Path) -> dict[str, list[str]]:
        with open(path) as file:
            return {cells[0]: sorted(cells[2:])
                    for cells in (line.rstrip("\n").split("\t") for line in file)}
    ours, theirs = read(answers.ours), read(answers.theirs)
    if not theirs or ours != theirs:
        name = next((name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)), "")
        raise Failure(f"{len(ours)} sets against the baseline's {len(theirs)}; {name} differs")
    return f"same {len(ours)} sets"


def read_values(path: Path) -> np.ndarray:
    with open(path) as file:
        next(file)
        return np.loadtxt([line.split("\t", 1)[1].replace("NA", "nan") for line in file])


def less_error(matrix: str, most: float) -> Check:
    """Our error on the hidden cells is at most `most` times the baseline's."""
    def check(answers: Answers) -> str:
        folder = answers.ours.parent / "in"
        truth = read_values((folder / f"{matrix}-holes.tsv").resolve().with_name(f"{matrix}.tsv"))
        hidden = np.isnan(read_values(folder / f"{matrix}-holes.tsv"))
        ours, theirs = (math.sqrt(np.mean((read_values(path) - truth)[hidden] ** 2))
                        for path in (answers.ours, answers.theirs))
        verdict = f"RMSE {ours:.4f} against {theirs:.4f}"
        if not ours <= most * theirs:
            raise Failure(verdict)
        return verdict
    return check


def alike_scores(file: str) -> Check:
    """Other methods weigh the genes otherwise, so their scores only resemble those in `file`."""
    def check(answers: Answers) -> str:
        ours, theirs = read_both(Answers(answers.ours.with_name(file), answers.theirs, 1))
        median = np.median([abs(np.corrcoef([float(ours[name][sample]) for sample in row],
                                            [float(value) for value in row.values()])[0, 1])
                            for name, row in theirs.items()])
        verdict = f"scores' median |r| {median:.2f}"
        if not median > 0.5:
            raise Failure(verdict)
        return verdict
    return check


def same_rows(answers: Answers) -> str:
    """For another test of the same sets, whose numbers make validate compares."""
    ours, theirs = ({line.split("\t", 1)[0] for line in path.read_text().splitlines()[1:]}
                    for path in (answers.ours, answers.theirs))
    if not theirs or not theirs <= ours:
        raise Failure(f"{len(theirs - ours)} of the baseline's {len(theirs)} sets are missing")
    return f"all of its {len(theirs)} sets"
