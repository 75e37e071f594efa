# SPDX-License-Identifier: GPL-2.0-only
"""JVMs on arm64. One guest for each JDK makes all the recordings.

The guests count instructions. Otherwise the emulator takes an interrupt only
after a branch, and no sample would fall in the middle of a prologue."""

import subprocess

import pytest

from cures import Summary
from graphs import check_graph, is_whole, share
from jvms import line_in, stacks_of
from readers import jfr_samples, names
from rig import KERNELS, PLAIN, WORKLOADS, Machine
from runtimes import jdk

pytestmark = pytest.mark.matrix

UNSTABLE = [8, 11, 21, 25, 27]
# Each collector has barriers of its own, in the interpreter too.
EDGES_OPTIONS = {
    8: "-XX:+UseParallelGC",
    11: "-XX:+UseG1GC",
    17: "-XX:+UseShenandoahGC",
    21: "-XX:+UseZGC -XX:+ZGenerational",
    25: "-XX:+UseG1GC -XX:UseBranchProtection=pac-ret",
    27: "-XX:+UseSerialGC",
}

SCRIPT = """
    results=$PWD
    cp -r '{built}'/{{jitprof-read,*.so*}} classes /tmp
    cd /tmp
    mkdir out
    : >kallsyms
    mount --bind kallsyms /proc/kallsyms
    take() {{ ./jitprof-read -o out/$1 "${{@:2}}" 2>out/$1.summary; }}
    home=/usr/lib/jvm/java-{version}-openjdk-arm64
    java="$home/bin/java -cp classes"
    edges="$java -XX:CompileCommand=quiet
        -XX:CompileCommand=dontinline,Edges*::*
        -XX:CompileCommand=exclude,Edges::slow*"
    set -f

    take edges -F 9973 -- $edges {options} Edges 2.5
    take framed --unwind fp -- $edges Edges 0.6
    take frameless --unwind fp --no-switch -- $edges Edges 0.6
    set +f
    cp -r out/* "$results"
"""

EDGES = {f"Edges{callee}": {caller and f"Edges.{caller}"}
         for caller, callees in {
    None: [".main"],
    "main": [".slowRun"],
    "slowRun": [".rounds"],
    "rounds": [".round"],
    "round": [".slowOuter", ".dispatch", ".callStubs", ".callHandle",
              ".survive"],
    "slowOuter": [".wide"],
    "wide": [".slowWide"],
    "slowWide": [".slowLocked"],
    "slowLocked": [".leaf"],
    "dispatch": [f"${kind}.{method}" for kind in "ABC"
                 for method in ("area", "side")],
    "callHandle": [".handled"],
    "survive": [".fail"],
    "fail": [".slowFail"],
}.items() for callee in callees} | {
    "java.lang.Runtime.totalMemory": {"Edges.slowLocked"},
    "java.lang.Runtime.maxMemory": {"Edges.callStubs"},
    "JVM_TotalMemory": {"java.lang.Runtime.totalMemory"},
    "JVM_MaxMemory": {"java.lang.Runtime.maxMemory"},
    "itable stub": {"Edges.dispatch"},
    "vtable stub": {"Edges.dispatch"},
}


@pytest.fixture(scope="module", params=sorted(EDGES_OPTIONS))
def jvm(request, tmp_path_factory):
    version = request.param
    packages = [f"openjdk-{each}-jre-headless/sid" for each in UNSTABLE] \
        if version in UNSTABLE else [f"openjdk-{version}-jre-headless"]
    machine = Machine(KERNELS[-1], tmp_path_factory.mktemp("arm64-jvm"),
                      "--arch", "arm64", "--count-instructions",
                      *(word for name in packages
                        for word in ("--package", name)))
    subprocess.run([jdk(17) / "javac", "--release", "8", "-d",
                    machine / "classes", WORKLOADS / "Edges.java"], check=True)
    machine.run(SCRIPT.format(built=PLAIN / "arm64", version=version,
                              options=EDGES_OPTIONS[version]))
    return machine


def at_work(stacks):
    """The stacks of Edges' loop, and any that are cut in the same thread."""
    return {stack[1:]: n for stack, n in stacks.items()
            if stack[0].startswith("[main ")
            and ("Edges.rounds" in stack or not is_whole(stack[1:]))}


def test_half_built_frames_have_their_callers(jvm):
    stacks = stacks_of(jvm / "edges", "--threads")
    check_graph({stack[1:]: n for stack, n in stacks.items()},
                {name: callers for name, callers in EDGES.items()
                 if name.startswith("Edges")})
    stacks = at_work(stacks)
    assert sum(stacks.values()) > 10000
    assert share(stacks, is_whole) >= 99


def test_stubs_and_native_code_have_their_callers(jvm):
    """The JDK's own code, which links the first calls, uses such stubs too."""
    stacks = {stack: n for stack, n in
              at_work(stacks_of(jvm / "edges", "--threads")).items()
              if not any(name.startswith(("java.", "jdk.", "sun."))
                         and name not in EDGES and "LambdaForm" not in name
                         for name in stack)}
    assert check_graph(stacks, EDGES) >= {
        (caller, callee) for callee, callers in EDGES.items()
        for caller in callers if "ail" not in callee}
    assert any("adapters" in stack[-1] for stack in stacks)


def test_interpreted_methods_have_names_and_lines(jvm):
    callers = {(frame.name, frame.line, frame.type)
               for sample in jfr_samples(jvm / "edges", 2)
               if names(sample)[0] == "slowLocked"
               for frame in sample.frames[1:]}
    assert callers == {
        ("slowWide", line_in("Edges.java", "slowWide"), "Interpreted")}


def test_a_launched_jvm_keeps_frame_pointers_if_they_are_needed(jvm):
    assert Summary((jvm / "framed.summary").read_text()).share("cut") < 2
    assert share(stacks_of(jvm / "framed"), lambda stack: {
        "Edges.round", "Edges.wide"} <= set(stack)) > 5


def test_a_jvm_without_frame_pointers_is_cut_and_told_why(jvm):
    summary = Summary((jvm / "frameless.summary").read_text())
    summary.advice("cut", r"use --unwind stack, or start it with "
                          r"-XX:\+PreserveFramePointer")
    assert summary.share("cut") > 20
