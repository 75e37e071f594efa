# SPDX-License-Identifier: GPL-2.0-only
"""Names, lines and whole stacks in the many ways that binaries are built."""

import lzma
import struct
import subprocess

import pytest

from binaries import (NATIVE, RECORD, SOURCES, check_lines, check_names,
                      check_split, line_of, names_in, read)
from graphs import is_whole, share
from readers import stacks_of
from rig import PLAIN
from runtimes import fetch, matrix

# The steps by which rpm adds the symbols that are not exported
MINI_DEBUG_INFO = """
    objcopy --only-keep-debug app mini
    objcopy -S $(nm app | awk '$2 ~ /^[Tt]$/ { print "-K", $3 }') mini
    xz mini
    strip app
    objcopy --add-section .gnu_debugdata=mini.xz app
"""


def profile(host, build, arguments=""):
    result = host.run(f"""{build}
        {RECORD} -- ./app 0.3 {arguments}
        rm -f app *.dwo""")
    return read(host / "out")[0], result.stderr


def test_mini_debug_info_names_a_stripped_program(host):
    stacks, summary = profile(
        host, f"gcc -O2 {SOURCES} -o app; {MINI_DEBUG_INFO}")
    check_names(stacks)
    assert "mostly in app" not in summary


@pytest.mark.parametrize("build", [
    f"gcc -O2 -g {SOURCES} -o app -Wl,--compress-debug-sections=zstd",
    f"""gcc -O2 -g {SOURCES} -o app
        objcopy --only-keep-debug --compress-debug-sections=zstd app kept
        objcopy --strip-all --add-gnu-debuglink=kept app""",
    f"gcc -O2 -g -gz=zlib-gnu {SOURCES} -o app",
    f"""gcc -O2 -g {SOURCES} -o app -Wl,--build-id=none
        objcopy --only-keep-debug app kept
        objcopy --strip-all --add-gnu-debuglink=kept app""",
    f"gcc -O2 -g -gsplit-dwarf {SOURCES} -o app",
    f"clang-14 -O2 -g -gsplit-dwarf -c {SOURCES}; gcc *.o -o app",
    f"clang-14 -O2 -gdwarf-4 -gsplit-dwarf -c {SOURCES}; gcc *.o -o app",
], ids=["zstd", "zstd in a debug file", "zdebug", "link without a build id",
        "split", "clang's split", "split DWARF 4"])
def test_dwarf_gives_lines_however_it_is_stored(host, build):
    stacks, summary = profile(host, build)
    check_lines(stacks)
    assert "notes" not in summary


def test_a_link_without_a_build_id_needs_the_files_checksum(host):
    stacks, _ = profile(host, f"""
        gcc -O2 -g {SOURCES} -o app -Wl,--build-id=none
        objcopy --only-keep-debug app kept
        objcopy --strip-all --add-gnu-debuglink=kept app
        echo >>kept""")
    assert "sixty" not in names_in(stacks)


@pytest.mark.parametrize("replacement", [
    "rm app-split.dwo", "rm app-split.dwo; mkfifo app-split.dwo",
    """mkfifo pipe; printf '%s\\0id' $PWD/pipe >link
       objcopy --add-section .gnu_debugaltlink.dwo=link app-split.dwo"""],
    ids=["missing", "a pipe", "linked to a pipe"])
def test_split_dwarf_keeps_the_programs_own_lines(host, replacement):
    stacks, summary = profile(host, f"""
        gcc -O2 -g -gsplit-dwarf {SOURCES} -o app
        {replacement}""")
    for function, frames in check_split(stacks).items():
        assert frames == (
            (function, str(NATIVE / "split.c"), line_of("stir")),)
    assert "app was built with -gsplit-dwarf, and some of its .dwo" in summary


def section_offset(path, name):
    [row] = [line.split("]")[1].split() for line in subprocess.check_output(
        ["readelf", "-SW", path], text=True).splitlines()
        if f" {name} " in line]
    return int(row[3], 16)


@pytest.mark.unsanitized
@pytest.mark.parametrize("place, damage, phrase", [
    (8, struct.pack("<Q", 600 << 20), "as it has over 512 MiB of .debug_info"),
    (24, b"junk", "as its DWARF is damaged")])
def test_dwarf_that_is_not_read_is_told_of(host, place, damage, phrase):
    host.run(f"gcc -O2 -g {SOURCES} -o app -Wl,--compress-debug-sections=zstd")
    with open(host / "app", "r+b") as app:
        app.seek(section_offset(host / "app", ".debug_info") + place)
        app.write(damage)
    stacks, summary = profile(host, "ulimit -v 500000")
    check_names(stacks)
    assert f"app has no lines and no inlined functions, {phrase}" in summary


def test_mini_debug_info_that_unpacks_without_end_is_left_out(host):
    packer = lzma.LZMACompressor(preset=0)
    (host / "mini.xz").write_bytes(
        packer.compress(bytes(160 << 20)) + packer.flush())
    result = host.run(f"""gcc -O2 -s {SOURCES} -o app
        objcopy --add-section .gnu_debugdata=mini.xz app
        ulimit -v 500000
        {PLAIN}/jitprof-read --source perf -o out -- ./app 0.1""")
    assert "mostly in app, which is stripped" in result.stderr


def go_build(version, options, source="split.go"):
    go = fetch(f"go-{version}") / "bin/go" if version else "go"
    return f"""CC=gcc GOTOOLCHAIN=local GOFLAGS=-buildvcs=false \\
        {go} build {options} -o app {NATIVE}/{source}"""


@pytest.mark.parametrize("version, options", [
    (None, "-ldflags='-s -w'"),
    ("1.26", "-ldflags='-s -w' -buildmode=pie"),
    matrix(None, "-ldflags='-s -w -linkmode=external' -buildmode=pie"),
    matrix(None, "-ldflags=-w"), matrix(None, ""),
    *(matrix(version, "-ldflags='-s -w'")
      for version in ["1.18", "1.20", "1.22", "1.24", "1.26"]),
    matrix("1.26", "-ldflags='-s -w -linkmode=external -extldflags="
                   "-fuse-ld=lld' -buildmode=pie")])
def test_go_is_read_from_its_own_table(host, version, options):
    stacks, _ = profile(host, go_build(version, options))
    check_lines(stacks, "split.go", "main.")
    assert stacks.most_common(1)[0][0][0][0].startswith("runtime.goexit")


@pytest.mark.parametrize("version, is_found", [(None, False), ("1.26", True)])
def test_go_skips_no_caller_where_it_changes_stacks(host, version, is_found):
    stacks, summary = profile(host, go_build(version, "", "switches.go"))
    callers = {caller[0] for stack in stacks
               for caller, callee in zip(stack, stack[1:])
               if callee[0].startswith("runtime.systemstack")}
    assert not callers & {"runtime.(*mcache).allocLarge",
                          "runtime.goexit.abi0"}
    assert ("runtime.(*mheap).alloc" in callers) == is_found
    assert is_found or "use Go 1.21 or later" in summary


@pytest.mark.parametrize("options, arguments, root", [
    ("", "", "_start"), ("", "thread", "libc.so+"),
    ("-static", "thread", "__clone"), ("-static", "", "_start")])
def test_musl_has_whole_stacks_through_its_library(host, options, arguments,
                                                   root):
    stacks, _ = profile(host, f"""musl-gcc -O2 {options} {NATIVE}/main.c \\
        {NATIVE}/in-libc.c -o app""", arguments)
    check_split(stacks)
    assert share(stacks, lambda stack: stack[0][0].startswith(root)) > 98
    assert {"qsort_r", "vfprintf", "memcpy"} <= names_in(stacks)
    for stack in stacks:
        names = [name for name, _, _ in stack]
        if "compare" in names:
            assert "qsort_r" in names[:names.index("compare")]
        if "vfprintf" in names:
            at = names.index("vfprintf")
            assert names[at - 2:at] == ["snprintf", "vsnprintf"]


def test_so_does_a_static_program_without_symbols(host):
    host.run(f"""musl-gcc -O2 -static -s {NATIVE}/main.c {NATIVE}/in-libc.c \\
            -o app
        {RECORD} -- ./app 0.3""")
    assert share(stacks_of(host / "out"),
                 lambda stack: stack[0] == "_start") > 98


def test_a_signals_handler_leads_back_through_musl(host):
    (host / "app.c").write_text("""#include <signal.h>
        #include "split.h"
        static void handle(int signal) { split(0.3); asm(""); }
        int main(void) { signal(SIGUSR1, handle); return raise(SIGUSR1) > 0; }
        """)
    host.run(f"""musl-gcc -O2 -I{NATIVE} app.c {NATIVE}/split.c -o app
        {RECORD} -- ./app""")
    assert share(stacks_of(host / "out"), lambda stack: is_whole(stack) and [
        name for name in stack if name in ("main", "raise", "handle")] == [
        "main", "raise", "handle"]) > 95
