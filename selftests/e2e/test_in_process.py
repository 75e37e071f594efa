# SPDX-License-Identifier: GPL-2.0-only
"""What holds for each of Deno, Bun, Julia and PHP: the code is named with no
flags, the user's settings win, and the program comes to no harm. Each of the
four has a file of its own for the rest."""

import fnmatch

import pytest

from jits import (DONE, JITS, SHARES, UNKNOWN, check_named, check_shares,
                  check_undisturbed, check_unnamed, isolated, leaf_counts,
                  program, workload, write_source)
from readers import jfr_samples, leaves
from runtimes import matrix, node

pytestmark = [pytest.mark.needs_root, pytest.mark.unsanitized]

OLDEST = ["deno-1.33", "julia-1.10", "php-8.0"]
# The reader writes this file once the recording has ended.
PROFILE = "$OUT/profile.jfr"


def each(*in_ci):
    """All four runtimes. Those that are not given run only with --matrix."""
    return pytest.mark.parametrize("which", [
        which if which in in_ci else matrix(which) for which in JITS])


def behind_script(machine, text):
    return "sh " + write_source(machine, "start", text)


def check_jfr(machine):
    """The JDK reads the profile. Each function is one method in all tiers."""
    samples = jfr_samples(machine / "out", depth=1)
    check_shares(leaves(samples))
    assert len({sample.frames[0][:2] for sample in samples
                if sample.frames[0].name in SHARES}) == len(SHARES)


@pytest.mark.parametrize("which", [*JITS, *map(matrix, OLDEST)])
def test_the_shares_are_right_with_no_flags(host, which):
    host.sanitized = True
    alone = isolated(host, workload(which, 0))
    assert (alone.stdout, alone.stderr, alone.left) == (DONE, "", [])

    run = isolated(host, f"record -- {workload(which, 1.5)}")
    check_undisturbed(run)
    assert not run.summary["warning"]
    check_jfr(host)


@pytest.mark.matrix
@pytest.mark.parametrize("which", [*JITS, *OLDEST])
def test_the_shares_are_right_behind_a_script(host, which):
    """In CI, the tests of harm show that a script is no obstacle."""
    start = behind_script(host, f"{workload(which, 1.5)} || exit")
    check_undisturbed(isolated(host, f"record -- {start}"))
    check_jfr(host)


@each()
def test_the_shares_are_right_through_the_module(guest, which):
    """A busy emulator takes far fewer samples than it is asked for."""
    check_undisturbed(isolated(guest, f"record -- {workload(which, 15)}"))
    check_jfr(guest)


@pytest.mark.parametrize("which", ["deno", "bun"])
def test_tiers_are_folded_unless_they_are_asked_for(host, which):
    isolated(host, f"record -F 9999 -- {workload(which, 0.3)}")
    folded, apart = leaf_counts(host), leaf_counts(host, "--tiers")
    tiers = {function: [count for name, count in apart.items()
                        if name.startswith(f"{function} ")]
             for function in SHARES}
    assert all(sum(tiers[name]) == folded[name] for name in SHARES)
    assert max(map(len, tiers.values())) > 1, apart


# The user's settings

@pytest.mark.parametrize("which, setting, options, files", [
    ("deno", "DENO_V8_FLAGS=--perf-prof", "", "cwd/jit-*.dump"),
    matrix("deno", "", "--v8-flags=--perf-prof", "cwd/jit-*.dump"),
    ("bun", "BUN_JSC_useJITDump=1", "", "tmpdir/jit-*"),
    matrix("bun", "JSC_useJITDump=1", "", "tmpdir/jit-*"),
    ("julia", "ENABLE_JITPROFILING=1", "", "home/.debug/jit/*/jit-*.dump"),
    ("php", "", "-d opcache.jit_debug=0x20", "jit-*.dump")])
def test_a_dump_that_the_user_asks_for_is_read_and_stays(
        host, which, setting, options, files):
    run = isolated(
        host, f"{setting} record -- {workload(which, 0.3, options)}")
    assert run.stdout == DONE and len(fnmatch.filter(run.left, files)) == 1
    check_named(host)


@pytest.mark.parametrize("which, setting, options", [
    ("deno", "DENO_V8_FLAGS=--no-perf-prof", ""),
    ("bun", "BUN_JSC_useJITDump=0", ""),
    matrix("julia", "ENABLE_JITPROFILING=0", ""),
    ("php", "", "-d opcache.jit_debug=0")])
def test_a_runtime_that_the_user_switches_off_stays_off(
        host, which, setting, options):
    check_undisturbed(isolated(
        host, f"{setting} record -- {workload(which, 0.2, options)}"))
    check_unnamed(host)


def environment_of_child(host, which, recorder):
    """Returns the runtime's variable as a child gets it, in a list."""
    jit = JITS[which]
    spawn = write_source(host, jit.main.replace("main", "spawn"), {
        "main.mjs": f"""import {{spawnSync}} from 'node:child_process';
            spawnSync('printenv', ['HOME', '{jit.variable}'],
                      {{stdio: 'inherit'}});""",
        "main.jl": f"run(ignorestatus(`printenv HOME {jit.variable}`))",
        "main.php": f"<?php system('printenv HOME {jit.variable}');",
    }[jit.main])
    lines = isolated(host, f"{recorder} {program(which)} {jit.options} {spawn}"
                     ).stdout.splitlines()
    assert lines[0] == "/tmp/home"
    return [f"{jit.variable}={value}" for value in lines[1:]]


@each(*JITS)
def test_a_child_does_not_inherit_the_switch(host, which):
    assert environment_of_child(host, which, "record --") == []
    assert list((host / "out").glob("jit-*.dump"))


@pytest.mark.parametrize("which, setting", [
    ("deno", "DENO_V8_FLAGS=--stack-size=900"),
    ("php", "PHP_INI_SCAN_DIR=/tmp/src"), ("php", "PHP_INI_SCAN_DIR=")])
def test_a_child_inherits_what_the_user_had_in_the_variable(
        host, which, setting):
    assert environment_of_child(
        host, which, f"{setting} record --") == [setting]
    assert list((host / "out").glob("jit-*.dump"))


@each("deno", "php")
def test_no_switch_sets_nothing(host, which):
    run = isolated(host, f"record --no-switch -- {workload(which)}")
    check_undisturbed(run)
    check_unnamed(host)
    run.summary.advice("unnamed", "leave out --no-switch$")
    assert environment_of_child(host, which, "record --no-switch --") == []


@each("bun", "php")
def test_the_advice_works_without_the_library(host, which):
    run = isolated(host, f"record --no-preload -- {workload(which, 0.3)}")
    check_undisturbed(run)
    check_unnamed(host)
    switch = run.summary.advice(
        "unnamed", f"{JITS[which].name} was not switched on.*; start it with "
        "(?P<switch>.*)$")["switch"]

    setting, options = ("", switch) if switch[0] == "-" else (switch, "")
    isolated(host, f"{setting} record --no-preload -- "
                   f"{workload(which, 0.3, options)}")
    check_named(host)


# Harm

@each(*JITS)
@pytest.mark.parametrize("option", ["ro", matrix("noexec")])
def test_the_users_directories_may_be_unusable(host, which, option):
    start = behind_script(host, f"{workload(which)} || exit")
    check_undisturbed(isolated(host, f"""
        mount -t tmpfs -o {option} none /tmp/cwd
        mount -t tmpfs -o {option} none /tmp/home
        cd /tmp/cwd
        TMPDIR=/tmp/missing record -- {start}
        find /tmp/cwd /tmp/home -mindepth 1"""))
    check_named(host)


@pytest.mark.parametrize("which", [
    "deno", "bun", "node", matrix("julia"), matrix("php")])
def test_the_recording_may_be_on_a_noexec_mount(host, which):
    """A runtime maps its dump executable, so the spare spool has to serve."""
    command = ("node /tmp/src/main.mjs 0.3" if which == "node"
               else workload(which))
    check_undisturbed(isolated(host, f"""
        mount -o remount,bind,noexec "${{OUT%/out}}"
        record -- {command}"""))
    check_named(host)


@each("bun", "julia")
@pytest.mark.parametrize("room", [4096, matrix(0)])
def test_the_disk_of_the_dump_may_fill(host, which, room):
    """PHP's dump is in /tmp, and that of the others in the spool."""
    start = behind_script(host, f"""
        spool=$(realpath "$JITPROF_SPOOL")
        cp -a "$spool" /tmp/cache/spool
        touch /tmp/cache/lock; mount --bind "$spool/lock" /tmp/cache/lock
        mount -t tmpfs -o size=64k none "$spool"
        cp -a /tmp/cache/spool/. "$spool"
        # Without the reader's own lock, the recording would seem to be over.
        mount --bind /tmp/cache/lock "$spool/lock"
        for filler in "$spool/filler" /tmp/filler; do
            cat /dev/zero >"$filler" 2>/dev/null
            truncate -s -{room} "$filler"
        done
        {workload(which)} || exit
        rm /tmp/filler
        umount -l "$spool" """)
    run = isolated(host, f"record -- {start}")
    check_undisturbed(run)
    counts = leaf_counts(host)
    assert not all(counts[name] for name in SHARES), "the dump had room"
    assert counts[UNKNOWN] > 20
    run.summary.advice("unnamed", "^mostly JIT code")
    # Neither Bun nor Julia can write a perf map, and a full disk takes none.
    assert "have it write a perf map" not in run.summary["unnamed"]
    run.summary.advice("unnamed", "failed .*; make room on the disk")


@each("deno", "bun")
def test_a_limit_on_the_size_of_files_leaves_the_runtime_off(host, which):
    """Deno's own cache would pass the limit, so Deno gets no cache."""
    start = behind_script(
        host, f"ulimit -f 1; DENO_DIR=/proc/none {workload(which)}")
    run = isolated(host, f"record -- {start}")
    check_undisturbed(run)
    run.summary.advice(
        "notes", f"{JITS[which].name} .*left off.*lift 'ulimit -f'")
    check_unnamed(host)


def command_of(which):
    return (f"{node(26)} /tmp/src/main.mjs 0.1" if which == "node-26"
            else workload(which, 0.1))


@pytest.mark.parametrize("which", [
    "deno", "node-26", *map(matrix, ["bun", "julia", "php"])])
def test_a_runtime_may_start_after_the_recording(host, which):
    start = behind_script(host, f"""
        until [ -e "{PROFILE}" ]; do sleep 0.02; done
        {command_of(which)}""")
    check_undisturbed(isolated(host, f"record -d 0.1 -- {start}"))


@pytest.mark.parametrize("which", [
    "bun", "php", *map(matrix, ["deno", "julia", "node-26"])])
def test_a_runtime_may_go_on_after_the_recording(host, which):
    check_undisturbed(isolated(
        host, f"AWAITED={PROFILE} record -d 0.7 -- {command_of(which)}"))


@each("bun", "php")
@pytest.mark.parametrize("drop", [
    "-- setpriv --reuid=65534 --regid=65534 --clear-groups",
    matrix("--user nobody --")], ids=["setpriv", "user"])
def test_the_runtime_may_be_another_users(host, which, drop):
    """That user can reach neither the recording nor root's cache."""
    command = workload(which, executable=f"/tmp/cache/root/bin/{which}")
    check_undisturbed(isolated(host, f"""
        mount --mkdir --bind {program(which).parents[1]} /tmp/cache/root
        chmod 700 "${{OUT%/out}}"
        record {drop} env HOME=/tmp/home {command}"""))
    check_named(host)
