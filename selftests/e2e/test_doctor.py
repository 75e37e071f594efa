# SPDX-License-Identifier: GPL-2.0-only
"""doctor, where things work and where they do not."""

import re


def verdicts(text):
    return {title: verdict for verdict, title
            in re.findall(r"^(ok|NO) +(.+?)  ", text, re.M)}


def test_each_cure_mends_what_it_says(guest):
    result = guest.run("""
        mount -t tmpfs none /run
        doctor() { "$@" /run/jitprof-read doctor || echo failed; echo ===; }
        nobody="setpriv --reuid=65534 --regid=65534 --clear-groups"
        cp "$READER" "${READER%/*}"/libjitprof-{preload,jvm}.so /run
        cd /tmp
        doctor
        rmmod jitprof
        rm /run/libjitprof-*.so
        mount -o remount,noexec /tmp
        doctor $nobody | tee /run/advice
        sudo() { "$@"; }
        sysctl() { echo "${1#*=}" >/proc/sys/kernel/perf_event_paranoid; }
        eval "$(grep -o "sudo \\(sysctl\\|mount\\)[^']*" /run/advice)"
        doctor $nobody""")
    well, ill, mended, _ = result.stdout.split("===\n")

    assert set(verdicts(well).values()) == {"ok"} and "failed" not in well
    assert {"module", "clock", "Node", "Mono"} <= set(verdicts(well))
    assert {title for title, ok in verdicts(ill).items() if ok == "NO"} == {
        "module", "processes", "kernel names", "directory", "/tmp",
        "preloading", "JVM agent"}
    assert ill.count("to mend:") == 7 and ill.endswith("here.\nfailed\n")
    assert verdicts(mended)["processes"] == verdicts(mended)["/tmp"] == "ok"
    assert verdicts(mended)["machine"] == "NO" and "failed" not in mended
