#!/usr/bin/env python3
"""`GET /approval` for a rental with three years of bills, beside an earlier release on the same data."""

import argparse
import http.client
import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from figure import Figure
from fleet import PROVIDERS, firsts_of_months, post, timed
from fleet_bills import months
from instance import Instance, filled, run

RECORDS = 100_000
MACHINES = 300
ROUNDS = 5
CALLS = 200


def latest_rental(app: Instance) -> str:
    """Bills are read only for a rental that has not been stopped."""
    return app.sql("SELECT number FROM approved_rows WHERE stopped_on IS NULL ORDER BY last_day DESC, number LIMIT 1")


def ask(app: Instance, number: str) -> None:
    """A no is an answer too, and takes the same work."""
    headers = {"Authorization": f"Bearer {app.token}"}
    connection = http.client.HTTPConnection(app.host)
    connection.request("GET", f"/api/v1/approval?record=RG-{number}", headers=headers)
    assert json.load(connection.getresponse())["evaluations"][0]["rows"]


def after_a_write(app: Instance, number: str) -> float:
    app.api("evaluations", {"title": "Made up"})
    app.settle()
    return timed(partial(ask, app, number))


def with_bills(binary: Path, source: Path, folder: Path, records: int) -> tuple[Instance, str]:
    run("cp", "--archive", source, folder)
    app = Instance(binary, folder, records)
    number = latest_rental(app)
    for month in months(PROVIDERS[0], firsts_of_months(), MACHINES, [number]):
        post(app, month.export("4711"))
    app.settle()
    app.sql("VACUUM ANALYZE")
    return app, number


def figures(binary: Path, earlier: Path, source: Path, scratch: Path, records: int) -> Iterator[Figure]:
    """`source` is a data folder that the earlier release has filled."""
    app, number = with_bills(binary, source, scratch / "approval", records)
    before, _ = with_bills(earlier, source, scratch / "approval-before", records)
    try:
        # The two take turns, so that a noisy moment spoils one round and not one side.
        rounds = [[timed(partial(ask, it, number), CALLS) for it in (app, before)] for _ in range(ROUNDS)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        first = median(after_a_write(app, number) for _ in range(ROUNDS))
    finally:
        app.stop()
        before.stop()
    yield Figure("`GET /approval`, against the earlier release", f"{ours * 1000:.2f} ms ({ours / theirs:.1f}×)")
    yield Figure("The same, the first time after any write", f"{first * 1000:.2f} ms ({first / theirs:.1f}×)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build")
    parser.add_argument("earlier", type=Path, help="a release build of the version to compare with")
    parser.add_argument("--records", type=int, default=RECORDS)
    parser.add_argument("--keep", type=Path, help="a folder in which the filled database is kept for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, binary, earlier = Path(folder), arguments.binary.resolve(), arguments.earlier.resolve()
        # As root, Postgres runs as another user, who must reach its folder.
        scratch.chmod(0o755)
        source = filled(earlier, arguments.keep or scratch, arguments.records)
        print("| Work | Result |\n|---|---|")
        for figure in figures(binary, earlier, source, scratch, arguments.records):
            print(f"| {figure.work} | {figure.text} |", flush=True)


if __name__ == "__main__":
    main()
