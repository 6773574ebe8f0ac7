#!/usr/bin/env python3
"""Erasing a pasted key, and a lead who worked on half of all records, against `verify --database`."""

import argparse
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from figure import Figure, print_table
from instance import Instance, filled, on_a_copy, once, scratch_folder
from timing import timed

KEY = "Zx81-made-up-Key-77qa"
LEAD = "wei@example.com"


def erase(app: Instance, work: str, baseline: float, *words: str, given: str = "") -> Iterator[Figure]:
    """Reads a record's page ten times a second meanwhile."""
    command = ["time", "--format=%M", str(app.binary), "erase", *words, "--reason", "A benchmark", "--yes"]
    command += ["--data-dir", str(app.folder)]
    start, slowest = time.perf_counter(), 0.0
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        assert process.stdin and process.stderr
        process.stdin.write(given)
        process.stdin.close()
        while process.poll() is None:
            slowest = max(slowest, timed(lambda: app.page("lead", "/evaluations/1")))
            time.sleep(0.1)
        seconds, said = time.perf_counter() - start, process.stderr.read()
    assert process.returncode == 0, said
    yield Figure.times(f"{work}, against `verify --database`", seconds, baseline)
    megabytes = int(said.split()[-1]) / 1000
    yield Figure(f"{work}: memory, and the slowest page meanwhile", f"{megabytes:.0f} MB, {1000 * slowest:.0f} ms")


def figures(app: Instance) -> Iterator[Figure]:
    app.api("evaluations/RG-1/comments", {"text": f"Use {KEY} for now"})
    baseline, _ = once(app.binary, "verify", "--database", "--data-dir", app.folder)
    yield from erase(app, "Erasing a pasted key", baseline, "text", given=KEY)
    yield from erase(app, "Erasing the lead of half of all records", baseline, "person", LEAD)
    app.command("verify", "--database")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build")
    parser.add_argument("--records", type=int, default=10_000, help="evaluations")
    parser.add_argument("--keep", type=Path, help="a folder in which the filled database is kept for the next run")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    with scratch_folder() as scratch:
        source = filled(binary, arguments.keep or scratch, arguments.records)
        with on_a_copy(binary, source, scratch / "copy", arguments.records) as app:
            print_table(figures(app))


if __name__ == "__main__":
    main()
