# SPDX-License-Identifier: GPL-2.0-only
"""CPUs that come online are sampled, and each gap is told of."""

import re
import subprocess

import pytest

from cures import Summary
from readers import collapsed, stacks_of
from rig import KERNELS, PLAIN, Machine
from series import parts_of

# `spin NAME` keeps CPU 1 busy under that name.
PRELUDE = """
    cpu=/sys/devices/system/cpu/cpu1/online
    spin() { cp "$PROGRAMS/bare" /tmp/$1; taskset -c 1 /tmp/$1 0.6 1; }
"""
GAP = r"CPU 1 was offline or NOT SAMPLED from ([\d.]+) to ([\d.]+) s"
CYCLE = "echo 0 >$cpu; echo 1 >$cpu"


def until_sampled(recording):
    """A script that waits until a recording of the machine samples CPU 1
    again. The reader then writes a JOURNAL_GAP, whose type is 283 and whose
    size is 40."""
    return rf"""
        for i in $(seq 300); do
            $UNPACK {recording}/journal |
                LC_ALL=C /usr/bin/grep -qaP '\x1b\x01\0\0\x28\0\0\0' && break
            sleep 0.1
        done
    """


def record(machine, options, script, before=""):
    (machine / "start").write_text(PRELUDE + script)
    result = machine.run(f"""{PRELUDE}
        trap 'echo 1 >$cpu' EXIT; {before}
        "$READER" -F 99 -o /tmp/out {options} -- bash -e start
        cp -r /tmp/out .""")
    return result.stderr


def count_samples(stacks, name):
    return sum(count for stack, count in stacks.items()
               if "descend" in stack and f"[{name} tid=" in "".join(stack[:2]))


def samples_of(recording, name):
    return count_samples(stacks_of(recording, "--threads"), name)


@pytest.mark.parametrize("source", ["module", "perf"])
def test_a_cpu_that_comes_back_is_sampled_again(guest, source):
    said = record(
        guest, f"-a --source {source}",
        f"spin before; {CYCLE} {until_sampled('/tmp/out')} spin after")
    before, after = (samples_of(guest / "out", name)
                     for name in ("before", "after"))
    assert before > 30 and 0.6 < after / before < 1.5
    Summary(said).advice("gaps", GAP)


@pytest.mark.alone
def test_so_is_one_after_a_suspend(tmp_path):
    """The host's files do not survive that, so all runs from the guest's."""
    (tmp_path / "command").write_text(f"""
        echo mem >/sys/power/state {until_sampled("/out")}
        taskset 2 /bare 0.6 1""")
    (tmp_path / "suspend").write_text("""
        echo processors >/sys/power/pm_test
        echo 0 >/sys/module/suspend/parameters/pm_test_delay
        /jitprof-read -a -F 99 -o /out -- /bin/busybox sh /command
        /jitprof-read convert /out --threads -f collapsed""")
    result = Machine(KERNELS[-1], tmp_path, "--timeout", 120).run("""
        mkdir -p /tmp/root/{proc,sys,dev}
        cp suspend command /tmp/root; cd /tmp/root
        cp "$READER" "$PROGRAMS/bare" $UNPACK .; export UNPACK=/plain-journal
        cp --parents -L /bin/busybox /usr/bin/grep $(
            ldd "$READER" /usr/bin/grep | grep -o '/[^ ]* ' | sort -u) .
        for name in proc sys dev; do mount --bind /$name $name; done
        exec chroot . /bin/busybox sh -e /suspend""")
    assert count_samples(collapsed(result.stdout), "bare") > 30
    Summary(result.stderr).advice("gaps", GAP)


@pytest.mark.parametrize("options", [
    "-a", "--source module", "--source perf"])
def test_and_one_that_was_offline_at_the_start(guest, options):
    """A command's own counters follow it to the new CPU at once."""
    wait = until_sampled("/tmp/out") if options == "-a" else "\n"
    record(guest, options, f"echo 1 >$cpu {wait} spin new",
           before="echo 0 >$cpu")
    assert samples_of(guest / "out", "new") > 30


@pytest.mark.matrix
def test_and_one_that_took_events_before_it_was_listed(guest):
    """A CPU that is coming up is in that state for a moment."""
    online = "/sys/devices/system/cpu/online"
    record(guest, "-a --source perf",
           f"echo 0-1 >/tmp/online {until_sampled('/tmp/out')} spin new",
           before=f"""echo 0 >/tmp/online; mount --bind /tmp/online {online}
               trap 'umount -l {online}' EXIT""")
    assert samples_of(guest / "out", "new") > 30


def test_each_recording_of_a_series_tells_of_its_own_gap(guest):
    record(guest, "-a --unwind fp --rotate 0.5", """
        until_part() { until [ -e /tmp/out/*0$1-* ]; do sleep 0.2; done; }
        newest() { ls /tmp/out | grep -c ^0; }
        until_part 2; echo 0 >$cpu; first=$(newest)
        until_part $((first + 2)); last=$(newest); echo 1 >$cpu
        until_part $(($(newest) + 3)); echo $first $last >offline""")
    first, last = map(int, (guest / "offline").read_text().split())
    told = [bool(re.search(GAP, subprocess.run(
        [PLAIN / "jitprof-read", "convert", part, "-f", "top"],
        capture_output=True, text=True).stderr))
        for part in parts_of(guest / "out")]
    assert not told[0] and all(told[first - 1:last]) and not told[-1]
