# SPDX-License-Identifier: GPL-2.0-only
"""Closing that is slow or stopped, and what is left then."""

import os

import pytest

from jitdump import Format
from readers import stacks_of
from series import parts_of

# AddressSanitizer does not start if another library is preloaded before it.
pytestmark = pytest.mark.unsanitized


def with_slow_disk(host, script, status=0):
    """In the script, `slow` runs a command whose every new file takes until
    the file `go` is there."""
    (host / "slow.c").write_text("""
        #include <sys/syscall.h>
        #include <unistd.h>
        int renameat(int a, const char *from, int b, const char *to)
        {
            close(creat("held", 0600));
            while (access("go", F_OK))
                usleep(10000);
            return syscall(SYS_renameat2, a, from, b, to, 0);
        }
        int rename(const char *from, const char *to)
        { return renameat(-100, from, -100, to); }""")
    return host.run("""
        gcc -w -shared -fPIC slow.c -o slow.so
        slow() { LD_PRELOAD=$PWD/slow.so exec "$READER" "$@"; }
        until_held() { until [ -e held ]; do sleep 0.05; done; }
        closer() { pgrep -P $reader -x jitprof-read; }
        set -m""" + script, status)


def test_it_shows_progress_and_stops_with_the_journal_whole(host):
    result = with_slow_disk(host, """
        slow -o out -- "$PROGRAMS/bare" 0.2 2>said & reader=$!
        until_held
        for i in $(seq 100); do grep -q closing said || sleep 0.1; done
        kill -INT $reader; (sleep 10; touch go) >/dev/null 2>&1 &
        wait $reader || echo $?
        kill -- -$!; cat said; ls -A out; "$READER" convert out""")
    progress, stopped = result.stdout.splitlines()[1:3]
    assert "closing for 2 s, now writing flamegraph.html" in progress
    assert "stopped; the journal is safe" in stopped
    assert result.stdout.startswith("1\n")
    assert result.stdout.splitlines()[3:] == ["journal"]
    assert "WARNING" not in result.stderr and stacks_of(host / "out")


def test_a_closer_that_is_killed_is_explained(host):
    result = with_slow_disk(host, """
        slow -o out -- "$PROGRAMS/bare" 0.1 & reader=$!
        until_held; kill -KILL $(closer); wait $reader""", status=1)
    assert "as when memory runs out; the journal is safe" in result.stderr
    assert os.listdir(host / "out") == ["journal"]


@pytest.mark.parametrize("name", ["INT", "TERM", "KILL"])
def test_an_interrupted_convert_does_not_block_later_recordings(host, name):
    with_slow_disk(host, f"""
        record -o out -- true
        slow convert out & until_held; kill -{name} $!; wait $! || true
        ls -A out >left
        record -o out -- true; record -o out -- true""")
    hidden = [name for name in (host / "left").read_text().split()
              if name.startswith(".") or name.count(".") > 1]
    assert hidden == [] or name == "KILL"


def test_a_sort_that_is_killed_leaves_nothing(host):
    """It is killed at its first write."""
    f = Format()
    (host / "in").write_bytes(f.header() + b"".join(
        f.load(i, 4096 * i, b"name", i) for i in range(1, 1000)))
    (host / "kill.c").write_text(
        "long write(int fd, void *data, long size) { return raise(9); }")
    host.run("""
        gcc -w -shared -fPIC kill.c -o kill.so; mkdir to
        LD_PRELOAD=$PWD/kill.so "$READER" sort in -o to/out""", status=137)
    assert os.listdir(host / "to") == []


SERIES = """
    slow -o out --rotate 0.2 -p $sleeper 2>said & reader=$!
    until_held; closer=$(closer)"""


def test_a_stopped_closer_is_told_of_and_the_series_goes_on(host):
    result = with_slow_disk(host, "\nsleep 100 & sleeper=$!" + SERIES + """
        kill -STOP $closer; touch go
        for i in $(seq 100); do [ -e out/000003-*Z ] || sleep 0.1; done
        kill $reader; (sleep 10; kill -CONT $closer) >/dev/null 2>&1 &
        wait $reader; kill -- -$!; cat said""")
    assert "was stopped, and has been told to go on" in result.stdout
    assert len(parts_of(host / "out")) >= 3


def test_one_that_hangs_is_told_of_and_can_be_given_up(host):
    result = with_slow_disk(host, "\nsleep 100 & sleeper=$!" + SERIES + """
        for i in $(seq 100); do grep -q 'still being' said || sleep 0.1; done
        for i in $(seq 30); do kill $reader || break; sleep 0.3; done
        touch go; wait $reader || echo $?; cat said""")
    assert result.stdout.startswith("1\n")
    assert "is still being closed" in result.stdout
    assert "closing was stopped; the journal is safe" in result.stdout


def test_a_killed_readers_closer_holds_no_lock_and_no_counter(host):
    result = with_slow_disk(host, "\nsleep 100 & sleeper=$!" + SERIES + """
        trap 'touch go; kill $sleeper' EXIT
        kill -KILL $reader; wait $reader || true
        ls -l /proc/$closer/fd
        record -o out --rotate 1 -- true
        touch go; until [ -e out/000001-*Z ]; do sleep 0.05; done""")
    assert "perf_event" not in result.stdout and "000001" in result.stdout


def test_nor_does_the_on_rotate_command(host):
    result = host.run("""record -o out --rotate 0.1 \\
        --on-rotate 'ls -l /proc/self/fd/; touch listed; :' \\
        -- sh -c 'until [ -e listed ]; do sleep 0.05; done' """)
    assert "/dev/null" in result.stderr and "perf_event" not in result.stderr
