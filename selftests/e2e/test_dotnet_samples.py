# SPDX-License-Identifier: GPL-2.0-only
"""Allocations, locks and hangs on .NET."""

import re

import pytest

from cures import Summary
from dotnets import UNTIL_RECORDING, running
from readers import jfr_events, stacks_of, top
from runtimes import dotnet, matrix

VERSIONS = [matrix(6), 8, 10]


def total(stacks, start, leaf):
    return sum(n for stack, n in stacks.items() if stack[-1] == leaf
               and any(name.startswith(start) for name in stack))


def check_round(out, said):
    measured = {name: int(amount) for name, amount in
                (line.split() for line in said.splitlines() if " " in line)}
    alloc, lock = stacks_of(out, "-e", "alloc"), stacks_of(out, "-e", "lock")
    assert total(alloc, "Pressure::Three(", "Invoice") == pytest.approx(
        0.75 * measured["bytes"], rel=0.1)
    assert total(alloc, "Pressure::One(", "System.Byte[]") == pytest.approx(
        0.25 * measured["bytes"], rel=0.1)
    for name in "Long", "Short":
        assert total(lock, f"Pressure::{name}(", "[lock]") == pytest.approx(
            measured[name], rel=0.1)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_launched_program_gives_both_from_its_start(host, dll, version):
    result = host.run("record -e alloc,lock -o out -- "
                      f"{dotnet(version)} {dll('Pressure')} once")
    check_round(host / "out", result.stdout)
    waits = jfr_events(host / "out/profile.jfr", "jdk.JavaMonitorEnter")
    assert len(waits) >= 10 and "MISSING" not in result.stderr
    assert ('behind "holder"' in Summary(result.stderr)["locks"]) == (
        version >= 8)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_running_program_gives_both_and_its_hangs(host, dll, version):
    result = host.run(
        running(f"{dotnet(version)} {dll('Pressure')} serve") + f"""
        "$READER" --source perf -e alloc,lock,off-cpu -o out -p $pid & ours=$!
        {UNTIL_RECORDING}
        sleep 0.5; touch go; while [ -e go ]; do sleep 0.05; done
        kill -TERM $ours; wait $ours
        record -e live -o never -p $pid || cat said""")
    check_round(host / "out", result.stdout)
    waits = stacks_of(host / "out", "-e", "off-cpu")
    whole = {stack: n for stack, n in waits.items() if stack[0] != "[cut]"}
    assert total(whole, "Pressure::Stuck(", "[sleeping]") > 1e9
    assert total(whole, "System.Net.Sockets.Socket::Receive(",
                 "[sleeping]") > 1e9
    assert "'live' is REFUSED: .NET cannot give it" in result.stderr


def test_a_wait_that_has_timed_out_does_not_go_on(host, dll):
    result = host.run("record -e lock -o out -- "
                      f"{dotnet(10)} {dll('Pressure')} timeout")
    assert sum(stacks_of(host / "out", "--samples").values()) == 1
    # The other wait lasts for the program's 1.5 s, and through its exit.
    lasted = float(re.search(r" in ([\d.]+) s\n", result.stderr)[1]) + 0.05
    assert 1.2e9 < sum(stacks_of(host / "out").values()) < lasted * 1e9
    assert "<GiveUp>" in top(host / "out")[0][0]
    locks = Summary(result.stderr)["locks"]
    assert "LEAVES OUT 1 wait with a time limit" in locks
    assert "leaves out waits for ReaderWriterLockSlim" in locks
