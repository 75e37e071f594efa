# SPDX-License-Identifier: GPL-2.0-only
"""Whole stacks of a JVM that keeps no frame pointers."""

import re

import pytest

from cures import at_work
from graphs import check_graph, is_whole, share
from jvms import VERSIONS, check_shares, line_in, started
from readers import jfr_samples, names, stacks_of
from runtimes import jdk

CALLS = {
    "Calls.main": {None},
    "Calls.round": {"Calls.main"},
    "Calls.fib": {"Calls.round", "Calls.fib", "Calls.calledBack"},
    "Calls.merge": {"Calls.round"},
    "Calls.add": {"Calls.merge"},
    "Calls.stream": {"Calls.round"},
    "Calls.square": {"Calls.stream"},
    "Calls.throughNative": {"Calls.round"},
    "JVM_CallStackWalk": {"Calls.throughNative"},
    "Calls.calledBack": {"JVM_CallStackWalk"},
}
# In JDK 11, StackWalk::walk leaves a page of its frame untouched, where perf's
# copy of the stack ends. test_impossible_stacks.py has that version's stacks.
WHOLE_WITH_PERF = [17, 25]


def main_thread(recording, *options):
    stacks = {}
    for stack, n in stacks_of(recording, "--threads", *options).items():
        if stack[0].startswith("[main "):
            stacks[stack[1:]] = n
    return stacks


def check_calls(recording):
    """Before and after main(), the thread builds and takes down the JVM."""
    stacks = {stack: n for stack, n in main_thread(recording).items()
              if not {"Threads::create_vm", "LoadMainClass",
                      "jni_DestroyJavaVM"} & set(stack)
              and not any("LauncherHelper" in name for name in stack)}
    assert sum(stacks.values()) > 300
    assert share(stacks, lambda s: is_whole(s) and "Calls.main" in s) >= 99
    assert check_graph(stacks, CALLS) >= {
        ("Calls.fib", "Calls.fib"), ("Calls.round", "Calls.merge"),
        ("Calls.round", "Calls.stream"),
        ("JVM_CallStackWalk", "Calls.calledBack")}
    # HotSpot gives some of a method's code to the call of itself that it
    # has inlined, also where that call is not made.
    assert max(stack.count("Calls.fib") for stack in stacks) <= 23 + 1


@pytest.mark.parametrize("version", WHOLE_WITH_PERF)
def test_compiled_code_reaches_main(host, classes, version):
    result = host.run(f"""record -o out -- {jdk(version)}/java \\
        -XX:+PrintCommandLineFlags -cp {classes} Calls 4""")
    assert "-XX:" in result.stdout and "FramePointer" not in result.stdout
    check_calls(host / "out")


@pytest.mark.parametrize("version", VERSIONS)
def test_interpreted_methods_have_names_and_lines(host, classes, version):
    host.run(f"""record -F 1499 -o out -- {jdk(version)}/java -Xint \\
        -cp {classes} Calls 2""")
    check_calls(host / "out")
    callers = {(s.frames[1].name, s.frames[1].line, s.frames[1].type)
               for s in jfr_samples(host / "out", 2) if names(s)[0] == "fib"}
    assert ("fib", line_in("Calls.java", "fib"), "Interpreted") in callers
    assert {caller for caller in callers if caller[0] == "fib"} == {
        ("fib", line_in("Calls.java", "fib"), "Interpreted")}


@pytest.mark.parametrize("version", WHOLE_WITH_PERF)
def test_an_attached_jvm_reaches_main(host, classes, version):
    host.run(started(f"{jdk(version)}/java -cp {classes} Calls 60")
             + "record -o out -p $jvm -d 2.5")
    check_calls(host / "out")


APART = "-XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Throws::*"


@pytest.mark.parametrize("version", VERSIONS)
def test_exceptions_leave_no_stale_frames(host, classes, version):
    host.run(f"""record -F 1999 -o out -- {jdk(version)}/java {APART} \\
        -cp {classes} Throws""")
    stacks = stacks_of(host / "out")
    assert ("Throws.fail", "Throws.fail") in check_graph(stacks, {
        "Throws.main": {None}, "Throws.survive": {"Throws.main"},
        "Throws.fail": {"Throws.survive", "Throws.fail"}})
    # A sample in one of these stubs has no known caller, and their share of
    # the time depends on the machine. Samples in what they call must be whole.
    elsewhere = {
        stack: count for stack, count in stacks.items()
        if not re.fullmatch(r"\[cut\];[^;]*(Exception|rethrow)[^:]*",
                            ";".join(stack))}
    assert share(elsewhere, is_whole) > 97


def test_jruby_is_whole_and_has_ruby_names(host):
    host.run("record -F 299 -o out -- jruby $WORKLOADS/split.rb 4")
    assert share(stacks_of(host / "out"), is_whole) >= 99
    stacks = {tuple(name.removesuffix(" (split.rb)") for name in stack): n
              for stack, n in main_thread(host / "out").items()}
    shares = {"sixty": 60, "thirty?": 30, "ten": 10}
    check_shares(stacks, shares)
    check_graph(stacks, {"work": {None}, "spin": set(shares), "mix": {"spin"},
                         **{name: {"work"} for name in shares}})
    assert share({s: n for s, n in stacks.items() if "mix" in s},
                 lambda s: s[s.index("mix") - 3] == "work") > 90
    assert any("LambdaForm" in name or "CallSite" in name
               for stack in main_thread(host / "out", "--hidden")
               if "sixty (split.rb)" in stack
               for name in stack[stack.index("sixty (split.rb)"):])
    assert {(f.name, f.module, f.line)
            for s in jfr_samples(host / "out", 3) for f in s.frames[1:]
            if f.name == "sixty" and s.frames[0].name == "mix"} == {
        ("sixty", "split.rb", line_in("split.rb", "sixty"))}


def test_an_unknown_jvm_falls_back_and_says_so(host):
    result = host.run("""gcc -shared -o libjvm.so -x c - <<<'void f() {}'
        """ + at_work("LD_PRELOAD=$PWD/libjvm.so $EXAMPLE 60", ticks=10)
                      + "record --no-switch -o out -p $pid -d 0.5")
    assert ("was unwound by frame pointers: it is no HotSpot that we know"
            in result.stderr)
    assert share(stacks_of(host / "out"), is_whole) > 90
