# SPDX-License-Identifier: GPL-2.0-only
"""libjitprof and the example JIT, through the module and without it."""

import re
import subprocess

from readers import (collapsed, inversions, jfr_samples, jitdump_loads,
                     jitdump_records, leaves, names, only)
from rig import HOST, PLAIN


def check_turns(machine, at_least):
    """Every sample in JIT code has the name of the turn that it fell in."""
    lines = map(str.split, (machine / "turns").read_text().splitlines())
    turns = {name: (int(start), int(end)) for name, start, end in lines}
    samples = [s for s in jfr_samples(machine / "out", depth=2)
               if s.frames[0].type == "JIT compiled"]
    assert len(samples) >= at_least
    for sample in samples:
        start, end = turns[sample.frames[0].name]
        assert start <= sample.time <= end
    assert sum(s.frames[0].line == 2 for s in samples) > 0.9 * len(samples)
    return samples


def test_a_reused_address_is_named_rightly(everywhere):
    seconds = 2 if everywhere.where == HOST else 6
    result = everywhere.run(f'record -o out -- "$EXAMPLE" {seconds} >turns')
    assert ("to the module" in result.stderr) == (everywhere.where != HOST)
    assert len(leaves(check_turns(everywhere, 500))) > 30

    dump = only((everywhere / "out").glob("jit-*.dump"))
    loads = jitdump_loads(dump)
    turns = (everywhere / "turns").read_bytes().split()[::3]
    assert [load.name for load in loads] == turns
    assert len({load.addr for load in loads}) == 1
    moves = [kind for kind, _, _ in jitdump_records(dump) if kind == 1]
    assert len(moves) == len(loads) // 2
    assert inversions(dump) == 0
    assert sorted(p.name for p in (everywhere / "out").iterdir()) == [
        "flamegraph.html", dump.name, dump.with_suffix(".so").name, "journal",
        "kallsyms", "perf.data", "profile.jfr"]


def test_a_late_reader_names_code_loaded_before_it(everywhere):
    everywhere.run("""
        JITPROF_DUMP_DIR=$PWD "$EXAMPLE" 9 4 >turns &
        until [ -s turns ]; do sleep 0.1; done
        record -F 499 -o out -p $!""")
    assert set(leaves(check_turns(everywhere, 500))) == {"times_3", "times_4"}


def test_the_perf_source_sees_code_while_the_module_is_loaded(guest):
    guest.run('"$READER" --source perf -o out -- "$EXAMPLE" 3 0.1 >turns')
    check_turns(guest, 200)


def test_a_child_has_its_parents_code_and_its_own(each_source):
    each_source.run('record -o out -- "$PROGRAMS/library" fork')
    by_thread = {}
    for sample in jfr_samples(each_source / "out", depth=1):
        if sample.frames[0].type == "JIT compiled":
            by_thread.setdefault(sample.tid, set()).update(names(sample))
    assert [by_thread[tid] for tid in sorted(by_thread)] == [
        {"parent_only"}, {"inherited", "child_only"}]


def test_a_program_may_close_and_reuse_our_descriptor(each_source):
    each_source.run('record -o out -- "$PROGRAMS/library" daemon')
    assert (each_source / "data").read_text() == "x" * 8
    counts = leaves(jfr_samples(each_source / "out", depth=1))
    assert counts["parent"] > 30 and counts["child"] > 30


def test_a_late_load_claims_samples_for_its_inlined_frames(each_source):
    each_source.run('record -o out -- "$PROGRAMS/library" inlined')
    stacks = [s.frames[:2] for s in jfr_samples(each_source / "out", depth=2)
              if s.frames[0].type not in ("Kernel", "Native")]
    assert len(stacks) > 30 and stacks.count(
        [("inner", "b.x", 20, "Inlined"),
         ("outer", "a.x", 10, "C1 compiled")]) > 0.95 * len(stacks)


def test_after_lost_code_events_only_proven_code_is_named(guest):
    result = guest.run("""
        # At this rate the sample rings outlast the flood, however slow it is.
        record -F 149 -o /tmp/out -- "$PROGRAMS/library" flood &
        # This name was lost, so only a snapshot can bring it.
        until $UNPACK /tmp/out/journal | grep -qa latest; do
            sleep 2
        done 2>/dev/null
        touch caught-up
        wait $!
        mkdir out
        cp /tmp/out/journal out
        cp /tmp/out/profile.jfr out""")
    assert re.search(r", [1-9][\d,]* code events.*\n(.* CUT SHORT.*\n)?"
                     r".*fell behind", result.stderr)
    counts = leaves(s for s in jfr_samples(guest / "out", depth=1)
                    if s.frames[0].type == "JIT compiled")
    assert set(counts) == {"[unknown]", "latest", "steady"}
    assert min(counts.values()) > 30


def test_a_dump_from_many_threads_is_sorted(host):
    host.run('JITPROF_DUMP_DIR=$PWD "$SANITIZED/library" threads')
    dump = only(host.directory.glob("jit-*.dump"))
    assert len({load.index for load in jitdump_loads(dump)}) == 8 * 2000
    assert inversions(dump) == 0


def test_errors_are_the_same_both_ways(each_source):
    each_source.run('JITPROF_DUMP_DIR=$PWD "$SANITIZED/library" errors')
    names = [load.name for dump in each_source.directory.glob("jit-*.dump")
             for load in jitdump_loads(dump)]
    assert names == ([b"evicted", b"f"] if each_source.where == HOST else [])


def test_perf_reads_the_librarys_own_dump(host):
    result = host.run("""
        export HOME=$PWD JITPROF_DUMP_DIR=$PWD
        perf record -q -k mono -e cpu-clock -F 999 -- "$EXAMPLE" 0.2 >turns
        perf inject --jit -i perf.data -o injected.data
        perf script -i injected.data -F ip,sym,srcline""")
    for name in (host / "turns").read_text().split()[::3]:
        assert f" {name}\n  times.txt:2" in result.stdout


def test_an_existing_dump_is_not_overwritten(host):
    host.run("""
        echo mine >jit-$$.dump
        JITPROF_DUMP_DIR=$PWD exec "$EXAMPLE" 0.01""")
    assert only(host.directory.glob("jit-*.dump")).read_text() == "mine\n"
    assert jitdump_loads(only(host.directory.glob("*/jit-*.dump")))


def test_names_stay_text_and_strangers_stay_unknown(host):
    result = host.run(r"""
        record -o out -- "$PROGRAMS/library" name $'é;\e[2J\n"\xff 7'
        "$READER" convert out -f collapsed""")
    name = r'é;\x1b[2J\x0a"\xff 7'
    counts = leaves(jfr_samples(host / "out", depth=1))
    assert counts[name] > 50 and counts["[unknown]"] > 50
    assert name in result.stderr and "\x1b" not in result.stderr
    assert "announced other code, but not this" in result.stderr
    assert {name.replace(";", ":"), "[unknown in JIT code]"} <= {
        stack[-1] for stack in collapsed(result.stdout)}


def test_the_library_exports_only_its_own_names():
    symbols = subprocess.check_output(
        ["nm", "-D", "--defined-only", "-j", PLAIN / "libjitprof.so"],
        text=True).split()
    assert "jitprof_load@@JITPROF_1" in symbols
    assert all(symbol.lower().startswith("jitprof_") for symbol in symbols)
