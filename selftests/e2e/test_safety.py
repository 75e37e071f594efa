# SPDX-License-Identifier: GPL-2.0-only
"""A reader that is killed or has no room, and who may read a recording."""

import stat

import pytest

from readers import stacks_of

# The journal is a second behind at the most, once the reader has got going.
BEFORE = """
    until $UNPACK $out/journal | LC_ALL=C grep -q descend; do
        "$PROGRAMS/bare" 0.4 1; sleep 0.4
    done
    "$EXAMPLE" 1 0.1 >ran
    sleep 1"""


def check_the_last_second_is_all_that_is_missing(machine, stderr):
    assert "the recording is unfinished" in stderr
    leaves = {stack[-1] for stack in stacks_of(machine / "out")}
    ran = [line.split()[0] for line in (machine / "ran").open()]
    assert leaves & set(ran[-3:]) and "[unknown in JIT code]" not in leaves


def test_a_killed_reader_leaves_what_it_had(each_source):
    result = each_source.run(f"""
        export out=$(mktemp -d)/out
        record -F 499 -o $out -- sh -c '{BEFORE}
            kill -KILL $PPID
            "$EXAMPLE" 0.1 >/dev/null; echo $? >ended' || true
        until [ -s ended ]; do sleep 0.3; done
        "$READER" convert $out
        mv $out .; rmdir ${{out%/out}}""")
    assert (each_source / "ended").read_text() == "0\n"
    check_the_last_second_is_all_that_is_missing(each_source, result.stderr)


def test_so_does_one_whose_disk_fills(guest):
    result = guest.run(f"""
        mkdir /tmp/small
        mount -t tmpfs -o size=4m tmpfs /tmp/small
        export out=/tmp/small/out
        record -F 499 -o $out -- sh -c '{BEFORE}
            ! cat /dev/zero >/tmp/small/filler 2>/dev/null
            "$EXAMPLE" 0.5 >/dev/null && echo finished' || echo $?
        "$READER" convert $out -o profile.jfr
        cp -r $out .""")
    assert "No space left on device; free some space" in result.stderr
    assert result.stdout == "finished\n1\n"
    check_the_last_second_is_all_that_is_missing(guest, result.stderr)


@pytest.mark.parametrize("program", [
    'node "$WORKLOADS/split.js" 1', "java -cp {classes} Split 0.5"])
@pytest.mark.parametrize("mishap", [
    "kill -KILL $PPID", "cat /dev/zero >small/filler"])
def test_a_runtime_runs_on(host, classes, program, mishap):
    (host / "small").mkdir()
    (host / "start").write_text(f"""
        {program.format(classes=classes)} &
        until ls small/out/spool | grep -q jit-; do sleep 0.01; done
        {mishap}
        wait $!; echo $? >ended""")
    host.run("""unshare -Urm sh -c '
        mount -t tmpfs -o size=32m tmpfs small
        "$READER" -o small/out -- sh start
        until [ -s ended ]; do sleep 0.1; done'""")
    assert (host / "ended").read_text() == "0\n"


def test_a_recording_is_private_whatever_the_umask(host):
    host.run('umask 0; record -o out -- "$EXAMPLE" 0.2')
    paths = [host / "out", *(host / "out").rglob("*")]
    assert len(paths) > 5
    assert {path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
            for path in paths} == {0}


def test_code_that_the_module_refused_is_told_of(guest):
    result = guest.run("""
        echo 1 >/sys/module/jitprof/parameters/user_regions
        record -F 9 -o /tmp/out -- "$EXAMPLE" 10""", status=1)
    assert "the module's limits refused 1 of" in result.stderr
