"""Long runs: the cost of the disk, of checkpoints and of several hosts, and searches that are killed."""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tables
from formulas import pipeline_runs
from measure import Command, Cost, expect, median, output_of, run
from sections.nets import TINY_STATES, contest_nets
from track import Costs, Json, Task, Track, given, passes

SMALL_BUDGET_MIB, LARGE_BUDGET_MIB, MOST_OVER_BUDGET = 64, 2048, 1.25
MOST_SLOWDOWN_ON_DISK, MOST_SLOWDOWN_AMONG_HOSTS, LARGEST_SHARE = 4, 2, 0.6
CHECKPOINTS, DEFAULT_INTERVAL, MOST_CHECKPOINT_SHARE = 5, 600, 0.05
KILLS, KILL_INTERVAL = 100, 0.1
LARGE_STATES = range(10_000_000, 35_000_001)


def tasks(track: Track) -> list[tuple[str, Task]]:
    nets = contest_nets(given(track.nets), TINY_STATES if track.tiny else LARGE_STATES)
    size = 5 if track.tiny else 14
    pipeline = ["check", track.generated("pipeline", size, size), "--engine", "graph"]
    named = [(str(net), Task(["explore", net.path], net.verify)) for net in nets]
    return [*named, (f"pipeline {size} {size}", Task(pipeline, passes(pipeline_runs(size, size))))]


def with_flags(task: Task, *flags: object) -> Task:
    return Task([*task.arguments, *flags], task.verify)


def command(track: Track, task: Task, threads: int) -> Command:
    return [track.binary, *task.arguments, "--threads", threads, "--format", "json", "--progress", "json"]


def events(stderr: str, *kinds: str) -> list[Json]:
    lines = (json.loads(line) for line in stderr.splitlines() if line.startswith("{") and line.endswith("}"))
    return [line for line in lines if line["event"] in kinds]


def timed(track: Track, task: Task) -> tuple[Cost, list[Json]]:
    """One run on two threads, with its lines of progress."""
    cost, done = track.stopwatch.time_whole(command(track, task, 2))
    task.verify(json.loads(done.stdout))
    return cost, events(done.stderr, "progress", "end", "checkpoint")


def on_disk(track: Track) -> None:
    columns = ["work", "in memory", "its memory", "on disk", "slowdown", "target", "peak", "of the budget", "target"]
    tables.heading("From disk", f"Under `--memory {SMALL_BUDGET_MIB}MiB`, on two threads.", columns)
    for name, task in track.chosen(tasks(track)):
        pairs = [(task, with_flags(task, "--memory", f"{SMALL_BUDGET_MIB}MiB"))] * track.repeat
        costs = [[track.verified(each, 2)[0] for each in pair] for pair in pairs]
        free, bound = (median(column) for column in zip(*costs, strict=True))
        slowdown = tables.at_most(bound.seconds / free.seconds, MOST_SLOWDOWN_ON_DISK)
        peak = [tables.memory(bound), *tables.at_most(bound.mib / SMALL_BUDGET_MIB, MOST_OVER_BUDGET)]
        tables.line([name, tables.seconds(free), tables.memory(free), tables.seconds(bound), *slowdown, *peak])


def among_hosts(track: Track) -> None:
    columns = ["work", "one process", "two", "slowdown", "target", "larger share", "target", "bytes sent an edge"]
    tables.heading("Among hosts", "One process of two threads, and two of one thread on loopback.", columns)
    os.environ.setdefault("PLANCHECK_CLUSTER_KEY", os.urandom(16).hex())
    for name, task in track.chosen(tasks(track)):
        pairs = [(track.verified(task, 2), on_two_hosts(track, task)) for _ in range(track.repeat)]
        alone, together = median([pair[0][0] for pair in pairs]), median([pair[1][0] for pair in pairs])
        (_, report), (_, ends) = pairs[0]
        edges = int(report["edges"] if "edges" in report else report["checks"][0]["stats"]["edges"])
        share = max(end["states"] for end in ends) / sum(end["states"] for end in ends)
        slowdown = tables.at_most(together.seconds / alone.seconds, MOST_SLOWDOWN_AMONG_HOSTS)
        shares = [f"{share:.1%}", f"≤ {LARGEST_SHARE:.0%}: {tables.met(share <= LARGEST_SHARE)}"]
        sent = f"{sum(end['sent'] for end in ends) / max(edges, 1):.1f}"
        tables.line([name, tables.seconds(alone), tables.seconds(together), *slowdown, *shares, sent])


def on_two_hosts(track: Track, task: Task) -> tuple[Cost, list[Json]]:
    hosts = track.stopwatch.scratch / "hosts"
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        hosts.write_text("".join(f"127.0.0.1:{server.getsockname()[1]}\n" for server in (first, second)))
    commands = [command(track, with_flags(task, "--hosts", hosts, "--host-index", index), 1) for index in (0, 1)]
    began = time.perf_counter()
    with ThreadPoolExecutor(len(commands)) as pool:
        done = list(pool.map(run, commands))
    seconds = time.perf_counter() - began
    expect("the hosts' exit status", [each.returncode for each in done], [0, 0])
    task.verify(json.loads(done[0].stdout))
    return Cost(seconds, 0), [events(each.stderr, "end")[0] for each in done]


def philosophers(track: Track, seats: int) -> Task:
    net = track.stopwatch.scratch / f"philosophers-{seats}.pnml"
    net.write_text(output_of([sys.executable, given(track.peers) / "nets.py", "philosophers", seats]))
    right = (str(3**seats), str(7 * seats * 3 ** (seats - 2)))
    return Task(["explore", net], lambda report: expect("the size", (report["states"], report["edges"]), right))


def billion(track: Track) -> None:
    seats = 12 if track.tiny else 19
    task = with_flags(philosophers(track, seats), "--memory", f"{LARGE_BUDGET_MIB}MiB")
    columns = ["run", "time", "memory", "disk", "bytes a state", "checkpoints", "each", "of 10 minutes", "target"]
    tables.heading("A billion states", f"{seats} philosophers, with {3**seats:,} states, under 2 GiB.", columns)

    def row(name: str, task: Task) -> Cost:
        cost, lines = timed(track, task)
        disk = max(line.get("disk", 0) for line in lines)
        cells = [name, tables.seconds(cost), tables.memory(cost), f"{disk / 2**20:,.0f} MiB", f"{disk / 3**seats:.1f}"]
        # The last one holds only the result.
        if (count := sum(line["event"] == "checkpoint" for line in lines) - 1) > 0:
            each = lines[-1]["seconds_saving"] / count
            verdict = f"< {MOST_CHECKPOINT_SHARE:.0%}: {tables.met(each / DEFAULT_INTERVAL < MOST_CHECKPOINT_SHARE)}"
            cells += [str(count), f"{each:.2f} s", f"{each / DEFAULT_INTERVAL:.2%}", verdict]
        tables.line(cells + ["-"] * (len(columns) - len(cells)))
        return cost

    every = f"{row('plain', task).seconds / (CHECKPOINTS + 1) * 1000:.0f}ms"
    row("with checkpoints", with_flags(task, "--checkpoint", fresh_folder(track), "--checkpoint-every", every))


def fresh_folder(track: Track) -> Path:
    folder = track.stopwatch.scratch / "checkpoints"
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def killed(track: Track) -> None:
    columns = [
        "work",
        "kills",
        "of them just before the rename",
        "finished runs, all right",
        "oldest checkpoint at a kill",
    ]
    explanation = (
        f"SIGKILL at random moments, and some at a checkpoint's last step, with a checkpoint every {KILL_INTERVAL} s"
        " and changing threads and memory."
    )
    tables.heading("Killed", explanation, columns)
    size, chance = (9 if track.tiny else 13), random.Random(1)
    pipeline = ["check", track.generated("pipeline", size, size), "--engine", "graph"]
    works = {
        "philosophers": philosophers(track, size + 2),
        "pipeline": Task(pipeline, passes(pipeline_runs(size, size))),
    }
    for name, task in works.items():
        folder, kills, saving, finished, most_lost = fresh_folder(track), 0, 0, 0, 0.0
        saved = with_flags(task, "--checkpoint", folder, "--checkpoint-every", f"{KILL_INTERVAL * 1000:.0f}ms")
        while kills < (3 if track.tiny else KILLS) or folder.exists():
            flags = with_flags(saved, "--memory", chance.choice(["48MiB", "1G"]))
            limit = chance.uniform(0, 5 * KILL_INTERVAL) if kills < (3 if track.tiny else KILLS) else None
            report = run_for(command(track, flags, chance.randint(1, 4)), limit, folder if kills % 3 == 0 else None)
            if report is not None:
                task.verify(report)
                finished += 1
                fresh_folder(track)
                continue
            kills += 1
            saving += any(folder.glob("*.draft"))
            for checkpoint in folder.glob("plancheck.checkpoint"):
                most_lost = max(most_lost, min(limit or 0, time.time() - checkpoint.stat().st_mtime))
        tables.line([name, str(kills), str(saving), str(finished), f"{most_lost:.2f} s"])


def run_for(arguments: Command, seconds: float | None, watched: Path | None) -> Json | None:
    """The report, unless the process was killed first: after `seconds`, or once it writes a draft in `watched`."""
    with subprocess.Popen(list(map(str, arguments)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        began = time.perf_counter()
        while seconds is not None and process.poll() is None:
            waited = time.perf_counter() - began
            if waited > seconds or (watched and waited > KILL_INTERVAL and any(watched.glob("*.draft"))):
                process.kill()
                return None
        printed, _ = process.communicate()
    expect("the exit status", process.returncode, 0)
    report: Json = json.loads(printed)
    return report


def section(race: Callable[[Track], None]) -> Callable[[Track], list[Costs]]:
    """These have no figures for the comparison of thread counts."""

    def without_costs(track: Track) -> list[Costs]:
        race(track)
        return []

    return without_costs
