# SPDX-License-Identifier: GPL-2.0-only
"""perf's recordings with compression, copies of stacks, several files and
deferred stacks, and from the newest perf."""

import collections
import struct
import subprocess

import pytest

from binaries import NATIVE
from commands import output_of, reader
from graphs import CUT, is_whole, share
from perf import DEPTH, FIELDS, parse_script, perf_samples
from perf_data import (CLOCK, CONTEXT_KERNEL, CONTEXT_USER, KERNEL, head, mmap,
                       record, sample, with_trailer)
from readers import collapsed, stacks_of
from rig import ENV, PLAIN
from runtimes import fetch, matrix

CONTEXT_DEFERRED = 2**64 - 640
KERNEL_TEXT = 0xffffffff << 32
OWN = {"main", "split", "sixty", "thirty", "ten", "compare"}


@pytest.fixture(params=["perf", matrix("newest")])
def perf(request):
    return ("perf" if request.param == "perf" else
            fetch("perf-newest") / "bin/perf")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """It spends its time in the C library, which has no frame pointers."""
    path = tmp_path_factory.mktemp("app") / "app"
    subprocess.run(["gcc", "-O2", NATIVE / "main.c", NATIVE / "in-libc.c",
                    "-o", path], check=True)
    return path


def record_with(host, perf, options, command):
    """Returns perf's own reading of its recording."""
    return parse_script(host.run(f"""export HOME=$PWD
        {perf} record -q -e cpu-clock -F 1999 -o perf.data {options} \\
            -- {command} >/dev/null
        {perf} script --ns --no-inline --max-stack={DEPTH} -F {FIELDS} \\
            -i perf.data""").stdout)


def totals(stacks):
    """Of the program's own functions, and of all samples."""
    found = collections.Counter()
    for stack, count in stacks:
        found.update(dict.fromkeys(OWN & set(stack) | {"all"}, count))
    return found


@pytest.mark.parametrize("options", [
    "-g -z", "-g --threads", "-g --threads -z", "--call-graph dwarf",
    "--call-graph dwarf,16384 -z", "--call-graph dwarf --threads"])
def test_each_function_has_perfs_total(host, perf, app, options):
    theirs = record_with(host, perf, options, f"{app} 0.2")
    ours = stacks_of(host / "perf.data")
    assert len(theirs) > 200
    if "dwarf" not in options:
        # perf follows whatever the frame pointer's register holds.
        assert totals((stack[-1:], n) for stack, n in ours.items()) == totals(
            ([s.frames[0].name], 1) for s in theirs)
        return
    # perf gives up on a few stacks, so its totals are only a lower bound.
    expected = totals(([f.name for f in s.frames], 1) for s in theirs)
    given_up = expected["all"] - expected["main"]
    assert given_up < len(theirs) / 20 and share(ours, is_whole) > 97
    assert totals(ours.items())["all"] == expected["all"]
    for name in OWN:
        assert 0 <= totals(ours.items())[name] - expected[name] <= given_up
    output_of("convert", host / "perf.data", "-o", host / "ours.data")
    for a, b in zip(theirs, perf_samples(host / "ours.data"), strict=True):
        if "main" in (f.name for f in a.frames):
            assert [f.file for f in a.frames] == [f.file for f in b.frames]
            assert [f.name for f in a.frames if f.name in OWN] == [
                f.name for f in b.frames if f.name in OWN]


def test_a_compressed_pipe_is_read(host, perf, app):
    result = host.run(f"""
        HOME=$PWD {perf} record -q -e cpu-clock -z --call-graph dwarf -o - \\
            -- {app} 0.1 | "$READER" convert - -f collapsed""")
    assert share(collapsed(result.stdout),
                 lambda stack: is_whole(stack) and "split" in stack) > 90


def test_a_short_copy_is_cut_and_not_made_up(host, app):
    record_with(host, "perf", "--call-graph dwarf,256", f"{app} 0.1")
    assert share(stacks_of(host / "perf.data"), is_whole) < 10
    assert b"record with --call-graph dwarf,65528" in reader(
        "convert", host / "perf.data", "-f", "top").stderr


def test_a_copy_is_cut_in_a_file_that_is_missing(host):
    """The program keeps frame pointers, and its library does not."""
    host.run(f"""gcc -O2 -shared -fPIC {NATIVE}/split.c -o split.so
        gcc {NATIVE}/main.c ./split.so -o app""")
    record_with(host, "perf", "-N --call-graph dwarf", "./app 0.1")
    (host / "split.so").unlink()
    result = reader("convert", host / "perf.data", "-f", "collapsed")
    assert b"CUT in 1 recorded file that cannot be found" in result.stderr
    assert share(collapsed(result.stdout.decode()), lambda stack: stack[0]
                 == CUT and stack[1].startswith("split.so+")) > 90


def test_copies_are_unwound_through_a_jitdumps_code(host):
    host.run("""HOME=$PWD perf record -q -N -e cpu-clock -F 499 -k mono \\
        --call-graph dwarf,32768 -o perf.data -- node --perf-prof \\
        --interpreted-frames-native-stack $WORKLOADS/split.js 0.7""")
    stacks = {stack: count for stack, count
              in stacks_of(host / "perf.data").items()
              if any(name.startswith("sixty (") for name in stack)}
    assert sum(stacks.values()) > 100
    assert share(stacks, lambda stack: "node::Start" in stack) > 97


@pytest.mark.parametrize("lost", ["data.0", "$(ls -v | tail -1)", "data.*"])
def test_a_directory_with_files_missing_is_refused(host, perf, app, lost):
    record_with(host, perf, "-g --threads", f"{app} 0.02")
    host.run(f"cd perf.data; rm {lost}")
    result = reader("convert", host / "perf.data", "-f", "top")
    assert result.returncode == 1 and b"is missing" in result.stderr


def test_a_program_that_was_written_over_names_nothing(host, app):
    """With -z, perf 6.1 records no build ids."""
    host.run(f"cp {app} app")
    record_with(host, "perf", "-g -z", "./app 0.1")
    assert any(OWN & set(stack) for stack in stacks_of(host / "perf.data"))
    host.run(f"cp {app} app")
    assert not any(OWN & set(stack) for stack in stacks_of(host / "perf.data"))


def compressed(stream):
    """Unlike other records, these are not padded."""
    pieces = (stream[at:at + 60000] for at in range(0, len(stream), 60000))
    return b"".join(struct.pack("<IHH", 81, 0, 8 + len(piece)) + piece
                    for piece in pieces)


def zeros(size):
    """A Zstandard stream of blocks that each repeat one byte 2**17 times."""
    return (b"\x28\xb5\x2f\xfd\x00\x50"
            + (size >> 17) * ((1 << 20 | 2).to_bytes(3, "little") + b"\0"))


@pytest.mark.parametrize("stream, phrase", [
    (zeros(64 << 30), "unpacks to over 4 GiB"),
    (b"no stream at all", "damaged in its compressed data")],
    ids=["endless", "damaged"])
def test_bad_compressed_data_is_refused_in_little_memory(host, stream, phrase):
    (host / "in.data").write_bytes(head(CLOCK) + compressed(stream))
    result = host.run(f"""ulimit -v 200000
        {PLAIN}/jitprof-read convert in.data -f top""", status=1)
    assert phrase in result.stderr


def chain_sample(time, pid, *chain):
    return record(9, struct.pack(f"<IIQQQ{len(chain)}Q", pid, pid, time,
                                 CLOCK + 1, len(chain), *chain), KERNEL)


def deferred(time, pid, cookie, *addresses):
    return with_trailer(22, struct.pack(f"<QQ{len(addresses)}Q", cookie,
                                        len(addresses), *addresses), pid, time)


def test_a_deferred_stack_serves_the_samples_with_its_cookie(tmp_path):
    def in_kernel(time, cookie):
        return chain_sample(time, 7, CONTEXT_KERNEL, KERNEL_TEXT,
                            CONTEXT_DEFERRED, cookie)

    (tmp_path / "in.data").write_bytes(b"".join([
        head(CLOCK), mmap(1, 7, 0x1000, "/none/app"),
        in_kernel(2, 50), in_kernel(3, 50), deferred(4, 7, 50, 0x1010, 0x1021),
        in_kernel(5, 51), deferred(6, 7, 51, 0x1030),
        in_kernel(7, 52),
        chain_sample(8, 7, CONTEXT_KERNEL, KERNEL_TEXT),
        chain_sample(9, 7, CONTEXT_KERNEL, KERNEL_TEXT, CONTEXT_USER,
                     0x1040)]))
    kernel = "[unknown in kernel]"
    assert stacks_of(tmp_path / "in.data") == {
        (CUT, "app+0x20", "app+0x10", kernel): 2,
        (CUT, "app+0x30", kernel): 1,
        (CUT, kernel): 1,
        (kernel,): 1,
        (CUT, "app+0x40", kernel): 1}


@pytest.mark.matrix
@pytest.mark.needs_root
def test_the_newest_perfs_deferred_stacks_are_its_own(host):
    (host / "app.c").write_text("""#include <sys/syscall.h>
        void ten(void) { long number = SYS_getppid;
            asm volatile("syscall" : "+a"(number) :: "rcx", "r11"); }
        void split(void) { for (int i = 0; i < 2000000; i++) ten(); }
        int main(void) { split(); }""")
    host.run("gcc app.c -o app")
    theirs = record_with(host, fetch("perf-newest") / "bin/perf",
                         "--call-graph fp,defer", "./app")
    data = (host / "perf.data").read_bytes()
    if struct.pack("<Q", CONTEXT_DEFERRED) not in data:
        pytest.skip("this kernel cannot defer stacks")
    ours = stacks_of(host / "perf.data")
    assert totals(ours.items()) == totals(
        ([f.name for f in s.frames], 1) for s in theirs)
    assert share(ours, lambda s: "split" in s and "do_syscall_64" in s) > 5


def test_the_kernels_build_id_may_be_in_its_mapping(tmp_path, monkeypatch):
    build_id = bytes(range(1, 21))
    cached = tmp_path / f".build-id/01/{build_id[1:].hex()}"
    cached.mkdir(parents=True)
    (cached / "kallsyms").write_text(
        f"{KERNEL_TEXT:x} T _text\n{KERNEL_TEXT + 64:x} T their_function\n"
        f"{KERNEL_TEXT + 128:x} T _etext\n")
    monkeypatch.setitem(ENV, "PERF_BUILDID_DIR", str(tmp_path))
    (tmp_path / "in.data").write_bytes(head(CLOCK) + with_trailer(
        10, struct.pack("<iiQQQB3x20sII", -1, 0, KERNEL_TEXT, 1 << 20,
                        KERNEL_TEXT, 20, build_id, 0, 0)
        + b"[kernel.kallsyms]_text\0", 0, 0, KERNEL | 1 << 14)
        + sample(5, 7, 0x1000, KERNEL_TEXT + 70))
    assert [stack[-1] for stack in stacks_of(tmp_path / "in.data")] == [
        "their_function"]
