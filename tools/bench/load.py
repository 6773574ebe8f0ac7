"""Load on the app, from wrk."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from instance import Instance, run

CLIENTS = 16
SECONDS = 2

REPORT = """
function done(summary, latency)
  print("figures", summary.requests * 1e6 / summary.duration, latency:percentile(50), latency:percentile(99), summary.errors.status)
end
"""


@dataclass
class Load:
    per_second: float
    median_ms: float
    slowest_percent_ms: float


def wrk(app: Instance, role: str, path: str, clients: int = CLIENTS, script: str = "", seconds: int = SECONDS) -> Load:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as file:
        Path(file.name).write_text(script + REPORT)
        threads = clients if script else 1
        flags = [f"-t{threads}", f"-c{clients}", f"-d{seconds}s", "--timeout", "30s", "-s", file.name]
        said = run("wrk", *flags, "-H", f"Cookie: {app.cookies[role]}", f"http://{app.host}{path}")
    rate, median, slowest, errors = map(float, said.split("figures")[1].split())
    assert errors == 0, f"{errors} requests to {path} failed"
    return Load(rate, median / 1000, slowest / 1000)
