# SPDX-License-Identifier: GPL-2.0-only
"""Judges stacks by a program's known call graph."""

CUT = "[cut]"
GONE = "[unknown in Java]"


def share(stacks, condition):
    """In percent."""
    result = (100 * sum(n for stack, n in stacks.items() if condition(stack))
              / sum(stacks.values()))
    print(f"{result:.2f}% of {sum(stacks.values())}")
    return result


def is_whole(stack):
    return stack[0] != CUT


def check_graph(stacks, callers):
    """Of the functions in `callers`, each follows one that is listed for it,
    or None. A Java method that is shown as unknown may be any of them, and
    must be rare. Returns the calls that were seen."""
    assert share(stacks, lambda stack: GONE in stack) < 2
    seen = set()
    for stack in stacks:
        known = [name for name in stack if name in callers or name == GONE]
        if is_whole(stack):
            known.insert(0, None)
        for caller, callee in zip(known, known[1:]):
            if GONE not in (caller, callee):
                assert caller in callers[callee], stack
                seen.add((caller, callee))
    return seen
