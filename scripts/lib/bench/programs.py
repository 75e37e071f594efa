# SPDX-License-Identifier: GPL-2.0-only
"""The programs that are profiled, made in the working directory."""

import functools
import re
from pathlib import Path

from .measure import ROOT, SOURCES, Word, run

FILES = 20
FUNCTIONS_PER_FILE = 100
FUNCTION = """
unsigned int function_{n}(const struct node *node, unsigned int x)
{{
    for (int i = 0; i < node->turns; i++) {{
        x += stir(x, {n} * 2 + 3);
        x ^= i;
    }}
    for (node = node->child; node; node = node->sibling)
        x += node->run(node, x);
    return x;
}}
"""
TREE_RATE = 20_000
NODE_FLAGS = ["--perf-prof", "--interpreted-frames-native-stack"]


@functools.cache
def tree() -> Path:
    """See selftests/bench/tree/main.c. Its DWARF is apart, in debug/."""
    names = [f"function_{n}" for n in range(FILES * FUNCTIONS_PER_FILE)]
    sources = {
        f"part{i}.c": "".join(FUNCTION.format(n=n)
                              for n in range(i, len(names), FILES))
        for i in range(FILES)}
    sources["table.c"] = f"""
        tree_fn {', '.join(names)};
        tree_fn *const functions[] = {{ {', '.join(names)} }};
        const int nr_functions = {len(names)};"""
    for name, text in sources.items():
        Path(name).write_text(f'#include "tree.h"\n{text}\n')
    run("cc", "-O1", "-g", "-fno-omit-frame-pointer", "-pthread", "-o", "tree",
        "-Wl,--build-id", "-iquote", SOURCES / "tree", "-iquote",
        ROOT / "user", SOURCES / "tree/main.c", *sources)

    head, rest = re.findall(r"Build ID: (..)(\w+)",
                            run("readelf", "-n", "tree").output)[0]
    debug = Path("debug/.build-id", head, f"{rest}.debug")
    debug.parent.mkdir(parents=True)
    run("objcopy", "--only-keep-debug", "tree", debug)
    run("strip", "--strip-debug", "tree")
    return Path("tree").resolve()


def tree_for(samples: int) -> list[Word]:
    """Two threads, which give so many at TREE_RATE."""
    return [tree(), samples / TREE_RATE / 2, 2, 1]


def node(functions: int, *flags: str) -> list[Word]:
    return ["node", *flags, SOURCES / "functions.js", functions]


@functools.cache
def java(rounds: int) -> list[Word]:
    run("javac", "-d", "classes", SOURCES / "Rounds.java",
        ROOT / "selftests/workloads/Calls.java")
    return ["java", "-cp", "classes", "Rounds", rounds]
