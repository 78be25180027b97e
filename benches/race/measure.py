"""The cost of whole processes."""

import signal
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

C_COMPILER = ("cc", "-O3", "-march=native")
TIMED_OUT = 128 + signal.SIGALRM

Command = Sequence[object]


class RaceError(Exception):
    """A program failed or gave a wrong answer. The message is for the user."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.mib for cost in costs))


def total(costs: Sequence[Cost]) -> Cost:
    """The cost of processes that run one after another."""
    return Cost(sum(cost.seconds for cost in costs), max(cost.mib for cost in costs))


def expect(what: str, found: object, right: object) -> None:
    if found != right:
        raise RaceError(f"{what} is {found}, and should be {right}")


def run(command: Command, stdin: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True, check=False)
    except OSError as cause:
        raise RaceError(f"cannot run {command[0]}: {cause.strerror}") from cause


def require_success(command: Command, done: subprocess.CompletedProcess[str], status: int = 0) -> str:
    if done.returncode != status:
        said = (done.stderr or done.stdout).strip()[-500:]
        raise RaceError(f"`{' '.join(map(str, command))}` ended with status {done.returncode}: {said}")
    return done.stdout


def output_of(command: Command) -> str:
    return require_success(command, run(command))


def compiled(source: Path, folder: Path) -> Path:
    program = folder / source.stem
    if not program.exists():
        output_of([*C_COMPILER, "-o", program, source])
    return program


@dataclass(frozen=True)
class Stopwatch:
    scratch: Path
    timeout: int

    def time(self, command: Command, stdin: str = "", status: int = 0) -> tuple[Cost, str]:
        """One run of a command that ends with `status`: its cost, and what it printed."""
        cost, done = self.time_whole(command, stdin, status)
        return cost, done.stdout

    def time_whole(
        self, command: Command, stdin: str = "", status: int = 0
    ) -> tuple[Cost, subprocess.CompletedProcess[str]]:
        launcher, report = compiled(Path(__file__).with_name("launch.c"), self.scratch), self.scratch / "cost"
        done = run([launcher, report, self.timeout, *command], stdin)
        if done.returncode == TIMED_OUT:
            raise RaceError(f"{command[0]} was stopped after {self.timeout} s")
        require_success(command, done, status)
        seconds, kib = map(float, report.read_text().split())
        return Cost(seconds, kib / 1024), done
