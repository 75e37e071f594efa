# SPDX-License-Identifier: GPL-2.0-only
"""The preloaded library, in a program that writes an ordinary jitdump."""

import re
import subprocess

import pytest

from readers import inversions, jfr_samples, jitdump_loads, leaves, only
from rig import KERNELS, PLAIN

STYLES = ["write", "writev", "fwrite", "fputc", "unbuffered"]
RUNS = [*(f"{style}-killed" for style in STYLES),
        "fprintf-plain", "batched-plain", "fwrite-threads", "writev-threads",
        "write-fork", "fwrite-exec", "write-descriptors", "write-late",
        "write-move"]


@pytest.fixture(scope="module")
def runs(machine_at, tmp_path_factory):
    """Each run has a directory."""
    guest = machine_at(KERNELS[-1], tmp_path_factory.mktemp("preload"))
    guest.run(f"""
        for run in {" ".join(RUNS)} writev-orphan; do
            mkdir -p /tmp/runs/$run
            cd /tmp/runs/$run
            set -- --preload -o out -- "$PROGRAMS/dumper" ${{run/-/ }}
            if [ $run = writev-orphan ]; then
                ("$READER" "$@" &
                 until [ -e ready ]; do sleep 0.1; done
                 kill -KILL $!) | cat >stdout
            else
                record "$@" >stdout 2>stderr || echo $? >failure
            fi
        done
        rm /tmp/runs/writev-orphan/jit-*
        cp -r /tmp/runs/* '{guest.directory}'""")
    return guest.directory


def loads_stamped_and_read(run):
    print((run / "stderr").read_text())
    return tuple(int(count.replace(",", "")) for count in re.search(
        r"([\d,]+) loads? stamped by the module, ([\d,]+) read",
        (run / "stderr").read_text()).groups())


def turns(run):
    """The names in JIT code, in order, without repeats."""
    frames = [s.frames[0] for s in jfr_samples(run / "out", depth=1)
              if s.frames[0].type == "JIT compiled"]
    assert {(f.module, f.line) for f in frames} == {("source.txt", 7)}
    return [frame.name for frame, previous in zip(frames, [None, *frames])
            if frame != previous]


@pytest.mark.parametrize("style", STYLES)
def test_records_are_stamped_before_any_flush(runs, style):
    run = runs / f"{style}-killed"
    assert (run / "failure").read_text() == "137\n"
    assert loads_stamped_and_read(run) == (2, 0)
    assert turns(run) == ["first", "second"]


@pytest.mark.parametrize("style", ["fprintf", "batched"])
def test_what_cannot_be_stamped_in_time_is_read_from_the_file(runs, style):
    run = runs / f"{style}-plain"
    assert loads_stamped_and_read(run) == (0, 2)
    assert turns(run) == ["first", "second"]


@pytest.mark.parametrize("style", ["fwrite", "writev"])
def test_threads_lose_nothing(runs, style):
    run = runs / f"{style}-threads"
    assert not (run / "failure").exists()
    assert loads_stamped_and_read(run) == (2 + 8 * 250, 0)
    ours = only((run / "out").glob("jit-*.dump"))
    assert [x.name for x in jitdump_loads(ours)] == [
        x.name for x in jitdump_loads(run / ours.name)]
    assert inversions(ours) == 0


def test_children_are_stamped_too(runs):
    run = runs / "write-fork"
    assert loads_stamped_and_read(run) == (4, 0)
    assert turns(run) == ["first", "shared", "own", "second"]


def test_an_exec_begins_again(runs):
    run = runs / "fwrite-exec"
    assert loads_stamped_and_read(run) == (4, 0)
    assert turns(run) == ["first", "before_exec", "first", "second"]


def test_descriptors_may_be_closed_and_reused(runs):
    run = runs / "write-descriptors"
    assert not (run / "failure").exists()
    assert (run / "data").read_text() == "x" * int(
        (run / "stdout").read_text())
    assert loads_stamped_and_read(run) == (2, 0)
    assert turns(run) == ["first", "second"]


@pytest.mark.parametrize("scene", ["late", "move"])
def test_the_file_corrects_what_was_stamped_late_or_not_at_all(runs, scene):
    run = runs / f"write-{scene}"
    assert loads_stamped_and_read(run) == (2, 0)
    counts = leaves(jfr_samples(run / "out", depth=1))
    assert min(counts["first"], counts["second"]) > 10


def test_signals_cancellation_and_fork_handlers_still_work(host):
    host.run('record --preload -- "$PROGRAMS/dumper" write interference')


def test_the_program_outlives_the_reader(runs):
    assert (runs / "writev-orphan/stdout").read_text() == "survived\n"


def test_without_the_module_it_flushes_for_the_program(host):
    host.run("""
        record --preload -o out -- "$PROGRAMS/dumper" fwrite killed 2>stderr
        """, status=137)
    assert loads_stamped_and_read(host) == (0, 2)
    assert turns(host) == ["first", "second"]


@pytest.mark.parametrize("options, command, preloaded", [
    ("", "printenv LD_PRELOAD", False),
    ("--preload", "printenv LD_PRELOAD", True),
    ("", "node -p process.env.LD_PRELOAD", True),
    ("--no-preload", "node -p process.env.LD_PRELOAD", False),
])
def test_unasked_it_goes_only_into_known_runtimes(host, options, command,
                                                  preloaded):
    result = host.run(f"LD_PRELOAD= record {options} -- {command}")
    assert ("libjitprof-preload.so" in result.stdout) == preloaded


def test_a_sanitized_program_still_runs(host):
    host.run('record --preload -o out -- "$SANITIZED/dumper" fwrite plain')
    assert turns(host) == ["first", "second"]


def test_it_needs_only_libc_and_exports_only_its_hooks():
    def symbols(path):
        return {name.split("@")[0] for name in subprocess.check_output(
            ["nm", "-D", "--defined-only", "-j", path], text=True).split()}

    library = PLAIN / "libjitprof-preload.so"
    needed = only(re.findall(r"=> (\S+)", subprocess.check_output(
        ["ldd", library], text=True)))
    assert needed.endswith("/libc.so.6")
    assert {"writev", "fputc"} <= symbols(library)
    assert symbols(library) - symbols(needed) == {"JLI_Launch"}


def test_a_file_that_gets_the_number_of_our_dump_is_the_programs(host):
    """The program poses as V8. A failed write to our dump is hidden from it,
    so a write to the next file of that number must not be."""
    (host / "app.py").write_text("""if True:
        import ctypes, errno, os
        libc = ctypes.CDLL(None)
        libc.fopen(f"isolate-0x1-{os.getpid()}-v8.log".encode(), b"w+")
        dump = os.open(f"./jit-{os.getpid()}.dump", os.O_CREAT | os.O_RDWR)
        assert "/spool/" in os.readlink(f"/proc/self/fd/{dump}")
        if os.fork():
            exit(os.wait()[1])
        os.close(dump)
        assert os.open("/dev/full", os.O_WRONLY) == dump
        try:
            os.write(dump, b"x")
        except OSError as error:
            print(errno.errorcode[error.errno])""")
    result = host.run("record -o out --preload -- /usr/bin/python3 app.py")
    assert result.stdout == "ENOSPC\n"
