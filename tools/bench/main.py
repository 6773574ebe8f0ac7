#!/usr/bin/env python3
"""Measures rentgate against baselines in the same run, and prints a table. Needs wrk, psql, curl and GNU time."""

import argparse
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import budgets
import files
import largest
import pages
import spend
import writes
from figure import Figure
from instance import Instance, filled, on_a_copy, run, scratch_folder

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Apps:
    """Starts each app when a part first needs it, on a copy of a filled database."""

    binary: Path
    earlier: Path | None
    store: Path
    scratch: Path
    stack: ExitStack
    started: dict[tuple[Path, int], Instance] = field(default_factory=dict)

    def ours(self, records: int) -> Instance:
        return self.start(self.binary, records)

    def both(self, records: int) -> list[Instance]:
        return [self.start(binary, records) for binary in (self.binary, self.earlier) if binary]

    def start(self, binary: Path, records: int) -> Instance:
        if (binary, records) not in self.started:
            # The earlier binary cannot open what this one has written, so it does the filling.
            source = filled(self.earlier or self.binary, self.store, records)
            copy = self.scratch / f"copy-{len(self.started)}"
            self.started[binary, records] = self.stack.enter_context(on_a_copy(binary, source, copy, records))
        return self.started[binary, records]


def database(app: Instance) -> Iterable[Figure]:
    yield Figure(
        "Postgres", app.sql("SELECT current_setting('server_version') || ', fsync ' || current_setting('fsync')")
    )
    yield Figure("Events", f"{int(app.sql('SELECT seq FROM log_head')):,}")
    yield Figure("The database on disk", app.sql("SELECT pg_size_pretty(pg_database_size(current_database()))"))


# They run in this order, since the later ones add records and bills that would count in the earlier ones.
PARTS: dict[str, Callable[[Apps, int], Iterable[Figure]]] = {
    "database": lambda apps, size: database(apps.ours(size)),
    "rates": lambda apps, size: pages.rates(apps.both(size)),
    "pages": lambda apps, size: pages.figures(apps.ours(size), apps.ours(size // 10)),
    "files": lambda apps, size: files.figures(apps.ours(size), apps.ours(size // 10), apps.scratch),
    "usage": lambda apps, _: [files.usage(apps.binary, apps.scratch)],
    "statements": lambda apps, size: pages.statement_counts(apps.ours(size)),
    "largest": lambda apps, size: largest.figures(apps.ours(size)),
    "writes": lambda apps, size: writes.figures(apps.both(size)),
    "budgets": lambda apps, size: budgets.figures(apps.ours(size)),
    "spend": lambda apps, size: spend.figures(apps.ours(size), apps.scratch),
}


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, nargs="+", default=[10_000], help="sizes, in evaluations")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="what to measure [default: all]")
    parser.add_argument("--binary", type=Path, help="a release build [default: build one]")
    parser.add_argument("--earlier", type=Path, help="an earlier release, to measure rates beside")
    parser.add_argument("--keep", type=Path, help="a folder in which filled databases are kept for the next run")
    return parser.parse_args()


def main() -> None:
    arguments = read_arguments()
    if arguments.binary is None:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    binary = (arguments.binary or ROOT / "target/release/rentgate").resolve()
    earlier = arguments.earlier and arguments.earlier.resolve()
    sizes = sorted(arguments.records)

    table: dict[str, dict[int, str]] = defaultdict(dict)
    with scratch_folder() as scratch, ExitStack() as stack:
        apps = Apps(binary, earlier, arguments.keep or scratch, scratch, stack)
        # The largest first, since measuring writes to a database that a larger one is compared with.
        for size in reversed(sizes):
            for part in (part for part in PARTS if part in arguments.parts):
                start = time.monotonic()
                for figure in PARTS[part](apps, size):
                    print(f"{size:,}: {figure.work}: {figure.text}", file=sys.stderr)
                    table[figure.work][size] = figure.text
                print(f"{size:,}: `{part}` took {time.monotonic() - start:.0f} s", file=sys.stderr)

    print(run(binary, "--version"))
    print("| Work |", *(f"{size:,} evaluations |" for size in sizes))
    print("|---" * (1 + len(sizes)) + "|")
    for work, texts in table.items():
        print(f"| {work} |", *(f"{texts[size]} |" for size in sizes))


if __name__ == "__main__":
    main()
