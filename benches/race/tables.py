"""Markdown tables, printed a row at a time, since a race can take an hour."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from measure import Cost, RaceError
from track import MANY_THREADS, Case, Costs, Track

OUR_COLUMNS = ("1 thread", "2 threads", f"{MANY_THREADS} threads", "2 against 1", "memory")


@dataclass(frozen=True)
class Row:
    """Plancheck's costs, between the cells that describe the case and those that judge it."""

    before: list[str]
    ours: Costs
    after: list[str]


def line(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(title: str, explanation: str, columns: list[str]) -> None:
    print(f"\n## {title}\n\n{explanation}")
    header(columns)


def header(columns: list[str]) -> None:
    print()
    line(columns)
    line(["---", *["--:"] * (len(columns) - 1)])


def summary(scope: str, verdicts: dict[str, list[str]]) -> None:
    header([scope, "ratio", "target"])
    for name, cells in verdicts.items():
        line([name, *cells])


def rows(track: Track, cases: Iterable[Case], race: Callable[[Case], Row]) -> list[Costs]:
    """Races the chosen cases. One that fails gets a row that says so, and the others still run."""
    finished = []
    for case in track.chosen(cases):
        try:
            row = race(case)
        except RaceError as error:
            track.failures.append(f"{case}: {error}")
            line([str(case), "**failed**"])
        else:
            line([str(case), *row.before, *our_cells(row.ours), *row.after])
            finished.append(row.ours)
    return finished


def our_cells(costs: Costs) -> list[str]:
    many = seconds(costs.many) if costs.many else "-"
    return [seconds(costs.one), seconds(costs.two), many, times(speedup(costs)), memory(costs.two)]


def speedup(costs: Costs) -> float:
    return costs.one.seconds / costs.two.seconds


def seconds(cost: Cost) -> str:
    return f"{cost.seconds:.3f} s" if cost.seconds < 10 else f"{cost.seconds:,.1f} s"


def memory(cost: Cost) -> str:
    return f"{cost.mib:,.0f} MiB"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:,.1f}x"


def at_least(ratio: float, target: float) -> list[str]:
    """The cells of a ratio and its target."""
    return [times(ratio), f"≥ {target:g}x: {met(ratio >= target)}"]


def at_most(ratio: float, target: float) -> list[str]:
    return [times(ratio), f"≤ {target:g}x: {met(ratio <= target)}"]


def met(is_met: bool) -> str:
    return "met" if is_met else "**missed**"
