"""Nets of the Model Checking Contest, against the fastest peer on each."""

import csv
import json
import math
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

import tables
from measure import Cost, RaceError, expect, median, run
from tables import OUR_COLUMNS, Row
from track import Costs, Json, Task, Track, given

# The one that is usually fastest comes first, as it sets how long the others may take.
PEERS = ("stateright", "spin-par", "spin")
# Parallel SPIN sleeps for a second before it exits, and does not count that.
GRACE_SECONDS = 2
# The peers' times are rounded to this.
LEAST_SECONDS = 0.001

STATES, TINY_STATES = range(1_000_000, 35_000_001), range(3_000)
TARGET_ON_EACH, TARGET_IN_THE_MEAN, MEMORY_TARGET = 3, 8, 0.5


@dataclass(frozen=True)
class Net:
    path: Path
    answer: Json

    def __str__(self) -> str:
        return self.path.stem

    def verify(self, report: Json) -> None:
        for figure, right in self.answer.items():
            expect(figure, report[figure], right)


@dataclass(frozen=True)
class Search:
    peer: str
    order: str
    cost: Cost


def contest_nets(folder: Path, states: range) -> list[Net]:
    def net(row: dict[str, str]) -> Net:
        counts = {figure: row[figure] for figure in ("states", "edges")}
        others = {figure: json.loads(row[figure]) for figure in ("max_place", "max_marking", "deadlock")}
        return Net(folder / f"{row['name']}.pnml", counts | others)

    answers = csv.DictReader((folder / "answers.tsv").read_text().splitlines(), delimiter="\t")
    return [net(row) for row in answers if int(row["states"]) in states]


def searches(track: Track, net: Net, peer: str, timeout: int, order: str | None) -> list[Search]:
    """The searches of one peer that ended in time with the right counts."""
    script, options = given(track.peers) / "race.py", ["--order", order] if order else []
    done = run(
        [sys.executable, script, net.path, "--peer", peer, "--threads", 2, "--timeout", timeout, "--json", *options]
    )
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    # Parallel SPIN has one order only.
    if not rows and (peer, order) != ("spin-par", "dfs"):
        raise RaceError(f"{script} gave no result: {done.stderr.strip()}")
    finished = []
    for row in rows:
        if row["status"] == "ok":
            finished.append(Search(peer, row["order"], Cost(max(row["seconds"], LEAST_SECONDS), row["peak_rss_mib"])))
        elif not row["status"].startswith("stopped after"):
            print(f"{net}: {peer} {row['order']} is left out: {row['status']}", file=sys.stderr)
    return finished


def fastest_peer(track: Track, net: Net) -> Search:
    """Tries every search once, and repeats only the winner."""
    finished: list[Search] = []
    for peer in track.peer_names:
        to_beat = [math.ceil(search.cost.seconds) + GRACE_SECONDS for search in finished]
        finished += searches(track, net, peer, min([track.stopwatch.timeout, *to_beat]), track.peer_order)
    if not finished:
        raise RaceError("no peer finished")
    best = min(finished, key=lambda search: search.cost.seconds)
    samples = [best]
    for _ in range(track.repeat - 1):
        samples += searches(track, net, best.peer, track.stopwatch.timeout, best.order)
    expect(f"the number of runs that {best.peer} finished", len(samples), track.repeat)
    return Search(best.peer, best.order, median([search.cost for search in samples]))


def race(track: Track) -> list[Costs]:
    ratios: list[float] = []
    shares: list[float] = []

    def row(net: Net) -> Row:
        ours = track.plancheck(Task(["explore", net.path, "--engine", "graph"], net.verify))
        best = fastest_peer(track, net)
        ratios.append(best.cost.seconds / ours.two.seconds)
        shares.append(ours.two.mib / best.cost.mib)
        theirs = [f"{best.peer} {best.order}", tables.seconds(best.cost), tables.memory(best.cost)]
        verdicts = tables.at_least(ratios[-1], TARGET_ON_EACH) + tables.at_most(shares[-1], MEMORY_TARGET)
        return Row([f"{int(net.answer['states']):,}"], ours, theirs + verdicts)

    tables.heading(
        "Contest nets",
        f"Against the fastest of: {', '.join(track.peer_names)}. A peer has two threads if it can use them."
        " It is compiled for the net, which is not timed, and is told the bound and the number of states.",
        ["net", "states", *OUR_COLUMNS, "peer", "its time", "its memory", "ratio", "target", "memory ratio", "target"],
    )
    costs = tables.rows(track, contest_nets(given(track.nets), TINY_STATES if track.tiny else STATES), row)
    if ratios:
        tables.summary(
            f"over {len(ratios)} nets",
            {
                "geometric mean of the ratios": tables.at_least(statistics.geometric_mean(ratios), TARGET_IN_THE_MEAN),
                "least ratio": tables.at_least(min(ratios), TARGET_ON_EACH),
                "greatest memory ratio": tables.at_most(max(shares), MEMORY_TARGET),
            },
        )
    return costs
