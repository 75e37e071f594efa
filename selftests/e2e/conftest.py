# SPDX-License-Identifier: GPL-2.0-only
"""Fixtures, and a line in TAP for each test, which scripts/test counts."""

import contextlib
import ctypes
import functools
import os
import subprocess
import sys

import pytest

pytest.register_assert_rewrite("rig", "readers", "guests", "commands", "perf",
                               "jvms", "graphs", "nodes", "bundles")

from browser import chromium  # noqa: E402
from guests import Server, SharedGuest  # noqa: E402
from pages import show, shown_pages  # noqa: E402, F401
from rig import HOST, KERNELS, WORKLOADS, Machine  # noqa: E402

sys.path.append(str(WORKLOADS))

from runtimes import build_csharp, jdk, matrix  # noqa: E402

CLONE_NEWNS = 0x20000
LIBRARY_COPIES = "/var/cache/jitprof"
MARKERS = {
    "matrix": "runs only with --matrix",
    "quick": "is part of the smoke test of scripts/test --quick",
    "needs_root": "is skipped for any other user",
    "unsanitized": "the host fixture runs the reader without the sanitizers",
    "alone": "needs both cores, as each test with a guest does",
    "host": "is given to all other tests, which run two at a time",
}


@pytest.fixture(scope="session", autouse=True)
def private_library_copies():
    """As root, the reader may copy its libraries to LIBRARY_COPIES, and never
    removes them. Another run may be using copies of the same name, so this
    run gets a tmpfs there, in a mount namespace that ends with the run."""
    if os.geteuid() == 0 and ctypes.CDLL(None).unshare(CLONE_NEWNS) == 0:
        subprocess.run(["mount", "--make-rslave", "/"], check=True)
        subprocess.run(["mount", "--mkdir", "-t", "tmpfs", "-o", "mode=755",
                        "none", LIBRARY_COPIES], check=True)


@functools.cache
def perf_is_allowed():
    return subprocess.run(["perf", "stat", "-e", "cpu-clock", "true"],
                          capture_output=True).returncode == 0


@pytest.fixture(scope="session")
def machine_at(tmp_path_factory):
    servers = {kernel: Server(kernel, tmp_path_factory.getbasetemp())
               for kernel in KERNELS}

    def create(where, directory):
        if where != HOST:
            return SharedGuest(servers[where], directory)
        if not perf_is_allowed():
            pytest.skip("this user may not open perf events")
        return Machine(HOST, directory)

    yield create
    with contextlib.ExitStack() as stack:
        for server in servers.values():
            stack.callback(server.stop)


@pytest.fixture
def host(request, machine_at, tmp_path):
    machine = machine_at(HOST, tmp_path)
    machine.sanitized = not request.node.get_closest_marker("unsanitized")
    return machine


@pytest.fixture
def guest(machine_at, tmp_path):
    return machine_at(KERNELS[-1], tmp_path)


@pytest.fixture
def own_guest(tmp_path):
    """Boots for each script."""
    return Machine(KERNELS[-1], tmp_path)


@pytest.fixture(params=KERNELS)
def each_guest(request, machine_at, tmp_path):
    return machine_at(request.param, tmp_path)


@pytest.fixture(params=[HOST, KERNELS[-1]])
def each_source(request, machine_at, tmp_path):
    return machine_at(request.param, tmp_path)


@pytest.fixture(params=[HOST, matrix(KERNELS[0]), KERNELS[-1]])
def everywhere(request, machine_at, tmp_path):
    machine = machine_at(request.param, tmp_path)
    machine.sanitized = request.param != KERNELS[0]
    return machine


@pytest.fixture(scope="session")
def dll(tmp_path_factory):
    """Gives the C# workload of a name, which is compiled on first use."""
    @functools.cache
    def build(name, *framework):
        directory = tmp_path_factory.mktemp("dotnet")
        [source] = WORKLOADS.rglob(f"{name}.cs")
        build_csharp(source, directory, *framework)
        return directory / f"{name}.dll"
    return build


@pytest.fixture(scope="session")
def split_dll(dll):
    return dll("Split")


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("java")
    subprocess.run([jdk(17) / "javac", "-Xlint:all", "-Werror", "--release",
                    "11", "-d", directory, *WORKLOADS.glob("*.java")],
                   check=True)
    subprocess.run([jdk(17) / "javac", "--release", "8", "-d", directory,
                    WORKLOADS / "Split.java", WORKLOADS / "Inlines.java",
                    WORKLOADS / "Incidents.java"],
                   check=True)
    return directory


@pytest.fixture(scope="session")
def shared_browser():
    with chromium() as started:
        yield started


@pytest.fixture
def browser(shared_browser):
    yield shared_browser
    assert shared_browser.console() == []


def pytest_addoption(parser):
    parser.addoption("--matrix", action="store_true",
                     help="run the tests of further runtimes and versions")


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if config.getoption("matrix")
                == bool(item.get_closest_marker("matrix"))]
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        boots = ({"guest", "own_guest", "runs"} & set(item.fixturenames)
                 or any(value in KERNELS for value in parameters.values()))
        is_alone = boots or item.get_closest_marker("alone")
        item.add_marker("alone" if is_alone else "host")


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_root") and os.geteuid():
        pytest.skip("this test needs root")


def pytest_runtest_logreport(report):
    path = os.environ.get("JITPROF_TAP")
    # A worker's reports come here once more, in the main process.
    if (not path or "PYTEST_XDIST_WORKER" in os.environ
            or (report.passed and report.when != "call")):
        return
    verdict = "not ok" if report.failed else "ok"
    skip = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
    with open(path, "a") as tap:
        print(f"{verdict} - {report.nodeid}{skip}", file=tap)
