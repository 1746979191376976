"""What a benchmark case is made of.

Commands run in bash, in an empty folder, with the tools on PATH. They name an input as in/NAME and
a baseline's program as baselines/NAME, and write their result to standard output.
"""
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional


class Failure(Exception):
    """A command failed, or two answers differ."""


@dataclass(frozen=True)
class Answers:
    ours: Path
    theirs: Path
    thin: int


# Returns a few words on how well the answers agree, or raises Failure.
Check = Callable[[Answers], str]


@dataclass(frozen=True)
class Baseline:
    """With {thin} in its command, it does a part of the work and estimates the rest's time."""
    label: str
    command: str
    check: Optional[Check] = None
    thin: int = 1
    quick_thin: int = 1
    is_ours: bool = False  # then it runs with --ours too
    work: float = 1  # the case's work over the baseline's, by which the baseline is scaled


@dataclass(frozen=True)
class Case:
    name: str
    ours: str
    baseline: Optional[Baseline] = None
    least_ratio: float = 0
    most_mib: float = 0
    most_seconds: float = 0
    prepare: str = ""  # run first, and not timed
