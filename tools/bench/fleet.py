#!/usr/bin/env python3
"""Three years of three providers' bills, against a tenth of the machines and matches and against a flat table."""

import argparse
import random
import re
import time
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from figure import Figure, print_table
from fleet_bills import Month, length_of, months
from instance import Instance, filled, on_a_copy, run, scratch_folder
from timing import in_turns, timed

PROVIDERS = ("Provider A", "Provider B", "Provider C")
MONTHS = 36
MACHINES = 3_000
MATCHES = 500
RECORDS = 1_000
RENTALS_OF_A_PROVIDER = 5
ROUNDS = 15
BILL_TABLES = "'bill_lines', 'spend_sums', 'spend_sources', 'events'"


def firsts_of_months() -> list[date]:
    """Up to the last one that is over."""
    firsts = [datetime.now(UTC).date().replace(day=1)]
    for _ in range(MONTHS):
        firsts.insert(0, (firsts[0] - timedelta(days=1)).replace(day=1))
    return firsts[:-1]


def rentals_of(app: Instance, provider: int) -> dict[date, list[str]]:
    """For each month, the provider's share of the rentals that began nearest to its tenth day."""
    nearest = f"""SELECT number FROM approved_rows ORDER BY abs(first_day - (date '{{}}' + 9)), number
                  LIMIT {RENTALS_OF_A_PROVIDER} OFFSET {provider * RENTALS_OF_A_PROVIDER}"""
    return {first: app.sql(nearest.format(first)).split() for first in firsts_of_months()}


def load(app: Instance, machines: int, matches: int) -> Iterator[object]:
    """Posts the bills and the matches, and copies the charges to a flat table. Gives matches that could follow."""
    chance, total = random.Random(1), 0.0
    untagged: dict[str, str] = {}
    app.sql("CREATE UNLOGGED TABLE flat (provider text, account text, what text, tag text, day date, cost numeric)")
    for at, provider in enumerate(PROVIDERS):
        rentals = rentals_of(app, at)
        for month in months(provider, machines, rentals):
            app.post_bill(month.export("4711"))
            untagged |= {it.resource: chance.choice(rentals[month.first]) for it in month.machines if not it.record}
            total += copy_to_flat(app, month)
    # A machine is matched to a rental of the last month in which it ran.
    chosen = chance.sample(sorted(untagged), matches + ROUNDS)
    bodies = [{"evaluation": f"RG-{untagged[it]}", "selector": {"by": "resource", "id": it}} for it in chosen]
    for body in bodies[:matches]:
        app.api("matches", body)
    (sums,) = app.api("spend")["totals"]
    assert abs(float(sums["covered"]) + float(sums["uncovered"]) - total) < 1, f"{sums} is not the bills' {total}"
    app.settle()
    app.sql("VACUUM ANALYZE")
    return iter(bodies[matches:])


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
    bill, record = app.api("bills")["items"][0]["id"], rentals_of(app, 0)[firsts[-1]][0]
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
        "`GET /approval`": (partial(app.ask_for_approval, record), False),
    }


def flat_seconds(app: Instance, first: date) -> float:
    summing = f"SELECT sum(cost) FROM flat WHERE day >= '{first}' GROUP BY provider, account, what, tag"
    whole, connecting = in_turns([partial(app.sql, summing), partial(app.sql, "SELECT 1")], 3)
    return whole - connecting


def reading(app: Instance, tenth: Instance) -> Iterator[Figure]:
    flat = {False: flat_seconds(app, firsts_of_months()[0]), True: flat_seconds(app, firsts_of_months()[-3])}
    # A new process, so that its peak is that of reading.
    app.stop()
    app.start()
    for (work, (large, is_quarter)), (small, _) in zip(requests(app).items(), requests(tenth).values(), strict=True):
        ours, theirs = in_turns([large, small], ROUNDS)
        ratios = f"{ours / theirs:.1f}× a tenth, {ours / flat[is_quarter]:.2f}× a flat table"
        yield Figure(f"{work}, with three years of bills", f"{ours * 1000:.0f} ms ({ratios})")
    yield Figure("Memory, through those", f"{app.megabytes('VmHWM'):.0f} MB")


def matching(apps: list[Instance], matches: list[Iterator[object]]) -> Figure:
    def match(app: Instance, body: object) -> float:
        seconds = timed(partial(app.api, "matches", body))
        app.settle()
        return seconds

    times = [
        [match(app, body) for app, body in zip(apps, bodies, strict=True)] for bodies in zip(*matches, strict=True)
    ]
    ours, theirs = map(median, zip(*times, strict=True))
    return Figure("Adding a match", f"{ours * 1000:.0f} ms ({ours / theirs:.1f}× a tenth)")


def mail_delay(app: Instance) -> float:
    """Messages are queued when their cursor passes their event."""
    app.api("evaluations", {"title": "Made up"})

    def wait() -> None:
        while app.sql("SELECT announced.seq < log_head.seq FROM announced, log_head") == "t":
            time.sleep(0.05)

    return timed(wait)


def posting(app: Instance, year: list[Month]) -> Iterator[Figure]:
    def size() -> int:
        return int(app.sql(f"SELECT sum(pg_total_relation_size(name)) FROM unnest(ARRAY[{BILL_TABLES}]) name"))

    before, delays = size(), []
    for month in year:
        app.post_bill(month.export("monthly"))
    monthly = size() - before
    for month in year:
        for day in range(1, length_of(month.first) + 1):
            app.post_bill(month.export("nightly", day))
        delays.append(mail_delay(app))
    nightly = size() - before - monthly
    text = f"{nightly / 1e6:.0f} MB ({nightly / monthly:.1f}× {monthly / 1e6:.0f} MB)"
    yield Figure("A year of nightly posts on disk, against twelve monthly ones", text)
    yield Figure("The longest wait until messages were queued, just after one of those", f"{max(delays):.1f} s")


def figures(binary: Path, source: Path, scratch: Path, machines: int) -> Iterator[Figure]:
    """`source` is a filled data folder, which is copied."""
    with (
        on_a_copy(binary, source, scratch / "fleet", RECORDS) as app,
        on_a_copy(binary, source, scratch / "tenth-of-a-fleet", RECORDS) as tenth,
    ):
        matches = [load(app, machines, MATCHES), load(tenth, machines // 10, MATCHES // 10)]
        yield from reading(app, tenth)
        yield matching([app, tenth], matches)
        yield from posting(app, list(months(PROVIDERS[0], machines, rentals_of(app, 0)))[-12:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build")
    parser.add_argument("--machines", type=int, default=MACHINES, help="of each provider in each month")
    parser.add_argument("--keep", type=Path, help="a folder in which the filled database is kept for the next run")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    with scratch_folder() as scratch:
        source = filled(binary, arguments.keep or scratch, RECORDS)
        print_table(figures(binary, source, scratch, arguments.machines))


if __name__ == "__main__":
    main()
