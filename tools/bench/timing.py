"""Timing work that is done from this process."""

import time
from collections.abc import Callable, Sequence
from statistics import median


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turns(works: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """The median seconds of each. They take turns, so that a noisy moment spoils one round and not one side."""
    times = [[timed(work) for work in works] for _ in range(rounds)]
    return [median(of_one) for of_one in zip(*times, strict=True)]
