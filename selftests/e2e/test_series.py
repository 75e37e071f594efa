# SPDX-License-Identifier: GPL-2.0-only
"""The directory that --rotate fills, --keep and --on-rotate."""

import gzip
import os
import re

import pytest

from commands import reader
from readers import top
from rig import ROOT
from series import numbers_in, parts_of, stacks_in

# Runs until the series in out has so many.
UNTIL = "sh -c 'until ls out | grep -q ^0*{}-; do sleep 0.02; done'"


@pytest.mark.quick
def test_a_series_keeps_the_newest_and_goes_on(host):
    host.run(f"record -o out --rotate 0.1 --keep 3 -- {UNTIL.format(6)}")
    *_, last = numbers = numbers_in(host / "out")
    assert numbers == [last - 2, last - 1, last] and last >= 6
    assert all(re.fullmatch(r"\d{6}-\d{8}T\d{6}Z", name)
               for name in os.listdir(host / "out"))

    (host / "out/notes").write_text("mine")
    host.run("record -o out --rotate 60 --keep 2 -- sh -c 'exit 7'", 7)
    assert numbers_in(host / "out") == [last, last + 1]
    assert (host / "out/notes").read_text() == "mine"

    host.run("record -o out --rotate 60 --keep 1 -- ./out/notes", 126)
    for command in "record -o out -- true", '"$READER" convert out':
        assert "holds a series" in host.run(command, 1).stderr
    assert numbers_in(host / "out") == [last, last + 1]


def plant(directory, number, size, suffix=""):
    """A recording of an earlier run."""
    part = directory / f"{number:06}-20260101T000000Z{suffix}"
    part.mkdir(parents=True)
    (part / "journal").write_bytes(bytes(size))


@pytest.mark.parametrize("options, earlier", [
    ("--max-size 4M", [4]), ("--max-size 7168k --keep 2", [4]),
    ("--max-size 7000000 --keep 9", [2, 3, 4])])
def test_the_oldest_go_beyond_the_size(host, options, earlier):
    for number in range(1, 5):
        plant(host / "out", number, 3 << 20, ".part" * (number == 2))
    result = host.run(f"record -o out --rotate 60 {options} -- true")
    assert numbers_in(host / "out") == [*earlier, 5]
    assert "--max-size" not in result.stderr


def test_what_a_crash_left_pushes_out_no_closed_recording(host):
    plant(host / "out", 1, 1000)
    for number in 2, 3:
        plant(host / "out", number, 3 << 20, ".part")
    stock = parts_of(host / "out")[-1] / "stock"
    stock.touch()
    host.run("record -o out --rotate 60 --write none --max-size 1M -- true")
    assert numbers_in(host / "out") == [1, 3, 4] and not stock.exists()


def test_the_size_holds_at_each_rotation(host):
    result = host.run("""
        record -o out --rotate 0.1 --max-size 1 -- sh -c '
            until [ -d out/000005-*t ]; do sleep 0.02; done; ls out'""")
    assert "000001-" not in result.stdout and "000002-" not in result.stdout
    [newest] = parts_of(host / "out")
    assert (newest / "profile.jfr").exists()
    assert result.stderr.count("is kept although --max-size is 1;") >= 5


def test_the_size_ends_a_command_that_hangs(host):
    result = host.run(f"""
        record -o out --rotate 0.1 --max-size 1 --on-rotate '
            case $1 in */000001-*) sleep 30;; esac; test -d' \\
            -- {UNTIL.format(6)}""")
    assert re.search("was killed, as it was still working on out/000001-.* "
                     "when --max-size removed that", result.stderr)
    assert "failed with status" not in result.stderr
    assert len(parts_of(host / "out")) == 1


def test_later_recordings_have_lines_from_a_debug_file_that_is_kept(host):
    host.run("""export JITPROF_DEBUG_PATH=/usr/lib/debug
        record -o out --rotate 0.15 -- sh -c '
            until [ -d out/000002-*Z ]; do :; done'""")
    assert any(re.search(r"\.[cS]:\d", name)
               for name, _ in top(parts_of(host / "out")[1], "--lines"))


def test_a_killed_reader_leaves_what_converts(host):
    result = host.run("""
        "$READER" -o out --rotate 2 -- sh -c '
            echo $$ >pid; exec "$EXAMPLE" 60 >/dev/null' & reader=$!
        until [ -s pid ]; do sleep 0.05; done
        record -o out --rotate 1 -- true || echo $?
        until [ -e out/000001-*/profile.jfr ]; do sleep 0.05; done
        until cp -rT out/*.part copy && "$READER" convert copy -o - |
                grep -q 'main;.*times_'; do
            rm -rf copy; sleep 0.05
        done 2>/dev/null
        kill -9 $reader $(cat pid); wait $reader || true
        flock out true
        record -o out --rotate 1 -- true""")
    assert result.stdout == "1\n"
    assert "another jitprof-read is recording" in result.stderr
    *_, left, _ = parts_of(host / "out")
    assert left.suffix == ".part" and not (host / "out/spool").exists()
    assert any(stack[-1].startswith("times_") and "main" in stack
               for stack in stacks_in(left))


def test_a_series_goes_on_after_an_upgrade(host):
    """The earlier release was killed in its second recording."""
    old = ["000001-20260101T000000Z", "000002-20260101T000001Z.part"]
    for name in old:
        (host / "out" / name).mkdir(parents=True)
        for file in "journal", "prologue":
            packed = ROOT / f"selftests/recordings/1/series.{file}.gz"
            (host / "out" / name / file).write_bytes(
                gzip.decompress(packed.read_bytes()))
    before = [stacks_in(host / "out" / name) for name in old]
    host.run('record -o out --rotate 1 -- "$EXAMPLE" 0.2')
    *kept, new = parts_of(host / "out")
    assert numbers_in(host / "out") == [1, 2, 3] and stacks_in(new)
    assert all(before) and [stacks_in(part) for part in kept] == before


def test_a_full_disk_ends_the_series(host):
    result = host.run("""
        mkdir out; export -f record
        unshare -m bash -c 'mount -t tmpfs -o size=700k none out
            record -o out --rotate 0.1 -- "$EXAMPLE" 1.5'""", 1)
    assert "No space left on device" in result.stderr


def test_one_is_whole_as_soon_as_it_has_its_name(host):
    result = host.run("""record -o out --rotate 0.2 -- sh -c '
        until [ -d out/000001-*Z ]; do :; done; echo out/000001-*Z/*'""")
    assert sorted(host / path for path in result.stdout.split()) == sorted(
        parts_of(host / "out")[0].iterdir())


def test_failures_cost_no_closed_recording(host):
    host.run(f"record -o out --rotate 0.1 --keep 2 -- {UNTIL.format(3)}")
    good = parts_of(host / "out")
    for _ in range(3):
        host.run("""ulimit -f 40
            record -o out --rotate 0.1 --keep 2 -- sleep 0.3""", 1)
    *closed, first, second = parts_of(host / "out")
    assert closed == good and first.suffix == second.suffix == ".part"

    host.run("record -o out --rotate 9 --keep 1 -- true")
    assert [part.suffix for part in parts_of(host / "out")] == [""]


def test_taking_the_open_one_away_is_named(host):
    result = host.run("""
        record -o out --rotate 0.3 -- sh -c 'mv out/0* .; sleep 0.6'""", 1)
    assert ".part was taken away" in result.stderr


def test_the_command_gets_each_path_as_text(host):
    name = "a b;$(touch run)'\"`touch run`"
    (host / "name").write_text(name)
    result = host.run("""
        echo input | record -o "$(cat name)" --rotate 0.1 \\
            --on-rotate 'cat; printf "<%s>\\n"' -- sh -c 'sleep 0.5; cat'""")
    assert result.stdout == "input\n" and not (host / "run").exists()
    assert re.findall("^<(.*)>$", result.stderr, re.M) == [
        f"{name}/{part.name}" for part in parts_of(host / name)]


@pytest.mark.parametrize("command, complaint", [
    ("exit 3", "failed with status 3 on"),
    ("no-such-program", "failed with status 127 on"),
    ("kill -PIPE $$; :", "died of signal 13 on")])
def test_a_failing_command_is_reported(host, command, complaint):
    result = host.run(f"""
        record -o out --rotate 0.1 --on-rotate '{command}' \\
            -- {UNTIL.format(3)}""")
    assert result.stderr.count(complaint) == len(parts_of(host / "out"))


def test_a_command_that_hangs_stalls_nothing(host):
    result = host.run(f"""
        "$READER" -o out --rotate 0.1 --keep 2 2>said \\
            --on-rotate 'sleep 600 & echo $! >>pids; wait; :' \\
            -- {UNTIL.format(8)} & reader=$!
        until grep -qs 'waiting for the --on-rotate' said; do sleep 0.1; done
        kill $reader; wait $reader; cat said
        alive() {{ ps -o stat= -p "$(xargs <pids)" | grep -v Z; }}
        for i in $(seq 100); do alive >/dev/null || break; sleep 0.1; done
        alive || echo none""")
    assert len(parts_of(host / "out")) == 2
    assert result.stdout.count("when --keep removed that recording") >= 5
    assert "when jitprof-read ended" in result.stdout
    assert result.stdout.endswith("\nnone\n")


@pytest.mark.parametrize("options, phrase", [
    (["--keep", "3"], "add --rotate"),
    (["--on-rotate", "true"], "add --rotate"),
    (["--max-size", "1G"], "add --rotate"),
    *((["--rotate", "1", "--max-size", size], "is not a size")
      for size in ("", "0", "G", "1.5G", "1T", "1KB", "-1", "8589934592G")),
    (["--rotate", "1m"], "give --rotate a number of seconds"),
    (["--rotate", "1", "--keep", "0"], "whole number above 0"),
    (["--rotate", "1", "--on-rotate", " "], "has no command")])
def test_bad_options(options, phrase):
    result = reader(*options, "--", "true")
    assert result.returncode == 2 and phrase in result.stderr.decode()
