# SPDX-License-Identifier: GPL-2.0-only
"""
What JFR's other readers ask of a file. Debian has none of them, so these are
their rules, applied to what the JDK reads.
"""

import gzip
import json
import re
import struct
import subprocess

import pytest

from commands import output_of
from jvm_journals import ALLOC, CLOCK, COUNT, LEAVE, LOCK, JvmJournal
from readers import jfr, jfr_events
from rig import ROOT
from runtimes import jdk

# Mission Control parses a class that begins with '[' as an array's descriptor.
# In a method's, it takes the first and the last ')' for the same.
ARRAY = r"\[{1,255}([BCDFIJSZ]|L[^;]+;)"
TYPE = r"\[{0,255}([BCDFIJSZ]|L[^;()]+;)"
DESCRIPTOR = rf"\(({TYPE})*\)(V|{TYPE})"

NAMES = ["[vdso]", "[unknown]", "[cut]", "", ";", "[", "[[", "[]", "[I", "[Ix",
         "[L", "[L;", "[Lopen", "L", "L;", "L[x;", "Lopen", "(", "()V", "(x",
         "[" * 20000 + "I"]
SIGNATURES = ["(V)V", "()[V", "(La)b;)V", "()La)b;", "(La(b;)I",
              "(" + "[" * 20000 + "I)V"]


def hostile(directory):
    """Each name is a script, a library, a class, and an object's signature."""
    journal = JvmJournal({"cpu": CLOCK, "alloc": ALLOC, "lock": LOCK})
    for i, name in enumerate(NAMES):
        library = (i + 1) << 32
        journal.add(261, 0, struct.pack("<IIQQQQQ", 1, 1, library, 4096, 0, 0,
                                        0) + name.encode() + b"\0")
        journal.sample(1, "cpu", [library + 1])
        for form in ("{}", "JS:*f {}:1:1", "py::f:{}", "L{};f()V",
                     "void [{}] C::M()", "void {}.f()"):
            journal.sample(1, "cpu", [journal.load(0, 1, form.format(name))])
        journal.allocate(2, f"L{name};f()V", name)
        journal.block(i, i + 1, "LA;f()V", name)
    for signature in SIGNATURES:
        journal.sample(1, "cpu", [journal.load(0, 1, "LA;f" + signature)])
    return journal.write(directory, 100)


def values_with(key, tree):
    if isinstance(tree, dict) and key in tree:
        yield tree
    if isinstance(tree, (dict, list)):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from values_with(key, branch)


def check_names(path):
    """Returns the names of the classes."""
    tree = json.loads(jfr("print", "--json", "--stack-depth", "64", path))
    classes = {c["name"] for c in values_with("classLoader", tree)}
    assert [name for name in classes if name.startswith("[")
            and not re.fullmatch(ARRAY, name)] == []
    assert [m["descriptor"] for m in values_with("descriptor", tree)
            if not re.fullmatch(DESCRIPTOR, m["descriptor"])] == []
    # async-profiler's converter looks at the first letter of an object's.
    for key in "objectClass", "monitorClass":
        assert all(event[key]["name"] for event in values_with(key, tree))
    return classes


def test_hostile_names_are_valid_classes_and_descriptors(tmp_path):
    output_of("convert", hostile(tmp_path), "-o", tmp_path / "a.jfr")
    assert check_names(tmp_path / "a.jfr") >= {"<vdso>", "<Ix", "[I", "A"}
    assert "<vdso>.f()" in jfr("print", tmp_path / "a.jfr")


@pytest.mark.matrix
def test_the_newest_jfr_reads_the_same_stacks_as_the_oldest(tmp_path):
    output_of("convert", hostile(tmp_path), "-o", tmp_path / "a.jfr")

    def stacks(version):
        text = subprocess.check_output(
            [jdk(version) / "jfr", "print", "--json", tmp_path / "a.jfr"])
        return [[(f["method"]["type"]["name"], f["method"]["name"],
                  f["lineNumber"], f["type"]) for f in trace["frames"]]
                for trace in values_with("frames", json.loads(text))]

    oldest = stacks(17)
    assert len(oldest) > len(NAMES) and stacks(25) == oldest


def test_a_real_jvms_names_are_left_alone(tmp_path):
    (tmp_path / "journal").write_bytes(gzip.decompress(
        (ROOT / "selftests/recordings/1/java.journal.gz").read_bytes()))
    output_of("convert", tmp_path, "-e", "alloc", "-o", tmp_path / "a.jfr")
    assert check_names(tmp_path / "a.jfr") >= {"[B", "[J", "Objects"}
    assert "Objects.main(String[])" in jfr("print", tmp_path / "a.jfr")


def test_a_tracepoint_may_name_its_fields_as_jfr_does(tmp_path):
    fields = ["duration", "startTime", "vector"]
    name = "noise:irq\nname: irq\nID: 1\nformat:\n" \
        "\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n\n" + "".join(
            f"\tfield:u32 {field};\toffset:{4 * i + 4};\tsize:4;\tsigned:0;\n"
            for i, field in enumerate(fields)) + "\nprint fmt: \"\"\n"
    journal = JvmJournal({name: COUNT})
    journal.sample(1, name, [journal.load(0, 1, "f")], 1,
                   struct.pack("<4I", 1, 7, 8, 9))
    output_of("convert", journal.write(tmp_path, 2), "-o", tmp_path / "a.jfr")
    [event] = jfr_events(tmp_path / "a.jfr", "linux.noise.irq")
    assert event["stackTrace"]["frames"][0]["method"]["name"] == "f"
    assert (event["duration_"], event["startTime_"], event["vector"]) == (
        7, 8, 9)


def key_of_type(path, name):
    """The key is the byte before the name, which is a tag, a size and text."""
    data = path.read_bytes()
    return data[data.rindex(bytes([3, len(name)]) + name.encode()) - 1]


@pytest.mark.parametrize("text, types", [
    (b"a;b 1\n", ["Unknown", "Unknown"]),
    (b"a;b_[j];c_[k] 1\n", ["Kernel", "JIT compiled", "Unknown"])])
def test_an_unknown_type_has_a_key_that_the_converter_knows(tmp_path, text,
                                                            types):
    output_of("convert", "-", "-o", tmp_path / "a.jfr", data=text)
    [event] = jfr_events(tmp_path / "a.jfr", "jdk.ExecutionSample")
    assert [frame["type"] for frame in event["stackTrace"]["frames"]] == types
    assert key_of_type(tmp_path / "a.jfr", "Unknown") == 3


@pytest.fixture(scope="module")
def all_events(tmp_path_factory):
    """A minute, which is long enough for ticks of 10 ns."""
    directory = tmp_path_factory.mktemp("events")
    journal = JvmJournal({"cpu": CLOCK, "off-cpu": LEAVE, "lock": LOCK})
    stack = [journal.load(0, 1, "f")]
    journal.sample(10, "off-cpu", stack, 1)
    journal.switch(10, 1, 1)
    journal.switch(50, 1, 0)
    journal.sample(60, "cpu", stack)
    journal.block(70, 75, "LA;f()V")
    output_of("convert", journal.write(directory, 60000), "-o",
              directory / "a.jfr")
    return directory / "a.jfr"


def test_the_converter_is_told_the_periods(all_events):
    assert {event["name"]: event["value"] for event in jfr_events(
        all_events, "jdk.ActiveSetting")} == {
            "interval": "1000000", "wall": "1000000", "wallEvent": "off-cpu"}


def test_grafanas_types_are_declared(all_events):
    """The JDK prints no primitive type, so this looks among the words."""
    for name in b"boolean", b"short", b"int", b"long", b"float":
        assert bytes([3, len(name)]) + name in all_events.read_bytes()


def test_grafana_finds_waits_for_locks_in_nanoseconds(all_events):
    assert struct.unpack_from(">Q", all_events.read_bytes(), 56) == (10**9,)


def test_grafana_finds_no_sample_after_one_of_wall_time(all_events, tmp_path):
    """`jfr print` sorts events by time, and the JDK's library does not."""
    (tmp_path / "Order.java").write_text("""
        class Order { public static void main(String[] args) throws Exception {
            for (var event : jdk.jfr.consumer.RecordingFile.readAllEvents(
                    java.nio.file.Path.of(args[0])))
                if (event.getStackTrace() != null)
                    System.out.println(event.getEventType().getName());
        } }""")
    assert subprocess.check_output(
        ["java", "-XX:TieredStopAtLevel=1", tmp_path / "Order.java",
         all_events], text=True).split() == [
        "jdk.ExecutionSample", "jdk.JavaMonitorEnter",
        "profiler.WallClockSample"]


def test_unknown_frames_beside_native_ones_get_a_key_that_wraps(tmp_path):
    output_of("convert", hostile(tmp_path), "-o", tmp_path / "a.jfr")
    assert {frame["type"] for event in jfr_events(
        tmp_path / "a.jfr", "jdk.JavaMonitorEnter")
        for frame in event["stackTrace"]["frames"]} == {"Unknown"}
    assert key_of_type(tmp_path / "a.jfr", "Native") == 3
    assert key_of_type(tmp_path / "a.jfr", "Unknown") == 16 + 3
