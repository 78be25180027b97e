"""Pieces of `.mas` text."""

from collections.abc import Iterable, Sequence


def block(statements: Iterable[str]) -> str:
    return "{\n" + "\n".join(statements) + "\n}"


def side_by_side(expected: Sequence[Sequence[str]], bodies: Sequence[Sequence[str]]) -> str:
    """A design whose agent `Wn` starts with `bodies[n]`, and whose protocol interleaves the `expected` lists."""
    protocol = "protocol Work { par " + " and ".join(map(block, expected)) + " }"
    agents = (f"agent W{worker} {{ start {block(body)} }}" for worker, body in enumerate(bodies))
    return "\n".join(["actor World", protocol, *agents, ""])


def action(worker: int, name: str) -> str:
    """The protocol's step for `act name`."""
    return f"W{worker} -> World: {name}"
