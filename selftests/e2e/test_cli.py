# SPDX-License-Identifier: GPL-2.0-only
"""Statuses, messages, and what happens to the output directory."""

import os
import re

import pytest

from commands import unpacked
from readers import collapsed, jfr, jfr_samples
from rig import HOST, Machine

BUSY = '"$PROGRAMS/shapes" threads'


def one_line(result, *phrases):
    """The cause, a semicolon, and the cure."""
    assert re.fullmatch(r"jitprof-read: [^\n]+; [^\n]+\n", result.stderr)
    for phrase in phrases:
        assert phrase in result.stderr


@pytest.mark.parametrize("arguments, status, phrase", [
    ("--frobnicate", 2, "unknown option '--frobnicate'"),
    ("-Z", 2, "unknown option '-Z'"),
    ("-o", 2, "'-o' needs a value"),
    ("--", 2, "no command follows"),
    ("node x.js", 2, "put -- before it"),
    ("-p $$ 77", 2, "all ids in one word"),
    ("-F 0 -- true", 2, "'0' Hz"),
    ("-F 1000000 -- true", 2, "from 1 to 20000"),
    ("-d soon -- true", 2, "'soon' is not a duration"),
    ("-e cpu,magic -- true", 2, "unknown event 'magic'"),
    ("-e faults:p -- true", 2, "use only :u and :k"),
    ("-e wall:u -- true", 2, "'wall' takes no modifier"),
    ("-e cs:u -- true", 2, "'cs' happens only in the kernel"),
    ("-c 10 -- true", 2, "use -F for time"),
    ("-e faults -c 0 -- true", 2, "every '0' events"),
    ("-G /no/such -- true", 2, "is no cgroup"),
    ("--source magic -- true", 2, "unknown source 'magic'"),
    ("-p no-such-name", 2, "no process runs 'no-such-name'"),
    ("-p 0", 2, "no process 0 is running"),
    ("-p ''", 2, "is not a list"),
    ("-p 4194999", 2, "no process 4194999"),
    ("-p $$ -- true", 2, "choose one target"),
    ("-- no-such-program", 127, "'no-such-program': not found"),
    (r"-- $'two\nlines'", 127, r"'two\x0alines'"),
    ("-- /etc/passwd", 126, "Permission denied"),
    ("-o /proc/out -- touch ran", 1, "cannot write /proc/out"),
    ("-o no/such/dir -- touch ran", 1, "No such file"),
    ("--preload", 2, "only on a command"),
    ("clock 3", 2, "takes no argument"),
    ("doctor x", 2, "takes no argument"),
    ("check", 2, "takes one jitdump"),
    ("check missing", 2, "cannot read missing"),
    ("check .", 2, "Is a directory"),
    ("sort x", 2, "and an output"),
    ("sort x -o y --byte-order middle", 2, "unknown byte order"),
    ("convert", 2, "takes one recording"),
    ("convert missing", 1, "cannot read missing"),
    ("convert .", 1, "a directory without a journal"),
    ("convert x -f svg", 2, "unknown format 'svg'"),
    ("convert x -o x.svg", 2, "implies no format"),
])
def test_bad_input_gets_one_line(host, arguments, status, phrase):
    one_line(host.run(f'"$READER" {arguments}', status), phrase)
    assert os.listdir(host.directory) == []


def test_too_few_descriptors_are_refused(host):
    one_line(host.run("ulimit -n 24; record -- true", 1), "ulimit -Hn")
    assert os.listdir(host.directory) == []


def test_refused_sources(guest):
    nobody = "setpriv --reuid=65534 --regid=65534 --clear-groups /tmp/reader"
    result = guest.run(f"""
        cp "$READER" /tmp/reader
        cd /tmp
        {nobody} --source module -- true || echo $?
        {nobody} -- true || echo $?
        echo 2 >/proc/sys/kernel/perf_event_paranoid
        {nobody} -a -d 1 || echo $?
        {nobody} -p $$ -d 1 || echo $?
        {nobody} -o /usr/out -- true || echo $?
        {nobody} -- true 2>/tmp/summary
        grep -c -e 'only for CAP_SYS_ADMIN' -e 'kernel was not' /tmp/summary
        rmmod jitprof
        /tmp/reader --source module -- true || echo $?""")
    assert result.stdout.split() == ["1", "1", "1", "1", "1", "2", "1"]
    lines = result.stderr.splitlines()
    phrases = ["only for CAP_SYS_ADMIN", "perf_event_paranoid=2",
               "perf_event_paranoid=0", "another user's", "cannot write",
               "insmod jitprof.ko"]
    assert len(lines) == len(phrases)
    assert all(phrase in line for phrase, line in zip(phrases, lines))


@pytest.mark.parametrize("script, phrase", [
    (f"ulimit -f 8; record -- {BUSY} 0.3 2>&1 | head -1 >&2; exit 1",
     "File too large"),
    ('"$READER" convert out -f jfr -o /dev/full', "No space left"),
    ('"$READER" convert out -f collapsed >/dev/full', "No space left"),
    ('"$READER" convert out -f jfr -o out/journal', "the recording itself"),
    ('"$READER" --help >/dev/full', "No space left"),
])
def test_every_write_is_checked(host, script, phrase):
    host.run(f"record -o out -- {BUSY} 0.1")
    one_line(host.run(script, status=1), phrase)


@pytest.mark.parametrize("command, status", [
    ("exit 7", 7), ("kill -KILL $$", 137)])
def test_the_status_is_the_commands(host, command, status):
    host.run(f"record -- sh -c '{command}'", status)
    assert (host / "jitprof.out/profile.jfr").exists()


def test_the_command_inherits_nothing_of_ours(each_source):
    probe = ("sh -c 'ls /proc/$$/fd; ulimit -n; "
             "grep ^Sig[IB] /proc/self/status'")
    each_source.run(f"ulimit -Sn 500; {probe} >alone; "
                    f"record -- {probe} >under; cmp alone under")


def test_no_samples_is_said_loudly(host):
    result = host.run("record -F 1 -o out -- true")
    assert "WARNING: NO SAMPLES" in result.stderr.splitlines()[-1]
    assert re.search(r"jdk.ExecutionSample +0 ",
                     jfr("summary", host / "out/profile.jfr"))
    assert jfr_samples(host / "out") == []


def test_an_earlier_recording_is_kept_as_old(host):
    for _ in range(3):
        host.run("cp out/journal last || true; record -o out/ -- true")
    assert (host / "out.old/journal").read_bytes() == (
        host / "last").read_bytes()
    assert (host / "out").stat().st_mode & 0o077 == 0


def test_a_command_that_cannot_start_leaves_the_recording(host):
    host.run("""
        record -o out -- true
        record -o out -- true
        cat out/journal out.old/journal >last
        echo '#!/no/such/shell' >script
        chmod +x script""")
    one_line(host.run("record -o out -- ./script", 127), "first line")
    host.run("cat out/journal out.old/journal | cmp - last")
    assert len(list(host.directory.glob("out*"))) == 2


@pytest.mark.parametrize("setup, precious, phrase", [
    ("mkdir out", "out/notes", "is not a recording"),
    ("true", "out", "is not a recording"),
    ("record -o out -- true; mkdir out.old", "out.old/x", "is in the way"),
    ("record -o out -- true; record -o out -- true", "out.old/notes",
     "holds your file 'notes'"),
])
def test_other_files_are_never_overwritten(host, setup, precious, phrase):
    host.run(f"{setup}; echo mine >{precious}")
    one_line(host.run("record -o out -- touch ran", 1), phrase)
    assert (host / precious).read_text() == "mine\n"
    assert not (host / "ran").exists()


def test_a_recording_in_progress_is_left_alone(host):
    result = host.run('record -o out -- "$READER" -o out -- true', 1)
    assert "another jitprof-read is recording" in result.stderr


def test_a_signal_reaches_the_command_and_the_profile_is_written(host):
    host.run(f"""
        "$READER" -o out -- {BUSY} 100 &
        until [ $($UNPACK out/journal | wc -c) -gt 20000 ]; do sleep 0.1; done
        kill -TERM $!
        wait $!""", status=143)
    assert len(jfr_samples(host / "out", depth=1)) > 50


@pytest.mark.parametrize("target", ["$!", "-$!"], ids=["reader", "group"])
def test_the_command_gets_a_signal_once(host, target):
    result = host.run(f"""
        set -m
        "$READER" -- node -e "
            process.on('SIGTERM', () => {{
                console.log('TERM');
                setTimeout(() => process.exit(), 1000);
            }});
            fs.writeFileSync('ready', '');
            setTimeout(() => 0, 60000)" &
        until [ -e ready ]; do sleep 0.1; done
        kill -TERM -- {target}
        wait $!""")
    assert result.stdout == "TERM\n"


def test_a_duration_ends_the_recording_but_not_the_command(host):
    host.run("""
        record -o out -d 0.2 2>said -- sh -c '
            for i in $(seq 600); do
                grep -q "waiting for the command" said && break
                sleep 0.1
            done
            [ -e out/profile.jfr ] && exit 3'""", status=3)
    assert "waiting for the command" in (host / "said").read_text()


def test_progress_shows_on_a_terminal_only(host):
    command = f'"$READER" -- {BUSY} 1'
    shown = host.run(f"TERM=xterm script -qec '{command}' /dev/null").stdout
    assert re.search(r"\[jitprof \d s, [\d,]+ samples, 0 lost\]", shown)
    assert "\x1b" not in host.run(command).stderr


def test_any_part_of_a_journal_converts_or_is_refused(host):
    """In format 1. The unit tests cut and damage format 2."""
    host.run('record -F 149 -o out -- "$PROGRAMS/portable"')
    journal = unpacked(host / "out/journal")
    counts = []
    for size in [*range(100, len(journal), 397), len(journal)]:
        (host / "out/journal").write_bytes(journal[:size])
        result = host.run('"$READER" convert out -f collapsed')
        assert ("unfinished" in result.stderr) == (size < len(journal))
        counts.append(sum(collapsed(result.stdout).values()))
    assert counts == sorted(counts) and counts[-1] > 30

    for offset in range(72, len(journal), 52):
        damaged = bytearray(journal)
        damaged[offset] ^= 0xff
        (host / "out/journal").write_bytes(damaged)
        host.run('"$READER" convert out 2>/dev/null')


@pytest.mark.parametrize("contents, phrase", [
    (b"", "not a jitprof journal"),
    (b"jitprof\n\x63\0\0\0\0\0\0\0", "has format 99"),
    (b"jitprof\n\x01\0\0\0\0\0\0\0", "before its first record"),
    (b"jitprof\n\x02\0\0\0\0\0\0\0", "before its first record"),
    (b"jitprof\n\x02" + bytes(999), "damaged at its start"),
])
def test_a_foreign_journal_is_refused(tmp_path, contents, phrase):
    (tmp_path / "journal").write_bytes(contents)
    one_line(Machine(HOST, tmp_path).run('"$READER" convert .', 1), phrase)
