"""Saving and approving, beside an earlier binary."""

from collections.abc import Iterator

from figure import Figure
from instance import Instance
from load import CLIENTS, wrk

SECONDS = 5
APPROVALS_EACH = 60

# Each client saves one field of its own draft, and follows that draft's version.
SAVING = """
local count = 0
function setup(thread) thread:set("number", %d + count); count = count + 1 end
local version = 1
function request()
  local body = "version=" .. version .. "&row.row0.exit:stored_at=folder" .. version
  return wrk.format("POST", "/evaluations/" .. number .. "/edit/row.row0.exit", nil, body)
end
function response(status) if status == 303 then version = version + 1 end end
"""

# Each client approves its own run of records, and then stops.
APPROVING = """
local count, each, approved = 0, %d, 0
function setup(thread) thread:set("first", %d + count * each); count = count + 1 end
function request() return wrk.format("POST", "/evaluations/" .. first + approved .. "/approve", nil, "version=1") end
function response() approved = approved + 1; if approved == each then wrk.thread:stop() end end
"""


def figures(apps: list[Instance]) -> Iterator[Figure]:
    yield Figure.rates("Saving an item, a second", *map(saving, apps))
    yield Figure.rates("Approving, a second", *map(approving, apps))


def saving(app: Instance) -> float:
    first = app.drafts(CLIENTS)
    app.settle()
    return wrk(app, "lead", "/", script=SAVING % first, seconds=SECONDS).per_second


def approving(app: Instance) -> float:
    first = app.drafts(CLIENTS * APPROVALS_EACH, submitted=True)
    app.settle()
    wrk(app, "reviewer", "/", script=APPROVING % (APPROVALS_EACH, first), seconds=SECONDS)
    # The clients stop early, so the rate is read off the log.
    rate = app.sql(
        f"""SELECT count(*) / extract(epoch FROM max(at) - min(at)) FROM events JOIN evaluations ON id = evaluation_id
            WHERE number >= {first} AND action = 'approved'"""
    )
    return float(rate)
