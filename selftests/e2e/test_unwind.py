# SPDX-License-Identifier: GPL-2.0-only
"""Whole stacks of native code, of JITs with unwind data, and of CPython."""

import re
import struct

import pytest

from commands import reader, unpacked
from graphs import CUT, check_graph, is_whole, share
from jvms import check_shares
from readers import jfr_samples, names, stacks_of
from rig import HOST, KERNELS, WORKLOADS
from runtimes import fetch

BARE = {
    "main": {None},
    "sort": {"main"},
    "qsort_r": {"sort"},
    "compare": {"qsort_r"},
    "read_clock": {"main"},
    "descend": {"main", "descend"},
    "spin": {"compare", "on_alarm", "descend"},
    "stir": {"spin"},
}
BARE["on_alarm"] = set(BARE)
FRAMELESS = {"main": {None}, "call_through": {"main"},
             "small": {"call_through"}, "large": {"call_through"},
             "spin": {"small", "large"}}
UNWOUND = 1 << 31
# These have no unwind data. They run once, which takes an emulator long.
AROUND_MAIN = ("^(bprm_execve|_init|_fini|frame_dummy|(de)?register_tm_clones"
               "|__do_global_dtors_aux)$")


def line_of(function):
    lines = (WORKLOADS / "bare/bare.c").read_text().split("\n")
    return [line.endswith(f"/* in {function} */")
            for line in lines].index(True) + 1


def flags_of_samples(recording):
    data, at, flags = unpacked(recording / "journal"), 16, []
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        if kind == 1:
            flags += struct.unpack_from("<I", data, at + 40)
        at += size
    return flags


@pytest.mark.parametrize("where, program", [
    (HOST, "bare"), (HOST, "bare++"), (KERNELS[0], "bare")])
def test_stacks_pass_through_qsort_and_a_signal_handler(
        machine_at, tmp_path, where, program):
    machine = machine_at(where, tmp_path)
    machine.run(f"record -F 1999 -o out -- $PROGRAMS/{program} 2")
    stacks = stacks_of(machine / "out",
                       *([] if where == HOST else ["-X", AROUND_MAIN]))
    assert share(stacks, is_whole) >= 99.9
    assert check_graph(stacks, BARE) >= {
        ("qsort_r", "compare"), ("compare", "on_alarm"), ("on_alarm", "spin")}
    assert (machine / "out/journal").stat().st_size < 400 * sum(
        stacks.values())


def test_frame_pointers_alone_do_not_and_the_summary_says_so(host):
    result = host.run("record --unwind fp -o out -- $PROGRAMS/bare 0.4")
    assert share(stacks_of(host / "out"), is_whole) < 20
    assert "use --unwind stack" in result.stderr


@pytest.mark.parametrize("options, copies", [
    ("-- node -e 'for (let i = 0; i < 1e8; i++);'", True),
    ("--unwind stack -e page-faults -- $PROGRAMS/bare 0.1", True),
    ("-e page-faults -- $PROGRAMS/bare 0.1", False),
    ("-- $PROGRAMS/bare 0.1", True)])
def test_stacks_are_copied_only_where_that_is_needed(host, options, copies):
    host.run(f"record -o out {options}")
    flags = flags_of_samples(host / "out")
    assert flags and any(each & UNWOUND for each in flags) == copies


def test_an_unknown_way_is_refused():
    result = reader("--unwind", "lbr", "--", "true")
    assert result.returncode == 2 and b"auto, fp or stack" in result.stderr


def test_deep_recursion_is_whole_through_the_module(guest):
    guest.run("record -F 99 -o out -- $PROGRAMS/bare 1.5 2000")
    stacks = stacks_of(guest / "out")
    check_graph(stacks, BARE)
    deep = {stack: n for stack, n in stacks.items() if "spin" in stack}
    assert sum(deep.values()) > 50
    assert {(is_whole(s), s.count("descend")) for s in deep} == {(True, 2000)}


def test_without_it_such_a_stack_is_marked_as_cut(host):
    result = host.run("record -F 99 -o out -- $PROGRAMS/bare 0.4 2000")
    assert "where the copy of the stack ends" in result.stderr
    assert {s[:2] for s in stacks_of(host / "out") if "spin" in s} == {
        (CUT, "descend")}
    assert {s.cut for s in jfr_samples(host / "out", 2)
            if names(s)[0] == "stir"} == {True}


@pytest.mark.parametrize("prepare", [
    "",
    """id=$(readelf -n bare | sed -n 's/.*Build ID: //p')
       mkdir -p debug/.build-id/${id:0:2}
       objcopy --only-keep-debug bare kept
       ln -s ../../../kept debug/.build-id/${id:0:2}/${id:2}.debug
       strip bare""",
    """objcopy --only-keep-debug --compress-debug-sections bare kept
       objcopy --strip-all --add-gnu-debuglink=kept bare"""],
    ids=["inside", "by build id", "by link"])
def test_native_code_has_inlined_frames_and_lines(host, prepare):
    host.run(f"""cp $PROGRAMS/bare .
        {prepare}
        JITPROF_DEBUG_PATH=/none:debug record -F 299 -o out -- ./bare 0.5 3
        rm -rf bare kept debug; "$READER" convert out""")
    assert {tuple((f.name, f.line, f.type) for f in s.frames)
            for s in jfr_samples(host / "out", 2)
            if names(s)[0] == "stir"} == {
        (("stir", line_of("stir"), "Inlined"),
         ("spin", line_of("spin"), "Native"))}


@pytest.mark.parametrize("shared, has_lines", [("", True), ("mkfifo", False)])
def test_dwarf_that_files_share_is_read_if_it_is_a_file(host, shared,
                                                        has_lines):
    host.run(f"""cp $PROGRAMS/bare one; cp one two; dwz -m shared one two
        {shared and f"rm shared; {shared} shared"}
        record -F 299 -o out -- ./one 0.3 1""")
    assert any("stir" in s for s in stacks_of(host / "out")) == has_lines


def test_stripped_code_is_its_file_and_its_functions_offset(host):
    result = host.run("""cp $PROGRAMS/bare .
        objcopy --only-keep-debug $PROGRAMS/bare++ another
        nm bare
        objcopy --strip-all --add-gnu-debuglink=another bare
        record -o out -- ./bare 0.4 1""")
    expected = tuple(
        "bare+" + hex(int(re.search(rf"(\w+) . {name}\n", result.stdout)[1],
                          16)) for name in ("main", "descend", "spin"))
    assert share(stacks_of(host / "out"),
                 lambda s: is_whole(s) and s[-3:] == expected) > 80
    assert "mostly in bare, which is stripped" in result.stderr


def test_a_jit_is_unwound_by_the_data_of_its_time(each_source):
    each_source.run("record -o out -- $PROGRAMS/frameless told 1")
    stacks = stacks_of(each_source / "out")
    assert share({s: n for s, n in stacks.items() if "spin" in s},
                 is_whole) == 100
    assert check_graph(stacks, FRAMELESS) >= {
        ("small", "spin"), ("large", "spin")}


@pytest.mark.parametrize("how", ["untold", "wild"])
def test_without_any_it_is_unwound_by_its_instructions(host, how):
    host.run(f"record -o out -- $PROGRAMS/frameless {how} 0.3")
    stacks = stacks_of(host / "out")
    assert all(is_whole(stack) for stack in stacks if "spin" in stack)
    assert check_graph(stacks, FRAMELESS) >= {
        ("small", "spin"), ("large", "spin")}


def test_where_those_do_not_tell_its_stacks_are_cut(host):
    result = host.run("record -o out -- $PROGRAMS/frameless opaque 0.3")
    assert {s[:3] for s in stacks_of(host / "out") if "spin" in s} == {
        (CUT, "small", "spin"), (CUT, "large", "spin")}
    assert "neither unwind data nor a frame pointer" in result.stderr


def check_nothing_invented(stacks, leaf, *callers):
    """Frames may be missing, as where a frame pointer is not yet pushed."""
    for stack in stacks:
        real = iter([CUT, "_start", "__libc_start_main",
                     "__libc_start_call_main", "main", *callers])
        if stack[-1] == leaf:
            assert all(name in real for name in stack[:-1]), stack


def test_wrong_unwind_data_invents_no_frame(host):
    host.run("record -o out -- $PROGRAMS/frameless wrong 1.5")
    stacks = stacks_of(host / "out")
    assert 5 < share(stacks, is_whole) < 95
    check_nothing_invented(stacks, "spin", "call_through", "small", "large")


def test_nor_does_garbage_in_a_process_that_has_gone(host):
    """Then the reader cannot look whether an address follows a call."""
    host.run("""record -F 199 -o out -- sh -c 'kill -STOP $PPID
        $PROGRAMS/frameless garbage 1; kill -CONT $PPID' """)
    stacks = stacks_of(host / "out")
    assert stacks[CUT, "garbage"] > 50
    check_nothing_invented(stacks, "garbage", "run_on_garbage")


def test_nor_do_garbage_registers_and_loops(each_source):
    each_source.run("record -o out -- $PROGRAMS/frameless garbage 1")
    stacks = {s: n for s, n in stacks_of(each_source / "out").items()
              if s[-1] == "garbage"}
    assert sum(stacks.values()) > 200
    assert share(stacks, lambda stack: stack == (CUT, "garbage")) > 90
    check_nothing_invented(stacks, "garbage", "run_on_garbage")


@pytest.mark.parametrize("options", ["", "--no-preload"])
def test_cpython_has_its_python_frames(host, options):
    """Without the preloaded library, its dump is written when it exits."""
    host.run(f"""record {options} -o out -- \\
        {fetch("python-3.13")}/bin/python3.13 -S $WORKLOADS/split.py 2""")
    stacks = {
        tuple(name.removesuffix(" (split.py)") for name in stack): n
        for stack, n in stacks_of(host / "out").items()
        if "Py_RunMain" in stack and "Py_FinalizeEx" not in stack
        or not is_whole(stack)}
    assert share(stacks, lambda s: is_whole(s) and "<module>" in s) >= 99
    check_shares(stacks, {"sixty": 60, "thirty": 30, "ten": 10})
    check_graph(stacks, {
        "<module>": {None}, "main": {"<module>"},
        "spin": {"sixty", "thirty", "ten"},
        **{name: {"main"} for name in ("sixty", "thirty", "ten")}})
