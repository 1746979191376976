"""Runs a command as whole processes, and takes its time and memory."""
import os
import re
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from case import Failure

# A command is not repeated once its runs have taken this long.
ENOUGH_SECONDS = 2.5


@dataclass(frozen=True)
class Usage:
    seconds: float
    mib: float  # the peaks of a pipeline's stages, added up; of a script, its largest process


class Shell:
    def __init__(self, folder: Path, tools: Path) -> None:
        self.folder = folder
        # NumPy and R are slower on these small matrices with a threaded BLAS; ours never uses one.
        self.baseline_settings = {"OPENBLAS_NUM_THREADS": "1"}
        self.environment = {**os.environ, "PATH": f"{tools}:{os.environ['PATH']}"}
        self.overhead = 0.0
        self.overhead = min(self.run("true", "out").seconds for _ in range(10))

    def run(self, command: str, output: str, is_ours: bool = True) -> Usage:
        """Pipelines joined by && run in turn, so their times add up and their peaks do not."""
        steps = [self.run_pipeline(step, output, is_ours) for step in command.split(" && ")]
        return Usage(sum(step.seconds for step in steps), max(step.mib for step in steps))

    def run_pipeline(self, command: str, output: str, is_ours: bool) -> Usage:
        peaks = self.folder / "peaks"
        peaks.unlink(missing_ok=True)
        stages = (f"/usr/bin/time -a -o peaks -f %M {stage}" for stage in command.split(" | "))
        with open(self.folder / output, "wb") as out:
            start = time.perf_counter()
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", " | ".join(stages)], cwd=self.folder, text=True,
                env={**self.environment, **({} if is_ours else self.baseline_settings)},
                stdin=subprocess.DEVNULL, stdout=out, stderr=subprocess.PIPE)
            seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise Failure(f"exit {done.returncode}: {' '.join(done.stderr.split())[-300:]}")
        skipped = re.findall(r"^skipped seconds: (\S+)", done.stderr, re.MULTILINE)
        return Usage(max(seconds - self.overhead, 1e-4) + sum(map(float, skipped)),
                     sum(map(int, peaks.read_text().split())) / 1024)

    def repeat(self, command: str, output: str, most_runs: int, is_ours: bool = True) -> Usage:
        """The median time and the highest peak."""
        runs: list[Usage] = []
        while len(runs) < most_runs and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
            runs.append(self.run(command, output, is_ours))
        return Usage(statistics.median(run.seconds for run in runs), max(run.mib for run in runs))
