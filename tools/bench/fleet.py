#!/usr/bin/env python3
"""Three years of three providers' bills, against a tenth of the machines and matches and against a flat table."""

import argparse
import http.client
import random
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from figure import Figure
from fleet_bills import Month, length_of, months
from instance import Instance, filled, run

PROVIDERS = ("Provider A", "Provider B", "Provider C")
MONTHS = 36
MACHINES = 3_000
MATCHES = 500
RECORDS = 1_000
BILL_TABLES = "'bill_lines', 'spend_sums', 'spend_sources', 'events'"


def timed(work: Callable[[], object], rounds: int = 1) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def post(app: Instance, export: bytes) -> None:
    connection = http.client.HTTPConnection(app.host)
    connection.request("POST", "/api/v1/bills?name=bill.csv.gz", export, {"Authorization": f"Bearer {app.token}"})
    response = connection.getresponse()
    assert response.status == 201, response.read()


def ask(app: Instance, path: str) -> None:
    """A no is an answer too."""
    connection = http.client.HTTPConnection(app.host)
    connection.request("GET", f"/api/v1/{path}", headers={"Authorization": f"Bearer {app.token}"})
    assert connection.getresponse().status in (200, 409)


def firsts_of_months() -> list[date]:
    """Up to the last one that is over."""
    firsts = [datetime.now(UTC).date().replace(day=1)]
    for _ in range(MONTHS):
        firsts.insert(0, (firsts[0] - timedelta(days=1)).replace(day=1))
    return firsts[:-1]


def approved_records(app: Instance) -> list[str]:
    return app.sql("SELECT DISTINCT number FROM approved_rows ORDER BY 1 LIMIT 180").split()


def load(app: Instance, machines: int, matches: int) -> float:
    """Posts the bills and the matches, and copies the charges to a flat table. Gives the median time of a match."""
    records, total = approved_records(app), 0.0
    untagged: set[str] = set()
    app.sql("CREATE UNLOGGED TABLE flat (provider text, account text, what text, tag text, day date, cost numeric)")
    for at, provider in enumerate(PROVIDERS):
        for month in months(provider, firsts_of_months(), machines, records[at :: len(PROVIDERS)]):
            post(app, month.export("4711"))
            untagged |= {machine.resource for machine in month.machines if not machine.record}
            total += copy_to_flat(app, month)
    chance, times = random.Random(1), []
    for resource in chance.sample(sorted(untagged), matches):
        match = {"evaluation": f"RG-{chance.choice(records)}", "selector": {"by": "resource", "id": resource}}
        times.append(timed(partial(app.api, "matches", match)))
    (sums,) = app.api("spend")["totals"]
    assert abs(float(sums["covered"]) + float(sums["uncovered"]) - total) < 1, f"{sums} is not the bills' {total}"
    app.settle()
    app.sql("VACUUM ANALYZE")
    return median(times)


def copy_to_flat(app: Instance, month: Month) -> float:
    charges = list(month.charges())
    rows = (
        f"{month.provider},{it.sub_account},{it.description},{it.record},{day},{cost}\n" for it, day, _, cost in charges
    )
    run("psql", app.database, "-Xqc", "COPY flat FROM STDIN (FORMAT csv)", given="".join(rows))
    return sum(cost for *_, cost in charges)


def requests(app: Instance) -> dict[str, tuple[Callable[[], object], bool]]:
    """Each with whether it is for a quarter."""
    firsts = firsts_of_months()
    quarter = f"from={firsts[-3]}&to={firsts[-1].replace(day=length_of(firsts[-1]))}"
    overview = app.page("lead", "/spend").decode()
    untagged = next(item for item in overview.split("<li") if "No record" in item and "/spend/lines/" in item)
    line = re.findall(r"/spend/lines/\w+", untagged)[0]
    bill, record = app.api("bills")["items"][0]["id"], approved_records(app)[0]
    return {
        "Spend": (partial(app.page, "lead", "/spend"), False),
        "A quarter's Spend": (partial(app.page, "lead", f"/spend?{quarter}"), True),
        "The page that matches a line": (partial(app.page, "lead", line), False),
        "The list of bills": (partial(app.page, "lead", "/spend/bills"), False),
        "One bill": (partial(app.page, "lead", f"/spend/bills/{bill}"), False),
        "The list of matches": (partial(app.page, "lead", "/spend/matches"), False),
        "A Rental tab": (partial(app.page, "lead", f"/evaluations/{record}/rental"), False),
        "A quarter's exceptions": (partial(app.page, "auditor", f"/audit/exceptions?{quarter}"), True),
        "A quarter's rentals and spend": (partial(app.page, "auditor", f"/audit/spend?{quarter}"), True),
        "`GET /spend`": (partial(app.api, "spend"), False),
        "`GET /evaluations/{id}/spend`": (partial(app.api, f"evaluations/RG-{record}/spend"), False),
        "`GET /approval`": (partial(ask, app, f"approval?record=RG-{record}"), False),
    }


def flat_seconds(app: Instance, first: date) -> float:
    summing = f"SELECT sum(cost) FROM flat WHERE day >= '{first}' GROUP BY provider, account, what, tag"
    return timed(partial(app.sql, summing), 3) - timed(partial(app.sql, "SELECT 1"), 3)


def reading(app: Instance, tenth: Instance) -> Iterator[Figure]:
    flat = {False: flat_seconds(app, firsts_of_months()[0]), True: flat_seconds(app, firsts_of_months()[-3])}
    # A new process, so that its peak is that of reading.
    app.stop()
    app.start()
    for (work, (large, is_quarter)), (small, _) in zip(requests(app).items(), requests(tenth).values(), strict=True):
        ours, theirs = timed(large, 7), timed(small, 7)
        ratios = f"{ours / theirs:.1f}× a tenth, {ours / flat[is_quarter]:.2f}× a flat table"
        yield Figure(f"{work}, with three years of bills", f"{ours * 1000:.0f} ms ({ratios})")
    yield Figure("Memory, through those", f"{app.megabytes('VmHWM'):.0f} MB")


def mail_delay(app: Instance, month: Month) -> Figure:
    """Messages are queued when their cursor passes their event, which here follows a bill at once."""
    post(app, month.export("another"))
    app.api("evaluations", {"title": "Made up"})

    def wait() -> None:
        while app.sql("SELECT announced.seq < log_head.seq FROM announced, log_head") == "t":
            time.sleep(0.05)

    return Figure("Until messages are queued, while flags are worked out", f"{timed(wait):.1f} s")


def disk(app: Instance, year: list[Month]) -> Figure:
    def size() -> int:
        return int(app.sql(f"SELECT sum(pg_total_relation_size(name)) FROM unnest(ARRAY[{BILL_TABLES}]) name"))

    before = size()
    for month in year:
        post(app, month.export("monthly"))
    monthly = size() - before
    for month in year:
        for day in range(1, length_of(month.first) + 1):
            post(app, month.export("nightly", day))
    nightly = size() - before - monthly
    text = f"{nightly / 1e6:.0f} MB ({nightly / monthly:.1f}× {monthly / 1e6:.0f} MB)"
    return Figure("A year of nightly posts on disk, against twelve monthly ones", text)


def figures(binary: Path, source: Path, scratch: Path, machines: int = MACHINES) -> Iterator[Figure]:
    """`source` is a filled data folder, which is copied."""
    with ExitStack() as stack:
        apps = []
        for name in ("fleet", "tenth-of-a-fleet"):
            run("cp", "--archive", source, scratch / name)
            apps.append(Instance(binary, scratch / name, RECORDS))
            stack.callback(apps[-1].stop)
        app, tenth = apps
        matching = load(app, machines, MATCHES), load(tenth, machines // 10, MATCHES // 10)
        yield from reading(app, tenth)
        yield Figure("Adding a match", f"{matching[0] * 1000:.0f} ms ({matching[0] / matching[1]:.1f}× a tenth)")
        year = list(months(PROVIDERS[0], firsts_of_months()[-12:], machines, approved_records(app)))
        yield mail_delay(app, year[-1])
        yield disk(tenth, year)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build")
    parser.add_argument("--machines", type=int, default=MACHINES, help="of each provider in each month")
    parser.add_argument("--keep", type=Path, help="a folder in which the filled database is kept for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, binary = Path(folder), arguments.binary.resolve()
        # As root, Postgres runs as another user, who must reach its folder.
        scratch.chmod(0o755)
        source = filled(binary, arguments.keep or scratch, RECORDS)
        print("| Work | Result |\n|---|---|")
        for figure in figures(binary, source, scratch, arguments.machines):
            print(f"| {figure.work} | {figure.text} |", flush=True)


if __name__ == "__main__":
    main()
