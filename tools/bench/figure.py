"""One cell of the benchmark's table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self


@dataclass
class Figure:
    work: str
    text: str

    @classmethod
    def rates(cls, work: str, ours: float, earlier: float | None = None) -> Self:
        """A rate, as a multiple of the earlier binary's if that was measured."""
        return cls(work, f"{ours:,.0f}" + (f" ({ours / earlier:.2f}× {earlier:,.0f})" if earlier else ""))

    @classmethod
    def times(cls, work: str, ours: float, theirs: float) -> Self:
        """Seconds, as a multiple of the baseline's."""
        return cls(work, f"{ours:.2f} s ({ours / theirs:.1f}× {theirs:.2f} s)")


def print_table(figures: Iterable[Figure]) -> None:
    """Each line as soon as it is measured."""
    print("| Work | Result |\n|---|---|")
    for figure in figures:
        print(f"| {figure.work} | {figure.text} |", flush=True)
