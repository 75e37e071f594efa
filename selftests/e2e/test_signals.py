# SPDX-License-Identifier: GPL-2.0-only
"""Signals go on to the command, once each."""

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


def send(host, names, options="", target="$reader", wait_for="ready"):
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
        kill -TERM $reader; wait $reader""")
    return ([signal.Signals(int(line)).name[3:]
             for line in (host / "got").read_text().split()], result.stderr)


def test_each_reaches_the_command_and_the_series_goes_on(host):
    got, said = send(host, PASSED_ON, "--rotate 0.5")
    assert got == PASSED_ON.split() and "has ended" not in said
    assert len(parts_of(host / "out")) >= 3


def test_one_for_the_group_comes_once(host):
    got, _ = send(host, "QUIT USR1 HUP HUP", target="-$reader")
    assert got == ["QUIT", "USR1", "HUP", "HUP"]


def test_they_go_on_after_the_recording_has_ended(host):
    got, said = send(host, "USR1 HUP", "-d 0.1", wait_for="out/perf.data")
    assert got == ["USR1", "HUP"] and "has ended" in said


def test_a_job_stops_and_goes_on_as_a_whole(host):
    host.run("""
        set -m
        "$READER" -o out -- sh -c 'echo $$ >pid; exec sleep 60' & reader=$!
        is() {
            until [[ $(ps -o stat= -p $2) = $1* ]]; do sleep 0.05; done
        }
        until [ -s pid ]; do sleep 0.05; done
        kill -TSTP -- -$reader; is T $reader; is T $(cat pid)
        kill -CONT -- -$reader; is S $reader; is S $(cat pid)
        kill $reader; wait -f $reader""", status=143)
    assert (host / "out/profile.jfr").exists()


@pytest.mark.parametrize("name", ["QUIT", "USR1", "HUP"])
def test_without_a_command_they_end_the_recording_in_order(host, name):
    host.run(f"""
        sleep 60 & "$READER" -o out -p $! & reader=$!
        until [ -s out/journal ]; do sleep 0.05; done
        kill -{name} $reader; wait $reader""")
    assert (host / "out/profile.jfr").exists()
