#!/usr/bin/env python3
"""Measures rentgate against baselines in the same run, and prints a table. Needs wrk, psql, curl and GNU time."""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import budgets
import files
import largest
import pages
import spend
import writes
from figure import Figure
from instance import Instance, filled, run

ROOT = Path(__file__).resolve().parents[2]


def measure(app: Instance, earlier: Instance | None, tenth: Instance, scratch: Path) -> Iterator[Figure]:
    yield Figure("Events", f"{int(app.sql('SELECT seq FROM log_head')):,}")
    yield Figure("The database on disk", app.sql("SELECT pg_size_pretty(pg_database_size(current_database()))"))
    both = [app, earlier] if earlier else [app]
    yield from pages.rates(both)
    yield from pages.figures(app, tenth)
    yield from files.figures(app, tenth, scratch)
    yield files.usage(app.binary, scratch)
    yield from pages.statement_counts(app)
    yield from largest.figures(app)
    yield from writes.figures(both)
    yield from budgets.figures(app)
    # Last, since the bills that it adds would count in the figures above.
    yield from spend.figures(app, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, nargs="+", default=[10_000], help="sizes, in evaluations")
    parser.add_argument("--binary", type=Path, help="a release build [default: build one]")
    parser.add_argument("--earlier", type=Path, help="an earlier release, to measure rates beside")
    parser.add_argument("--keep", type=Path, help="a folder in which filled databases are kept for the next run")
    arguments = parser.parse_args()
    if arguments.binary is None:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    binary, sizes = (arguments.binary or ROOT / "target/release/rentgate").resolve(), sorted(arguments.records)

    table: dict[str, dict[int, str]] = defaultdict(dict)
    with ExitStack() as stack:
        scratch, apps = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        earlier: dict[int, Instance] = {}
        # As root, Postgres runs as another user, who must reach its folder.
        scratch.chmod(0o755)
        for records in sorted({*sizes, *(size // 10 for size in sizes)}):
            # The earlier binary cannot open what this one has written, so it does the filling.
            folder = filled(arguments.earlier or binary, arguments.keep or scratch, records)
            if arguments.earlier and records in sizes:
                run("cp", "--archive", folder, scratch / f"earlier-{records}")
                earlier[records] = Instance(arguments.earlier.resolve(), scratch / f"earlier-{records}", records)
                stack.callback(earlier[records].stop)
            if arguments.keep:
                run("cp", "--archive", folder, scratch)
            apps[records] = Instance(binary, scratch / folder.name, records)
            stack.callback(apps[records].stop)
        postgres = apps[sizes[0]].sql(
            "SELECT current_setting('server_version') || ', fsync ' || current_setting('fsync')"
        )
        # The largest first, since measuring writes to a database that a larger one is compared with.
        for size in reversed(sizes):
            for figure in measure(apps[size], earlier.get(size), apps[size // 10], scratch):
                print(f"{size:,}: {figure.work}: {figure.text}", file=sys.stderr)
                table[figure.work][size] = figure.text

    print(f"{run(binary, '--version').strip()}, Postgres {postgres}\n")
    print("| Work |", *(f"{size:,} evaluations |" for size in sizes))
    print("|---" * (1 + len(sizes)) + "|")
    for work, texts in table.items():
        print(f"| {work} |", *(f"{texts[size]} |" for size in sizes))


if __name__ == "__main__":
    main()
