"""Designs that are large in some awkward way, each at two sizes ten times apart."""

from dataclasses import dataclass

import mas
import tables
from formulas import interleavings
from tables import OUR_COLUMNS, Row
from track import Costs, Task, Track, passes

# Ten times the work, with room for what no longer fits in the caches.
TARGET = 15


@dataclass(frozen=True)
class Design:
    family: str
    size: str
    text: str
    runs: list[int]

    def __str__(self) -> str:
        return f"{self.family}: {self.size}"


def hidden_choices(choosers: int, plain_steps: int) -> Design:
    """Each chooser decides in secret and shows it two steps later. There are 4^choosers (plain_steps + 1) states."""
    expected, bodies = [], []
    for n in range(choosers):
        ending = f"alt {{ {mas.action(n, f'left{n}')} }} or {{ {mas.action(n, f'right{n}')} }}"
        expected.append([mas.action(n, f"ready{n}"), mas.action(n, f"steady{n}"), ending])
        decide = f"alt {{ post heads{n} }} or {{ post tails{n} }}"
        reveal = f"alt {{ wait heads{n}; act left{n} }} or {{ wait tails{n}; act right{n} }}"
        bodies.append([decide, f"act ready{n}", f"act steady{n}", reveal])
    expected.append([mas.action(choosers, f"step{n}") for n in range(plain_steps)])
    bodies.append([f"act step{n}" for n in range(plain_steps)])
    runs = 2**choosers * interleavings([3] * choosers + [plain_steps])
    return Design("hidden choices", f"{choosers} workers choose", mas.side_by_side(expected, bodies), [runs])


def many_plans(plans: int) -> Design:
    """Two agents pass messages to and fro, with a plan for each."""
    messages = [("AB"[n % 2], "BA"[n % 2], n) for n in range(plans)]
    protocol = "protocol Rally " + mas.block(f"{sender} -> {receiver}: m{n}" for sender, receiver, n in messages)
    agents = (
        f"agent {sender} {{ plan p{n} on {f'm{n - 1}' if n else 'Serve'} {{ send m{n} to {receiver} }} }}"
        for sender, receiver, n in messages
    )
    return Design("plans", f"{plans:,}", "\n".join([protocol, *agents]), [1])


def many_references(protocols: int) -> Design:
    """Two agents hold many conversations, each a question with two answers."""
    conversations = (
        f"protocol P{n} {{ A -> B: ask{n}  alt {{ B -> A: yes{n}  A -> B: thank{n} }} or {{ B -> A: no{n} }} }}\n"
        f"agent A {{ plan Ask{n} on go{n} {{ send ask{n} to B }}  plan Thank{n} on yes{n} {{ send thank{n} to B }} }}\n"
        f"agent B {{ plan Yes{n} on ask{n} {{ send yes{n} to A }}  plan No{n} on ask{n} {{ send no{n} to A }} }}\n"
        for n in range(protocols)
    )
    return Design("references", f"{protocols:,}", "".join(conversations), [2] * protocols)


def designs(choosers: int, plans: int, protocols: int) -> list[Design]:
    """Each family's smaller design, and then its larger."""
    return [
        hidden_choices(choosers, 1),
        hidden_choices(choosers + 1, 4),
        many_plans(plans),
        many_plans(10 * plans),
        many_references(protocols),
        many_references(10 * protocols),
    ]


def race(track: Track) -> list[Costs]:
    smaller: dict[str, Costs] = {}

    def row(design: Design) -> Row:
        ours = track.plancheck(
            Task(["check", track.design("scale", design.text), "--engine", "graph"], passes(*design.runs))
        )
        states = sum(check["stats"]["states"] for check in ours.report["checks"])
        base = smaller.setdefault(design.family, ours)
        growth = ["-", "-"] if base is ours else tables.at_most(ours.two.seconds / base.two.seconds, TARGET)
        return Row([f"{states:,}"], ours, growth)

    tables.heading(
        "Growth",
        "Each kind of design at two sizes ten times apart. Hidden choices leave a message for later.",
        ["design", "states", *OUR_COLUMNS, "growth in time", "target"],
    )
    return tables.rows(track, designs(2, 10, 2) if track.tiny else designs(7, 10_000, 200), row)
