#!/usr/bin/env python3
"""`GET /approval` for a rental with three years of bills, beside an earlier release on the same data."""

import argparse
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from figure import Figure, print_table
from fleet import PROVIDERS, firsts_of_months
from fleet_bills import Month, months
from instance import Instance, filled, on_a_copy, scratch_folder
from timing import in_turns, timed

RECORDS = 100_000
MACHINES = 300
CALLS = 1_000


def latest_rental(app: Instance) -> str:
    """Bills are read only for a rental that has not been stopped."""
    return app.sql("SELECT number FROM approved_rows WHERE stopped_on IS NULL ORDER BY last_day DESC, number LIMIT 1")


def after(write: Callable[[Instance], object], apps: list[Instance], number: str, rounds: int) -> list[float]:
    """The median seconds of the first call that follows a write, for each of the apps."""

    def first_call(app: Instance) -> float:
        write(app)
        return timed(partial(app.ask_for_approval, number))

    times = [[first_call(app) for app in apps] for _ in range(rounds)]
    return [median(of_one) for of_one in zip(*times, strict=True)]


def write_a_draft(app: Instance) -> None:
    app.api("evaluations", {"title": "Made up"})


def post_a_bill(month: Month, app: Instance, waits: bool) -> None:
    """To an account of its own, so that it is never a repeat."""
    app.post_bill(month.export(uuid.uuid4().hex, last_day=1))
    if waits:
        app.settle()


def figures(binary: Path, earlier: Path, source: Path, scratch: Path, records: int) -> Iterator[Figure]:
    """`source` is a data folder that the earlier release has filled."""
    with (
        on_a_copy(binary, source, scratch / "approval", records) as now,
        on_a_copy(earlier, source, scratch / "approval-before", records) as before,
    ):
        apps = [now, before]
        number = latest_rental(now)
        bills = list(months(PROVIDERS[0], MACHINES, {first: [number] for first in firsts_of_months()}))
        for app in apps:
            for month in bills:
                app.post_bill(month.export("4711"))
            app.settle()
            app.sql("VACUUM ANALYZE")
        times = {
            "against the earlier release": in_turns([partial(app.ask_for_approval, number) for app in apps], CALLS),
            "first after a write to another record": after(write_a_draft, apps, number, CALLS // 5),
            "first after a bill has been worked in": after(
                partial(post_a_bill, bills[-1], waits=True), apps, number, 15
            ),
            "in the second after a bill": after(partial(post_a_bill, bills[-1], waits=False), apps, number, 15),
        }
    for when, (ours, theirs) in times.items():
        yield Figure(f"`GET /approval`, {when}", f"{ours * 1000:.2f} ms ({ours / theirs:.2f}×)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build")
    parser.add_argument("earlier", type=Path, help="a release build of the version to compare with")
    parser.add_argument("--records", type=int, default=RECORDS)
    parser.add_argument("--keep", type=Path, help="a folder in which the filled database is kept for the next run")
    arguments = parser.parse_args()
    binary, earlier = arguments.binary.resolve(), arguments.earlier.resolve()
    with scratch_folder() as scratch:
        source = filled(earlier, arguments.keep or scratch, arguments.records)
        print_table(figures(binary, earlier, source, scratch, arguments.records))


if __name__ == "__main__":
    main()
