# SPDX-License-Identifier: GPL-2.0-only
"""Code that is no longer mapped from a file that anyone can open: text that
was moved to huge pages, and files that were deleted or upgraded."""

import pytest

from binaries import (NATIVE, ORDINARY, RECORD, SOURCES, SPLIT_OFF,
                      check_lines, check_names, names_in, read)
from cures import until_used
from graphs import is_whole, share
from nodes import UNKNOWN
from readers import stacks_of
from rig import ENV
from runtimes import fetch, jdk

LIBRARY = f"gcc -O2 -g -shared -fPIC {NATIVE}/split.c -o libsplit.so"
ITS_USER = f"gcc -O2 {NATIVE}/main.c -L. -lsplit -Wl,-rpath,$PWD -o app"
# split.c gets a huge page of its own.
ALIGNED = f"""
    echo '.text; .balign 1 << 21; .section .note.GNU-stack' |
        gcc -c -xassembler - -o page.o
    echo '.text; .balign 1 << 21; .skip 8; .section .note.GNU-stack' |
        gcc -c -xassembler - -o end.o
    gcc -O2 -g -fPIC -c {SOURCES}
"""
ALIGNED_PROGRAM = f"{ALIGNED} gcc main.o page.o split.o end.o -o app"
SHARING_A_PAGE = f"""
    echo '.text; .skip 1 << 21; .section .note.GNU-stack' |
        gcc -c -xassembler - -o page.o
    gcc -O2 -g -c {SOURCES}
    gcc -no-pie -fuse-ld=lld main.o page.o split.o page.o -o app"""
ALIGNED_LIBRARY = f"""{ALIGNED}
    gcc -shared page.o split.o end.o -o libsplit.so; {ITS_USER}"""


def attached(arguments, change="", rights=""):
    """A script that records ./app from after it has said that it is ready."""
    return f"""
        mkfifo go
        {rights} ./app {arguments} wait <go >said & pid=$!
        exec 3>go
        until grep -qs ready said; do kill -0 $pid; sleep 0.02; done
        {change}
        {rights} "$READER" --source perf {RECORD.removeprefix("record")} \\
            -p $pid 2>summary & reader=$!
        until grep -qs Ctrl-C summary; do kill -0 $reader; sleep 0.02; done
        echo >&3; wait $reader; cat summary >&2"""


@pytest.mark.parametrize("build", [ALIGNED_PROGRAM, ALIGNED_LIBRARY],
                         ids=["program", "library"])
@pytest.mark.parametrize("script", [
    f"{RECORD} -- ./app 0.4 huge", attached("0.3 huge")],
    ids=["launched", "attached"])
def test_text_on_huge_pages_is_its_files(host, build, script):
    host.run(f"{build}\n{script}")
    check_lines(read(host / "out")[0])


def test_so_it_is_while_it_is_being_copied(host):
    host.run(f"{ALIGNED_PROGRAM}\n{attached('0.3 unfilled')}")
    check_lines(read(host / "out")[0])


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_so_it_is_in_perfs_recording(host, linker):
    """lld puts the end of the data and the start of the code in one page."""
    host.run(f"""{ALIGNED_PROGRAM if linker == "bfd" else SHARING_A_PAGE}
        HOME=$PWD perf record -q -N -e cpu-clock -F 3001 --call-graph dwarf \\
            -o perf.data -- ./app 0.3 huge""")
    check_lines(read(host / "perf.data")[0])


@pytest.mark.parametrize("build", [ALIGNED_PROGRAM, ALIGNED_LIBRARY],
                         ids=["program", "library"])
def test_other_code_at_a_files_addresses_is_not(host, build):
    host.run(f"{build}\n{attached('0.1 other')}")
    names = names_in(read(host / "out")[0])
    assert UNKNOWN in names and "sixty" not in names


def test_node_with_large_pages_has_no_unknown_code(host):
    result = host.run("""record -o out -- node --use-largepages=on -e '
        const maps = fs.readFileSync("/proc/self/maps", "utf8");
        console.log(/^0+[1-9a-f]0*\\w+-\\w+ r-xp 0+ 00:00/m.test(maps));
        const text = JSON.stringify(Array.from(Array(9999).keys()));
        while (process.cpuUsage().user < 400000) JSON.parse(text);'""")
    if result.stdout != "true\n":
        pytest.skip("this Node, or this kernel, does not move text")
    stacks = stacks_of(host / "out")
    assert share(stacks, lambda stack: UNKNOWN in stack) < 2
    assert share(stacks, lambda stack: is_whole(stack) and any(
        "JsonParser" in name for name in stack)) > 50


@pytest.mark.parametrize("change", ["rm app", "cp /bin/true new; mv new app"])
def test_anyone_can_name_a_program_that_has_gone(host, change):
    host.run(f"gcc -O2 -g {SOURCES} -o app"
             + attached("0.3", change, ORDINARY))
    check_lines(read(host / "out")[0])


def test_so_too_one_that_goes_as_it_starts(host):
    host.run(f"""gcc -O2 -g {SOURCES} -o app
        {ORDINARY} "$READER" --source perf -F 3001 -o out -- sh -c '
            kill -STOP $PPID; sleep 0.02; exec 3<app; rm app
            (sleep 0.1; kill -CONT $PPID) &
            exec /proc/self/fd/3 0.5'""")
    check_lines(read(host / "out")[0])


UPGRADE = f"""{LIBRARY}.new -Dsixty=newer -Dsplit=other
    mv libsplit.so.new libsplit.so"""


@pytest.mark.needs_root
def test_root_can_name_an_upgraded_library(host):
    host.run(f"{LIBRARY}; {ITS_USER}" + attached("0.3", UPGRADE))
    check_lines(read(host / "out")[0])


@pytest.mark.parametrize("change", ["rm libsplit.so", UPGRADE])
def test_others_get_its_exports_and_the_rest_by_build_id(host, monkeypatch,
                                                         change):
    result = host.run(f"""{SPLIT_OFF}
        {LIBRARY}; {ITS_USER}; split_off libsplit.so; build_id libsplit.so
        mkdir debug; mv libsplit.so.debug debug"""
                      + attached("0.3", change, ORDINARY))
    assert "libsplit.so had been deleted or replaced" in result.stderr
    assert "mostly in libsplit.so, which had been deleted" in result.stderr
    assert f"the debug file of build id {result.stdout}" in result.stderr
    stacks = stacks_of(host / "out")
    assert share(stacks, lambda stack: is_whole(stack) and stack[-3:-1] == (
        "main", "split") and "libsplit.so+0x" in stack[-1]) > 90
    assert len({stack[-1] for stack in stacks
                if "libsplit.so" in stack[-1]}) <= 4

    monkeypatch.setitem(ENV, "JITPROF_DEBUG_PATH", str(host / "debug"))
    check_lines(read(host / "out")[0])


def test_or_from_an_identical_successor(host):
    result = host.run(f"{LIBRARY}; {ITS_USER}" + attached(
        "0.3", "cp libsplit.so new; mv new libsplit.so", ORDINARY))
    (host / "libsplit.so").unlink()
    check_lines(read(host / "out")[0])
    assert "had been deleted" not in result.stderr


def test_a_file_without_sections_keeps_its_exports(host):
    host.run(f"""{LIBRARY} -Dstatic= -fgnu89-inline; {ITS_USER}
        dd if=/dev/zero of=libsplit.so bs=1 seek=40 count=8 conv=notrunc
        dd if=/dev/zero of=libsplit.so bs=1 seek=60 count=4 conv=notrunc
        {RECORD} -- ./app 0.3""")
    check_names(read(host / "out")[0])


def test_node_is_read_after_its_library_has_gone(host):
    """V8 maps a part of that library a second time, at lower addresses."""
    home = fetch("node-22")
    host.run(f"""cp -rs {home}/ node
        cp --remove-destination {home}/bin/node node/bin
        cp --remove-destination {home}/lib/libnode.so.* node/lib
        {ORDINARY} node/bin/node \\
            --no-sparkplug --no-opt --no-maglev $WORKLOADS/split.js 100 &
        pid=$!
        {until_used(30)}
        rm node/lib/libnode.so.*
        {ORDINARY} "$READER" --source perf -F 1999 -o out -d 0.5 -p $pid""")
    assert share(stacks_of(host / "out"), lambda stack: any(
        name.startswith("sixty (") for name in stack)) > 45


def test_a_jvm_is_read_after_its_upgrade(host, classes):
    home = jdk(17).parent
    host.run(f"""
        cp -rs {home}/ jdk
        cp --remove-destination {home}/bin/java jdk/bin
        cp --remove-destination {home}/lib/libjli.so jdk/lib
        cp --remove-destination {home}/lib/server/libjvm.so jdk/lib/server
        {ORDINARY} jdk/bin/java -cp {classes} Split 100 & pid=$!
        {until_used(50)}
        rm jdk/bin/java jdk/lib/server/libjvm.so
        {ORDINARY} "$READER" --source perf -F 3001 -o out -d 0.5 -p $pid""")
    stacks = stacks_of(host / "out", "--thread", "a worker")
    assert share(stacks, lambda stack: is_whole(stack)
                 and "Split.sixty" in stack) == pytest.approx(60, abs=8)
