# SPDX-License-Identifier: GPL-2.0-only
"""The kernel selftests, and scripts/vm itself."""

from rig import KERNELS, PLAIN, ROOT, Machine


def test_kernel_selftests(each_guest):
    sources = list((ROOT / "selftests/kernel").glob("*.c"))
    programs = " ".join(f"'{PLAIN}/selftests/kernel/{source.stem}'"
                        for source in sources)
    result = each_guest.run(f"'{ROOT}/selftests/kernel/run' {programs}")
    assert result.stdout.count("\nok ") == len(sources)
    assert "SKIP" not in result.stdout


def test_output_status_and_files_are_passed_on(each_guest):
    result = each_guest.run("""
        uname -r; echo oops >/dev/stderr; echo kept >file
        ! touch /usr/forbidden 2>/dev/null
        sleep 1000 &
        exit 42""", status=42)
    assert result.stdout.startswith(each_guest.where + ".")
    assert result.stderr == "oops\n"
    assert (each_guest / "file").read_text() == "kept\n"


def test_a_kernel_warning_fails_the_run(guest):
    result = guest.run("echo '<4>WARNING: a drill' >/dev/kmsg", status=125)
    assert "a drill" in result.stderr


def test_a_guest_that_hangs_is_ended(tmp_path):
    machine = Machine(KERNELS[-1], tmp_path, "--timeout", 2)
    assert "raise --timeout" in machine.run("sleep 1000", status=125).stderr
