# SPDX-License-Identifier: GPL-2.0-only
"""check and sort, on files with each fault that producers are known for."""

import json
import os
import struct
import subprocess

import pytest

from jitdump import CLOSE, DEBUG, LOAD, V8, Format
from commands import check, reader, sort
from graphs import CUT
from puppets import write_script
from readers import stacks_of
from rig import BUILD, ENV

f = Format()
A, B = 0x7f0000001000, 0x7f0000002000
HEAD = f.header()
FIRST, SECOND = f.load(10, A, b"first", 1), f.load(20, B, b"second", 2)
AFTER_FIRST = 40 + len(FIRST)
LINES = [(0, 1, b"a.c"), (16, 1, b"a.c")]


def resized(record, size):
    return record[:4] + struct.pack("<I", size) + record[8:]


def v8_debug(name):
    return f.debug(10, A, [(0x40, 1, name), (0x44, 2, name), (0x48, 3, name)])


V8_LOAD = f.load(10, A, b"JS:*f /app/main.js:1:2", 1)

# What is written, the faults with their first offsets, and the mended file.
FAULTS = {
    "dotnet runs backwards": (
        HEAD + f.load(20, B, b"second", 2, tid=2) + FIRST,
        {"inversion": 40 + len(SECOND)},
        HEAD + FIRST + f.load(20, B, b"second", 2, tid=2)),
    "dotnet 10 stops in its second record": (
        HEAD + FIRST + f.load(20, B, b"stub", 2, bytes(65536))[:32854],
        {"torn-tail": AFTER_FIRST}, HEAD + FIRST),
    "node and cpython stamp the header by the wall clock": (
        f.header(time=1798200000000000) + FIRST, {"header-time": 24},
        f.header(time=10) + FIRST),
    "node frees file names": (
        f.header(padding=V8) + v8_debug(b"\x16\xa0\x55\0\0\0\0\0n.js")
        + V8_LOAD, {"debug-name": 40},
        f.header(padding=V8) + v8_debug(b"/app/main.js") + V8_LOAD),
    "node 18 has no column in its names": (
        HEAD + v8_debug(b"\x16\0.js") + f.load(10, A, b"JS:f /a.js:9", 1),
        {"debug-name": 40},
        HEAD + v8_debug(b"/a.js") + f.load(10, A, b"JS:f /a.js:9", 1)),
    "a freed name is not in the load's": (
        HEAD + v8_debug(b"\x16\0js") + FIRST, {"debug-name": 40},
        HEAD + v8_debug(b"????") + FIRST),
    "jvmti interleaves threads": (
        HEAD + f.debug(10, A, LINES) + f.debug(10, B, LINES) + FIRST + SECOND,
        {"separated": 40 + len(f.debug(10, A, LINES))},
        HEAD + f.debug(10, A, LINES) + FIRST + f.debug(10, B, LINES) + SECOND),
    "unwind records go by the size of their code": (
        HEAD + f.unwind(1, f.eh_frame(3)) + f.unwind(1, f.eh_frame(16))
        + FIRST + f.load(20, B, b"g", 2, b"abc"), {"separated": 40},
        HEAD + f.unwind(1, f.eh_frame(16)) + FIRST
        + f.unwind(10, f.eh_frame(3)) + f.load(20, B, b"g", 2, b"abc")),
    "nothing shows whose two unwind records are": (
        HEAD + f.unwind(1, b"one") + f.unwind(2, b"two") + FIRST + SECOND,
        {"separated": 40},
        HEAD + FIRST + SECOND + f.unwind(21, b"one") + f.unwind(21, b"two")),
    "an unwind record has lost its load": (
        HEAD + f.unwind(5, f.eh_frame(99)) + FIRST + SECOND, {"separated": 40},
        HEAD + FIRST + SECOND + f.unwind(21, f.eh_frame(99))),
    "damage has taken an unwind record's load": (
        HEAD + f.unwind(5, b"one") + b"\xffgarbage" * 9 + f.unwind(6, b"two")
        + FIRST, {"garbage": 83, "separated": 40},
        HEAD + f.unwind(6, b"two") + FIRST + f.unwind(11, b"one")),
    "a debug record has lost its load": (
        HEAD + f.debug(5, B, LINES) + FIRST, {"separated": 40},
        HEAD + FIRST + f.debug(11, B, LINES)),
    "orc has random flags": (
        f.header(flags=0x55d0c3a1) + FIRST, {"header-flags": 32},
        HEAD + FIRST),
    "mono has its own header": (
        f.header(version=2, size=8) + FIRST,
        {"header-version": 4, "header-size": 8}, HEAD + FIRST),
    "the header is too long": (
        f.header(size=60) + FIRST, {"header-size": 8}, HEAD + FIRST),
    "forked workers repeat indexes": (
        HEAD + FIRST + f.load(20, A, b"g", 1, pid=8) + f.move(30, A, B, 1)
        + f.move(40, A, B, 1, pid=8), {"repeated-index": AFTER_FIRST},
        HEAD + FIRST + f.load(20, A, b"g", 2, pid=8) + f.move(30, A, B, 1)
        + f.move(40, A, B, 2, pid=8)),
    "a worker closes the shared file": (
        HEAD + FIRST + f.record(CLOSE, 15) + SECOND,
        {"early-close": AFTER_FIRST},
        HEAD + FIRST + SECOND + f.record(CLOSE, 20)),
    "a move precedes its load": (
        HEAD + f.move(5, A, B, 1) + FIRST, {"early-move": 40},
        HEAD + FIRST + f.move(10, A, B, 1)),
    "a count lies": (
        HEAD + f.debug(10, A, LINES, count=2**60) + FIRST, {"debug-count": 40},
        HEAD + f.debug(10, A, LINES) + FIRST),
    **{f"a size of {size}": (
        HEAD + resized(FIRST, size) + SECOND, {"wrong-size": 40},
        HEAD + FIRST + SECOND)
       for size in (0, 16, 62, 70, 82, len(FIRST + SECOND), 2**32 - 1)},
    "two sizes in a row": (
        HEAD + resized(FIRST, 9) + resized(SECOND, 500), {"wrong-size": 40},
        HEAD + FIRST + SECOND),
    "a debug record reaches over loads": (
        f.header(padding=V8) + resized(v8_debug(b"a"), 86 + len(FIRST))
        + FIRST + SECOND, {"wrong-size": 40},
        f.header(padding=V8) + v8_debug(b"a") + FIRST + SECOND),
    "bytes are missing from a record": (
        HEAD + FIRST[:-4] + SECOND, {"garbage": 40}, HEAD + SECOND),
    "bytes between records": (
        HEAD + FIRST + b"\0garbage" * 9 + SECOND, {"garbage": AFTER_FIRST},
        HEAD + FIRST + SECOND),
    "zeros at the end": (
        HEAD + FIRST + bytes(4096), {"garbage": AFTER_FIRST}, HEAD + FIRST),
}

# What is written, and the notes that it gets.
HARMLESS = {
    "no records": (HEAD, []),
    "an address is reused": (HEAD + FIRST + f.load(20, A + 8, b"g", 2), []),
    "jvmti has semicolons and closes": (
        HEAD + f.load(1, A, b"La/B;m(La/C;)V", 1) + f.record(CLOSE, 2), []),
    "jvmti leaves the code out": (
        HEAD + f.load(1, A, b"f", 0, b"", size=99) + SECOND, ["missing-code"]),
    "erlang has empty code and a last line of 0": (
        HEAD + f.load(1, A, b"$f", 0, b"", tid=2**31)
        + f.debug(2, B, [(0, 3, b"m.erl"), (16, 0, b"m.erl")]) + SECOND, []),
    "node has empty unwind records and short file names": (
        f.header(padding=V8) + f.debug(9, A, [(64, 1, b"a"), (65, 2, b"\xff")])
        + f.unwind(9) + FIRST, ["line-bias", "same-file"]),
    "llvm has no vma": (
        HEAD + f.debug(1, A, LINES) + f.load(1, A, b"f", 1, vma=0),
        ["line-bias"]),
    "cycles for times": (f.header(flags=1) + FIRST, ["cpu-counter"]),
    "an unknown record": (
        HEAD + FIRST + f.record(77, 15, b"news") + SECOND, ["unknown-type"]),
    "a longer header": (f.header(size=48) + b"whatever" + FIRST, []),
    "a 32-bit machine": (
        f.header(machine=3) + f.load(1, 0xfffffffff7f00000, b"f", 1), []),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_is_found_and_mended(case):
    broken, faults, mended = FAULTS[case]
    assert {fault["kind"]: fault["first_offset"]
            for fault in check(broken)["faults"]} == faults
    assert sort(broken) == mended
    assert check(mended)["faults"] == []


@pytest.mark.parametrize("case", HARMLESS)
def test_a_sound_file_is_left_as_it_is(case):
    data, notes = HARMLESS[case]
    report = check(data)
    assert report["faults"] == []
    assert [note["kind"] for note in report["notes"]] == notes
    assert sort(data) == data


@pytest.mark.parametrize("tids, step, cause", [
    ((1, 2), 5, "race"), ((1, 1), 5, "clock"), ((1, 2), 10**11, "clock"),
    ((0, 0), 5, "unknown")])
def test_a_race_is_told_from_a_bad_clock(tids, step, cause):
    [fault] = check(HEAD + f.load(step + 1, A, b"f", 1, tid=tids[0])
                    + f.load(1, B, b"g", 2, tid=tids[1]))["faults"]
    assert (fault["cause"], fault["largest_step_back"]) == (cause, step)


def test_strict_parts_equal_times_and_moves_loads_last():
    data = HEAD + f.debug(10, A, LINES) + FIRST + f.load(10, B, b"g", 2)
    assert check(data, "--strict")["faults"][0]["count"] == 2
    assert [(kind, time) for kind, time, _ in f.split(sort(data, "--strict"))
            ] == [(DEBUG, 9), (LOAD, 10), (LOAD, 11)]

    last = f.load(2**64 - 1, A, b"f", 1)
    result = reader("sort", "-", "-o", "-", "--strict", data=HEAD + last * 2)
    assert result.returncode == 1 and b"cannot be moved apart" in result.stderr


def test_byte_order_is_read_and_changed():
    def build(f):
        return (f.header(machine=22) + f.debug(1, A, LINES)
                + f.unwind(1, b"as is") + f.load(1, A, b"f", 1, b"abcd")
                + f.move(2, A, B, 1) + f.record(CLOSE, 3))

    little, big = build(f), build(Format(">"))
    assert check(big)["byte_order"] == "big" and check(big)["machine"] == 22
    assert sort(big) == sort(little, "--byte-order", "big") == big
    assert sort(big, "--byte-order", "little") == little


def test_a_file_cut_at_any_byte_keeps_its_whole_records():
    records = [f.debug(10, A, LINES[:1]), FIRST, f.unwind(20, b"x"),
               f.move(20, A, B, 1), f.record(CLOSE, 30)]
    data = HEAD + b"".join(records)
    ends = [40 + len(b"".join(records[:n])) for n in range(len(records) + 1)]
    for size in range(len(data)):
        result = reader("sort", "-", "-o", "-", data=data[:size])
        if size < 40:
            assert result.returncode == 2
            assert f"at offset {size}," in result.stderr.decode()
            continue
        whole = max(end for end in ends if end <= size)
        assert len(result.stdout) == whole
        assert (f"offset {whole};" in result.stderr.decode()) == (size > whole)


@pytest.mark.parametrize("data, phrase", [
    (b"\xfd7zXZ\0" * 9, "at offset 0 it has fd377a58"),
    (b"", "ends at offset 0")])
def test_what_is_no_jitdump_is_unreadable(data, phrase):
    result = reader("check", "-", data=data)
    assert result.returncode == 2 and phrase in result.stderr.decode()


def test_the_report_is_plain_text_for_any_name(tmp_path):
    path = tmp_path / 'a"\x1b[2J\n.dump'
    path.write_bytes(FAULTS["dotnet runs backwards"][0])
    text = reader("check", path).stdout.decode()
    assert "2 records, 2 loads, 1 fault\n" in text and "\x1b" not in text
    assert "(1 time, first at offset 119)" in text and "writer's race" in text
    assert json.loads(reader("check", "--json", path).stdout)["file"].endswith(
        r'a"\x1b[2J\x0a.dump')


@pytest.mark.parametrize("output", ["jit.dump", "link"])
def test_sorting_in_place_replaces_the_file_whole_or_not_at_all(tmp_path,
                                                                output):
    path = tmp_path / "jit.dump"
    loads = [f.load(time, A, b"f", time) for time in range(100)]
    path.write_bytes(HEAD + b"".join(reversed(loads)))
    path.chmod(0o640)
    (tmp_path / "link").symlink_to(path)
    before = path.read_bytes()

    failed = subprocess.run(
        ["prlimit", "--fsize=1000", BUILD / "jitprof-read", "sort", path, "-o",
         tmp_path / output], env=ENV, capture_output=True)
    assert failed.returncode == 1 and b"File too large" in failed.stderr
    assert path.read_bytes() == before

    result = reader("sort", path, "-o", tmp_path / output)
    assert b"mended: put the records in order" in result.stderr
    assert path.read_bytes() == HEAD + b"".join(loads)
    assert path.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == ["jit.dump", "link"]


def test_perf_takes_a_mended_file(host):
    (host / "script").write_text("""if True:
        write = dump(f.header(version=2))
        first = f.load(now(), a, b"first", 1)
        run(a)
        write(f.load(now(), a, b"second", 1), f.record(3, 0), first, b"torn")
        run(a)""")
    result = host.run("""
        export HOME=$PWD
        perf record -q -k mono -e cpu-clock -F 999 -o perf.data -- \\
            $PUPPET script
        if perf inject --jit -i perf.data -o injected.data; then exit 1; fi
        "$READER" sort jit-*.dump -o jit-*.dump
        perf inject --jit -i perf.data -o injected.data
        perf script -i injected.data -F ip,sym""")
    assert min(map(result.stdout.count, [" first\n", " second\n"])) > 20


# root calls outer, outer calls inner, and inner calls leaf. The unwind records
# of inner and root come before both loads, whose times are `lag` later. With
# the rules of root, whose frame is twice as large, inner would skip outer.
INTERLEAVED = """
    names, rooms = [b"root", b"outer", b"inner", b"leaf"], [24, 8, 8, 0]
    cie = bytes.fromhex("00000000 01 7a5200 01 78 10 01 1b 0c0708 9001")
    unwinds, loads = [], []
    for i, (name, room) in enumerate(zip(names, rooms)):
        # Only the unwind data tells the size of the frame:
        # sub rsp, room; call the next; push room; pop rcx; add rsp, rcx; ret
        code = bytes([0x48, 0x83, 0xec, room, 0xe8, 7, 0, 0, 0, 0x6a, room,
                      0x59, 0x48, 0x01, 0xcc, 0xc3]) if room else LOOP
        cfi = bytes([0, 0x44, 0x0e, room + 8, 0x4b, 0x0e, 8] if room else [])
        ctypes.memmove(a + 16 * i, code, 16)
        stamp = now()
        unwinds.append(f.unwind(stamp, f.pack(
            "I20sIIiI8sI", 20, cie, 20, 28, -48, 16, cfi, 0)))
        loads.append(f.load(stamp + lag, a + 16 * i, name, i, code))
    write = dump()
    for record in (unwinds[2], unwinds[0], loads[2], loads[0],
                   unwinds[1], loads[1], unwinds[3], loads[3]):
        write(record)
    run(a, 0.2)
    # The reader checks return addresses in the process, which has to live on.
    with open("/proc/self/comm", "w") as comm:
        comm.write("all-sampled")
    await_reader(b"all-sampled")
"""


@pytest.mark.parametrize("lag", [0, 1])
def test_interleaved_unwind_records_give_true_callers_or_none(host, lag):
    """Only an equal time shows whose the records are."""
    write_script(host, f"    lag = {lag}" + INTERLEAVED)
    host.run("record --unwind stack -o out -- $PUPPET script")
    stacks = [s for s in stacks_of(host / "out") if s[-1] == "leaf"]
    if lag:
        assert set(stacks) == {(CUT, "inner", "leaf")}
    else:
        assert {s[-4:] for s in stacks} == {("root", "outer", "inner", "leaf")}


def test_an_input_that_shrinks_meanwhile_gets_a_message(tmp_path):
    """The first byte of the output shows that most is still to be read."""
    path = tmp_path / "jit.dump"
    path.write_bytes(HEAD + b"".join(
        f.load(i, i, b"f", i) for i in range(1, 50_000)))
    with subprocess.Popen([BUILD / "jitprof-read", "sort", path, "-o", "-"],
                          env=ENV, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        path.write_bytes(b"")
        _, message = process.communicate(timeout=60)
    assert process.returncode == 1 and b"was cut short" in message
