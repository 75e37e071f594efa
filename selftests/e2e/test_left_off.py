# SPDX-License-Identifier: GPL-2.0-only
"""Installations that must not be switched on. None of these is packaged, so
each test makes one up that looks the same from outside."""

import pytest

from cures import Summary
from runtimes import fetch


@pytest.mark.parametrize("tier, is_left_off", [(1, True), (3, False)])
def test_a_cpython_whose_jit_is_on_by_default_behind_a_script(
        host, tier, is_left_off):
    """The executable is a copy, beside a library with another build's flags.
    A CPython that is switched on has its trampolines active."""
    root = fetch("python-3.14")
    (host / "start").write_text(f"""PYTHONHOME={root} bin/python3.14 -Sc \\
        'import sys; print(sys.is_stack_trampoline_active())'""")
    result = host.run(f"""
        install -D {root}/bin/python3.14 bin/python3.14
        mkdir -p lib/python3.14
        sed s/_Py_TIER2=3/_Py_TIER2={tier}/g \\
            {root}/lib/python3.14/_sysconfigdata_*.py \\
            >lib/python3.14/_sysconfigdata__linux.py
        record -- sh start""")
    assert result.stdout == f"{not is_left_off}\n"
    assert ("set PYTHON_JIT=0" in Summary(result.stderr)["notes"]
            ) == is_left_off


@pytest.mark.parametrize("how", [
    "record -- otp/bin/erl",
    "PATH=$PWD/otp/bin:$PATH record --no-preload -- erl"],
    ids=["library", "no-preload"])
@pytest.mark.parametrize("system, is_left_off",
                         [("11.1", True), ("12.0", False)])
def test_an_erlang_without_a_jit(host, how, system, is_left_off):
    """Such an Erlang exits if it gets +JPperf. This one prints its flags."""
    programs = host / f"otp/erts-{system}/bin"
    result = host.run(f"""
        install -D /usr/bin/env {programs}/erlexec
        install /usr/bin/printenv {programs}/beam.smp
        printf '#!/bin/sh\\n%s/erlexec %s/beam.smp ERL_AFLAGS || true' \\
            {programs} {programs} >erl
        install -D erl otp/bin/erl
        {how}""")
    assert ("+JPperf" not in result.stdout) == is_left_off
    assert ("install OTP 24" in Summary(result.stderr)["notes"]) == is_left_off
