"""Alloy's own example models, against the Alloy Analyzer with the fastest of its solvers on each."""

import re
import statistics
from pathlib import Path
from typing import NamedTuple

import tables
from measure import Command, Cost, expect, median, run, total
from tables import OUR_COLUMNS, Row
from track import Costs, Json, Task, Track, given

SOLVERS = ("minisat", "glucose", "sat4j", "lingeling.parallel")
MODELS = (
    *(f"algorithms/{name}" for name in ("messaging", "opt_spantree")),
    *(f"algorithms/stable_{name}" for name in ("mutex_ring", "orient_ring", "ringlead")),
    *(f"case_studies/{name}" for name in ("chord", "chord2", "chordbugmodel", "com", "firewire")),
    *(f"systems/{name}" for name in ("file_system", "javatypes_soundness", "lists", "marksweepgc", "views")),
    *("puzzles/handshake", "toys/ceilingsAndFloors", "toys/numbering", "tutorial/farmer"),
)
TINY_MODELS = ("tutorial/farmer",)
TARGET_IN_ALL, TARGET_ON_EACH = 2, 1


class Analysis(NamedTuple):
    solver: str
    cost: Cost
    # For each command, whether it has an instance.
    answers: list[bool]


def analysis(track: Track, model: Path, solver: str) -> Analysis:
    """The Analyzer fails if an answer is not the one that the model expects."""
    alloy: Command = ["java", "-jar", given(track.alloy_jar), "exec", "--solver", solver, "--type", "none"]
    cost, done = track.stopwatch.time_whole([*alloy, "--force", "--output", track.stopwatch.scratch / "alloy", model])
    return Analysis(solver, cost, [word == "SAT" for word in re.findall(r" (SAT|UNSAT)$", done.stderr, re.MULTILINE)])


def fastest_analysis(track: Track, model: Path) -> Analysis:
    """Tries each solver once, and repeats only the winner."""
    best = min((analysis(track, model, solver) for solver in track.alloy_solvers), key=lambda it: it.cost.seconds)
    again = [analysis(track, model, best.solver) for _ in range(track.repeat - 1)]
    return best._replace(cost=median([it.cost for it in [best, *again]]))


def race(track: Track) -> list[Costs]:
    theirs: list[Cost] = []

    def row(name: str) -> Row:
        model = given(track.alloy_models) / f"{name}.als"
        best = fastest_analysis(track, model)

        def verify(report: Json) -> None:
            expect("what is satisfiable", [check.get("satisfiable") for check in report["checks"]], best.answers)

        # A command without `expect` may rightly fail.
        status = min(run([track.binary, "check", model]).returncode, 1)
        ours = track.plancheck(Task(["check", model], verify, status))
        theirs.append(best.cost)
        verdict = tables.at_least(best.cost.seconds / ours.two.seconds, TARGET_ON_EACH)
        cells = [best.solver, tables.seconds(best.cost), tables.memory(best.cost), *verdict]
        return Row([str(len(best.answers))], ours, cells)

    tables.heading(
        "Relational models",
        f"Against the Alloy Analyzer, with the fastest of these solvers on each: {', '.join(track.alloy_solvers)}."
        " Its time includes the start of Java.",
        ["model", "commands", *OUR_COLUMNS, "Alloy's solver", "its time", "its memory", "ratio", "target"],
    )
    finished = tables.rows(track, TINY_MODELS if track.tiny else MODELS, row)
    if finished:
        ours = [costs.two for costs in finished]
        mean = statistics.geometric_mean(their.seconds / our.seconds for their, our in zip(theirs, ours, strict=True))
        tables.summary(
            f"over {len(finished)} models",
            {
                "total time": tables.at_least(total(theirs).seconds / total(ours).seconds, TARGET_IN_ALL),
                "geometric mean": tables.at_least(mean, TARGET_IN_ALL),
            },
        )
    return finished
