# SPDX-License-Identifier: GPL-2.0-only
"""The frames that a virtual thread has on the heap."""

import pytest

from graphs import is_whole, share
from jvms import PRECISE
from readers import stacks_of
from runtimes import jdk, matrix

DEPTH = 150
pytestmark = pytest.mark.unsanitized


def record_errands(host, classes, version, options, milliseconds):
    """Returns the stacks of the work, once each whole one is found right."""
    result = host.run(f"""record -o out -- nice -n 10 {jdk(version)}/java \\
        {PRECISE} {options} -cp {classes} Errands 2 {milliseconds}""")
    stacks = {stack: count for stack, count in stacks_of(host / "out").items()
              if {"Errands.workLeft", "Errands.workRight"} & set(stack)}
    assert sum(stacks.values()) > 300
    for stack in filter(is_whole, stacks):
        side = "left" if "Errands.workLeft" in stack else "right"
        start = stack.index("Errands.serve") + 1
        assert stack[start:start + DEPTH + 1] == (
            *[f"Errands.{side}"] * DEPTH, "Errands.pause")
        assert "jdk.internal.vm.Continuation.enterSpecial" in stack[:start]
        assert "jdk.internal.vm.Continuation.enter" in stack[:start]
    return stacks, result.stderr


@pytest.mark.parametrize("version, options", [
    (25, ""), matrix(21, ""), matrix(27, ""), matrix(25, "-Xint"),
    matrix(25, "-XX:-UseCompressedOops -XX:+UseParallelGC"),
    matrix(25, "-XX:+UseCompactObjectHeaders -XX:+UseSerialGC")])
def test_they_are_followed_while_a_turn_lasts(host, classes, version, options):
    stacks, _ = record_errands(host, classes, version, options, 100)
    assert share(stacks, is_whole) > 70


@pytest.mark.parametrize("version, options, milliseconds", [
    (25, "", 1), matrix(21, "", 1), matrix(25, "-Xint", 1),
    matrix(25, "-XX:+UseZGC", 100)])
def test_otherwise_the_stack_is_cut_and_not_guessed(host, classes, version,
                                                    options, milliseconds):
    """By the time that the reader comes, the heap has the other chain."""
    stacks, summary = record_errands(host, classes, version, options,
                                     milliseconds)
    assert share(stacks, is_whole) < 70
    assert "mostly in virtual threads" in summary
