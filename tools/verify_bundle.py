#!/usr/bin/env python3
"""Checks a rentgate audit bundle by docs/audit-bundle.md, with no code of rentgate's.

Needs the package `cryptography`. Exits with 0 if the bundle is verified, 1 if it is not, and 2 for unusable input.
"""

import argparse
import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from zipfile import ZipFile

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

LIMIT = 256 * 2**20
HEX = "[0-9a-f]{64}"
TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{6}Z"
SIGNED = f"rentgate checkpoint 1\nevents ([1-9][0-9]*)\nhash ({HEX})\ntime ({TIME})\nkey ({HEX})\n"
ENVELOPE = ["seq", "at", "action", "evaluation_id", "body_sha256", "hash", "actor"]
REQUIRED = {"checkpoint.txt", "events.jsonl", "versions.jsonl", "register.csv"}
FORMATS = ("rentgate bundle 1", "rentgate bundle 2")
OF_AN_ERASURE = ("erased", "rewritten")


class Fault(Exception):
    """The first thing that is wrong."""


class Checkpoint(NamedTuple):
    events: int
    hash: str
    time: str
    key: str


def need(condition: object, fault: str) -> None:
    if not condition:
        raise Fault(fault)


@dataclass
class Erasure:
    seq: int
    words: str
    events: list[int] = field(default_factory=list)


@dataclass
class Erasures:
    """Follows the events, and holds each body to its envelope or to the last erasure that names it."""

    listed: list[Erasure] = field(default_factory=list)
    # The hash of each body that differs from its envelope, and the hash that each named event should have.
    differing: dict[int, str] = field(default_factory=dict)
    named: dict[int, str] = field(default_factory=dict)
    withheld: set[int] = field(default_factory=set)
    last_action: str = ""

    def follow(self, event: Any, raw: bytes, body: Any) -> None:
        seq, action = event["seq"], event["action"]
        if body is None:
            self.withheld.add(seq)
        elif sha256(raw) != event["body_sha256"]:
            need(action != "rewritten", f"the body of event {seq} does not match its hash")
            self.differing[seq] = sha256(raw)
        if action == "erased":
            actor, details = body["actor"], body["details"]
            who = f"{actor['name']} ({actor['email']})" if actor else "the command line"
            self.listed.append(Erasure(seq, f"{event['at']}: a {details['kind']}, by {who}: {details['reason']}"))
        elif action == "rewritten":
            need(self.last_action in OF_AN_ERASURE, f"event {seq} follows no erasure")
            for number, digest in body["details"]["events"].items():
                need(1 <= int(number) < self.listed[-1].seq, f"event {seq} names one that is not before its erasure")
                self.named[int(number)] = digest
                self.listed[-1].events.append(int(number))
        self.last_action = action

    def finish(self) -> None:
        for seq in sorted((self.differing.keys() | self.named.keys()) - self.withheld):
            is_as_named = seq in self.differing and self.differing[seq] == self.named.get(seq)
            need(is_as_named, f"the body of event {seq} does not match its hash")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Readers disagree on which of two members of one name counts.
    need(len(dict(pairs)) == len(pairs), "a JSON object repeats a member")
    return dict(pairs)


def parse(data: bytes) -> Any:
    return json.loads(data.decode(), object_pairs_hook=unique)


def read(bundle: ZipFile, name: str, limit: int) -> bytes:
    with bundle.open(name) as file:
        data = file.read(limit)
    need(len(data) < limit, f"{name} is too large")
    return data


def lines(bundle: ZipFile, name: str) -> Iterator[bytes]:
    with bundle.open(name) as file:
        while line := file.readline(LIMIT):
            need(len(line) < LIMIT and line.endswith(b"}\n"), f"{name} has a line that is too long or badly ended")
            yield line


def split(line: bytes, last: str) -> tuple[Any, bytes]:
    """Returns the leading members, and the last one's bytes, which are hashed as they are."""
    head, found, tail = line.partition(f',"{last}":'.encode())
    need(found, f"a line has no {last}")
    return parse(head + b"}"), tail[:-2]


def check_signature(key: str, signature: str, data: bytes, name: str) -> None:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), data)
    except InvalidSignature:
        raise Fault(f"the signature of {name} is wrong") from None


def checkpoint(data: bytes, name: str) -> Checkpoint:
    match = re.fullmatch(f"({SIGNED})signature ({HEX}{HEX})\n", data.decode(errors="replace"))
    if not match:
        raise Fault(f"{name} is not a checkpoint")
    signed, events, digest, time, key, signature = match.groups()
    check_signature(key, signature, signed.encode(), name)
    return Checkpoint(int(events), digest, time, key)


def check_manifest(bundle: ZipFile, keys: list[str]) -> Any:
    names = [name for name in bundle.namelist() if not name.endswith("/")]
    need(len(set(names)) == len(names), "two files have the same name")
    data, signature = read(bundle, "manifest.json", LIMIT), read(bundle, "manifest.sig", 1024).decode()
    manifest = parse(data)
    key, files = manifest["key"], manifest["files"]
    need(manifest["format"] in FORMATS, "the format is unknown")
    need(re.fullmatch(HEX, key) and re.fullmatch(f"{HEX}{HEX}\n", signature), "the key or signature is malformed")
    check_signature(key, signature.strip(), data, "manifest.json")
    need(not keys or key in keys, f"it is signed by {key}, which is not a key you gave")
    need(REQUIRED <= set(files), "the manifest omits a required file")
    odd = sorted(set(names) ^ {*files, "manifest.json", "manifest.sig"})
    need(not odd, f"files are missing or not listed in the manifest: {odd}")
    for name, expected in files.items():
        digest = hashlib.sha256()
        with bundle.open(name) as file:
            while chunk := file.read(2**16):
                digest.update(chunk)
        need(digest.hexdigest() == expected, f"{name!r} does not match its hash in the manifest")
    return manifest


def chain(bundle: ZipFile, scope: set[str] | None, erasures: Erasures) -> Iterator[tuple[Any, Any]]:
    """Yields each event's envelope and body, once they are checked."""
    previous, time = "0" * 64, ""
    for seq, line in enumerate(lines(bundle, "events.jsonl"), 1):
        event, raw = split(line, "body")
        need(list(event) == ENVELOPE, f"event {seq} has the wrong members")
        bare = re.sub(rb'"(?:[^"\\]|\\.)*"', b"", line.partition(b',"actor":')[0])
        need(not re.search(rb"\s", bare), f"event {seq} has space between its members")
        need(type(event["seq"]) is int and event["seq"] == seq, f"event {seq} is missing or out of order")
        need(re.fullmatch(TIME, event["at"]) and datetime.fromisoformat(event["at"]), f"event {seq} has a bad time")
        need(event["at"] >= time, f"time runs backwards at event {seq}")
        record = event["evaluation_id"]
        fields = [str(seq), event["at"], event["action"], record or "", event["body_sha256"], previous]
        text = "\n".join(["rentgate event 1", *fields, ""])
        # A line feed in a field, or an empty id, would let two envelopes share a hash.
        well_formed = text.count("\n") == 7 and (record is None or record) and re.fullmatch(HEX, event["body_sha256"])
        need(well_formed, f"event {seq} has a malformed envelope")
        need(sha256(text.encode()) == event["hash"], f"the chain breaks at event {seq}")
        in_scope = scope is None or record in scope or event["action"] in OF_AN_ERASURE
        need((raw != b"null") == in_scope, f"event {seq} has a body out of scope, or none in scope")
        body = parse(raw)
        erasures.follow(event, raw, body)
        need(event["actor"] == (body["actor"] if in_scope else None), f"the actor of event {seq} is not its body's")
        previous, time = event["hash"], event["at"]
        yield event, body


def bill_files(delivery: Any) -> Iterator[tuple[str, str]]:
    """Yields what the name of each of a delivery's files starts with, and its hash."""
    for bill in delivery["bills"]:
        yield f"bills/{bill['id']}.jsonl", bill["lines_sha256"]
        if bill["origin"]["kind"] == "invoice":
            yield f"bills/{delivery['file']['id']}-", delivery["file"]["sha256"]


def check_bills(bills: dict[str, str], listed: dict[str, str]) -> None:
    files = {name: digest for name, digest in listed.items() if name.startswith("bills/")}
    for opening, digest in bills.items():
        found = [name for name in files if name.startswith(opening)]
        need(len(found) == 1 and files.pop(found[0]) == digest, f"the bill {opening!r} is missing or was changed")
    need(not files, f"no event added {sorted(files)}")


def verify(bundle: ZipFile, keys: list[str], earlier: list[Checkpoint]) -> tuple[Checkpoint, list[Erasure]]:
    manifest = check_manifest(bundle, keys)
    own = checkpoint(read(bundle, "checkpoint.txt", 1024), "checkpoint.txt")
    ids = None if manifest["scope"] == "everything" else manifest["scope"]["records"]
    need(manifest["scope"] == "everything" or isinstance(ids, list), "the scope is malformed")
    versions = lines(bundle, "versions.jsonl")
    counts = Counter(events=0, bodies=0, records=0, versions=0, evidence_files=0)
    created: list[str] = []
    submitted: set[tuple[str, int]] = set()
    evidence: dict[str, str] = {}
    bills: dict[str, str] = {}
    erased: set[str] = set()
    erasures = Erasures()
    last = None
    for event, body in chain(bundle, None if ids is None else set(ids), erasures):
        seq, action, record = event["seq"], event["action"], event["evaluation_id"]
        last = Checkpoint(seq, event["hash"], event["at"], manifest["key"])
        need(all(kept.hash == last.hash for kept in earlier if kept.events == seq), f"event {seq} is not the one kept")
        counts.update(events=1, bodies=int(body is not None))
        if body is None:
            continue
        if action == "created":
            created.append(record)
        elif action == "submitted":
            line = next(versions, b"")
            need(line, f"the version of event {seq} is missing")
            head, content = split(line, "content")
            expected = {"seq": seq, "evaluation_id": record, "version": body["record"]["version"]}
            same = head == expected and sha256(content) == body["record"]["content_sha256"]
            need(same, f"the version of event {seq} is not the one submitted")
            submitted.add((record, head["version"]))
            counts.update(versions=1)
        elif action in ("approved", "declined"):
            need((record, body["details"]["version"]) in submitted, f"event {seq} decides a version never submitted")
        elif action == "evidence_attached":
            evidence[body["details"]["file"]["id"]] = body["details"]["file"]["sha256"]
        elif action == "evidence_removed":
            need(evidence.pop(body["details"]["file"]["id"], None), f"event {seq} removes a file that is not attached")
        elif action == "bills_added":
            bills.update(bill_files(body["details"]))
        elif action == "erased":
            for file_id in body["details"]["files"]:
                erased.add(file_id)
                bills.pop(f"bills/{file_id}-", None)
    erasures.finish()
    need(manifest["format"] == FORMATS[bool(erasures.listed)], "the format is not that of this history")
    check_bills(bills, manifest["files"])
    need(own == last, "checkpoint.txt does not name the last event and the manifest's key")
    need(all(kept.events <= own.events for kept in earlier), "the history ends before a checkpoint that you kept")
    need(next(versions, None) is None, "versions.jsonl has a version that no event submitted")
    need(ids is None or sorted(ids) == sorted(set(ids)) == sorted(created), "the scope is not the records created")
    files = {name: digest for name, digest in manifest["files"].items() if name.startswith("evidence/")}
    counts.update(records=len(created), evidence_files=len(files))
    for file_id, digest in evidence.items():
        if file_id in erased:
            continue
        found = [name for name in files if name.startswith(f"evidence/{file_id}-")]
        need(len(found) == 1 and files.pop(found[0]) == digest, f"evidence {file_id!r} is missing or was changed")
    need(not files, f"no event attached {sorted(files)}")
    need(manifest["counts"] == dict(counts), f"the manifest's counts are not those found: {dict(counts)}")
    return own, erasures.listed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle")
    parser.add_argument("--key", action="append", default=[], type=str.lower, metavar="HEX", help="a key to trust")
    parser.add_argument("--checkpoint", action="append", default=[], metavar="FILE", help="a checkpoint you kept")
    args = parser.parse_args()
    try:
        need(all(re.fullmatch(HEX, key) for key in args.key), "a key is 64 hexadecimal digits")
        earlier = []
        for path in args.checkpoint:
            with open(path, "rb") as file:
                earlier.append(checkpoint(file.read(1024), path))
        bundle = ZipFile(args.bundle)
    except Exception as error:  # noqa: BLE001 - a damaged ZIP directory fails in many ways.
        print(f"Unusable input: {error}", file=sys.stderr)
        return 2
    try:
        with bundle:
            end, erasures = verify(bundle, args.key, earlier)
    except Exception as error:  # noqa: BLE001 - content of any shape must end in a verdict.
        fault = str(error) if isinstance(error, Fault) else f"malformed content ({type(error).__name__}: {error})"
        print(f"NOT VERIFIED: {fault.encode('ascii', 'backslashreplace').decode()}.")
        return 1
    report = f"Verified: {end.events} events.\nLast hash: {end.hash}\nSigning key: {end.key}\n"
    for erasure in erasures:
        changed = ", ".join(map(str, sorted(erasure.events))) or "none"
        words = erasure.words.encode("unicode_escape").decode()
        report += f"Erased in event {erasure.seq}, {words}\n  Events that it changed: {changed}\n"
    if not args.key:
        report += "No --key was given, so this alone proves no origin: anyone can make a key and sign a bundle.\n"
    sys.stdout.write(report)
    return 0


if __name__ == "__main__":
    sys.exit(main())
