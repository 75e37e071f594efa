# SPDX-License-Identifier: GPL-2.0-only
"""Programs with a known call graph, whose code dies and whose addresses are
used again. workloads/generations/Generations.java describes the graph."""

import collections
import re
import subprocess

import pytest

from graphs import is_whole, share
from jits import program
from readers import jitdump_loads, stacks_of
from rig import WORKLOADS
from runtimes import build_csharp, dotnet, fetch, jdk, matrix, node

SOURCES = WORKLOADS / "generations"
CHAIN = ["live", "drive", "outer", "inner", "leaf"]
UNKNOWN = None
# Up to JDK 17, dead code is freed only when its cache runs short.
SWEEPING = ["-XX:ReservedCodeCacheSize=3m",
            "-XX:StartAggressiveSweepingAt=100"]


def java(version, *options):
    def prepare(directory):
        subprocess.run([jdk(17) / "javac", "--release", "8", "-d", directory,
                        SOURCES / "Generations.java"], check=True)
        turns = 9000 if "-Xint" in options else 100000
        return (f"{jdk(version)}/java {' '.join(options)} "
                f"Generations 2 {turns}")
    return prepare


def redefining_java(version):
    def prepare(directory):
        (directory / "manifest").write_text(
            "Premain-Class: Redefined\nCan-Redefine-Classes: true\n")
        subprocess.run(f"""set -e
            {jdk(17)}/javac -d classes {SOURCES}/Redefined.java
            {jdk(17)}/jar cfm agent.jar manifest -C classes .""",
                       shell=True, cwd=directory, check=True)
        return f"{jdk(version)}/java -Xint -javaagent:agent.jar Redefined"
    return prepare


def javascript(version):
    """A jitdump has no frames for inlined functions. The compilation cache
    would keep dead generations alive."""
    return lambda _: (f"{node(version)} --expose-gc --no-turbo-inlining "
                      "--no-compilation-cache "
                      f"{'--no-maglev-inlining' if version > 20 else ''} "
                      f"{SOURCES}/generations.js 2")


def deno(_):
    """The flags are those of javascript(). The script needs require()."""
    return (f"env DENO_NO_UPDATE_CHECK=1 DENO_DIR=deno {program('deno')} "
            "run -A --v8-flags=--expose-gc,--no-turbo-inlining,"
            "--no-maglev-inlining,--no-compilation-cache "
            f"--unstable-detect-cjs {SOURCES}/generations.js 4")


def bun(_):
    """An interpreted function has no name, so each is compiled at once."""
    return ("env BUN_JSC_useLLInt=0 BUN_JSC_maximumInliningDepth=1 "
            f"BUN_JSC_useCodeCache=0 {program('bun')} --expose-gc "
            f"{SOURCES}/generations.js 2")


def csharp(version):
    def prepare(directory):
        build_csharp(SOURCES / "Generations.cs", directory)
        return f"{dotnet(version)} Generations.dll 2"
    return prepare


def mono(directory):
    subprocess.run(["mcs", "-optimize", SOURCES / "Generations.cs",
                    f"-out:{directory}/Generations.exe"], check=True)
    return "mono Generations.exe 2"


def erlang(version):
    def prepare(directory):
        prefix = f"{fetch(f'erlang-{version}')}/bin/" if version else ""
        subprocess.run([f"{prefix}erlc", "-o", directory,
                        SOURCES / "generations.erl"], check=True)
        return f"{prefix}erl -noshell -run generations main 2"
    return prepare


def python(version):
    return lambda _: (f"{fetch(f'python-{version}')}/bin/python3 "
                      f"{SOURCES}/generations.py 2")


# How to start each, and whether its jitdump must show an address used again.
# Mono has none, an interpreter's methods are in none, and CPython keeps the
# trampolines of functions that have died.
RUNTIMES = {
    "jdk 17": (java(17, *SWEEPING), True),
    "jdk 17, interpreted": (java(17, "-Xint"), False),
    "jdk 17, redefined": (redefining_java(17), False),
    "jdk 25": (java(25), True),
    "jdk 25, interpreted, without counters":
        (java(25, "-Xint", "-XX:-UsePerfData"), False),
    "node": (javascript(20), True),
    "node 26": (javascript(26), True),
    ".net 10": (csharp(10), True),
    "mono": (mono, False),
    "erlang": (erlang(None), True),
    "cpython 3.13": (python("3.13"), False),
}
FURTHER = {
    "jdk 11": (java(11, *SWEEPING), True),
    "jdk 21": (java(21), True),
    "jdk 25, redefined": (redefining_java(25), False),
    "jdk 21, zgc": (java(21, "-Xint", "-XX:+UseZGC"), False),
    "jdk 17, shenandoah, without counters":
        (java(17, "-Xint", "-XX:+UseShenandoahGC", "-XX:-UsePerfData"), False),
    "node 18": (javascript(18), True),
    "node 22": (javascript(22), True),
    "node 24": (javascript(24), True),
    "deno": (deno, True),
    "bun": (bun, True),
    ".net 6": (csharp(6), True),
    ".net 8": (csharp(8), True),
    "erlang 29": (erlang(29), True),
    "cpython 3.14": (python("3.14"), False),
}
# The percentage of stacks that must be whole and named, where that is not 60.
# The reader has to shorten its batches without a count of unloaded classes.
NAMED = {"jdk 25, interpreted, without counters": 75}


def links_of(stack):
    """The program's own frames, as their place in CHAIN and their number."""
    links = []
    for name in stack:
        found = re.search(r"\b(live)\b|\b(drive|outer|inner|leaf)(\d+)", name)
        if found:
            links.append((CHAIN.index(found[1] or found[2]),
                          int(found[3] or 0)))
        elif name.startswith("[unknown"):
            links.append(UNKNOWN)
    return links


def is_possible(stack):
    links = links_of(stack)
    known = [link for link in links if link]
    if known and is_whole(stack) and links[0] and links[0][0] != 0:
        return False
    if any(caller and callee and callee[0] != caller[0] + 1
           for caller, callee in zip(links, links[1:])):
        return False
    generations = {number for place, number in known if place > 1}
    drivers = {number for place, number in known if place == 1}
    return (len(generations) <= 1
            and len(drivers | {number % 3 for number in generations}) <= 1)


def reuses_addresses(recording):
    generations = collections.defaultdict(set)
    for path in recording.glob("jit-*.dump"):
        for load in jitdump_loads(path):
            found = re.search(rb"(?:outer|inner|leaf)(\d+)", load.name)
            if found:
                generations[load.addr].add(found[1])
    return any(len(numbers) > 1 for numbers in generations.values())


@pytest.mark.parametrize("runtime", [*RUNTIMES, *map(matrix, FURTHER)])
def test_no_stack_is_outside_the_graph(host, runtime):
    prepare, must_reuse = (RUNTIMES | FURTHER)[runtime]
    command = prepare(host.directory)
    host.sanitized = False
    host.run(f"record -F 2999 -o out -- {command}")

    stacks = stacks_of(host / "out")
    assert [stack for stack in stacks if not is_possible(stack)] == []
    driven = {stack: count for stack, count in stacks.items()
              if any(link and link[0] > 0 for link in links_of(stack))}
    assert sum(driven.values()) > 500
    assert (share(driven, lambda s: is_whole(s) and all(links_of(s)))
            > NAMED.get(runtime, 60))
    assert len({link[1] for stack in driven for link in links_of(stack)
                if link and link[0] > 1}) > 5
    assert not must_reuse or reuses_addresses(host / "out")
