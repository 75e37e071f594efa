# SPDX-License-Identifier: GPL-2.0-only
"""KUnit, the kernel selftests, and scripts/vm itself."""

import re

import pytest

from rig import KERNELS, PLAIN, ROOT, Machine

pytestmark = pytest.mark.alone

SELFTESTS = f"make -s -C '{ROOT}/selftests' -o all run_tests"


def check_selftests(output):
    sources = list((ROOT / "selftests/kernel").glob("*.c"))
    assert len(re.findall(r"^ok \d+ selftests", output, re.M)) == len(sources)
    assert "SKIP" not in output


def test_kernel_selftests(each_guest):
    check_selftests(each_guest.run(SELFTESTS).stdout)


def test_an_nmi_in_the_entry_code_gets_no_user_registers(each_guest):
    """The module makes up the NMI's registers, and logs each wrong answer."""
    each_guest.run(f"""
        insmod '{PLAIN}/guest-{each_guest.where}/jitprof_entry.ko' ||
            {{ dmesg | grep jitprof_entry; exit 1; }}
        rmmod jitprof_entry""")


def test_selftests_skip_without_the_module(guest):
    result = guest.run(f"""
        rmmod jitprof
        {SELFTESTS}
        "$PROGRAMS/../kernel/order" """, status=4)
    verdicts = re.findall(r"^(?:not )?ok .*", result.stdout, re.M)
    assert verdicts and all(v.endswith("# SKIP") for v in verdicts)


def test_kunit_selftests_and_stress_under_kasan_and_lockdep(tmp_path):
    """scripts/soak has the whole stress, and looks for leaks."""
    result = Machine("debug", tmp_path, "--append", "kmemleak=off").run(f"""
        mount -t debugfs none /sys/kernel/debug
        for suite in '{PLAIN}'/guest-debug/*_kunit.ko; do insmod "$suite"; done
        cat /sys/kernel/debug/kunit/jitprof_*/results >kunit
        {SELFTESTS}
        export JITPROF_SECONDS=4 JITPROF_ROUNDS=3
        '{ROOT}/selftests/stress/run' | tee stress >&2
        exit $PIPESTATUS""")
    check_selftests(result.stdout)
    stress = (tmp_path / "stress").read_text()
    assert "SKIP" not in stress and "not under lockdown" in stress

    kunit = (tmp_path / "kunit").read_text()
    print(kunit)
    assert "not ok" not in kunit and "SKIP" not in kunit
    assert len(re.findall(r"^ +ok ", kunit, re.M)) == sum(
        source.read_text().count("KUNIT_CASE(")
        for source in (ROOT / "kernel/tests").glob("*.c"))


def test_output_status_and_files_are_passed_on(tmp_path):
    result = Machine("6.1", tmp_path).run("""
        uname -r; echo oops >/dev/stderr; echo kept >file
        ! touch /usr/forbidden 2>/dev/null
        sleep 1000 &
        exit 42""", status=42)
    assert result.stdout.startswith("6.1.")
    assert result.stderr == "oops\n"
    assert (tmp_path / "file").read_text() == "kept\n"


def test_a_kernel_warning_fails_the_run(own_guest):
    result = own_guest.run("echo '<4>WARNING: a drill' >/dev/kmsg", 125)
    assert "a drill" in result.stderr


def test_a_guest_that_hangs_is_ended(tmp_path):
    machine = Machine(KERNELS[-1], tmp_path, "--timeout", 2)
    assert "raise --timeout" in machine.run("sleep 1000", status=125).stderr
