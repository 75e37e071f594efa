# SPDX-License-Identifier: GPL-2.0-only
"""JVMs on arm64. One guest for each JDK makes all the recordings.

The guests count instructions. Otherwise the emulator takes an interrupt only
after a branch, and no sample would fall in the middle of a prologue."""

import shutil
import subprocess

import pytest

from cures import Summary
from graphs import check_graph, is_whole, share
from jvms import check_shares, line_in
from readers import jfr_samples, names, stacks_of
from rig import KERNELS, PLAIN, WORKLOADS, Machine
from runtimes import jdk
from test_hotspot import CALLS
from test_impossible_stacks import SOURCES, is_possible, links_of

pytestmark = [pytest.mark.matrix, pytest.mark.alone]

UNSTABLE = [8, 11, 21, 25, 27]
# Each collector has barriers of its own, in the interpreter too.
OPTIONS = {
    8: "-XX:+UseParallelGC",
    11: "-XX:+UseG1GC",
    17: "-XX:+UseShenandoahGC",
    21: "-XX:+UseZGC -XX:+ZGenerational",
    25: "-XX:+UseG1GC -XX:UseBranchProtection=pac-ret",
    27: "-XX:+UseSerialGC",
}

PRELUDE = f"""
    results=$PWD
    cp -r '{PLAIN}'/arm64/{{jitprof-read,*.so*}} classes /tmp
    cd /tmp
    mkdir out
    : >kallsyms
    mount --bind kallsyms /proc/kallsyms
    take() {{ ./jitprof-read -o out/$1 "${{@:2}}" 2>out/$1.summary; }}
"""

SCRIPT = """
    start() {
        $java "$@" >said-$1 & jvm=$!
        until grep -qs ready said-$1; do kill -0 $jvm; sleep 0.05; done
    }
    stop() { kill -KILL $jvm; wait $jvm || true; }
    edges=($java -XX:CompileCommand=quiet
           '-XX:CompileCommand=dontinline,Edges*::*'
           '-XX:CompileCommand=exclude,Edges::slow*')

    take edges -F 9973 -- "${edges[@]}" $options Edges 2.5
    take framed --unwind fp -- "${edges[@]}" Edges 0.6
    take frameless --unwind fp --no-switch -- "${edges[@]}" Edges 0.6
    start Split 60
    take machine -F 1999 -d 1
    take perf --source perf --no-switch -F 1999 -p $jvm -d 1
    stop
    start Generations 60 30000 0.3
    take generations --no-switch -F 1999 -p $jvm -d 2
    stop
    start Calls 60
    take calls --no-switch -F 4999 -p $jvm -d 1.5
    stop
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


def write_calls_for_jdk_8(path):
    """JDK 8 has no StackWalker, but its doPrivileged() is native."""
    path.write_text((WORKLOADS / "Calls.java").read_text().replace(
        "StackWalker.getInstance().walk(frames",
        "java.security.AccessController.doPrivileged("
        "(java.security.PrivilegedAction<Integer>) ()"))
    return path


def guest_for(version, classes, directory):
    packages = [f"openjdk-{version}-jre-headless"]
    if version in UNSTABLE:
        packages = [f"openjdk-{each}-jre-headless/sid" for each in UNSTABLE]
    shutil.copytree(classes, directory / "classes")
    options = [word for name in packages for word in ("--package", name)]
    return Machine(KERNELS[-1], directory, "--arch", "arm64",
                   "--count-instructions", *options)


def run_with_java(machine, version, script):
    java = f"/usr/lib/jvm/java-{version}-openjdk-arm64/bin/java -cp classes"
    machine.run(f"""{PRELUDE}
        java='{java}' options='{OPTIONS[version]}'
        {script}
        cp -r out/* "$results" """)


@pytest.fixture(scope="module", params=sorted(OPTIONS))
def jvm(request, classes, tmp_path_factory):
    version = request.param
    machine = guest_for(version, classes, tmp_path_factory.mktemp("arm64-jvm"))
    sources = [WORKLOADS / "Edges.java", SOURCES / "Generations.java"]
    if version == 8:
        sources.append(write_calls_for_jdk_8(machine / "Calls.java"))
    subprocess.run([jdk(17) / "javac", "--release", "8", "-d",
                    machine / "classes", *sources], check=True)
    run_with_java(machine, version, SCRIPT)
    return machine


def of_thread(recording, name):
    """In a recording of the machine, the process comes before the thread."""
    return {stack[at + 1:]: n
            for stack, n in stacks_of(recording, "--threads").items()
            for at in (0, 1) if stack[at].startswith("[" + name)}


def at_work(recording):
    """The stacks of Edges' loop, and any that are cut in the same thread."""
    return {stack: n for stack, n in of_thread(recording, "main ").items()
            if "Edges.rounds" in stack or not is_whole(stack)}


def test_half_built_frames_have_their_callers(jvm):
    check_graph(stacks_of(jvm / "edges"),
                {name: callers for name, callers in EDGES.items()
                 if name.startswith("Edges")})
    stacks = at_work(jvm / "edges")
    assert sum(stacks.values()) > 10000
    assert share(stacks, is_whole) >= 99


def test_stubs_and_native_code_have_their_callers(jvm):
    """The JDK's own code, which links the first calls, uses such stubs too."""
    stacks = {stack: n for stack, n in at_work(jvm / "edges").items()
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


@pytest.mark.parametrize("recording", ["machine", "perf"])
def test_a_running_jvm_needs_no_flags(jvm, recording):
    stacks = of_thread(jvm / recording, "a work")
    check_shares(stacks, points=2)
    assert share(stacks, lambda stack: is_whole(stack) and not any(
        name.startswith(("[unknown in J", "Interpreter"))
        for name in stack)) >= 99
    assert {frame.type for sample in jfr_samples(jvm / recording)
            for frame in sample.frames
            if frame.name.startswith("lambda$main")} == {"Interpreted"}


def test_call_heavy_code_reaches_main(jvm):
    """Without the agent, the main thread has the process's name."""
    stacks = {tuple(name.replace("JVM_DoPrivileged", "JVM_CallStackWalk")
                    for name in stack): n
              for stack, n in of_thread(jvm / "calls", "java ").items()}
    assert sum(stacks.values()) > 1000
    assert share(stacks, lambda s: is_whole(s) and "Calls.main" in s) >= 99
    assert check_graph(stacks, CALLS) >= {
        ("Calls.fib", "Calls.fib"), ("Calls.round", "Calls.merge"),
        ("JVM_CallStackWalk", "Calls.calledBack")}


def test_no_stack_is_outside_the_graph_while_code_is_unloaded(jvm):
    stacks = stacks_of(jvm / "generations")
    assert [stack for stack in stacks if not is_possible(stack)] == []
    driven = {stack: n for stack, n in stacks.items()
              if any(link and link[0] > 0 for link in links_of(stack))}
    assert sum(driven.values()) > 500
    assert share(driven, lambda s: is_whole(s) and all(links_of(s))) > 60
    assert len({link[1] for stack in driven for link in links_of(stack)
                if link and link[0] > 1}) > 5


def test_a_launched_jvm_keeps_frame_pointers_if_they_are_needed(jvm):
    assert Summary((jvm / "framed.summary").read_text()).share("cut") < 2
    assert share(stacks_of(jvm / "framed"), lambda stack: {
        "Edges.round", "Edges.wide"} <= set(stack)) > 5


def test_a_jvm_without_frame_pointers_is_cut_and_told_why(jvm):
    summary = Summary((jvm / "frameless.summary").read_text())
    summary.advice("cut", r"use --unwind stack, or start it with "
                          r"-XX:\+PreserveFramePointer")
    assert summary.share("cut") > 20


@pytest.mark.parametrize("version, options", [(21, "-Xint"), (25, "$options")])
def test_a_virtual_threads_frames_are_followed_onto_the_heap(
        classes, tmp_path, version, options):
    machine = guest_for(version, classes, tmp_path)
    run_with_java(machine, version, f"take errands --no-switch -- "
                                    f"$java {options} Errands 1.5 30")
    stacks = {stack: n for stack, n in stacks_of(machine / "errands").items()
              if "Errands.burn" in stack}
    assert sum(stacks.values()) > 500 and share(stacks, is_whole) > 50
    assert {(stack.count("Errands.left"), stack.count("Errands.right"),
             "Errands.workLeft" in stack, "Errands.serve" in stack)
            for stack in stacks if is_whole(stack)} == {
        (150, 0, True, True), (0, 150, False, True)}
