"""Systems of communicating state machines, against SPIN's fastest search of the same system."""

import math
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import tables
from measure import Cost, RaceError, expect, median, output_of, require_success, run
from tables import OUR_COLUMNS, Row
from track import PROJECT, Costs, Json, Task, Track

TARGET = 4
SYSTEMS = Path(__file__).resolve().parents[1] / "systems"
CONTRACT_NET = PROJECT / "datasets/contract_net.mas"

COMPILER = ("cc", "-w", "-O2", "-march=native", "-DSAFETY", "-DNOFAIR", "-DNOBOUNDCHECK", "-DMEMLIM=20000")
# SPIN prints its time to a hundredth of a second.
LEAST_SECONDS = 0.01
# Its parallel searches sleep before they exit, and do not count that.
GRACE_SECONDS = 3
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


def cases(*systems: tuple[Path, str, str, int]) -> list[Case]:
    return [Case(*system, is_reduced) for is_reduced in (False, True) for system in systems]


CASES = cases(
    *((CONTRACT_NET, "ContractNet", "Bidders", bidders) for bidders in (9, 10, 11)),
    (SYSTEMS / "commit.mas", "Commit", "Participants", 8),
    (SYSTEMS / "licences.mas", "Licensing", "Clients", 10),
)
TINY_CASES = cases((CONTRACT_NET, "ContractNet", "Bidders", 3), (SYSTEMS / "commit.mas", "Commit", "Participants", 2))


class Search(NamedTuple):
    name: str
    cost: Cost
    states: int
    state_bytes: int


def printed(pattern: str, output: str) -> float:
    if found := re.search(pattern, output):
        return float(found[1])
    raise RaceError(f"SPIN printed {output[-300:]}")


@dataclass
class Spin:
    """SPIN's searches of one case. It is told the number of states, to size its table."""

    folder: Path
    case: Case
    states: int
    depth: int = 100_000

    def compile(self, name: str, flags: list[str]) -> None:
        reduction = [] if self.case.is_reduced else ["-DNOREDUCE"]
        output_of([*COMPILER, *reduction, *flags, "-o", self.folder / name, self.folder / "pan.c"])

    def search(self, name: str, seconds: int) -> Search | None:
        """Nothing, if it is too slow, runs out of memory, or does not find the system sound."""
        table = f"-w{max(16, (self.states * 3 // 2).bit_length())}"
        threads = ["-u2"] if name == "parallel bfs" else []
        while True:
            pan = [self.folder / name, "-n", "-b", table, f"-m{self.depth}", *threads]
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
        states, state_bytes = printed(r"(\S+) states, stored", output), printed(r"State-vector (\d+) byte", output)
        return Search(name, cost, int(states), int(state_bytes))


def fastest_search(track: Track, case: Case) -> Search:
    """Tries each search once, and repeats only the winner."""
    folder = track.stopwatch.scratch / "spin"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "system.pml").write_text(output_of([track.binary, "convert", *case.arguments(), "--to", "promela"]))
    generate = ["env", "-C", folder, "spin", "-a", "system.pml"]
    require_success(generate, run(generate))
    whole = track.report(["check", *case.arguments(), "--reduce", "order" if case.is_reduced else "none"])
    spin = Spin(folder, case, states=whole["checks"][0]["stats"]["states"])
    spin.compile("dfs", ["-DNOCLAIM"])
    best = spin.search("dfs", track.stopwatch.timeout)
    if best is None:
        raise RaceError("SPIN's depth-first search did not find the system sound")
    spin.states, vector = best.states, best.state_bytes + 8
    # Without NO_HC the parallel search stores only hashes.
    parallel = ["-DBFS_PAR", "-DNO_HC", f"-DT_VSZ={vector}", "-DSTOP_ON_FULL"]
    for name, flags in (("bfs", ["-DBFS"]), ("parallel bfs", parallel)):
        spin.compile(name, ["-DNOCLAIM", f"-DVECTORSZ={vector + 32}", *flags])
        other = spin.search(name, math.ceil(best.cost.seconds) + GRACE_SECONDS)
        if other and other.cost.seconds < best.cost.seconds:
            best = other
    again = [spin.search(best.name, track.stopwatch.timeout) for _ in range(track.repeat - 1)]
    return best._replace(cost=median([search.cost for search in [best, *again] if search]))


def race(track: Track) -> list[Costs]:
    def verify(report: Json) -> None:
        expect("the verdicts", [check["verdict"] for check in report["checks"]], ["pass"])

    def row(case: Case) -> Row:
        ours = track.plancheck(Task(["check", *case.arguments(), "--reduce", "all" if case.is_reduced else "none"], verify))
        best = fastest_search(track, case)
        theirs = [best.name, f"{best.states:,}", tables.seconds(best.cost), tables.memory(best.cost)]
        states = f"{ours.report['checks'][0]['stats']['states']:,}"
        return Row([states], ours, theirs + tables.at_least(best.cost.seconds / ours.two.seconds, TARGET))

    tables.heading(
        "Systems of tasks",
        "Against the fastest of SPIN's depth-first, breadth-first and parallel searches, on the exported model."
        " Its figures are those that it prints, without compiling, and it does not look for livelocks.",
        ["system", "states", *OUR_COLUMNS, "SPIN", "its states", "its time", "its memory", "ratio", "target"],
    )
    return tables.rows(track, TINY_CASES if track.tiny else CASES, row)
