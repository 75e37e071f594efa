# SPDX-License-Identifier: GPL-2.0-only
"""Running .NET processes that cannot be asked for their code, and readers and
processes that are stopped or killed."""

import re

import pytest

import journals
from cures import JIT, Summary, follow, until_used, without
from dotnets import UNKNOWN, UNTIL_RECORDING, running, with_frame
from graphs import share
from readers import stacks_of
from runtimes import dotnet, matrix
from test_impossible_stacks import is_possible

FAKE = "env -C $tmp /usr/bin/python3 -B $WORKLOADS/fake_dotnet.py"
START_READER = f"""
    "$READER" --source perf -o out -p $pid & reader=$!
    {UNTIL_RECORDING}
"""
UNTIL_LISTED = """
    until $UNPACK out/journal | grep -qa PreJIT; do sleep 0.05; done"""

pytestmark = pytest.mark.unsanitized


@pytest.mark.parametrize("version", [matrix(6), matrix(8), 10])
def test_nothing_stays_on_when_the_reader_is_killed(host, dll, version):
    """A session holds a socket. The runtime would keep the session until its
    next event, and this program has none once it has settled."""
    host.run(running(f"{dotnet(version)} {dll('Shop')}") + f"""
        sockets() {{ ls -l /proc/$pid/fd | grep -c socket; }}
        before=$(sockets)
        {START_READER}
        {UNTIL_LISTED}
        helper=$(pgrep -P $reader jitprof-dotnet)
        loads() {{ $UNPACK out/journal | grep -ao :: | wc -l; }}
        until seen=$(loads); sleep 0.8; [ $seen = $(loads) ]; do :; done
        (($(sockets) > before))
        kill -KILL $reader
        for i in $(seq 100); do
            ps -o stat= -p $helper | grep -qv Z || (($(sockets) > before)) ||
                exit 0
            sleep 0.05
        done
        false""")
    assert with_frame(stacks_of(host / "out"), "Shop::Spin()") > 50


@pytest.mark.matrix
@pytest.mark.parametrize("version", [6, 8, 10])
def test_a_stopped_reader_does_not_hold_up_the_program(host, dll, version):
    """The program's exit has more events than a socket holds."""
    result = host.run(running(f"{dotnet(version)} {dll('Generations')} 3", 10)
                      + START_READER + f"""
        {UNTIL_LISTED}; kill -STOP $reader
        timeout 20 tail --pid=$pid -s 0.1 -f /dev/null; wait $pid
        kill -CONT $reader; wait $reader""")
    assert "  notes" not in result.stderr
    assert all(map(is_possible, stacks_of(host / "out")))


@pytest.mark.matrix
def test_a_process_that_is_killed_keeps_its_names(host, dll):
    result = host.run(running(f"{dotnet(10)} {dll('Generations')} 100", 30)
                      + START_READER + f"""
        {UNTIL_LISTED}; {until_used(100)}
        kill -KILL $pid; wait $reader""")
    assert "ended abruptly" in Summary(result.stderr)["notes"]
    stacks = stacks_of(host / "out")
    assert all(map(is_possible, stacks))
    assert with_frame(stacks, "Generations::live(int32)") > 50
    assert with_frame(stacks, UNKNOWN) < 25


@pytest.mark.matrix
@pytest.mark.parametrize("version", [6, 10])
def test_code_is_listed_again_after_an_event_was_dropped(host, dll, version):
    result = host.run(running(f"{dotnet(version)} {dll('Dropped')}")
                      + START_READER + f"""
        {UNTIL_LISTED}; touch go; {until_used(200)}
        kill $reader; wait $reader""")
    assert "dropped some events" in Summary(result.stderr)["notes"]
    stacks = stacks_of(host / "out")
    assert with_frame(stacks, "dynamicClass::last(int32)") > 25
    assert with_frame(stacks, "Dropped::Main()") > 50


def test_reported_code_holds_only_where_that_is_shown(tmp_path):
    recording, expected = journals.reported(tmp_path / "out")
    assert {stack[-1]: count for stack, count in stacks_of(recording).items()
            if not stack[-1].startswith("[unknown")} == expected


def test_a_late_loss_takes_back_a_listed_method_in_a_new_mapping(tmp_path):
    """The list is read at 30 ms and dated back to 10. A loss shows later."""
    listed_and_pinned = 3
    journal = journals.Journal()
    for addr, name in (0x1000, "stayed"), (0x2000, "successor"):
        journal.mapping(0, 1, addr)
        journal.report(10, 1, addr, name, listed_and_pinned, read=30)
        journal.samples(range(20), 1, 1, [addr])
    journal.mapping(20, 1, 0x2000)
    journal.reports_lost(15, 50, 1)
    journal.reports_whole(50, 1)
    assert [(stack[-1], count) for stack, count
            in stacks_of(journal.write(tmp_path / "out", 50)).items()
            if not stack[-1].startswith("[unknown")] == [("stayed", 20)]


def test_bytes_in_a_reported_method_are_not_taken_for_a_stub(tmp_path):
    pinned, seen = 1, 7
    journal = journals.Journal()
    journal.mapping(0, 1, 0x1000)
    journal.report(0, 1, 0x1000, "method", pinned)
    journal.report(5, 1, 0x1080, "stub", seen)
    journal.samples(range(10), 1, 1, [0x1001], flags=journals.WHOLE)
    journal.samples(range(10), 1, 1, [0x1081], flags=journals.WHOLE)
    journal.reports_whole(10, 1)
    assert stacks_of(journal.write(tmp_path / "out", 10)) == {("method",): 20}


def test_callers_are_cut_if_the_code_had_gone_before_unwinding(tmp_path):
    """Samples are unwound at 20 and at 30 ms, and the leaf goes between."""
    journal = journals.Journal()
    journal.report(0, 1, 0x1000, "caller")
    journal.report(0, 1, 0x2000, "leaf")
    journal.samples(range(25), 1, 1, [0x1001, 0x2001], flags=journals.WHOLE)
    journal.unwound(0, 20, 1)
    journal.report(25, 1, 0x2000)
    journal.unwound(20, 30, 1)
    journal.reports_whole(40, 1)
    assert stacks_of(journal.write(tmp_path / "out", 40)) == {
        ("caller", "leaf"): 20, ("[cut]", "leaf"): 5}


def replace_method(host, manner, script=""):
    """Returns the summary, and each thread's leaves in the one method."""
    host.sanitized = True
    result = host.run(running(f"{FAKE} {manner}") + START_READER + f"""
        {until_used(15)}
        touch $tmp/go
        {script}
        until grep -q replaced said; do kill -0 $pid; sleep 0.02; done
        {until_used(15)}
        kill $reader; wait $reader""")
    return result.stderr, {(stack[0].split()[0], stack[-1])
                           for stack in stacks_of(host / "out", "--threads")
                           if stack[-1] in (UNKNOWN, "Fake::second()")}


def test_a_listed_method_does_not_get_its_predecessors_samples(host):
    summary, leaves = replace_method(host, "reusing")
    assert leaves == {("[first", UNKNOWN), ("[second", "Fake::second()")}
    assert "nor all that ran before it was asked" in summary


def test_events_that_come_after_a_silence_take_back_the_list(host):
    summary, leaves = replace_method(host, "late", """
        until $UNPACK out/journal | grep -qa Fake::second; do
            sleep 0.05
        done
        touch $tmp/send""")
    assert ("[first", UNKNOWN) in leaves
    assert ("[first", "Fake::second()") not in leaves
    assert "sent them too late" in summary


@pytest.mark.matrix
def test_a_series_of_short_recordings_frees_the_helpers_reports(host):
    """The reports are in a file in memory, whose freed parts read as zeros."""
    host.run(running(f"{FAKE} idle") + """
        "$READER" --source perf -o out -p $pid --rotate 1 & reader=$!
        until [ $(find out -name journal | wc -l) -gt 1 ]; do sleep 0.1; done
        spool=$(find /proc/$reader/fd -lname '*jitprof-dotnet*' || true)
        next=$(stat -Lc %s $spool)
        for i in $(seq 45); do
            cmp -sn 8 -i $next:0 $spool /dev/zero && kill $reader &&
                wait $reader && exit
            sleep 1
        done
        false""")


@pytest.mark.parametrize("manner, cause", [
    ("future", "its version is not among 6 to 10"),
    matrix("refusing", "it refused a session"),
    matrix("garbled", "its events have an unknown format"),
    matrix("ahead", "its events have an unknown clock")])
def test_an_answer_that_cannot_be_used_is_told(host, manner, cause):
    host.sanitized = True
    summary = Summary(host.run(running(f"{FAKE} {manner}")
                               + "record -o out -p $pid -d 0.3").stderr)
    assert re.search(rf"\.NET \d+ did not report its code: {cause}.*; \w+",
                     summary["notes"])
    assert "did not report its code when it was asked" in summary["unnamed"]


@pytest.mark.matrix
def test_processes_that_never_answer_hold_up_nothing(host):
    """Waiting for each in turn would take longer than the timeout."""
    result = host.run(running(f"{FAKE} deaf") + f"""
        pids=$pid
        for i in $(seq 29); do
            TMPDIR=$tmp {FAKE} deaf >>others & pids+=,$!
        done
        until [ $(wc -l <others) = 29 ]; do sleep 0.1; done
        timeout 25 "$READER" --source perf -o out -p $pids -d 1""")
    summary = Summary(result.stderr)
    assert summary["notes"].count("did not answer in time") == 6
    assert "and 24 more" in summary["notes"]
    assert summary["lost"].startswith("0 samples")


def attached(command, options="", before=""):
    return (running(command, 30) + before
            + f"\nrecord {options} -o out -p $pid -d 0.4")


def test_a_socket_that_is_off_is_to_be_put_on(host, split_dll):
    line = f"{dotnet(10)} {split_dll} 100"
    flawed, _, switched = follow(
        host, "unnamed", "did not report its code when it was asked; see the "
        "notes, or start it under jitprof-read, or with (?P<switch>.*)$",
        attached(f"DOTNET_EnableDiagnostics=0 {line}"), attached(line),
        attached("DOTNET_EnableDiagnostics_IPC=0 DOTNET_PerfMapJitDumpPath="
                 f"$tmp @switch@ {line}"), measure=JIT)
    assert "start it without DOTNET_EnableDiagnostics=0" in flawed["notes"]
    assert re.fullmatch(r"\.NET \d+ gave no lines.*socket is off.*\n",
                        switched["notes"])
    assert "reported" not in switched["code"]


@pytest.mark.matrix
def test_no_switch_is_to_be_left_out(host, split_dll):
    line = f"{dotnet(10)} {split_dll} 100"
    flawed, _ = follow(
        host, "unnamed", ".NET was not switched on; leave out --no-switch$",
        attached(line, "--no-switch"), attached(line), measure=JIT)
    assert not flawed["code"] and not flawed["notes"]


@pytest.mark.matrix
def test_a_socket_that_another_process_has_taken_is_not_used(host, split_dll):
    result = host.run(attached(f"{dotnet(10)} {split_dll} 100", before="""
        /usr/bin/python3 -c 'if True:
            import os, socket, sys
            os.unlink(sys.argv[1])
            server = socket.socket(socket.AF_UNIX)
            server.bind(sys.argv[1]); server.listen(); print(flush=True)
            while True:
                print(server.accept()[0].recv(99), flush=True)
            ' $tmp/dotnet-diagnostic-* >heard &
        until [ -s heard ]; do sleep 0.02; done"""))
    assert "it has no diagnostics socket in /tmp/" in result.stderr
    assert (host / "heard").read_text() == "\nb''\n"


@pytest.mark.matrix
@pytest.mark.needs_root
def test_a_socket_that_may_not_be_used_is_told(host, split_dll):
    result = host.run(running(f"{dotnet(10)} {split_dll} 100", 30) + f"""
        chmod 0 $tmp/dotnet-diagnostic-*
        {without("dac_override")} "$READER" -o out -p $pid -d 0.3""")
    assert "socket is another user's; use sudo" in result.stderr
    assert share(stacks_of(host / "out"), lambda s: s[-1] == UNKNOWN) > 90
