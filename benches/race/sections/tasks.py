"""Systems of communicating state machines, against SPIN's fastest search of the same system."""

import math
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import tables
from measure import Cost, RaceError, expect, median, output_of, run
from tables import OUR_COLUMNS, Row
from track import PROJECT, Costs, Json, Task, Track

TARGET = 4
SYSTEMS = Path(__file__).resolve().parents[1] / "systems"
CONTRACT_NET = PROJECT / "datasets/contract_net.mas"
COMMIT = (SYSTEMS / "commit.mas", "Commit", "Participants")
LICENSING = (SYSTEMS / "licences.mas", "Licensing", "Clients")

COMPILER = ("cc", "-w", "-O2", "-march=native", "-DSAFETY", "-DNOFAIR", "-DNOBOUNDCHECK", "-DNOCLAIM", "-DMEMLIM=20000")
# SPIN prints its time to a hundredth of a second.
LEAST_SECONDS = 0.01
# Its parallel searches sleep before they exit, and do not count that.
GRACE_SECONDS = 3
# With reductions, SPIN may keep far more states than plancheck does.
LEAST_REDUCED_SLOTS = 4_000_000
TOO_DEEP = "depth too small"


@dataclass(frozen=True)
class Case:
    path: Path
    check: str
    constant: str
    size: int
    is_reduced: bool

    def __str__(self) -> str:
        return f"{self.check} {self.size}, {'reduced' if self.is_reduced else 'whole'}"

    def arguments(self) -> list[object]:
        return [self.path, "--only", self.check, "--set", f"{self.constant}={self.size}"]


def cases(*systems: tuple[Path, str, str, int], ways: tuple[bool, ...] = (False, True)) -> list[Case]:
    return [Case(*system, is_reduced) for is_reduced in ways for system in systems]


CASES = cases(
    *((CONTRACT_NET, "ContractNet", "Bidders", bidders) for bidders in (9, 10, 11)),
    (*COMMIT, 7),
    (*LICENSING, 9),
)
# At these sizes SPIN has millions of states with its reductions too.
CASES += cases((*COMMIT, 11), (*LICENSING, 14), ways=(True,))
TINY_CASES = cases((CONTRACT_NET, "ContractNet", "Bidders", 3), (*COMMIT, 2))


class Search(NamedTuple):
    name: str
    cost: Cost
    states: int


def printed(pattern: str, output: str) -> float:
    if found := re.search(pattern, output):
        return float(found[1])
    raise RaceError(f"SPIN printed {output[-300:]}")


@dataclass
class Spin:
    """SPIN's searches of one case. Its table is sized by the states that plancheck has, or with reductions by more."""

    folder: Path
    case: Case
    states: int
    depth: int = 100_000

    def compile(self, name: str, flags: list[str]) -> None:
        reduction = [] if self.case.is_reduced else ["-DNOREDUCE"]
        output_of([*COMPILER, *reduction, *flags, "-o", self.folder / name, self.folder / "pan.c"])

    def search(self, name: str, seconds: int) -> Search | None:
        """Nothing, if it is too slow, runs out of memory, or does not find the system sound."""
        slots = max(4 * self.states, LEAST_REDUCED_SLOTS) if self.case.is_reduced else self.states * 3 // 2
        table = f"-w{max(16, slots.bit_length())}"
        threads = ["-u2"] if name == "parallel bfs" else []
        while True:
            pan = [self.folder / name, "-n", "-q", "-b", table, f"-m{self.depth}", *threads]
            output = run(["env", "-C", self.folder, "timeout", "-s", "INT", seconds, *pan]).stdout
            if TOO_DEEP not in output:
                break
            self.depth *= 4
        if "errors: 0" not in output or re.search("Search not completed|out of (shared )?memory|Interrupted", output):
            return None
        cost = Cost(
            max(printed(r"elapsed time (\S+) seconds", output), LEAST_SECONDS),
            printed(r"(\S+)\s+total (?:actual|shared) memory usage", output),
        )
        return Search(name, cost, int(printed(r"(\S+) states, stored", output)))


def fastest_search(track: Track, case: Case, states: int, earlier: Search | None) -> Search:
    """Tries each search once, and repeats only the winner. After a smaller size, it tries only the winner there."""
    folder = track.stopwatch.scratch / "spin"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "system.pml").write_text(output_of([track.binary, "convert", *case.arguments(), "--to", "promela"]))
    output_of(["env", "-C", folder, "spin", "-a", "system.pml"])
    spin = Spin(folder, case, states)
    spin.compile("dfs", [])
    # A search that is cut off at once still tells the length of a state.
    vector = 8 + int(printed(r"State-vector (\d+) byte", run(["env", "-C", folder, folder / "dfs", "-m9"]).stdout))
    # Without NO_HC the parallel search stores only hashes.
    searches = {"parallel bfs": ["-DBFS_PAR", "-DNO_HC", f"-DT_VSZ={vector}", "-DSTOP_ON_FULL"], "bfs": ["-DBFS"]}
    finished: list[Search] = []
    for name in [earlier.name] if earlier else ["dfs", *searches]:
        if name in searches:
            spin.compile(name, [f"-DVECTORSZ={vector + 32}", *searches[name]])
        to_beat = [math.ceil(search.cost.seconds) + GRACE_SECONDS for search in finished]
        finished += filter(None, [spin.search(name, min([track.stopwatch.timeout, *to_beat]))])
    if not finished:
        raise RaceError("no search of SPIN's found the system sound")
    best = min(finished, key=lambda search: search.cost.seconds)
    again = [spin.search(best.name, track.stopwatch.timeout) for _ in range(track.repeat - 1)]
    return best._replace(cost=median([search.cost for search in [best, *again] if search]))


def race(track: Track) -> list[Costs]:
    winners: dict[tuple[str, bool], Search] = {}

    def verify(report: Json) -> None:
        expect("the verdicts", [check["verdict"] for check in report["checks"]], ["pass"])

    def row(case: Case) -> Row:
        ours = track.plancheck(
            Task(["check", *case.arguments(), "--reduce", "all" if case.is_reduced else "none"], verify)
        )
        states, family = ours.report["checks"][0]["stats"]["states"], (case.check, case.is_reduced)
        best = winners[family] = fastest_search(track, case, states, winners.get(family))
        theirs = [best.name, f"{best.states:,}", tables.seconds(best.cost), tables.memory(best.cost)]
        return Row([f"{states:,}"], ours, theirs + tables.at_least(best.cost.seconds / ours.two.seconds, TARGET))

    tables.heading(
        "Systems of tasks",
        "Against the fastest of SPIN's depth-first, breadth-first and parallel searches, on the exported model."
        " Its figures are those that it prints, without compiling, and it does not look for livelocks.",
        ["system", "states", *OUR_COLUMNS, "SPIN", "its states", "its time", "its memory", "ratio", "target"],
    )
    return tables.rows(track, TINY_CASES if track.tiny else CASES, row)
