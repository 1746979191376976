#!/usr/bin/python3
"""Measures false-positive rates and power of both methods, through the commands that users run."""
import argparse
import os
import tempfile
from pathlib import Path

from inputs import ROOT, Inputs
from validation import groups, mdgsa, plots, roma
from validation.lab import Lab

STUDIES = {
    "groups-false": groups.false_calls, "groups-real": groups.real_calls,
    "roma-level": roma.level, "roma-tails": roma.tails,
    "roma-power": roma.power, "roma-matched": roma.matched,
    "mdgsa-level": mdgsa.level, "mdgsa-power": mdgsa.power, "mdgsa-labels": mdgsa.labels,
}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("studies", nargs="*", default=list(STUDIES), metavar="STUDY", help=", ".join(STUDIES))
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="where make built")
    add("--inputs", type=Path, metavar="DIR", help="the benchmark's inputs (BUILD/bench/inputs)")
    add("--matrix", type=Path, action="append", metavar="FILE",
        help="test ROMA on this plain TSV matrix, and not on hsmm and ALL; may be repeated")
    options = parser.parse_args()
    for name in set(options.studies) - set(STUDIES):
        parser.error(f"there is no study '{name}'")
    return options


def main() -> None:
    options = read_options()
    build = options.build.resolve()
    os.environ["PATH"] = f"{build / 'bin'}:{os.environ['PATH']}"
    inputs = Inputs((options.inputs or build / "bench/inputs").resolve())
    matrices = [path.resolve() for path in options.matrix or []]
    results = build / "validation"
    results.mkdir(exist_ok=True)
    for name in options.studies:
        with tempfile.TemporaryDirectory(dir=results) as folder:
            lab = Lab(Path(folder), inputs,
                      matrices or [inputs.path("hsmm.tsv"), inputs.path("all.tsv")], name)
            rows = list(STUDIES[name](lab))
        lines = [list(rows[0])] + [[f"{cell:.4g}" if isinstance(cell, float) else str(cell)
                                    for cell in row.values()] for row in rows]
        text = "".join("\t".join(line) + "\n" for line in lines)
        (results / f"{name}.tsv").write_text(text)
        print(f"\n{name}\n{text}", end="", flush=True)
    if not matrices:
        plots.draw(results, ROOT / "docs/figures/validation.svg")


if __name__ == "__main__":
    main()
