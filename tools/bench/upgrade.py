#!/usr/bin/env python3
"""Fills a data folder with an earlier release, and upgrades it in place: once whole, and once killed midway."""

import argparse
import hashlib
import http.client
import re
import shutil
import socket
import subprocess
import time
import urllib.parse
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fleet_bills import months
from instance import ADMIN, Instance, filled, on_a_copy, run, scratch_folder

HISTORY = {
    "events": "SELECT * FROM events WHERE seq <= {head} ORDER BY seq",
    "versions": "SELECT * FROM versions ORDER BY 1, 2",
    "bill_lines": "SELECT * FROM bill_lines ORDER BY 1, 2",
}
PROGRESS = re.compile(r"upgrading the derived data: \d+ of \d+ records")
ASKS = 20


def tables_of(app: Instance) -> list[str]:
    """Those of the history. 0.1.0 had no bills."""
    return [table for table in HISTORY if app.sql(f"SELECT to_regclass('{table}')")]


def add_bills_asks_and_rules(app: Instance) -> None:
    first = (datetime.now(UTC).date().replace(day=1) - timedelta(days=1)).replace(day=1)
    records = app.sql("SELECT number FROM evaluations WHERE decision = 'rent' ORDER BY number DESC LIMIT 20").split()
    for month in months("Provider A", 500, {first: records}):
        for last_day in (10, 31):
            app.post_bill(month.export("4711", last_day))
    app.api("matches", {"evaluation": f"RG-{records[0]}", "selector": {"by": "tag", "key": "team", "value": "team-0"}})
    start = app.drafts(ASKS)
    for number in range(start, start + ASKS):
        ask = {"name": "Sam Okafor", "email": "sam@example.com", "paths": ["rows[0].exit"]}
        app.api(f"evaluations/RG-{number}/asks", ask)
    reviewer = app.sql("SELECT id FROM accounts WHERE 'reviewer' = ANY (roles) LIMIT 1")
    rule = urllib.parse.urlencode({"name": "Finance", "when": "commitment", "reviewers": reviewer})
    app.send(f"/admin/policy/rules/{uuid.uuid4()}", {"Cookie": app.sign_in(ADMIN)}, rule)
    assert "Finance" in app.sql("SELECT organisation::text FROM organisation"), "the rule was not saved"


def fingerprint(app: Instance, tables: list[str], head: str) -> str:
    """A hash of every version and bill, and of every event up to this one."""
    digest = hashlib.sha256()
    for table in tables:
        digest.update(app.sql(f"COPY ({HISTORY[table].format(head=head)}) TO STDOUT").encode())
    return digest.hexdigest()


def kill_midway(binary: Path, folder: Path) -> str:
    """Kills the app and its Postgres at the second line of progress, and gives that line."""
    command = [str(binary), "serve", "--listen", "127.0.0.1:0", "--data-dir", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        lines = (found[0] for line in process.stderr if (found := PROGRESS.search(line)))
        next(lines)
        line = next(lines)
        process.kill()
    # To Postgres, this signal is a crash: it recovers from its log at the next start.
    run("kill", "-QUIT", (folder / "postgres/postmaster.pid").read_text().split()[0])
    return line


def status_of(port: int, path: str) -> int:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", path)
    return connection.getresponse().status


def upgrade(binary: Path, folder: Path) -> str:
    """Starts the app, and asks for its health ten times a second until it is ready."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [str(binary), "serve", "--listen", f"127.0.0.1:{port}", "--data-dir", str(folder)]
    start = time.perf_counter()
    waits: list[float] = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                time.sleep(0.1)
                asked = time.perf_counter()
                try:
                    assert status_of(port, "/healthz") == 200
                except ConnectionRefusedError:
                    assert not waits, "it stopped listening"
                    continue
                waits.append(time.perf_counter() - asked)
                if status_of(port, "/readyz") == 200:
                    later = f"the {len(waits) - 1} later checks within {1000 * max(waits[1:], default=0):.0f} ms"
                    return (
                        f"in {time.perf_counter() - start:.1f} s. /healthz answered after {waits[0]:.1f} s, and {later}"
                    )
        finally:
            process.terminate()
    raise AssertionError("the upgrade failed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path, help="the earlier release's binary")
    parser.add_argument("binary", type=Path, help="this version's binary")
    parser.add_argument("--records", type=int, default=10_000, help="evaluations, over 2,000")
    parser.add_argument("--keep", type=Path, help="a folder in which the filled database is kept for the next run")
    arguments = parser.parse_args()
    earlier, binary = arguments.earlier.resolve(), arguments.binary.resolve()

    with scratch_folder() as scratch:
        source, original = filled(earlier, arguments.keep or scratch, arguments.records), scratch / "original"
        with on_a_copy(earlier, source, original, arguments.records) as before:
            tables = tables_of(before)
            if "bill_lines" in tables:
                add_bills_asks_and_rules(before)
            checkpoint = scratch / "checkpoint.txt"
            checkpoint.write_bytes(before.page("auditor", "/audit/checkpoint"))
            head = before.sql("SELECT seq FROM log_head")
            history = fingerprint(before, tables, head)

        for way in ("whole", "killed"):
            folder = scratch / way
            run("cp", "--archive", original, folder)
            if way == "killed":
                print(f"Killed at “{kill_midway(binary, folder)}”.")
            print(f"Upgraded {arguments.records:,} evaluations {upgrade(binary, folder)}.")
            after = Instance(binary, folder, arguments.records)
            try:
                assert fingerprint(after, tables, head) == history, "the history has changed"
                print(f"The {int(head):,} events, their versions and the bills have the same bytes.")
                print(after.command("verify", "--database", "--checkpoint", str(checkpoint)))
            finally:
                after.stop()
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
