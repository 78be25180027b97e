"""What every section races with: plancheck, the yardsticks, and the options."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from measure import Command, Cost, RaceError, Stopwatch, compiled, expect, median, output_of, total

PROJECT = Path(__file__).resolve().parents[2]

MANY_THREADS = 64
# Work that takes longer than this on two threads is not run on many as well.
CHEAP_SECONDS = 10

Json = dict[str, Any]
Case = TypeVar("Case")


@dataclass(frozen=True)
class Task:
    """One run of plancheck: its arguments, a test of its JSON report, and its exit status."""

    arguments: Command
    verify: Callable[[Json], None]
    status: int = 0


def passes(*runs: int) -> Callable[[Json], None]:
    """A test that a report has just these checks, each passing with so many runs."""

    def verify(report: Json) -> None:
        found = [(check["verdict"], check["passing"]) for check in report["checks"]]
        expect("the result", found, [("pass", str(count)) for count in runs])

    return verify


@dataclass(frozen=True)
class Costs:
    """What plancheck took on one, two and many threads, and its last report."""

    one: Cost
    two: Cost
    many: Cost | None
    report: Json


@dataclass
class Track:
    binary: Path
    stopwatch: Stopwatch
    repeat: int
    tiny: bool
    case_filter: str
    yardsticks: Path | None
    peers: Path | None
    nets: Path | None
    peer_names: Sequence[str]
    peer_order: str | None
    alloy_models: Path | None
    alloy_jar: Path | None
    alloy_solvers: Sequence[str]
    failures: list[str] = field(default_factory=list)

    def chosen(self, cases: Iterable[Case]) -> Iterator[Case]:
        return (case for case in cases if self.case_filter.lower() in str(case).lower())

    def design(self, name: str, text: str) -> Path:
        path = self.stopwatch.scratch / f"{name}.mas"
        path.write_text(text)
        return path

    def generated(self, family: str, breadth: int, depth: int) -> Path:
        return self.design(f"{family}-{breadth}-{depth}", output_of([self.binary, "generate", family, breadth, depth]))

    def report(self, arguments: Command) -> Json:
        """What plancheck says, untimed."""
        report: Json = json.loads(output_of([self.binary, *arguments, "--format", "json"]))
        return report

    def plancheck(self, *tasks: Task) -> Costs:
        """The cost of the tasks together. Thread counts take turns, so that a slow spell hits them all."""
        samples: dict[int, list[Cost]] = {2: [], 1: [], MANY_THREADS: []}
        for _ in range(self.repeat):
            for threads, costs in samples.items():
                if threads != MANY_THREADS or samples[2][0].seconds <= CHEAP_SECONDS:
                    runs = [self.verified(task, threads) for task in tasks]
                    costs.append(total([cost for cost, _ in runs]))
        many = median(samples[MANY_THREADS]) if samples[MANY_THREADS] else None
        return Costs(median(samples[1]), median(samples[2]), many, report=runs[-1][1])

    def verified(self, task: Task, threads: int) -> tuple[Cost, Json]:
        command: Command = [self.binary, *task.arguments, "--threads", threads, "--format", "json"]
        cost, printed = self.stopwatch.time(command, status=task.status)
        report = json.loads(printed)
        task.verify(report)
        return cost, report

    def yardstick(self, name: str, *arguments: int, stdin: str = "") -> tuple[Cost, list[int]]:
        """The cost of the C program `name`, and the numbers that it prints."""
        program = compiled(given(self.yardsticks) / f"{name}.c", self.stopwatch.scratch)
        runs = [self.stopwatch.time([program, *arguments], stdin) for _ in range(self.repeat)]
        return median([cost for cost, _ in runs]), [int(word) for word in runs[0][1].split()]


def given(folder: Path | None) -> Path:
    if folder is None:
        raise RaceError("a folder that this section needs was not given")
    return folder
