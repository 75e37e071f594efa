# SPDX-License-Identifier: GPL-2.0-only
"""Naming a recording later, from debug files and from debuginfod."""

import http.server
import shutil
import socket
import subprocess
import threading
import time
import urllib.request

import pytest

from binaries import (RECORD, SOURCES, SPLIT_OFF, check_lines, names_in, read)
from rig import ENV, HOST

PERF = "HOME=$PWD perf record -q -N -e cpu-clock -F 3001"


@pytest.fixture(scope="module")
def store(machine_at, tmp_path_factory):
    """Has the stripped program, its debug file, and a recording of it that
    was made without that file."""
    machine = machine_at(HOST, tmp_path_factory.mktemp("store"))
    result = machine.run(f"""{SPLIT_OFF}
        gcc -O2 -g -fno-omit-frame-pointer -fuse-ld=lld {SOURCES} -o app
        split_off app; build_id app
        {RECORD} -- ./app 0.3
        {PERF} -g -o fp.data -- ./app 0.3
        {PERF} --call-graph dwarf -o dwarf.data -- ./app 0.3
        mkdir served; mv app app.debug served""")
    assert "mostly in app, which is stripped" in result.stderr
    machine.build_id = result.stdout.strip()
    return machine


@pytest.mark.parametrize("name", [".build-id/{:.2}/{}.debug", "app.debug",
                                  "app.dbg"])
def test_a_debug_file_alone_names_a_recording(store, tmp_path, monkeypatch,
                                              name):
    path = tmp_path / name.format(store.build_id, store.build_id[2:])
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(store / "served/app.debug", path)
    assert "sixty" not in names_in(read(store / "out")[0])
    monkeypatch.setitem(ENV, "JITPROF_DEBUG_PATH", f"/none:{tmp_path}")
    stacks, messages = read(store / "out")
    check_lines(stacks)
    assert messages == ""


def test_and_perfs_recording_too(store, tmp_path, monkeypatch):
    """Without the program, a mapping's size has to show where its code is."""
    shutil.copy(store / "served/app.debug", tmp_path)
    monkeypatch.setitem(ENV, "JITPROF_DEBUG_PATH", str(tmp_path))
    stacks = read(store / "fp.data")[0]
    assert [name for name, _, _ in stacks.most_common(1)[0][0][-2:]] == [
        "sixty", "stir"]


def test_the_debug_file_of_another_build_names_nothing(store, host,
                                                       monkeypatch):
    host.run(f"gcc -O2 -g -fuse-ld=lld {SOURCES} -o app.debug")
    monkeypatch.setitem(ENV, "JITPROF_DEBUG_PATH", str(host.directory))
    assert "sixty" not in names_in(read(store / "out")[0])


@pytest.fixture(scope="module")
def debuginfod(store):
    """Gives the URL of elfutils' own server."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(
            ["debuginfod", "-p", str(port), "-d", ":memory:", "-F",
             store / "served"], env=ENV, stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL) as server:
        try:
            for kind in "debuginfo", "executable":
                await_file(server, f"{url}/buildid/{store.build_id}/{kind}")
            yield url
        finally:
            server.terminate()


def await_file(server, url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 60
    while True:
        try:
            return direct.open(url).close()
        except OSError:
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Sets the server, with an empty cache."""
    monkeypatch.setitem(ENV, "DEBUGINFOD_CACHE_PATH", str(tmp_path / "cache"))
    monkeypatch.setitem(ENV, "no_proxy", "127.0.0.1")
    return lambda url: monkeypatch.setitem(ENV, "DEBUGINFOD_URLS", url)


@pytest.mark.parametrize("recording", ["out", "dwarf.data"])
def test_convert_asks_debuginfod(store, debuginfod, ask, recording):
    ask(debuginfod)
    stacks, messages = read(store / recording)
    check_lines(stacks)
    assert "WARNING" not in messages


def test_so_does_a_recording_as_it_closes(store, debuginfod, ask, host):
    ask(debuginfod)
    summary = host.run(f"{RECORD} -- {store / 'served/app'} 0.3").stderr
    assert "%  stir" in summary and "mostly in app" not in summary


class Slow(http.server.BaseHTTPRequestHandler):
    """Has the store's debug file. While the server `stalls`, it sends half."""

    def do_GET(self):
        server = self.server
        server.asked_after_end.append(server.has_ended())
        if self.path != f"/buildid/{server.build_id}/debuginfo":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", len(server.data))
        self.end_headers()
        half = len(server.data) // 2
        self.wfile.write(server.data[:half])
        if server.stalls:
            self.rfile.read(1)
        else:
            self.wfile.write(server.data[half:])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mock(store, ask):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Slow) as server:
        server.build_id, server.stalls = store.build_id, False
        server.data = (store / "served/app.debug").read_bytes()
        server.asked_after_end, server.has_ended = [], lambda: True
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        ask(f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


@pytest.mark.parametrize("options, asks", [("", True), ("--rotate 1", False)])
def test_no_server_is_asked_while_capturing(store, mock, host, options, asks):
    mock.has_ended = (host / "ended").exists
    host.run(f"""{RECORD} {options} -- sh -c '
        {store / "served/app"} 0.1; sleep 1.2; touch ended'""")
    assert set(mock.asked_after_end) == ({True} if asks else set())


def test_a_slow_server_gets_its_time_and_no_more(store, mock, monkeypatch):
    mock.stalls = True
    monkeypatch.setitem(ENV, "DEBUGINFOD_MAXTIME", "1")
    # libdebuginfod leaks a stream when a download runs out of time.
    monkeypatch.setitem(ENV, "ASAN_OPTIONS", "exitcode=99:detect_leaks=0")
    stacks, messages = read(store / "out")
    assert "sixty" not in names_in(stacks)
    assert "downloading the debug file of app from debuginfod: " in messages
    assert messages.count("debuginfod has used up its 1 s") == 1

    mock.stalls = False
    check_lines(read(store / "out")[0])


def test_a_server_that_is_away_is_told_of(store, ask):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ask(f"http://127.0.0.1:{closed.getsockname()[1]}")
        messages = read(store / "out")[1]
    assert messages.count("debuginfod could not give") == 1
    assert "Connection refused" in messages
