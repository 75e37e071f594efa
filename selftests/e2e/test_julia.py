# SPDX-License-Identifier: GPL-2.0-only
"""What is particular to Julia. test_in_process.py has the rest."""

import collections

import pytest

from graphs import is_whole, share
from jits import (SHARES, bare_stacks, check_undisturbed, isolated, program,
                  workload, write_source)
from readers import jfr_samples, top
from runtimes import matrix

pytestmark = [pytest.mark.needs_root, pytest.mark.unsanitized]
each_version = pytest.mark.parametrize("which",
                                       ["julia", matrix("julia-1.10")])


def test_a_jit_that_is_off_stays_off(host):
    source = write_source(host, "app.jl", """
        function hot(x)
            for i in 1:100_000 x = xor(x * 31, i) end
            x
        end
        println(hot(1), " ", Base.JLOptions().compile_enabled)""")
    command = f"{program('julia')} --compile=min {source}"
    alone = isolated(host, command).stdout
    check_undisturbed(isolated(host, f"record -- {command}"), alone)
    stacks = bare_stacks(host)
    assert not [stack for stack in stacks if "hot" in stack]
    assert share(stacks, lambda stack: "eval_body" in stack) > 5


@each_version
def test_main_calls_the_three_directly(host, which):
    """Julia 1.12 announces some of its code as zeros."""
    isolated(host, f"record -- {workload(which, 0.5)}")
    stacks = {stack: count for stack, count in bare_stacks(host).items()
              if stack[-1] in SHARES}
    assert sum(stacks.values()) > 200
    assert {stack[-2] for stack in stacks} == {"main"}
    assert share(stacks, is_whole) > 99


@each_version
def test_the_lines_are_right(host, which):
    """Each loop is made of intrinsics, which bring no inlined lines of Base,
    and is shorter than the 64 bytes by which LLVM's addresses are off."""
    loop = ("i = 0; while slt_int(i, {}) x = xor_int(mul_int(x, 31), i); "
            "i = add_int(i, 1) end")
    source = write_source(host, "app.jl", f"""
        using Core.Intrinsics: add_int, mul_int, slt_int, xor_int
        @noinline function hot(x, long, short)
            {loop.format("long")}
            {loop.format("short")}
            x
        end
        println(hot(1, 300_000_000, 100_000_000))""")
    isolated(host, f"record -- {program(which)} {source}")
    lines = collections.Counter(
        sample.frames[0].line for sample in jfr_samples(host / "out", 1)
        if sample.frames[0].name == "hot")
    assert lines[3] + lines[4] > 0.95 * lines.total() > 100, lines
    assert lines[3] > 1.5 * lines[4] > 0.15 * lines.total(), lines


@each_version
def test_methods_of_one_name_stay_apart_and_a_tasks_stack_is_whole(
        host, which):
    loop = "for i in 1:150_000_000 x = xor(x * 31, x >> 3) + i end; x"
    source = write_source(host, "app.jl", f"""
        @noinline function hot(x::Int) {loop} end
        @noinline function hot(text::String) x = sizeof(text); {loop} end
        println(fetch(Threads.@spawn hot(1) + hot("a")))""")
    isolated(host, f"record -- {program(which)} {source}")

    rows = top(host / "out")
    assert len([row for row, own in rows
                if row.startswith("hot ") and own > 5]) == 2, rows[:5]
    stacks = {stack: count for stack, count in bare_stacks(host).items()
              if stack[-1].startswith("hot")}
    assert share(stacks, lambda s: is_whole(s) and "start_task" in s) > 99


def test_functions_that_the_system_image_has_inlined_have_plain_names(host):
    """Their DWARF names end in a semicolon, which collapsed stacks would show
    as a colon."""
    isolated(host, f"record -- {program('julia')} -e 'sum(sin, 1:10^7)'")
    names = {name for stack in bare_stacks(host) for name in stack}
    assert "sin_kernel" in names and "sin_kernel:" not in names
