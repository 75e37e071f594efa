# SPDX-License-Identifier: GPL-2.0-only
"""The runtimes that jitprof recognizes and does not switch on. Each test
follows the summary's cure as it is printed, and sees the cure work."""

import re

import pytest

from cures import CURED, FLAWED, JIT
from graphs import share
from jits import (bare_stacks, check_undisturbed, isolated, leaf_counts,
                  overlay, write_source)
from runtimes import fetch, matrix

pytestmark = [pytest.mark.needs_root, pytest.mark.unsanitized]


def advice_for(host, script, pattern):
    """The script must leave much code unnamed. Returns the named groups."""
    summary = isolated(host, script).summary
    assert summary.share(JIT) > FLAWED, summary.text
    return summary.advice("unnamed", pattern)


def check_cured(host, script, function):
    summary = isolated(host, script).summary
    assert summary.share(JIT) < CURED, summary.text
    assert sum(count for name, count in leaf_counts(host).items()
               if re.search(function, name)) > 30


def ruby_program(host):
    return write_source(host, "app.rb", """
        def sixty(x)
          i = 0
          x = (x * 31 + (i += 1)) & 0xfffffff while i < 10_000
          x
        end
        3000.times { sixty(1) }""")


def ruby(version):
    return f"{fetch(f'ruby-{version}')}/bin/ruby --disable-gems"


@pytest.mark.parametrize("version", ["4", matrix("3.3")])
def test_ruby_is_told_its_switch(host, version):
    command = f"record -- {ruby(version)} --yjit"
    words = advice_for(
        host, f"{command} {ruby_program(host)}",
        "Ruby was not switched on, as .*; start it with (?P<switch>.*)$")
    check_cured(host, f"{command} {words['switch']} {ruby_program(host)}",
                "sixty")


@pytest.mark.parametrize("version", ["4", matrix("3.3")])
def test_yjit_stays_off(host, version):
    check_undisturbed(isolated(
        host, f"record -- {ruby(version)} -e 'p RubyVM::YJIT.enabled?'"),
        "false\n")


@pytest.mark.matrix
def test_an_old_ruby_is_to_be_replaced(host):
    source = ruby_program(host)
    words = advice_for(
        host, f"""{overlay("ruby3.1", "libruby3.1")}
        record -- ruby3.1 --disable-gems --yjit {source}""",
        r"Ruby before 3.3 .*; use Ruby (?P<version>[\d.]+) or later$")
    check_cured(
        host, f"record -- {ruby(words['version'])} --yjit-perf {source}",
        "sixty")


@pytest.mark.matrix
def test_postgresql_is_told_its_switch(host):
    """A single backend needs no server and no socket. It refuses root."""
    programs = "/usr/lib/postgresql/15/bin"

    def script(switch):
        return f"""{overlay("postgresql-15")}
            runuser -u nobody -- {programs}/initdb -N /tmp/cache/data
            echo 'set jit_above_cost = 0; select sum(a * b % 7 + a / 3)' \\
                'from generate_series(1, 3000) a, generate_series(1, 3000) b' |
            record --user nobody -- {programs}/postgres --single \\
                -D /tmp/cache/data {switch} postgres"""

    words = advice_for(
        host, script(""),
        "PostgreSQL was not switched on; start it with (?P<switch>.*)$")
    check_cured(host, script(words["switch"]), "^evalexpr$")


@pytest.mark.matrix
def test_pypy_is_told_how_to_list_its_loops(host):
    source = write_source(host, "app.py", """
        def sixty(x):
            for i in range(100_000_000):
                x = (x * 31 + i) % 1000003
        sixty(1)""")
    setup = overlay("pypy3", "pypy3-lib")
    words = advice_for(
        host, f"{setup}; record -- pypy3 -BS {source}",
        "PyPy has no way .*; .* start it with (?P<setting>.*:(?P<log>.*))$")
    log = isolated(host, f"""{setup}
        {words["setting"]} pypy3 -BS {source}; cat {words["log"]}""").stdout
    assert re.search(r"Loop \d+ \(sixty;.* has address 0x", log)


@pytest.mark.matrix
def test_luajit_is_told_its_build_flag_and_its_own_profiler(host):
    luajit = fetch("luajit-2") / "bin/luajit"
    script = "$WORKLOADS/sixty.lua 0.5"
    words = advice_for(
        host, f"record -- {luajit} {script}",
        r"LuaJIT has no way .*; build it with (?P<flags>\S+), "
        r".* with luajit (?P<option>\S+)$")

    profile = isolated(host, f"{luajit} {words['option']} {script}").stdout
    assert re.match(r" *(9\d|100)%  sixty", profile)

    host.run(f"""cp -r {fetch("luajit-source")} luajit
        make -s -j2 -C luajit/src CCOPT=-O0 {words["flags"]} luajit""")
    check_cured(host, f"record -- {host / 'luajit/src/luajit'} {script}",
                r"^TRACE_.*sixty\.lua")


@pytest.mark.matrix
def test_numba_is_told_how_to_have_its_functions_interpreted(host):
    source = write_source(host, "app.py", """
        import time, numba
        @numba.njit
        def sixty(x):
            for i in range(1_000_000):
                x = (x * 31 + i) % 1000003
            return x
        sixty(1)
        end = 2 * time.process_time()
        while time.process_time() < end:
            sixty(1)""")
    command = f"record -- {fetch('numba-0')}/bin/python3 -B {source}"
    words = advice_for(
        host, command,
        "numba has no way .*; .* start it with (?P<setting>.*)$")

    summary = isolated(host, f"{words['setting']} {command}").summary
    assert summary.share(JIT) < CURED
    assert share(bare_stacks(host), lambda s: "sixty" in s) > FLAWED
