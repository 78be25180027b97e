"""The stream engine, which visits every run, against a C program that does so for one family."""

from dataclasses import dataclass

import tables
from formulas import synthetic_runs
from measure import expect
from tables import OUR_COLUMNS, Row
from track import PROJECT, Costs, Json, Task, Track, passes

TARGET = 1.5
THESIS_ON_TURNAROUND = "the thesis: 4,798 s"


def tokens(report: Json) -> int:
    return int(report["checks"][0]["stats"]["tokens"])


@dataclass(frozen=True)
class Synthetic:
    breadth: int
    depth: int

    def __str__(self) -> str:
        return f"synthetic {self.breadth} {self.depth}"

    def row(self, track: Track) -> Row:
        walk, (runs, walked_tokens) = track.yardstick("walk", self.breadth, self.depth)
        expect("walk.c's count", runs, synthetic_runs(self.breadth, self.depth))

        def verify(report: Json) -> None:
            passes(runs)(report)
            expect("the number of tokens", tokens(report), walked_tokens)

        design = track.generated("synthetic", self.breadth, self.depth)
        ours = track.plancheck(Task(["check", design, "--engine", "stream"], verify))
        verdict = tables.at_least(walk.seconds / ours.two.seconds, TARGET)
        return Row([f"{runs:,}", f"{walked_tokens:,}"], ours, [tables.seconds(walk), *verdict])


@dataclass(frozen=True)
class Turnaround:
    protocol: str

    def __str__(self) -> str:
        return f"`ats.mas`, {self.protocol}"

    def row(self, track: Track) -> Row:
        check = ["check", PROJECT / "datasets/ats.mas", "--only", self.protocol, "--engine"]
        runs = int(track.report([*check, "graph"])["checks"][0]["passing"])
        ours = track.plancheck(Task([*check, "stream"], passes(runs)))
        thesis = "-" if track.tiny else THESIS_ON_TURNAROUND
        return Row([f"{runs:,}", f"{tokens(ours.report):,}"], ours, [thesis, "-", "the graph engine's count: met"])


CASES: list[Synthetic | Turnaround] = [Synthetic(4, 4), Synthetic(3, 7), Turnaround("ATS")]
TINY_CASES: list[Synthetic | Turnaround] = [Synthetic(3, 3), Turnaround("ServiceAircraft")]


def race(track: Track) -> list[Costs]:
    tables.heading(
        "Walking every run",
        "`--engine stream`. The thesis's time is for its own turnaround, of 11,933,397,408 runs, on its machine.",
        ["design", "runs", "tokens", *OUR_COLUMNS, "`walk.c`", "ratio", "target"],
    )
    return tables.rows(track, TINY_CASES if track.tiny else CASES, lambda case: case.row(track))
