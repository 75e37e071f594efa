# SPDX-License-Identifier: GPL-2.0-only
"""What is particular to Bun. test_in_process.py has the rest."""

import pytest

from jits import (UNKNOWN, check_named, check_undisturbed, check_unnamed,
                  isolated, leaf_counts, program, workload, write_source)
from readers import top

pytestmark = [pytest.mark.needs_root, pytest.mark.unsanitized]


def room_for_a_copy():
    """A script that makes /tmp/cache/bin. conda-forge's Bun looks for its
    libraries in ../lib."""
    return f"""
        mkdir /tmp/cache/bin
        ln -s {program("bun").parents[1]}/lib /tmp/cache/lib"""


def test_a_jit_that_is_off_stays_off(host):
    check_undisturbed(isolated(
        host, f"BUN_JSC_useJIT=0 record -- {workload('bun')}"))
    counts = leaf_counts(host)
    assert sum(counts.values()) > 100
    assert counts["sixty"] == counts[UNKNOWN] == 0


def test_a_bun_that_lacks_the_option_is_left_off(host):
    """Such a Bun exits if it finds the option in its environment."""
    old = "/tmp/cache/bin/bun"
    run = isolated(host, f"""{room_for_a_copy()}
        LC_ALL=C sed s/useJITDump/useJITDumb/g {program("bun")} >{old}
        chmod +x {old}
        BUN_JSC_useJITDump=1 {old} -e 1 2>&1 | grep -c 'invalid JSC' >/dev/null
        record -- {workload("bun", executable=old)}""")
    check_undisturbed(run)
    run.summary.advice("notes", "Bun .*left off.*install Bun 1.3 or later")
    check_unnamed(host)


@pytest.mark.parametrize("recorder", ["record --", "record -- env"])
def test_a_compiled_executable_is_named(host, recorder):
    check_undisturbed(isolated(host, f"""{room_for_a_copy()}
        (cd /tmp/cache/bin
         {program("bun")} build --compile /tmp/src/main.mjs --outfile app
        ) >/dev/null
        {recorder} /tmp/cache/bin/app 0.2"""))
    check_named(host)


def test_two_anonymous_functions_stay_apart(host):
    source = write_source(host, "app.js", """
        const works = [
          x => { for (let i = 0; i < 3e6; i++) x = x * 31 + i & 63; return x },
          x => { for (let i = 0; i < 3e6; i++) x = x * 33 + i & 63; return x },
        ];
        for (let i = 0; i < 80; i++) works[i % 2](i);""")
    isolated(host, f"record -- {program('bun')} {source}")
    rows = top(host / "out")
    assert len([row for row, own in rows
                if row.startswith("(anonymous)") and own > 15]) == 2, rows[:5]
