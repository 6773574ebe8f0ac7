"""A running rentgate on its own durable Postgres, filled with made-up records."""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.parse
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

LONG_SECONDS = 5
# What the background work asks each second, and what a new connection starts with.
NOT_OF_A_REQUEST = r"\b(announced|reminders|outbox|spend_watch|is_mailed)\b|SET jit|BEGIN READ ONLY|\(0, 28\)|ROLLBACK"
PASSWORD = "a benchmark's password"
PEOPLE = {"lead": "rita@example.com", "reviewer": "yuki@example.com", "auditor": "omar@example.com"}
ADMIN = "ines@example.com"


def run(*command: str | Path, given: str | None = None) -> str:
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command[0]} failed: {done.stderr}"
    return done.stdout


def once(*command: str | Path) -> tuple[float, float]:
    """The seconds that a command takes, and the most megabytes that it holds."""
    start = time.perf_counter()
    # A direct child would start with the peak of this process.
    timed = ("time", "--format=%M", *command)
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000


def seconds(*command: str | Path) -> float:
    """The better of two runs, so that both sides of a ratio meet warm caches. A long run gains little from them."""
    first, _ = once(*command)
    return first if first > LONG_SECONDS else min(first, once(*command)[0])


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        # As root, Postgres runs as another user, who must reach its folder.
        Path(name).chmod(0o755)
        yield Path(name)


def filled(binary: Path, store: Path, records: int) -> Path:
    folder = store / str(records)
    if not folder.exists():
        print(f"Filling a database with {records:,} evaluations", file=sys.stderr)
        run(binary, "fill", str(records), "--data-dir", folder.with_suffix(".part"))
        Instance(binary, folder.with_suffix(".part"), records).stop()
        folder.with_suffix(".part").rename(folder)
    return folder


class Instance:
    def __init__(self, binary: Path, folder: Path, records: int) -> None:
        self.binary, self.folder, self.records = binary, folder, records
        self.start()
        self.settle()
        self.sql("VACUUM ANALYZE")
        self.sql("CHECKPOINT")
        self.cookies = {role: self.sign_in(email) for role, email in PEOPLE.items()}
        self.token = self.command("token", "create", PEOPLE["lead"]).strip()

    def command(self, *words: str, given: str | None = None) -> str:
        return run(self.binary, *words, "--data-dir", self.folder, given=given)

    def start(self) -> None:
        command = [str(self.binary), "serve", "--listen", "127.0.0.1:0", "--data-dir", str(self.folder)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert self.process.stdout is not None
        self.host = re.findall(r"http://([\d.:]+)", self.process.stdout.readline())[0]

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def settle(self) -> None:
        """Waits until the background work has caught up with the log."""
        # An earlier release has fewer of these.
        readers = self.sql("SELECT tablename FROM pg_tables WHERE tablename IN ('announced', 'spend_watch')").split()
        positions = ", ".join(f"(SELECT seq FROM {table})" for table in readers)
        behind = f"""SELECT least({positions}) < seq OR EXISTS (SELECT FROM reminders WHERE next_at <= now())
                     FROM log_head"""
        while self.sql(behind) == "t":
            time.sleep(0.5)

    def megabytes(self, figure: str) -> float:
        """VmRSS for now, or VmHWM for the most since the start."""
        return int(re.findall(rf"{figure}:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) / 1000

    @property
    def database(self) -> str:
        return f"host={self.folder / 'postgres'} user=rentgate dbname=postgres"

    def sql(self, statement: str) -> str:
        return run("psql", self.database, "-XAtqc", statement).strip()

    def send(
        self, path: str, headers: dict[str, str], body: str | None = None, method: str = "POST"
    ) -> tuple[dict[str, str], bytes]:
        connection = http.client.HTTPConnection(self.host)
        connection.request("GET" if body is None else method, path, body and body.encode(), headers)
        response = connection.getresponse()
        assert response.status < 400, f"{path} answered {response.status}"
        return dict(response.getheaders()), response.read()

    def page(self, role: str, path: str, form: str | None = None) -> bytes:
        return self.send(path, {"Cookie": self.cookies[role]}, form)[1]

    def sign_in(self, email: str) -> str:
        self.command("user", "recover", email, "--password-stdin", given=PASSWORD)
        headers, _ = self.send("/sign-in", {}, urllib.parse.urlencode({"email": email, "password": PASSWORD}))
        return headers["set-cookie"].split(";")[0]

    def api(self, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        return json.loads(self.send(f"/api/v1/{path}", headers, None if body is None else json.dumps(body))[1])

    def post_bill(self, gzipped: bytes) -> None:
        connection = http.client.HTTPConnection(self.host)
        connection.request("POST", "/api/v1/bills?name=bill.csv.gz", gzipped, {"Authorization": f"Bearer {self.token}"})
        response = connection.getresponse()
        assert response.status == 201, response.read()

    def ask_for_approval(self, number: str) -> None:
        """A no is an answer too, and takes the same work."""
        headers = {"Authorization": f"Bearer {self.token}"}
        connection = http.client.HTTPConnection(self.host)
        connection.request("GET", f"/api/v1/approval?record=RG-{number}", headers=headers)
        assert json.load(connection.getresponse())["evaluations"][0]["rows"]

    def drafts(self, count: int, rows: int = 1, submitted: bool = False) -> int:
        """Adds complete drafts for a rental that starts tomorrow, and gives the number of the first."""
        evaluation = self.api(f"evaluations/RG-{self.records}")["evaluation"]
        row = evaluation["rows"][0]
        row["hours"]["window_start"] = str(datetime.now(UTC).date() + timedelta(days=1))
        evaluation["rows"] = [row | {"id": f"row{at}"} for at in range(rows)]
        first = int(self.sql("SELECT max(number) FROM evaluations")) + 1
        for _ in range(count):
            draft = self.api("evaluations", evaluation)
            if submitted:
                self.api(f"evaluations/{draft['id']}/submit", {"version": 1})
        return first

    def statements(self, role: str, path: str) -> int:
        """How many Postgres logs for one request."""
        self.settle()
        self.sql("ALTER SYSTEM SET log_statement = 'all'")
        self.sql("SELECT pg_reload_conf()")
        time.sleep(0.2)
        log = self.folder / "postgres.log"
        start = log.stat().st_size
        self.page(role, path)
        text = log.read_bytes()[start:].decode()
        self.sql("ALTER SYSTEM RESET log_statement")
        self.sql("SELECT pg_reload_conf()")

        entries = [entry for entry in re.split(r"\n(?!\t)", text) if re.search(r"LOG:  (statement|execute)", entry)]
        return sum(not re.search(NOT_OF_A_REQUEST, entry) for entry in entries)


@contextmanager
def on_a_copy(binary: Path, source: Path, copy: Path, records: int) -> Iterator[Instance]:
    """Leaves the filled data folder as it is, for the next run."""
    run("cp", "--archive", source, copy)
    app = Instance(binary, copy, records)
    try:
        yield app
    finally:
        app.stop()
