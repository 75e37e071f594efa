# SPDX-License-Identifier: GPL-2.0-only
"""Signals go on to the command, once each."""

import re
import signal

import pytest

from series import parts_of

LISTENER = """if True:
    import os, signal
    wanted = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}
    signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
    open("ready", "w").close()
    while (number := signal.sigwait(wanted)) != signal.SIGTERM:
        print(int(number), flush=True)"""
PASSED_ON = "USR1 USR2 QUIT HUP HUP ALRM ABRT WINCH PWR RTMIN TTIN TSTP"


def send(host, names, options="", target="$reader", wait_for="ready",
         at_end=""):
    """Returns the signals that the command got, and the reader's errors."""
    (host / "listen.py").write_text(LISTENER)
    result = host.run(f"""
        set -m
        "$READER" -o out {options} -- /usr/bin/python3 listen.py >got &
        reader=$!
        until [ -e ready -a -e {wait_for} ]; do sleep 0.05; done
        count=0
        for name in {names}; do
            kill -$name -- {target}; count=$((count + 1))
            until [ $(wc -l <got) -ge $count ]; do
                kill -0 $reader; sleep 0.05
            done
            sleep 0.12
        done
        {at_end}
        kill -TERM $reader; wait $reader""")
    return ([signal.Signals(int(line)).name[3:]
             for line in (host / "got").read_text().split()], result.stderr)


def test_each_reaches_the_command_and_the_series_goes_on(host):
    got, said = send(host, PASSED_ON, "--rotate 0.5", at_end="""
        next=$(printf out/%06d $(($(ls out | grep -c ^0) + 1)))
        until [ -e $next-*Z ]; do kill -0 $reader; sleep 0.05; done""")
    assert got == PASSED_ON.split() and "has ended" not in said
    assert len(parts_of(host / "out")) >= 3


def test_one_for_the_group_comes_once(host):
    got, _ = send(host, "QUIT USR1 HUP HUP", target="-$reader")
    assert got == ["QUIT", "USR1", "HUP", "HUP"]


def test_they_go_on_after_the_recording_has_ended(host):
    got, said = send(host, "USR1 HUP", "-d 0.1", wait_for="out/perf.data")
    assert got == ["USR1", "HUP"] and "has ended" in said


def test_real_time_signals_for_the_group_are_not_doubled(host):
    (host / "listen.py").write_text(LISTENER)
    result = host.run("""
        set -m
        "$READER" -o out -- /usr/bin/python3 listen.py >got & reader=$!
        until [ -e ready ]; do sleep 0.05; done
        for i in $(seq 300); do kill -RTMIN -- -$reader; done
        kill -RTMIN+1 $reader
        until grep -q ^35 got; do sleep 0.05; done
        kill $reader; wait $reader; grep -c ^34 got""")
    assert result.stdout == "300\n"


def test_nor_is_one_that_the_witness_is_slow_to_report(host):
    (host / "listen.py").write_text(LISTENER)
    result = host.run("""
        set -m
        "$READER" -o out -- /usr/bin/python3 listen.py >got & reader=$!
        until [ -e ready ]; do sleep 0.05; done
        until witness=$(pgrep -P $reader signal-witness); do sleep 0.05; done
        kill -STOP $witness; kill -HUP -- -$reader; sleep 0.3
        kill -CONT $witness; kill -USR1 $reader
        until grep -q ^10 got; do sleep 0.05; done
        kill $reader; wait $reader; cat got""")
    assert result.stdout == "1\n10\n"


@pytest.mark.parametrize("word", ["jitprof-read", "no-switch", "listen.py"])
def test_one_for_all_that_match_a_word_comes_once_too(host, word):
    got, _ = send(host, "HUP", "--no-switch",
                  target=f"$(pgrep -g $reader -f {word})")
    assert got == ["HUP"]


@pytest.mark.parametrize("script, said", [
    ("kill -USR1 $PPID; kill -USR2 $PPID", "on\n"),
    # With two signals at once, dash may end one trap in the other.
    ("trap 'echo got; kill -USR2 $PPID' USR1; kill -USR1 $PPID", "got\non\n")],
    ids=["fatal", "caught"])
def test_a_command_does_not_die_of_signalling_its_parent(host, script, said):
    (host / "start").write_text(f"""
        trap 'echo on; exit' USR2; {script}
        while :; do /bin/true; done""")
    assert host.run("record -- sh start").stdout == said


def test_nor_does_one_that_only_blocks_the_signal_for_now(host):
    (host / "tell.py").write_text("""if True:
        import os, signal
        both = {signal.SIGUSR1, signal.SIGUSR2}
        signal.signal(signal.SIGUSR2, print)
        signal.pthread_sigmask(signal.SIG_BLOCK, both)
        for number in sorted(both): os.kill(os.getppid(), number)
        signal.sigwait({signal.SIGUSR2})
        signal.pthread_sigmask(signal.SIG_UNBLOCK, both)
        print("on")""")
    assert host.run("record -- /usr/bin/python3 tell.py").stdout == "on\n"


def test_a_job_stops_and_goes_on_as_a_whole(host):
    """bash leaves a loop when a job stops, and its `wait -f` can hang. So
    subshells do the waiting."""
    host.run("""
        set -m
        "$READER" -o out -- sh -c 'echo $$ >pid; exec sleep 60' & reader=$!
        is() (
            until [[ $(ps -o stat= -p $2) = $1* ]]; do sleep 0.05; done
        )
        until [ -s pid ]; do sleep 0.05; done
        kill -TSTP -- -$reader; is T $reader; is T $(cat pid)
        kill -CONT -- -$reader; is S $reader; is S $(cat pid)
        kill $reader; (while [ -e /proc/$reader ]; do sleep 0.05; done)
        wait $reader""", status=143)
    assert (host / "out/profile.jfr").exists()


def test_but_not_if_its_command_ignores_that(host):
    (host / "start").write_text("""
        trap '' TSTP; trap 'exit 7' PWR
        kill -TSTP 0; kill -PWR $PPID; while :; do sleep 0.05; done""")
    result = host.run("""set -m
        "$READER" -o out -- bash start || echo $?; kill -KILL %1 || true""")
    assert result.stdout == "7\n"


@pytest.mark.parametrize("command, status", [
    ("sh -c 'kill -TSTP $$; . ./resume'", 148),
    ("sh -c 'kill -STOP $$; . ./resume'", 147),
    ("bash --norc -ic 'suspend; . ./resume'", 147)])
def test_a_job_stops_also_if_its_command_stops_itself(host, command, status):
    """Node's prompt and many editors do that for Ctrl-Z."""
    (host / "resume").write_text("""read -r _ _ _ _ group _ _ foreground _ \\
        </proc/$$/stat; [ $group = $foreground ] && echo resumed""")
    (host / "start").write_text(f"""set -m
        "$READER" -- {command}
        echo stopped $?; fg >/dev/null""")
    result = host.run("timeout 20 script -qec 'bash start' /dev/null")
    assert re.search(rf"stopped {status}\s+resumed", result.stdout)


def test_but_not_where_no_shell_could_wake_it(host):
    """The reader leads the terminal's session, as under ssh -t."""
    (host / "start").write_text("""(
        until grep -q stopped /proc/$$/status; do sleep 0.05; done
        sleep 0.3; grep -q stopped /proc/$PPID/status && echo followed
        kill -CONT $$ $PPID ) &
        kill -STOP $$; wait; echo resumed""")
    result = host.run("""timeout 20 script -qec '
        exec "$READER" -- sh start 2>/dev/null' /dev/null""")
    assert result.stdout.split() == ["resumed"]


@pytest.mark.parametrize("name", ["QUIT", "USR1", "HUP"])
def test_without_a_command_they_end_the_recording_in_order(host, name):
    host.run(f"""
        sleep 60 & "$READER" -o out -p $! & reader=$!
        until [ -s out/journal ]; do sleep 0.05; done
        kill -{name} $reader; wait $reader""")
    assert (host / "out/profile.jfr").exists()
