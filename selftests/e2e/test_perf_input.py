# SPDX-License-Identifier: GPL-2.0-only
"""perf's own recordings as an input."""

import collections
import random
import struct

import pytest

from commands import output_of, reader
from perf import is_jit, perf, perf_samples
from readers import collapsed, jfr_events
from rig import ENV
from runtimes import dotnet, jdk, matrix

RECORD = "HOME=$PWD perf record -q -N -e cpu-clock -F 499 -g"


def record_jit(host, command, options="-k mono"):
    """Leaves the runtime's files beside perf.data, and none in /tmp."""
    host.run(f"""
        export JITPROF_DUMP_DIR=$PWD DOTNET_PerfMapJitDumpPath=$PWD
        {RECORD} {options} -- {command} >said""")
    return host / "perf.data"


def inject_and_convert(data):
    """Returns perf's samples after its own inject step, and after ours."""
    perf("inject", data, "--jit", "-o", data.parent / "injected.data")
    output_of("convert", data, "-o", data.parent / "ours.data")
    theirs, ours = (perf_samples(data.parent / name)
                    for name in ("injected.data", "ours.data"))
    assert [s[1:4] for s in theirs] == [s[1:4] for s in ours]
    return theirs, ours


def compare_jit_names(data):
    """Returns how many frames agree, and the pairs of names that do not."""
    pairs = [pair for a, b in zip(*inject_and_convert(data))
             for pair in zip(a.frames, b.frames) if any(map(is_jit, pair))]
    different = collections.Counter((a.name, b.name) for a, b in pairs
                                    if a.name != b.name)
    print(len(pairs), different)
    return len(pairs) - different.total(), different


def leaf_counts(*arguments, data=b""):
    result = reader("convert", *arguments, "-f", "collapsed", data=data)
    assert result.returncode == 0, result.stderr
    counts = collections.Counter()
    for stack, count in collapsed(result.stdout.decode()).items():
        counts[stack[-1]] += count
    return counts, result.stderr.decode()


def test_node_has_the_names_of_perf_inject(host):
    same, different = compare_jit_names(record_jit(
        host, 'node --perf-prof --interpreted-frames-native-stack '
        '"$WORKLOADS/split.js" 1'))
    assert same > 3000 and not different


@pytest.mark.parametrize("version", [matrix(8), 10])
def test_dotnet_has_the_names_of_perf_inject(host, split_dll, version):
    same, different = compare_jit_names(record_jit(
        host, "env DOTNET_PerfMapEnabled=2 DOTNET_PerfMapStubGranularity=2 "
        f"{dotnet(version)} {split_dll} 1"))
    assert same > 500 and not different


def test_dotnet_10s_broken_dump_is_made_up_for(host, split_dll):
    counts, _ = leaf_counts(record_jit(
        host, f"env DOTNET_PerfMapEnabled=1 {dotnet(10)} {split_dll} 3"))
    named = sum(n for name, n in counts.items() if "[unknown" not in name)
    print(named, counts.total())
    assert named > 0.95 * counts.total()
    assert counts["Split::Sixty(int32)"] > 200


@pytest.mark.quick
def test_a_pipe_gives_what_its_file_would(host):
    host.run(f"""JITPROF_DUMP_DIR=$PWD {RECORD} -k mono -e faults -o - -- \\
                 sh -c '"$EXAMPLE" 0.5 0.05 >said' >pipe""")
    counts, warnings = leaf_counts("-", data=(host / "pipe").read_bytes())
    theirs = collections.Counter(s.event for s in perf_samples(host / "pipe"))
    assert counts.total() == theirs["cpu-clock"]
    assert "this is cpu-clock, one of 2 events" in warnings
    assert sum(name.startswith("times_") for name in counts) > 3
    output_of("convert", host / "pipe", "-o", host / "a.jfr")
    assert len(jfr_events(host / "a.jfr", "linux.faults")) == theirs["faults"]


def test_without_the_monotonic_clock_it_warns(host):
    counts, warnings = leaf_counts(record_jit(host, '"$EXAMPLE" 0.3 1', ""))
    assert "without '-k mono'" in warnings and "MISNAMED" in warnings
    assert counts["times_2"] > 0.8 * counts.total()


@pytest.mark.matrix
@pytest.mark.parametrize("sign", "-+")
@pytest.mark.parametrize("stacks", ["fp", "dwarf"])
def test_a_jvm_without_frame_pointers_gets_a_warning(host, classes, sign,
                                                     stacks):
    data = record_jit(host, f"{jdk(17)}/java -XX:{sign}PreserveFramePointer "
                            f"-cp {classes} Calls 2",
                      f"-k mono --call-graph {stacks}")
    said = reader("convert", data, "-f", "top").stderr.decode()
    assert ("WRONG CALLERS" in said) == (sign == "-")
    assert ("start it with -XX:+PreserveFramePointer" in said) == (sign == "-")


def test_periods_that_differ_are_added_up(host):
    host.run("HOME=$PWD perf record -N -ge faults:u -F 2000 node -e 0 >said")
    periods = [s.period for s in perf_samples(host / "perf.data")]
    assert len(set(periods)) > 1
    for options, total in ([], sum(periods)), (["--samples"], len(periods)):
        counts, _ = leaf_counts(host / "perf.data", "-e", "faults", *options)
        assert counts.total() == total


def test_files_that_have_moved_changed_or_gone(host, monkeypatch):
    # The cache of a user who has run perf may hold the program that is gone.
    monkeypatch.setitem(ENV, "PERF_BUILDID_DIR", str(host / "cache"))
    host.run('mkdir a; cp "$PROGRAMS/shapes" a/program; cd a;'
             f'''JITPROF_DUMP_DIR=$PWD {RECORD} -k mono -- sh -c \\
                 './program child 0.3; "$EXAMPLE" 0.1 0.3' >said''')
    spin = "geometry::Circle<unsigned int>::spin"
    assert {spin, "times_2"} <= set(leaf_counts(host / "a/perf.data")[0])

    host.run('mv a b; mkdir a; cp "$EXAMPLE" a/program')
    counts, warnings = leaf_counts(host / "b/perf.data")
    assert "times_2" in counts and spin not in counts and not warnings
    assert any(name.startswith("program+0x") for name in counts)

    host.run("rm b/jit-*.dump")
    counts, warnings = leaf_counts(host / "b/perf.data")
    assert "[unknown in JIT code]" in counts and "or beside" in warnings
    assert "of samples have UNNAMED JIT code" in warnings


def test_a_program_that_is_not_here_keeps_its_path_and_build_id(host):
    host.run(f"""cp "$PROGRAMS/shapes" program
        {RECORD} -k mono --buildid-mmap -o perf.data -- ./program child 0.3
        mkdir -p root$PWD; mv program root$PWD
        "$READER" convert perf.data -o named.data""")
    assert "::spin" in perf("script", host / "named.data", "-F", "ip,sym",
                            "--symfs", host / "root")


@pytest.mark.parametrize("command, phrase", [
    ("record --call-graph dwarf --user-regs=ax", "without --user-regs"),
    ("record -e '{cpu-clock,faults}:S'", "without :S"),
    ("record --per-thread", "record with -T"),
    ("stat record", "'perf stat record'"),
])
def test_what_is_not_supported_is_refused_by_name(host, command, phrase):
    host.run(f"HOME=$PWD perf >said {command} -e cpu-clock -- true")
    result = reader("convert", host / "perf.data", "-f", "top")
    assert (result.returncode, result.stdout) == (1, b"")
    assert phrase in result.stderr.decode()


def test_a_damaged_file_is_read_up_to_there_or_refused(host):
    data = record_jit(host, '"$EXAMPLE" 0.2', "-k mono -e cs").read_bytes()
    end_of_records = sum(struct.unpack_from("<QQ", data, 40))
    counts, warnings = leaf_counts("-", data=data[:end_of_records - 100])
    assert "cut short" in warnings and counts.total() > 0

    dice = random.Random(1)
    for _ in range(25):
        damaged = bytearray(data)
        for _ in range(12):
            place = dice.randrange(*dice.choice([(8, 900), (-9000, 0),
                                                 (8, len(data))]))
            damaged[place] = dice.choice([0, 1, 0x7f, 0xff])
        result = reader("convert", "-", "-o", host / "x.data", data=damaged)
        assert result.returncode in (0, 1), result.stderr
