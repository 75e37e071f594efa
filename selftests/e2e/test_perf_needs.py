# SPDX-License-Identifier: GPL-2.0-only
"""Converting a perf.data reads only the files that the output needs."""

import re
import subprocess

import pytest

from jitdump import Format
from perf_data import (CLOCK, FAULTS, execute, fork, head, kernel, mmap,
                       sample)
from readers import collapsed
from rig import BUILD, ENV, PLAIN

SECOND = 10**9
TEXT, CODE, DUMP, KERNEL = 0x10000000, 0x20000000, 0x30000000, 0xffffffff << 32
SOURCE = """
static inline __attribute__((always_inline)) void inner(void) { asm("nop"); }
void outer(void) { inner(); }
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Returns a library whose DWARF is in lib.debug, and outer's address."""
    directory = tmp_path_factory.mktemp("library")
    symbols = subprocess.check_output(["sh", "-ec", """
        cc -O1 -g -fcf-protection=none -shared -Wl,--build-id -xc - -o lib.so
        objcopy --only-keep-debug lib.so lib.debug
        objcopy --strip-debug --add-gnu-debuglink=lib.debug lib.so
        nm lib.so"""], input=SOURCE, text=True, cwd=directory)
    return (directory / "lib.so",
            TEXT + int(re.search(r"(\w+) T outer", symbols)[1], 16))


def convert(host, records, *options):
    """Returns the leaves of collapsed stacks, and the calls on files."""
    data, path = head(CLOCK, FAULTS) + b"".join(records), host / "in.data"
    # The file's date becomes the recording's, so the same file is kept.
    if not path.exists() or path.read_bytes() != data:
        path.write_bytes(data)
    results = [subprocess.run(
        [*command, "convert", "in.data", *options], cwd=host.directory,
        env={**ENV, "PERF_BUILDID_DIR": "cache"}, capture_output=True,
        text=True, check=True, timeout=60)
        # The sanitizers cannot run under strace.
        for command in ([BUILD / "jitprof-read"],
                        ["strace", "-fyo", "calls", "-s0", "-e", "%file,%desc",
                         PLAIN / "jitprof-read"])]
    assert results[0].stdout == results[1].stdout
    assert "WARNING" not in results[0].stderr
    return ({stack[-1] for stack in collapsed(results[0].stdout)},
            (host / "calls").read_text())


def bytes_taken(calls, name):
    """Returns how many bytes of the file were read, and how many mapped."""
    return (sum(map(int, re.findall(rf"read\w*\(\d+<.*/{name}>.* = (\d+)",
                                    calls))),
            sum(map(int, re.findall(rf"mmap\(\w+, (\d+),.*/{name}>", calls))))


def jit(host, pid, name):
    """Returns the records of a process that has announced one function."""
    dump = Format(pid=pid)
    path = host / f"jit-{pid}.dump"
    path.write_bytes(dump.header() + dump.load(SECOND + 3, CODE, name.encode(),
                                               1, bytes(1 << 16)))
    return [execute(SECOND, pid), mmap(SECOND + 1, pid, DUMP, path),
            mmap(SECOND + 2, pid, CODE, "//anon")]


def test_kallsyms_is_read_only_for_a_selected_kernel_frame(host, library):
    path, outer = library
    cached = host / f"cache/.build-id/11/{'11' * 19}/kallsyms"
    cached.parent.mkdir(parents=True)
    cached.write_text(f"{KERNEL:x} T _text\n{KERNEL + 16:x} T sys_nap\n")
    records = [kernel(KERNEL, b"\x11" * 20), mmap(SECOND, 7, TEXT, path),
               sample(2 * SECOND, 7, outer),
               sample(4 * SECOND, 7, outer, KERNEL + 20)]

    leaves, calls = convert(host, records)
    assert leaves == {"inner", "sys_nap"} and "/kallsyms" in calls
    leaves, calls = convert(host, records, "--to", "2")
    assert leaves == {"inner"} and "/kallsyms" not in calls


@pytest.mark.parametrize("other, this", [
    (["--to", "2"], ["--from", "2"]), (["-e", "page-faults"], ["-e", "cpu"])])
def test_a_binary_is_read_only_for_a_selected_sample(host, library, other,
                                                     this):
    path, outer = library
    records = [mmap(SECOND, 7, TEXT, path), sample(4 * SECOND, 7, outer),
               sample(2 * SECOND, 7, 1), sample(SECOND, 7, 1, event=FAULTS)]

    leaves, hit = convert(host, records, *this)
    assert "inner" in leaves and "lib.debug" in hit
    leaves, missed = convert(host, records, *other)
    assert leaves == {"[unknown]"} and "lib.debug" not in missed
    # The headers and the build id are read in any case.
    assert 2 * bytes_taken(missed, "lib.so")[0] < bytes_taken(hit, "lib.so")[0]


def test_perfs_format_needs_dwarf_only_for_a_pattern(host, library):
    path, outer = library
    records = [mmap(SECOND, 7, TEXT, path), sample(2 * SECOND, 7, outer)]

    assert "lib.debug" not in convert(host, records, "-o", "all.data")[1]
    convert(host, records, "-o", "matched.data", "-I", "inner")
    assert (host / "matched.data").read_bytes() == (host
                                                    / "all.data").read_bytes()


def test_a_dump_without_samples_is_read_only_to_show_its_loads(host):
    records = [*jit(host, 7, "busy"), fork(SECOND - 1, 8, 7),
               *jit(host, 8, "idle"), sample(2 * SECOND, 7, CODE)]

    leaves, calls = convert(host, records)
    assert leaves == {"busy"}
    (busy_read, busy_mapped), idle = (bytes_taken(calls, f"jit-{pid}.dump")
                                      for pid in (7, 8))
    assert busy_read < 1000 and busy_mapped > 1 << 16
    assert idle[0] < 1000 and not idle[1]
    convert(host, records, "-o", "a.jfr")
    assert b"idle" in (host / "a.jfr").read_bytes()


def test_no_dump_is_read_for_a_selection_without_generated_code(host, library):
    path, outer = library
    leaves, calls = convert(host, [
        *jit(host, 7, "early"), sample(2 * SECOND, 7, CODE),
        mmap(SECOND, 8, TEXT, path), sample(4 * SECOND, 8, outer)],
        "--from", "2")
    assert leaves == {"inner"} and not bytes_taken(calls, "jit-7.dump")[1]


def test_a_forked_child_needs_its_parents_dump(host):
    assert convert(host, [*jit(host, 7, "shared"), fork(2 * SECOND, 8, 7),
                          sample(3 * SECOND, 8, CODE)])[0] == {"shared"}


def test_a_label_does_not_depend_on_the_selection(host):
    assert convert(host, [
        *jit(host, 7, "JS:*f /a/index.js:1:1"), sample(2 * SECOND, 7, CODE),
        *jit(host, 8, "JS:*f /b/index.js:1:1"), sample(4 * SECOND, 8, CODE)],
        "--from", "2")[0] == {"f (b/index.js:1)"}
