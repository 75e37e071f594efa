# SPDX-License-Identifier: GPL-2.0-only
"""The summary's advice in the rows `source`, `clock` and `lost`, and in its
warnings."""

import os
import re
import shutil

import pytest

from cures import Summary, behind, follow, summary_of, until_used, without
from puppets import hot_names, write_script
from runtimes import matrix

SPIN = "$PROGRAMS/bare 0.5 1"
QUICK = "-F 199 --unwind fp -o /tmp/out"


def test_time_in_the_kernel_needs_sudo(guest):
    script = f"""echo 2 >/proc/sys/kernel/perf_event_paranoid
        {{}} "$READER" --source perf {QUICK} -- $PROGRAMS/shapes kernel 0.5
        "$READER" convert /tmp/out -f collapsed >&2"""
    before, after = follow(
        guest, "source", "kernel was not sampled; for that, use sudo",
        script.format(without("all")), script.format(""))
    assert "vfs_read" not in before.text and "vfs_read" in after.text


def test_skew_needs_the_module_and_the_preloaded_library(guest):
    command = "-- $PROGRAMS/dumper write plain"
    texts = guest.run_skewed(10000, f"""
        "$READER" --source perf {QUICK} {command}; echo next: >&2
        record {QUICK} --no-preload {command} 2>said
        cat said >&2; echo next: >&2
        record {QUICK} $(grep -o -e '--pre[a-z]*' said) {command}
        echo next: >&2
        record {QUICK} --preload -- $PROGRAMS/dumper fprintf plain
        """).stderr.split("next:")
    perf, module, preloaded, unseen = map(Summary, texts)
    perf.advice("clock", "may be MISNAMED .*; use the module")
    assert "MISNAMED" not in module["clock"]
    module.advice("code", "may be MISNAMED under this skew; --preload stamps")
    assert "skew of" in preloaded["clock"] and "MISNAMED" not in preloaded.text
    unseen.advice("code", "may be MISNAMED under this skew, [^;]*$")


def test_falling_behind_on_copies_of_stacks(host):
    """A ring holds about 128 samples with their stacks."""
    before, *cured = follow(
        host, "lost",
        "fell behind on the copies of stacks; lower -F, or use (?P<option>.*)",
        f"record -F 4999 -- {behind(SPIN)}", f"record -F 49 -- {behind(SPIN)}",
        f"record -F 4999 @option@ -- {behind(SPIN)}", measure="lost")
    assert "disk" not in before.text
    assert all(each["lost"].startswith("0 samples") for each in cured)


def test_falling_behind_on_counted_events(host):
    script = "record -e page-faults --unwind fp -c {} -- " + behind(
        "$PROGRAMS/caller touch 100000")
    follow(host, "lost", "the reader fell behind; raise -c$",
           script.format(1), script.format(100), measure="lost")


def test_a_lower_rate_is_no_cure_for_lost_process_events(host):
    write_script(host, """
        for _ in range(50000):
            mmap.mmap(-1, 4096, prot=RWX).close()""")
    summary = summary_of(host, f"record -F 9 -- {behind('$PUPPET script')}")
    summary.advice("lost", r"^0 samples .* [1-9][\d,]* process events")
    assert "fell behind" in summary["lost"] and "-F" not in summary["lost"]


def test_the_kernels_throttle(guest):
    script = """
        setting=/proc/sys/kernel/perf_event_max_sample_rate
        trap "echo $(cat $setting) >$setting" EXIT
        echo {} >$setting
        record --unwind fp -F {} -o /tmp/out -- """ + SPIN
    follow(guest, "lost", "the kernel paused sampling .*; lower -F, or raise "
           "kernel.perf_event_max_sample_rate", script.format(500, 1999),
           script.format(500, 49), script.format(100000, 1999))


@pytest.mark.parametrize("row, advice, rate, ticks", [
    ("lost", r"ran a set-id program; use (?P<option>\S+) to follow", 49, 50),
    matrix("warning", r"set-id program is run. Use (?P<option>\S+)", 1, 300)],
    ids=["lost", "no samples"])
def test_a_set_id_program_is_followed_by_the_whole_machine(guest, row, advice,
                                                           rate, ticks):
    """The program outlasts the recording, so that the reader sees it run."""
    (guest / "start").write_text(
        f"/mnt/shapes threads 1000 & pid=$!; {until_used(ticks)}")
    script = f"""
        mount -t tmpfs none /mnt
        install -o 65534 -m 4755 $PROGRAMS/shapes /mnt
        record -F {rate} --unwind fp -o /tmp/out {{}} -- bash start"""
    before, after = follow(guest, row, advice, script.format(""),
                           script.format("@option@"))
    assert "::spin" not in before["hottest"] and "::spin" in after["hottest"]


@pytest.mark.needs_root
def test_a_new_pid_namespace_has_right_names_and_no_set_id_report(host):
    """Pid 2 is the command here, and a lasting thread in the outer /proc."""
    write_script(host, """
        dump()(f.load(now(), a, b"dumped", 1)); run(a, 0.2)
        in_child(lambda: run(a))""")
    result = host.run("""
        unshare -pf "$READER" -o out -- $PUPPET script
        "$READER" convert out -f collapsed""")
    summary = Summary(result.stderr)
    assert "set-id" not in summary.text and summary.share("cut") < 10
    assert hot_names(result.stdout) == {"dumped"}
    assert re.search("Py_BytesMain;.*;dumped ", result.stdout)


@pytest.mark.parametrize("advice, flawed, cures", [
    ("less CPU time than one .* Run it for longer or under load, or raise -F",
     "-F 4 -- $PROGRAMS/bare 0.02",
     ["-F 4 -- $PROGRAMS/bare 0.8", "-F 999 -- $PROGRAMS/bare 0.02"]),
    ("none of the events happened .* for longer, or choose others with -e",
     "-e page-faults -c 2000 -- $PROGRAMS/caller touch 10",
     ["-e page-faults -c 2000 -- $PROGRAMS/caller touch 10000",
      "-e cpu -- $PROGRAMS/bare 0.05"]),
], ids=["time", "events"])
def test_no_samples_of_a_command(host, advice, flawed, cures):
    follow(host, "warning", advice,
           *(f"record {line}" for line in [flawed, *cures]))


def test_no_samples_of_an_idle_cgroup(guest):
    script = f"""
        group=/sys/fs/cgroup/advice
        mkdir $group; trap 'rmdir $group' EXIT
        record {QUICK} -G $group -- sh -c "{{}} {SPIN}" """
    follow(guest, "warning", "cgroup was idle or empty. Record while it is bu",
           script.format(""), script.format("echo 0 >$group/cgroup.procs;"))


@pytest.mark.matrix
def test_no_samples_of_an_idle_machine(guest):
    script = "record -a -F 1 --unwind fp -o /tmp/out "
    follow(guest, "warning", "the machine was idle. Record while it is busy",
           script + "-d 0.01", script + "-- $PROGRAMS/bare 3 1")


def test_no_samples_from_a_reader_that_was_killed(host):
    follow(host, "warning", "ended before it had written any. Record again",
           """record -F 1 -o out -- sh -c '
                  until [ -s out/journal ]; do sleep 0.05; done
                  kill -KILL $PPID' || "$READER" convert out""",
           f"record -o out -- {SPIN}")


@pytest.mark.parametrize("pages, cost", [
    (1, ", but nothing is lost"),
    (4, r", and was read up to the damage, "
        r"and at least [\d,]+ samples are LOST")])
def test_a_damaged_copy_is_to_be_made_again(host, pages, cost):
    """Node's loads take many more pages than are damaged."""
    host.run("record -o out -- node $WORKLOADS/split.js 0.2")
    shutil.copytree(host / "out", host / "copy")
    with open(host / "copy/journal", "r+b") as journal:
        journal.seek(os.path.getsize(host / "copy/journal") // 2)
        journal.write(bytes(pages * 4096))
    damaged, _ = follow(
        host, "warning", f"journal is damaged{cost}. Copy the recording ag",
        '"$READER" convert copy', 'cp -r out/. copy; "$READER" convert copy')
    assert "Record again" not in damaged.text
