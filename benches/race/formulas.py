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


def contract_net_runs(bidders: int) -> int:
    """The orders of calls and answers, times the sets of offers, each with its choice of a winner."""
    return interleavings([2] * bidders) * (bidders * (1 << (bidders - 1)) + 1)
