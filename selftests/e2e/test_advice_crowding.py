# SPDX-License-Identifier: GPL-2.0-only
"""The reader's priority, and what it gives up when it falls behind."""

import os

import pytest

from cures import Summary, follow, summary_of, without
from readers import collapsed
from runtimes import dotnet, matrix

pytestmark = [pytest.mark.needs_root, pytest.mark.unsanitized]

# The reader starts with a nice value of 0, whatever that of the tests is.
RESET = "chrt --other --pid 0 $$; renice --priority 0 -p $$ >/dev/null"
# With a session of its own, a crowd leaves the other tests a share of its CPU.
READER = (f"setsid -w taskset -c {max(os.sched_getaffinity(0))} "
          '"$READER" --source perf')
AS_USER = without("sys_nice") + " prlimit --nice=0"
CROWD = "$PROGRAMS/crowd 1000 0.6"


def crowded(prefix="", options="-F 1999", command=CROWD):
    return f"{RESET}; {prefix} {READER} -o out {options} -- {command}"


@pytest.mark.parametrize("prefix, readers, others", [
    ("", -20, 0), ("nice -n 3", 3, 3), matrix("nice -n -3", -3, -3),
    matrix("chrt --batch 0", 0, 0), matrix(AS_USER, 0, 0),
], ids=["root", "niced", "favoured", "batch", "without the right"])
def test_only_the_reader_gets_a_higher_priority(host, prefix, readers, others):
    (host / "command").write_text("""
        until [ -s hook ]; do sleep 0.02; done
        until [ $(ps -o ni= -p $PPID | tr -d ' ') = $1 ]; do sleep 0.02; done
        nice >command.nice""")
    host.run(f"""{RESET}
        {prefix} timeout 20 "$READER" --source perf -o out --rotate 0.2 \\
            --on-rotate 'nice >>hook; :' -- sh command {readers}""")
    assert set((host / "hook").read_text().split()) == {str(others)}
    assert int((host / "command.nice").read_text()) == others


@pytest.mark.matrix
def test_nor_does_a_helper_that_starts_during_capture(host, split_dll):
    result = host.run(f"""{RESET}
        export TMPDIR=$(mktemp -d /tmp/XXXXXX)
        trap 'kill -KILL $(jobs -p) || true; rm -r $TMPDIR' EXIT
        (until [ -s out/journal ]; do sleep 0.05; done
         exec {dotnet(10)} {split_dll} 100 >/dev/null) &
        "$READER" --source perf -o out -p $! & reader=$!
        until ps --ppid $reader -o comm,ni | grep jitprof-dotnet; do
            kill -0 $reader; sleep 0.05
        done
        ps -p $reader -o ni=; kill $reader; wait $reader""")
    assert result.stdout.split() == ["jitprof-dotnet", "0", "-20"]


@pytest.mark.matrix
def test_a_lack_of_priority_is_cured_by_rights_or_by_nice(host):
    follow(host, "notes", "kept waiting for a CPU, and may not raise its "
           "priority; use sudo, or run the program under nice",
           crowded(AS_USER), crowded(),
           crowded(AS_USER, command=f"nice -n 19 {CROWD}"),
           measure="lost")


@pytest.mark.matrix
def test_a_priority_that_the_user_chose_is_named_as_the_cause(host):
    follow(host, "notes", "the priority that you gave it; start it without ni",
           crowded("chrt --batch 0"), crowded(), measure="lost")


def starving_the_unwinder(options=""):
    """Only the reader's main thread is slowed. Each second then adds 50 MB of
    copies to the backlog, whose room grows with the machine. The copies
    would fill that room four times, since the slowed thread sometimes gets a
    turn and empties it."""
    seconds = 4 * min(32 + 8 * os.cpu_count(), 512) / 50
    return crowded(options=options, command=f"""sh -c '
        renice --priority 19 -p $PPID; $PROGRAMS/crowd 100 {seconds} 50'""")


def test_copies_are_given_up_before_samples(host):
    summary = summary_of(host, starving_the_unwinder())
    short = summary.advice("lost", r"^(?P<count>[\d,]+) stacks .* CUT SHORT")
    summary.advice("cut", "the reader shortened the copy")
    assert summary.share("lost") < 1 and summary.share("cut") > 20

    stacks = collapsed(host.run('"$READER" convert out -f collapsed').stdout)
    spinning = {stack: count for stack, count in stacks.items()
                if "spin" in stack}
    cut = sum(count for stack, count in spinning.items() if "[cut]" in stack)
    whole = sum(count for stack, count in spinning.items()
                if stack.count("descend") == 50 and stack[0] == "clone3")
    assert whole > 0 and whole + cut == sum(spinning.values())
    assert cut == pytest.approx(int(short["count"].replace(",", "")), rel=0.1)


@pytest.mark.parametrize("cure", [matrix("-F 99"), matrix("--unwind fp")])
def test_the_cures_for_shortened_copies(host, cure):
    follow(host, "lost", "CUT SHORT.*\n.*; lower -F, or use --unwind fp",
           starving_the_unwinder(), starving_the_unwinder(cure))


@pytest.mark.matrix
def test_the_module_keeps_up_with_a_crowd(guest):
    said = guest.run("record -o /tmp/out -- $PROGRAMS/crowd 1000 10").stderr
    assert Summary(said).samples() > 1000 and Summary(said).share("lost") < 1
