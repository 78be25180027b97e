"""Designs whose states no machine could list, with the default settings, against walking a small one."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import tables
from formulas import contract_net_runs, synthetic_runs
from measure import expect
from tables import OUR_COLUMNS, Row
from track import PROJECT, Costs, Json, Task, Track, passes


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    verify: Callable[[Json], None]
    status: int = 0
    flags: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.name


def has_verdict(verdict: str, *run_lengths: int) -> Callable[[Json], None]:
    def verify(report: Json) -> None:
        check = report["checks"][0]
        expect("the result", (check["verdict"], [len(it["run"]) for it in check["faults"]]), (verdict, [*run_lengths]))

    return verify


def race(track: Track) -> list[Costs]:
    (breadth, depth), side, walked = ((3, 4), 3, (2, 3)) if track.tiny else ((20, 30), 40, (4, 4))
    synthetic = track.generated("synthetic", breadth, depth).read_text()
    pipeline = track.generated("pipeline", side, side).read_text()
    last = side - 1
    faulty = re.sub(rf"act job{last}x{last}\b", f"act job{last}x0", pipeline)
    bidders = 4 if track.tiny else 30
    contract_net = re.sub(
        r"Bidders = \d+", f"Bidders = {bidders}", (PROJECT / "datasets/contract-net-plans.mas").read_text()
    )
    cases = [
        Case(
            f"contract net of {bidders} bidders, counted",
            contract_net,
            passes(contract_net_runs(bidders)),
            flags=("--only", "ContractNet"),
        ),
        Case(f"synthetic {breadth} {depth}, counted", synthetic, passes(synthetic_runs(breadth, depth))),
        Case(f"pipeline {side} {side}", pipeline, has_verdict("pass")),
        Case("that pipeline with a wrong last action", faulty, has_verdict("fail", side * side), status=1),
    ]
    walk, _ = track.yardstick("walk", *walked)

    def row(case: Case) -> Row:
        ours = track.plancheck(Task(["check", track.design("large", case.text), *case.flags], case.verify, case.status))
        return Row([], ours, [tables.seconds(walk), *tables.at_least(walk.seconds / ours.two.seconds, 1)])

    tables.heading(
        "Designs too large to list",
        "With the default engine and reductions. `walk.c` walks the runs of a far smaller design.",
        ["design", *OUR_COLUMNS, f"`walk {walked[0]} {walked[1]}`", "ratio", "target"],
    )
    return tables.rows(track, cases, row)
