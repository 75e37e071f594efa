# SPDX-License-Identifier: GPL-2.0-only
"""Fixtures, and a line in TAP for each test, which scripts/test counts."""

import functools
import os
import subprocess

import pytest

pytest.register_assert_rewrite("rig", "readers")

from rig import HOST, KERNELS, Machine  # noqa: E402


@functools.cache
def perf_is_allowed():
    return subprocess.run(["perf", "stat", "-e", "cpu-clock", "true"],
                          capture_output=True).returncode == 0


def machine_at(where, directory):
    if where == HOST and not perf_is_allowed():
        pytest.skip("this user may not open perf events")
    return Machine(where, directory)


@pytest.fixture
def host(tmp_path):
    return machine_at(HOST, tmp_path)


@pytest.fixture
def guest(tmp_path):
    return machine_at(KERNELS[-1], tmp_path)


@pytest.fixture(params=KERNELS)
def each_guest(request, tmp_path):
    return machine_at(request.param, tmp_path)


@pytest.fixture(params=[HOST, KERNELS[-1]])
def each_source(request, tmp_path):
    return machine_at(request.param, tmp_path)


@pytest.fixture(params=[HOST, *KERNELS])
def everywhere(request, tmp_path):
    return machine_at(request.param, tmp_path)


def pytest_runtest_logreport(report):
    path = os.environ.get("JITPROF_TAP")
    if not path or (report.passed and report.when != "call"):
        return
    verdict = "not ok" if report.failed else "ok"
    skip = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
    with open(path, "a") as tap:
        print(f"{verdict} - {report.nodeid}{skip}", file=tap)
