"""Races plancheck against its peers and yardsticks, and prints the results as Markdown. It needs Linux and `cc`.

Every answer is verified. The exit status is 1 if one is wrong or a program fails; a missed target is only shown.
"""

import argparse
import os
import platform
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import tables
from measure import C_COMPILER, RaceError, Stopwatch, output_of
from sections import alloy, nets, overnight, pictures, reductions, replay, scale, stream, tasks, thesis, workers
from track import CHEAP_SECONDS, MANY_THREADS, PROJECT, Costs, Track

SPEEDUP_IN_THE_MEAN, LEAST_SPEEDUP = 1.7, 0.95


class Section(NamedTuple):
    race: Callable[[Track], list[Costs]]
    folders: tuple[str, ...]
    # Work of a few milliseconds says nothing about threads.
    counts_for_speedup: bool


SECTIONS = {
    "thesis": Section(thesis.race, ("yardsticks",), counts_for_speedup=False),
    "workers": Section(workers.race, ("yardsticks",), counts_for_speedup=True),
    "nets": Section(nets.race, ("peers", "nets"), counts_for_speedup=True),
    "stream": Section(stream.race, ("yardsticks",), counts_for_speedup=True),
    "reductions": Section(reductions.race, ("yardsticks",), counts_for_speedup=False),
    "tasks": Section(tasks.race, (), counts_for_speedup=False),
    "alloy": Section(alloy.race, ("models",), counts_for_speedup=False),
    "pictures": Section(pictures.race, (), counts_for_speedup=False),
    "replay": Section(replay.race, (), counts_for_speedup=False),
    "disk": Section(overnight.section(overnight.on_disk), ("nets",), counts_for_speedup=False),
    "hosts": Section(overnight.section(overnight.among_hosts), ("nets",), counts_for_speedup=False),
    "billion": Section(overnight.section(overnight.billion), ("peers",), counts_for_speedup=False),
    "kills": Section(overnight.section(overnight.killed), ("peers",), counts_for_speedup=False),
    "scale": Section(scale.race, (), counts_for_speedup=False),
}

# For each option that names a folder, the files that it holds.
FOLDERS = {
    "yardsticks": ("walk.c", "extensions.c"),
    "peers": ("race.py", "nets.py"),
    "nets": ("answers.tsv",),
    "models": ("tutorial/farmer.als",),
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 benches/race", description=__doc__)
    option = parser.add_argument
    option("--binary", type=Path, default=PROJECT / "target/release/plancheck", help="default: the release build")
    for name, files in FOLDERS.items():
        option(f"--{name}", type=Path, metavar="FOLDER", help=f"the folder with {' and '.join(files)}")
    option("--alloy", type=Path, metavar="JAR", help="the Alloy Analyzer, version 6.2")
    option("--only", action="append", choices=SECTIONS, help="race this section; may be repeated (default: all)")
    option("--case", default="", metavar="TEXT", help="race only the rows whose name holds this text")
    option("--peer", action="append", choices=nets.PEERS, help="race this peer; may be repeated (default: all)")
    option("--order", choices=["bfs", "dfs"], help="let those peers search only in this order (default: both)")
    option("--solver", action="append", choices=alloy.SOLVERS, help="likewise for Alloy's solvers (default: all)")
    option("--repeat", type=positive, default=1, metavar="N", help="report the median of N runs (default: 1)")
    option("--timeout", type=positive, default=1800, metavar="SECONDS", help="for one process (default: 1800)")
    option("--tiny", action="store_true", help="use tiny inputs, to test the race itself")
    options = parser.parse_args()
    options.only = [name for name in SECTIONS if name in (options.only or SECTIONS)]
    if not options.binary.is_file():
        parser.error(f"there is no {options.binary}: run `cargo build --release`, or give --binary")
    if "alloy" in options.only and not (options.alloy and options.alloy.is_file()):
        parser.error("the section `alloy` needs --alloy, the Analyzer's jar")
    for section in options.only:
        for name in SECTIONS[section].folders:
            folder = getattr(options, name)
            if folder is None or not all((folder / file).is_file() for file in FOLDERS[name]):
                parser.error(f"the section `{section}` needs --{name}, a folder with {' and '.join(FOLDERS[name])}")
    return options


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else platform.machine()}, {cores} cores, {gib:.0f} GiB, Linux {platform.release()}"


def introduce(track: Track) -> None:
    sampling = "from one run" if track.repeat == 1 else f"the median of {track.repeat} runs"
    print(f"{output_of([track.binary, '--version']).strip()} on {machine()}.")
    print(
        f"Each figure is the wall time or peak memory of a whole process, and is {sampling}. Every answer is verified."
    )
    print("Ratios and memory are for plancheck on two threads.")
    print(f"Work that takes over {CHEAP_SECONDS} s is not run on {MANY_THREADS} threads.")
    print(f"The yardsticks have one thread, and are built with `{' '.join(C_COMPILER)}`.")


def race(track: Track, sections: list[str]) -> None:
    introduce(track)
    speedups: list[float] = []
    for name in sections:
        costs = SECTIONS[name].race(track)
        if SECTIONS[name].counts_for_speedup:
            speedups += map(tables.speedup, costs)
    if speedups:
        counted = ", ".join(f"`{name}`" for name in sections if SECTIONS[name].counts_for_speedup)
        print("\n## Two threads against one")
        tables.summary(
            f"over {len(speedups)} rows of {counted}",
            {
                "geometric mean": tables.at_least(statistics.geometric_mean(speedups), SPEEDUP_IN_THE_MEAN),
                "least": tables.at_least(min(speedups), LEAST_SPEEDUP),
            },
        )


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="plancheck-race-") as scratch:
        track = Track(
            binary=options.binary.resolve(),
            stopwatch=Stopwatch(Path(scratch), options.timeout),
            repeat=options.repeat,
            tiny=options.tiny,
            case_filter=options.case,
            yardsticks=options.yardsticks,
            peers=options.peers,
            nets=options.nets,
            peer_names=[peer for peer in nets.PEERS if peer in (options.peer or nets.PEERS)],
            peer_order=options.order,
            alloy_models=options.models,
            alloy_jar=options.alloy,
            alloy_solvers=options.solver or alloy.SOLVERS,
        )
        try:
            race(track, options.only)
        except RaceError as error:
            track.failures.append(str(error))
    for failure in track.failures:
        print(f"error: {failure}", file=sys.stderr)
    return 1 if track.failures else 0


if __name__ == "__main__":
    sys.exit(main())
