# SPDX-License-Identifier: GPL-2.0-only
"""The examples that send recordings to a store, against a mock on loopback."""

import collections
import contextlib
import http.server
import os
import socket
import subprocess
import threading
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from jvm_journals import CLOCK, COUNT, JvmJournal
from otlp import read_otlp
from pprof import Pprof
from rig import ENV, PLAIN, ROOT
from series import leaves_in, parts_of

EXAMPLES = ROOT / "user/example"
BOTH = pytest.mark.parametrize("script", ["to-pyroscope", "to-otlp"])
Request = collections.namedtuple("Request", "url content_type body time")
# A status of None closes the connection without an answer.
Answer = collections.namedtuple("Answer", "status body headers",
                                defaults=[b"", {}])


@contextlib.contextmanager
def store(*answers):
    """Gives the answers in turn and then 200. Yields its URL and requests."""
    requests, left = [], iter(answers)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(Request(
                urlsplit(self.path), self.headers["Content-Type"],
                self.rfile.read(int(self.headers["Content-Length"])),
                time.monotonic()))
            status, body, headers = next(left, Answer(200))
            if not status:
                return
            self.send_response(status)
            for header in {"Content-Length": len(body), **headers}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


@pytest.fixture
def recording(tmp_path):
    """It makes three parts, with 5, 6 and 7 samples."""
    events = {"cpu": CLOCK, "a:b": COUNT, "c:d": COUNT}
    journal = JvmJournal(events)
    root = journal.load(0, 1, "_start")
    for count, event in enumerate(events, 5):
        for when in range(count):
            journal.sample(when, event, [root])
    return journal.write(tmp_path / "a recording", 10)


def send(script, url, recording, retries=1):
    """Returns the status, and the script's own lines without their start."""
    result = subprocess.run(
        [EXAMPLES / script, url, *["shop"] * (script == "to-pyroscope"),
         recording], capture_output=True, text=True, timeout=60,
        env={**ENV, "PATH": f"{PLAIN}:{ENV['PATH']}", "no_proxy": "*",
             "JITPROF_RETRIES": str(retries)})
    assert os.listdir(recording) == ["journal"] and result.stdout == ""
    return result.returncode, [
        line.split(": ", 1)[1].replace(f" of {recording}", "").strip()
        for line in result.stderr.splitlines() if line.startswith(script)]


def tries(requests):
    """How often each part came. A part that is sent again is the same."""
    return list(collections.Counter(each.body for each in requests).values())


@BOTH
def test_a_series_arrives_whole(host, script):
    service = "shop" * (script == "to-pyroscope")
    with store() as (url, requests):
        result = host.run(f"""
            export PATH=${{READER%/*}}:{EXAMPLES}:$PATH no_proxy=*
            export OTEL_RESOURCE_ATTRIBUTES=service.name=shop
            record -o out --rotate 0.25 --write none \\
                --on-rotate '{script} {url} {service}' -- "$EXAMPLE" 0.4""")
    assert "failed" not in result.stderr and len(requests) > 1
    paths = [host / f"sent-{number}" for number in range(len(requests))]
    for path, request in zip(paths, requests):
        path.write_bytes(request.body)

    if script == "to-pyroscope":
        sent = list(map(Pprof, paths))
        for request in requests:
            assert request.url.path == "/ingest"
            assert parse_qs(request.url.query) == {
                "format": ["pprof"], "name": [f"shop{{host={os.uname()[1]}}}"]}
    else:
        sent = read_otlp(*paths)
        assert {(each.url.path, each.content_type) for each in requests} == {
            ("/v1development/profiles", "application/x-protobuf")}
        assert {(resource["service.name"], resource["host.name"])
                for otlp in sent for resource in otlp.resources} == {
            ("shop", os.uname()[1])}
    totals = [leaves_in([part]).total() for part in parts_of(host / "out")]
    assert [each.total("samples") for each in sent] == [*filter(None, totals)]


@BOTH
def test_a_busy_server_gets_the_same_part_again_when_it_asks(recording,
                                                             script):
    with store(Answer(200), Answer(429, b"slow down", {"Retry-After": 2})
               ) as (url, requests):
        assert send(script, url, recording) == (0, [])
    assert tries(requests) == [1, 2, 1]
    assert requests[2].time - requests[1].time > 1.5


@pytest.mark.parametrize("script, code, status", [
    ("to-pyroscope", 422, 22), ("to-pyroscope", 301, 22),
    ("to-otlp", 400, 1), ("to-otlp", 500, 1)])
def test_a_refused_part_is_reported_and_not_sent_again(recording, script, code,
                                                       status):
    with store(Answer(200), Answer(code, b"too\x1b old\n")) as (url, requests):
        assert send(script, url, recording) == (status, [
            "part 2 of 3, with 6 samples of a:b, was dropped: "
            f"the server answered {code} too old"])
    assert tries(requests) == [1, 1, 1]


@BOTH
def test_a_part_that_may_have_arrived_is_not_sent_again(recording, script):
    with store(Answer(None)) as (url, requests):
        status, lines = send(script, url, recording)
    assert status and lines == [
        "part 1 of 3, with 5 samples of cpu, may have been dropped: "
        "the server did not answer"]
    assert tries(requests) == [1, 1, 1]


@BOTH
def test_a_server_that_stays_away_is_waited_for_once(recording, script):
    with store(*3 * [Answer(503)]) as (url, requests):
        status, lines = send(script, url, recording)
    assert status and lines == [
        f"part {part}, was dropped: the server answered 503" for part in (
            "1 of 3, with 5 samples of cpu", "2 of 3, with 6 samples of a:b")]
    assert tries(requests) == [2, 1, 1]


@BOTH
def test_a_server_that_is_down_is_reported(recording, script):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, lines = send(script, "http://%s:%d" % deaf.getsockname(),
                             recording, retries=0)
    assert status and [line.split(", ")[2] for line in lines] == 3 * [
        "was dropped: the server could not be reached"]


def test_a_rejection_may_follow_its_message(recording):
    with store(Answer(200, b"\x0a\x08\x12\x04full\x08\x01"), Answer(200),
               Answer(200)) as (url, _):
        assert send("to-otlp", url, recording)[0] == 1


def test_a_distant_date_for_a_retry_drops_the_part(recording):
    later = {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}
    with store(Answer(429, b"", later), Answer(200), Answer(200)
               ) as (url, requests):
        assert send("to-otlp", url, recording)[0] == 1
    assert tries(requests) == [1, 1, 1]


def test_a_partial_success_is_reported(recording):
    """The first two answers have no rejections: one is empty, one warns."""
    with store(Answer(200, b"\x0a\x00"), Answer(200, b"\x0a\x04\x12\x02hm"),
               Answer(200, b"\x0a\x08\x08\x01\x12\x04full")
               ) as (url, requests):
        assert send("to-otlp", url, recording) == (1, [
            "part 3 of 3, with 7 samples of c:d, was dropped in part or in "
            "full: the server rejected some of its profiles full"])
    assert tries(requests) == [1, 1, 1]
