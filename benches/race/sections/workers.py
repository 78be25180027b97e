"""Workers that wait for one another, against a C program that solves only this problem."""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import mas
import tables
from formulas import pipeline_runs
from measure import expect
from tables import OUR_COLUMNS, Row
from track import Costs, Json, Task, Track, passes

TARGET = 2
YARDSTICK_PRIME = 2**61 - 1


class Job(NamedTuple):
    worker: int
    number: int


class Wait(NamedTuple):
    first: Job
    then: Job


@dataclass(frozen=True)
class Pipeline:
    workers: int
    jobs: int

    def __str__(self) -> str:
        return f"pipeline {self.workers} {self.jobs}"

    def waits(self) -> list[Wait]:
        handed_on = (Job(worker, job) for worker in range(self.workers - 1) for job in range(self.jobs))
        return [Wait(job, Job(job.worker + 1, job.number)) for job in handed_on]

    def design(self, track: Track) -> Path:
        return track.generated("pipeline", self.workers, self.jobs)


@dataclass(frozen=True)
class RandomWaits:
    workers: int
    jobs: int
    wait_count: int
    seed: int

    def __str__(self) -> str:
        return f"random: {self.workers} workers, {self.jobs} jobs, {self.wait_count} waits"

    def waits(self) -> list[Wait]:
        """A job waits only for one with a lower number, so no cycle can form."""
        random = Random(self.seed)

        def below(limit: int) -> int:
            # Of Python's random functions, only this one gives the same numbers in every version.
            return int(random.random() * limit)

        waits: set[Wait] = set()
        while len(waits) < self.wait_count:
            first, then = (Job(below(self.workers), below(self.jobs)) for _ in range(2))
            if first.worker != then.worker and first.number < then.number:
                waits.add(Wait(first, then))
        return sorted(waits)

    def design(self, track: Track) -> Path:
        waits = list(enumerate(self.waits()))

        def name(job: Job) -> str:
            return f"job{job.worker}x{job.number}"

        def statements(job: Job) -> list[str]:
            before = [f"wait done{index}" for index, wait in waits if wait.then == job]
            after = [f"send done{index} to W{wait.then.worker}" for index, wait in waits if wait.first == job]
            return [*before, f"act {name(job)}", *after]

        chains = [[Job(worker, number) for number in range(self.jobs)] for worker in range(self.workers)]
        expected = [[mas.action(job.worker, name(job)) for job in chain] for chain in chains]
        bodies = [[statement for job in chain for statement in statements(job)] for chain in chains]
        return track.design("random-waits", mas.side_by_side(expected, bodies))


Case = Pipeline | RandomWaits

CASES: list[Case] = [
    Pipeline(12, 12),
    Pipeline(13, 13),
    Pipeline(14, 14),
    RandomWaits(8, 8, 34, seed=1),
    RandomWaits(8, 8, 14, seed=1),
    RandomWaits(6, 20, 12, seed=1),
    RandomWaits(8, 10, 16, seed=1),
]
TINY_CASES: list[Case] = [Pipeline(3, 4), RandomWaits(5, 6, 8, seed=1)]


def yardstick_input(case: Case) -> str:
    waits = [number for wait in case.waits() for job in wait for number in job]
    return " ".join(map(str, [case.workers, *[case.jobs] * case.workers, len(case.waits()), *waits]))


def race(track: Track) -> list[Costs]:
    def row(case: Case) -> Row:
        theirs, (states, _edges, residue) = track.yardstick("extensions", stdin=yardstick_input(case))

        def verify(report: Json) -> None:
            runs = int(report["checks"][0]["passing"])
            passes(pipeline_runs(case.workers, case.jobs) if isinstance(case, Pipeline) else runs)(report)
            expect("the count modulo the prime", runs % YARDSTICK_PRIME, residue)

        ours = track.plancheck(Task(["check", case.design(track), "--engine", "graph"], verify))
        verdict = tables.at_least(theirs.seconds / ours.two.seconds, TARGET)
        return Row([f"{states:,}"], ours, [tables.seconds(theirs), tables.memory(theirs), *verdict])

    tables.heading(
        "Workers that wait for one another",
        "plancheck counts the runs exactly. `extensions.c` is written for this problem, and counts modulo a prime.",
        ["design", "states", *OUR_COLUMNS, "`extensions.c`", "its memory", "ratio", "target"],
    )
    return tables.rows(track, TINY_CASES if track.tiny else CASES, row)
