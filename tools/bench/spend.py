"""A large bill against `zcat | awk`, and a quarter's reports against a record page."""

import gzip
import json
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from statistics import median

from figure import Figure
from instance import Instance, run, seconds
from timing import timed

HEADINGS = (
    "ProviderName,BillingAccountId,BillingAccountName,BillingPeriodStart,BillingPeriodEnd,ChargePeriodStart,"
    "ChargePeriodEnd,ChargeCategory,ChargeClass,ChargeDescription,ConsumedQuantity,ConsumedUnit,BilledCost,"
    "EffectiveCost,BillingCurrency,PricingCategory,RegionId,ServiceCategory,ServiceName,SubAccountId,SubAccountName,"
    "ResourceId,Tags\n"
)
COST_COLUMN = HEADINGS.split(",").index("EffectiveCost") + 1
DAYS = 90
HOURS = DAYS * 24
# One machine in this many has GPUs.
GPU_SHARE = 5


def write_bill(file: Path, lines: int, first_day: date, numbers: list[str]) -> int:
    """An hourly, made-up export. Most GPU machines are tagged with one of these records. Gives their cost."""
    machines = -(-lines // HOURS)
    gpu_cost = 0
    with gzip.open(file, "wt", compresslevel=1) as out:
        out.write(HEADINGS)
        for line in range(lines):
            hour, machine = divmod(line, machines)
            start = datetime.combine(first_day, datetime.min.time()) + timedelta(hours=hour)
            month = start.replace(day=1, hour=0)
            times = (month, (month + timedelta(days=32)).replace(day=1), start, start + timedelta(hours=1))
            has_gpus = machine % GPU_SHARE == 0
            kind, cost = ("p5.48xlarge", 55) if has_gpus else ("m7i.2xlarge", 1)
            gpu_cost += cost if has_gpus else 0
            tags = {"team": f"team{machine % 7}"}
            if has_gpus and machine % 4:
                tags["rentgate"] = f"rg-{numbers[machine % len(numbers)]}"
            quoted_tags = json.dumps(tags).replace('"', '""')
            out.write(
                f"Provider A,4711,Made up,{','.join(f'{moment.isoformat()}Z' for moment in times)},Usage,,"
                f"On Demand Linux {kind} Instance Hour,1,Hours,{cost}.00,{cost}.00,USD,Standard,region-1,Compute,"
                f'Machines,{machine % 20},Account {machine % 20},i-{machine:017x},"{quoted_tags}"\n'
            )
    return gpu_cost


def page_seconds(app: Instance, role: str, path: str, rounds: int) -> float:
    return median(timed(lambda: app.page(role, path)) for _ in range(rounds))


def figures(app: Instance, scratch: Path, lines: int = 1_000_000) -> Iterator[Figure]:
    last_day = datetime.now(UTC).date() - timedelta(days=1)
    first_day = last_day - timedelta(days=DAYS - 1)
    period = f"from={first_day}&to={last_day}"
    # Only the filled records, so that the figures do not depend on what was measured before.
    running = f"last_day >= '{first_day}' AND number <= {app.records}"
    numbers = app.sql(f"SELECT DISTINCT number FROM approved_rows WHERE {running} ORDER BY 1 LIMIT 500").split()
    file = scratch / "bill.csv.gz"
    gpu_cost = write_bill(file, lines, first_day, numbers)

    # A new process, so that its peak is this bill's.
    app.stop()
    app.start()
    app.settle()
    theirs = seconds("sh", "-c", f"zcat {file} | awk -F, '{{ sum += ${COST_COLUMN} }} END {{ print sum }}'")
    post = ["--header", f"Authorization: Bearer {app.token}", "--data-binary", f"@{file}"]
    ours = timed(lambda: run("curl", "--fail", "--silent", *post, f"{app.host}/api/v1/bills?name={file.name}"))
    yield Figure.times(f"A bill of {lines:,} lines, against `zcat \\| awk`", ours, theirs)
    app.settle()
    yield Figure("Memory, through that bill", f"{app.megabytes('VmHWM'):.0f} MB")
    (total,) = app.api(f"spend?{period}")["totals"]
    assert float(total["covered"]) + float(total["uncovered"]) == gpu_cost, f"{total} is not the bill's {gpu_cost}"

    record = page_seconds(app, "lead", f"/evaluations/{app.records // 2}", rounds=101)
    for work, path in [("exceptions", "/audit/exceptions"), ("rentals and spend", "/audit/spend")]:
        ours = page_seconds(app, "auditor", f"{path}?{period}", rounds=5)
        text = f"{ours * 1000:.0f} ms ({ours / record:.0f}× {record * 1000:.1f} ms)"
        yield Figure(f"A quarter's {work}, against a record page", text)
