"""Every case of the thesis's Table 7.19, against walking the runs of just one."""

import tables
from formulas import synthetic_runs
from measure import expect
from tables import OUR_COLUMNS, Row
from track import Costs, Task, Track, passes

TARGET = 10


def race(track: Track) -> list[Costs]:
    deepest, walked = ({2: 2, 3: 1}, (2, 3)) if track.tiny else ({2: 10, 3: 7, 4: 4}, (3, 6))
    sizes = [(breadth, depth) for breadth in deepest for depth in range(1, deepest[breadth] + 1)]

    def task(size: tuple[int, int]) -> Task:
        return Task(["check", track.generated("synthetic", *size), "--engine", "graph"], passes(synthetic_runs(*size)))

    def row(_: str) -> Row:
        walk, (runs, _tokens) = track.yardstick("walk", *walked)
        expect("walk.c's count", runs, synthetic_runs(*walked))
        ours = track.plancheck(*map(task, sizes))
        return Row([], ours, [tables.seconds(walk), *tables.at_least(walk.seconds / ours.two.seconds, TARGET)])

    tables.heading(
        "The thesis's table",
        "The synthetic designs of its Table 7.19, a process each, in total. `walk.c` walks the runs of one of them.",
        ["work", *OUR_COLUMNS, f"`walk {walked[0]} {walked[1]}`", "ratio", "target"],
    )
    return tables.rows(track, [f"all {len(sizes)} cases"], row)
