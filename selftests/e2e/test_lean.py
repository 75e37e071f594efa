# SPDX-License-Identifier: GPL-2.0-only
"""The files that --write chooses, and the lean journal without jitdump.

A hard link that is made during a recording keeps the whole journal when
closing replaces it, so the two can be compared."""

import os
import re

import pytest

from commands import reader
from pprof import Pprof
from readers import jfr_events, only
from rig import HOST, KERNELS
from runtimes import matrix
from series import leaves_in, parts_of

# Links each open recording's files into whole/, while the process $1 lives.
KEEP_WHOLE = """keep_whole() {
    while kill -0 $1 2>/dev/null; do
        for file in out/*.part/{journal,prologue,stock}; do
            part=${file%.part/*}; part=whole/${part#out/}
            if [ -e "$file" ] && [ ! -e "$part/${file##*/}" ]; then
                mkdir -p "$part"; ln "$file" "$part" || true
            fi
        done
        sleep 0.02
    done
}
"""


def shown(recording, *options):
    result = reader("convert", recording, *options)
    assert result.returncode == 0
    return result.stdout, result.stderr


def check_same(lean, whole):
    assert not (lean / "journal").samefile(whole / "journal")
    for options in (["-f", "collapsed", "--tiers", "--threads"],
                    ["-f", "top", "--lines", "--rows", "all"]):
        assert shown(lean, *options) == shown(whole, *options)


def pairs_in(machine):
    """Each closed recording and its whole copy. On a busy machine, keep_whole
    may have come too late for some."""
    for part in parts_of(machine / "out"):
        whole = machine / "whole" / part.name
        if ((whole / "journal").exists() and (whole / "prologue").exists()
                and not (whole / "journal").samefile(part / "journal")):
            yield part, whole


def listed(stderr):
    return re.findall(r"^  (?:files)? +\S*out/(\S+)$", stderr, re.M)


@pytest.mark.parametrize("chosen, files", [
    ("pprof,jfr,jfr", ["profile.jfr", "profile.pprof"]),
    ("jitdump", ["jit-PID.dump"])])
def test_a_recording_gets_the_chosen_files(host, chosen, files):
    said = host.run(f'record -o out --write {chosen} -- "$EXAMPLE" 0.1').stderr
    names = listed(said)
    assert [re.sub(r"\d+", "PID", name) for name in names] == files
    assert sorted(os.listdir(host / "out")) == sorted([*names, "journal"])

    for name in names:
        (host / "out" / name).unlink()
    again = shown(host / "out")[1].decode()
    assert listed(again) == names and "WARNING" not in again
    assert sorted(os.listdir(host / "out")) == sorted([*names, "journal"])


@pytest.mark.parametrize("chosen", ["", "tree", "jfr,", "top", "none,jfr"])
def test_other_names_are_refused(chosen):
    result = reader("--write", chosen, "--", "true")
    assert result.returncode == 2 and b"give --write some of" in result.stderr


@pytest.mark.parametrize("each_source", [HOST, matrix(KERNELS[-1])],
                         indirect=True)
def test_a_lean_journal_gives_all_but_a_jitdump(each_source):
    said = each_source.run("""mkdir whole
        record -o out --write none -- sh -c '
            ln out/journal whole; exec "$EXAMPLE" 0.3'""").stderr
    lean, whole = each_source / "out", each_source / "whole"
    assert os.listdir(lean) == ["journal"] and not listed(said)
    check_same(lean, whole)

    again = shown(lean)[1].decode()
    assert listed(again) == ["flamegraph.html", "profile.jfr", "perf.data"]
    assert "no jitdump was written, as" in again and "is lean" in again
    assert re.search("  code .*", said)[0] in again
    shown(whole)
    assert only(lean.glob("jit-*.so")).read_bytes() == only(
        whole.glob("jit-*.so")).read_bytes()


def test_a_series_names_code_that_is_first_hit_long_after_its_load(host):
    (host / "late.js").write_text("""
        const fs = require('fs');
        const stocks = new Set();
        function late(turns) {
          let x = 1;
          for (let i = 0; i < turns; i++) x = Math.imul(x, 31) + i | 0;
          return x;
        }
        function look() {
          for (const name of fs.readdirSync('out'))
            if (fs.existsSync(`out/${name}/stock`)) stocks.add(name);
        }
        function until(count, turns) {
          return () => { look(); late(turns); return stocks.size >= count; };
        }
        const steps = [until(1, 0), until(3, 3e5)];
        setInterval(() => {
          if (steps[0]()) steps.shift();
          if (!steps.length) process.exit();
        }, 50);""")
    host.run(KEEP_WHOLE + """
        record -o out --rotate 0.25 --write pprof -- \\
            node --no-lazy --no-opt --no-sparkplug late.js &
        keep_whole $!; wait $!""")
    for part in parts_of(host / "out"):
        assert sorted(os.listdir(part)) == ["journal", "profile.pprof"]
    part, whole = next(
        (part, whole) for part, whole in pairs_in(host)
        if (whole / "stock").exists()
        and leaves_in([whole])["late (late.js:4)"])
    check_same(part, whole)
    assert Pprof(part / "profile.pprof").total("samples") == leaves_in(
        [whole]).total()
    assert 10 * (part / "journal").stat().st_size < (
        whole / "prologue").stat().st_size


def test_a_killed_reader_leaves_a_lean_series_that_converts(host):
    host.run("""
        "$READER" -o out --rotate 1 --write jfr -- sh -c '
            echo $$ >pid; exec "$EXAMPLE" 60 >/dev/null' & reader=$!
        # The reader is stopped for each look, so that no rotation can follow.
        until [ -d out/000001-*Z ] && kill -STOP $reader &&
                "$READER" convert out/*.part -o - | grep -q times_; do
            kill -CONT $reader; sleep 0.05
        done 2>/dev/null
        kill -9 $reader $(cat pid); wait $reader || true""")
    first, *others = parts_of(host / "out")
    left = next(part for part in others if part.suffix == ".part")
    for part in first, left:
        assert any(name.startswith("times_") for name in leaves_in([part]))
    assert listed(shown(left)[1].decode()) == [f"{left.name}/profile.jfr"]


@pytest.mark.parametrize("command", [
    matrix("node $WORKLOADS/../bench/functions.js 20000"),
    matrix("java $WORKLOADS/Calls.java 3"),
    matrix("node --perf-basic-prof $WORKLOADS/../bench/functions.js 20000")])
def test_each_period_of_a_runtime_is_as_its_whole_journal(host, command):
    host.run(KEEP_WHOLE + f"""
        record -o out --rotate 0.5 -d 3 --write jfr -- timeout 4 {command} &
        keep_whole $!; wait $! || true""")
    pairs = list(pairs_in(host))
    assert pairs
    for part, whole in pairs:
        check_same(part, whole)
        shown(whole)
        assert loads_in(part) == loads_in(whole)


def loads_in(recording):
    return sorted(
        (load["startTime"], load["method"]["name"], load["tier"])
        for load in jfr_events(recording / "profile.jfr", "jitprof.CodeLoad"))
