"""Closed forms for numbers of runs."""

from collections.abc import Sequence
from math import factorial, prod


def interleavings(lengths: Sequence[int]) -> int:
    return factorial(sum(lengths)) // prod(map(factorial, lengths))


def synthetic_runs(breadth: int, depth: int) -> int:
    return (1 + (breadth - 1) * (depth - 1)) * interleavings([depth] * breadth)


def pipeline_runs(stations: int, items: int) -> int:
    """The hook-length formula for a rectangle."""
    return factorial(stations * items) // prod(row + item + 1 for row in range(stations) for item in range(items))
