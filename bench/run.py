#!/usr/bin/python3
"""Times the tools beside their baselines, as whole processes, and checks that the answers agree.

Exits with 1 if a command fails or two answers differ. A missed target is only marked.
"""
import argparse
import fnmatch
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Optional

from case import Answers, Case, Failure
from cases import CASES, LONG
from inputs import ROOT, Inputs
from measure import Shell, Usage

COLUMNS = "case seconds mib baseline_seconds baseline_mib ratio target verdict baseline agreement"
LAYOUT = "{:<22} {:>8} {:>6} {:>8} {:>6} {:>7}  {:<18} {:<7} {:<26} {}"


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", default=["*"], metavar="CASE", help="names or patterns: 'roma-*'")
    add("--list", action="store_true", help="print the cases' commands, and run nothing")
    add("--ours", action="store_true", help="run no other program's baseline")
    add("--quick", action="store_true", help="run a part of each long baseline, and scale its time")
    add("--runs", type=int, default=5, metavar="N", help="take the median of up to N runs (5)")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="where make built")
    add("--inputs", type=Path, metavar="DIR", help="the inputs, 3 GB (BUILD/bench/inputs)")
    add("--inputs-only", action="store_true", help="make the cases' inputs, and run nothing")
    add("--output", type=Path, metavar="FILE", help="the results (BUILD/bench/results.tsv)")
    options = parser.parse_args()
    for pattern in options.patterns:
        if not fnmatch.filter((case.name for case in CASES), pattern):
            parser.error(f"no case matches '{pattern}'; --list shows them")
    return options


def input_names(case: Case) -> set[str]:
    commands = [case.prepare, case.ours, case.baseline.command if case.baseline else ""]
    return set(re.findall(r"\bin/([^\s/]+)", " ".join(commands)))


def judge(case: Case, ours: Usage, theirs: Optional[Usage]) -> tuple[str, str]:
    """The targets that can be judged, and whether all are met."""
    met = {}
    if case.least_ratio and theirs:
        met[f"{case.least_ratio:g}x"] = theirs.seconds >= case.least_ratio * ours.seconds
    if case.baseline and case.baseline.work > 1 and theirs:
        met["memory too"] = ours.mib <= theirs.mib
    if case.most_seconds:
        met[f"{case.most_seconds:g} s"] = ours.seconds < case.most_seconds
    if case.most_mib:
        met[f"{case.most_mib:g} MiB"] = ours.mib < case.most_mib
    return (", ".join(met), "met" if all(met.values()) else "MISSED") if met else ("NA", "NA")


def run_case(case: Case, shell: Shell, options: argparse.Namespace) -> list[str]:
    if case.prepare:
        shell.run(case.prepare, "prepared")
    ours = shell.repeat(case.ours, "ours", options.runs)
    row = [case.name, f"{ours.seconds:.4f}", f"{ours.mib:.0f}"]
    baseline = case.baseline
    if not baseline or (options.ours and not baseline.is_ours):
        return [*row, "NA", "NA", "NA", *judge(case, ours, None), "NA", "NA"]

    thin = baseline.quick_thin if options.quick else baseline.thin
    usage = shell.repeat(baseline.command.replace("{thin}", str(thin)), "theirs", options.runs,
                         baseline.is_ours)
    theirs = Usage(usage.seconds * baseline.work, usage.mib * baseline.work)
    target, verdict = judge(case, ours, theirs)
    agreement, answers = "NA", Answers(shell.folder / "ours", shell.folder / "theirs", thin)
    try:
        if baseline.check:
            agreement = baseline.check(answers)
    except Failure as failure:
        verdict, agreement = "FAILED", str(failure)
    return [*row, f"{theirs.seconds:.3f}", f"{theirs.mib:.0f}",
            f"{theirs.seconds / ours.seconds:.2f}", target, verdict,
            baseline.label + f", 1/{thin} scaled" * (thin > 1), agreement]


def run_in_new_folder(case: Case, inputs: Inputs, options: argparse.Namespace) -> list[str]:
    with tempfile.TemporaryDirectory(dir=options.build / "bench") as name:
        folder = Path(name)
        (folder / "baselines").symlink_to(ROOT / "bench/baselines")
        (folder / "in").mkdir()
        for each in input_names(case):
            (folder / "in" / each).symlink_to(inputs.path(each).resolve())
        try:
            return run_case(case, Shell(folder, options.build.resolve() / "bin"), options)
        except Failure as failure:
            return [case.name, *["NA"] * 6, "FAILED", "NA", str(failure)]


def run_all(cases: list[Case], inputs: Inputs, options: argparse.Namespace) -> bool:
    print(f"{len(os.sched_getaffinity(0))} CPUs", *(
        f"{name}={os.environ[name]}" for name in ["OMP_NUM_THREADS", "OPENBLAS_CORETYPE"]
        if name in os.environ), sep="; ")
    print(LAYOUT.format("case", "seconds", "MiB", "baseline", "MiB", "ratio", "target", "", "", ""))
    (options.build / "bench").mkdir(exist_ok=True)
    sound = True
    with open(options.output or options.build / "bench/results.tsv", "w") as table:
        print(*COLUMNS.split(), "command", sep="\t", file=table)
        for case in cases:
            row = run_in_new_folder(case, inputs, options)
            print(LAYOUT.format(*("" if cell == "NA" else cell for cell in row)).rstrip(),
                  flush=True)
            print(*row, " ".join(case.ours.split()), sep="\t", file=table, flush=True)
            sound &= "FAILED" not in row
        print(f"The table is also in {table.name}")
    return sound


def main() -> int:
    options = read_options()
    cases = [case for case in CASES if case.name in options.patterns or case not in LONG
             and any(fnmatch.fnmatch(case.name, pattern) for pattern in options.patterns)]
    if options.list:
        print("\n".join(f"{case.name:<22} {case.ours}" for case in cases))
        return 0
    inputs = Inputs((options.inputs or options.build / "bench/inputs").resolve())
    try:
        for name in sorted(set().union(*map(input_names, cases))):
            inputs.path(name)
    except Failure as failure:
        sys.exit(f"bench: {failure}")
    return 0 if options.inputs_only or run_all(cases, inputs, options) else 1


if __name__ == "__main__":
    sys.exit(main())
