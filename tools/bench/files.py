"""Whatever reads everything: reports, exports, bundles, backups and usage files, and the memory that they take."""

import shutil
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from figure import Figure
from instance import Instance, once, seconds


def download(app: Instance, path: str, to: Path) -> float:
    return seconds("curl", "--fail", "--silent", "--cookie", app.cookies["auditor"], "--output", to, app.host + path)


def figures(app: Instance, tenth: Instance, scratch: Path) -> Iterator[Figure]:
    app.stop()
    app.start()
    app.page("lead", "/")
    yield Figure("Memory, idle", f"{app.megabytes('VmRSS'):.0f} MB")

    file, last_year = scratch / "download", datetime.now(UTC).date() - timedelta(days=365)
    for work, path in [
        ("Exceptions of all time", "/audit/exceptions?from=2000-01-01"),
        ("The register as of a year ago, as CSV", f"/audit/export?what=register&format=csv&as_of={last_year}"),
        ("Workbook", "/audit/export?what=workbook"),
    ]:
        yield Figure.times(f"{work}, against a tenth", download(app, path, file), download(tenth, path, file))

    ours = download(app, "/audit/export?what=events&format=csv", file)
    theirs = seconds("psql", app.database, "-Xc", "COPY events TO STDOUT CSV", "-o", file)
    yield Figure.times("All events as CSV, against `COPY`", ours, theirs)
    # The larger one comes last, since it is the one that is verified.
    of_a_tenth = download(tenth, "/audit/bundle", file)
    yield Figure.times("Audit bundle, against a tenth", download(app, "/audit/bundle", file), of_a_tenth)
    yield verifying(app.binary, file, scratch / "unpacked")
    yield Figure("Memory, through those exports", f"{app.megabytes('VmHWM'):.0f} MB")

    file.unlink()
    took, megabytes = once(app.binary, "backup", file, "--data-dir", app.folder)
    yield Figure("`backup`, and its memory", f"{took:.2f} s, {megabytes:.0f} MB")
    verified, _ = once(app.binary, "verify", "--database", "--data-dir", app.folder)
    rebuilt, megabytes = once(app.binary, "rebuild", "--data-dir", app.folder)
    yield Figure.times("`rebuild`, against `verify --database`", rebuilt, verified)
    yield Figure("Memory of `rebuild`", f"{megabytes:.0f} MB")


def verifying(binary: Path, bundle: Path, folder: Path) -> Figure:
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(folder)
    unpacked = [file for file in folder.rglob("*") if file.is_file()]
    ours, theirs = seconds(binary, "verify", bundle), seconds("sha256sum", *unpacked)
    shutil.rmtree(folder)
    return Figure.times("`verify`, against `sha256sum`", ours, theirs)


def usage(binary: Path, scratch: Path) -> Figure:
    jobs, first = scratch / "sacct.txt", datetime(2026, 1, 1, tzinfo=UTC)
    with jobs.open("w") as out:
        out.write("JobID|State|Submit|Start|End|ElapsedRaw|AllocTRES\n")
        for job in range(1_000_000):
            elapsed, start = 60 + job * 7919 % 40_000, first + timedelta(seconds=30 * job)
            times = "|".join(moment.isoformat()[:19] for moment in (start, start, start + timedelta(seconds=elapsed)))
            out.write(f"{job + 1}|COMPLETED|{times}|{elapsed}|billing=8,cpu=8,gres/gpu={1 + job % 8},mem=64G,node=1\n")
    ours, theirs = seconds(binary, "usage", jobs), seconds("awk", "-F|", "{ sum += $6 } END { print sum }", jobs)
    return Figure.times("`usage` on a million `sacct` rows, against `awk`", ours, theirs)
