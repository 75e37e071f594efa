# SPDX-License-Identifier: GPL-2.0-only
"""How convert and diff tell what an input is, and how they refuse others."""

import bz2
import gzip
import json
import lzma
import marshal
import random
import resource
import struct
import subprocess

import pytest

from commands import output, output_of, reader
from foreign import (SMALL_SCRIPT, call, refusal, small_cpuprofile,
                     small_pprof, stacks_of)
from rig import BUILD, ENV, PLAIN, ROOT

READABLE = ("name a recording's directory, one recording of a series, "
            "a perf.data, a JFR file, a pprof file, a .cpuprofile, the text "
            "of 'perf script' or collapsed stacks ('root;...;leaf COUNT')\n")
UNKNOWN = "in no format that jitprof-read knows"
STACKS = b"main;parse 3\n"
JOURNAL = gzip.decompress(
    (ROOT / "selftests/recordings/1/perf.journal.gz").read_bytes())
FILES = {
    "jitdump": (struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, 7, 0, 0),
                "a jitdump"),
    "swapped jitdump": (struct.pack(">6IQQ", 0x4A695444, 1, 40, 22, 0, 7, 0,
                                    0), "a jitdump"),
    "journal": (JOURNAL, "a file from inside a recording"),
    "UTF-16": (STACKS.decode().encode("utf-16"), "text in UTF-16"),
    "JSON on one line": (json.dumps({"nodes": ["a;b"]}).encode(), "JSON"),
    "indented JSON": (json.dumps([{"a": 1}], indent=1).encode(), "JSON"),
    "perf map": (b"7f3a10 2c stub 1\n7f3a40 80 JS:*f a.js:1\n", "a perf map"),
    "JVM's perf map": (b"0x00007f3a10 0x002c Ljava/lang/String;::length\n",
                       "a perf map"),
    "prose": (b"Dear reader;\nthis is no profile.\nPage 1\n", UNKNOWN),
    "other HTML": (b"<!DOCTYPE html>\n<title>x</title>\n", UNKNOWN),
    "zeros": (bytes(4096), UNKNOWN),
    "noise": (random.Random(1).randbytes(4096), UNKNOWN),
}
# The first bytes of other formats, and words from the name of each.
OTHERS = [
    (b'{"$schema":"https://www.speedscope.app/file', "speedscope"),
    (b'{"meta":{"categories":[],"interval":1},"libs":[', "Firefox"),
    (b'[{"name":"a","ph":"B","ts":1}]', "trace event"),
    (b'{"traceEvents":[', "trace event"),
    (b'{"snapshot":{"meta":{', "heap snapshot"),
    (b'{"head":{"callFrame":{"functionName":""},"selfSize":0', ".heapprofile"),
    (b'{"resourceProfiles":[', "OTLP"),
    (b"\x0a\x06\x0a\x00\x12\x02\x08\x01\x12\x00", "OTLP"),
    (b"version: 1\ncmd: a\nevents: Ir\nfn=main\n16 20\n", "callgrind"),
    (b"v8-version,11,3,244\nprofiler,begin,1000\n", "isolate log"),
    (b"Nettrace\x14\0\0\0!FastSerialization.1", "nettrace"),
    (b"JAVA PROFILE 1.0.2\0", "hprof"),
    (struct.pack("<5Q", 0, 3, 0, 10000, 0), "gperftools"),
    (b"heap profile: 1: 8 [1: 8] @ heap/1048576\n", "older text form"),
    (b"gmon\1\0\0\0", "gmon.out"),
    (bytes(72) + b"\2\0\2\xc0\x80\1\0\0", "ETL"),
    (marshal.dumps({("a.py", 1, "f"): (1, 1, 0.0, 0.0, {})}), "pstats"),
    (b"# tracer: nop\n  sh-1  [000] .....  1.5: a: b\n", "ftrace"),
    (b"PK\3\4", "zip"), (lzma.compress(STACKS), "xz"),
    (bz2.compress(STACKS), "bzip2"), (b"\x28\xb5\x2f\xfd\0", "zstd"),
    (b"\x04\x22\x4d\x18\0", "lz4"), (bytes(257) + b"ustar", "tar archive"),
]
MEMORY_CAP = 100 << 20


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A small file of each format. The JFR file has no weights."""
    directory = tmp_path_factory.mktemp("inputs")
    for name, data in {
            "collapsed": STACKS, "pprof": small_pprof(),
            "jfr": reader("convert", "-", "-f", "jfr", data=STACKS).stdout,
            "cpuprofile": small_cpuprofile(), "script": SMALL_SCRIPT}.items():
        (directory / name).write_bytes(data)
    return directory


def assert_refused_as(message, path, kind):
    assert message.startswith(f"jitprof-read: {path} is {kind}")
    assert message.endswith(READABLE)


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_no_input_is_refused_by_its_kind(tmp_path, name):
    data, kind = FILES[name]
    path, stacks = tmp_path / "input.collapsed", tmp_path / "stacks"
    path.write_bytes(data)
    stacks.write_bytes(STACKS)
    assert_refused_as(refusal("convert", path), path, kind)
    assert_refused_as(refusal("convert", "-", data=data), "-", kind)
    assert_refused_as(refusal("diff", stacks, path), path, kind)


def test_other_profiles_are_refused_by_their_names():
    for data, words in OTHERS:
        kind = refusal("convert", "-", data=gzip.compress(data)).split(";")[0]
        assert kind.startswith("jitprof-read: - is ") and words in kind


def test_our_outputs_are_known_when_they_come_back(tmp_path):
    path = tmp_path / "output"
    for kind in "jfr", "pprof":
        output_of("convert", "-", "-f", kind, "-o", path, data=STACKS)
        assert output_of("convert", path) == STACKS.decode()
    output_of("convert", "-", "-f", "flamegraph", "-o", path, data=STACKS)
    assert_refused_as(refusal("convert", path), path,
                      "a page that jitprof-read wrote")


@pytest.mark.parametrize("name", ["collapsed", "jfr", "pprof", "cpuprofile",
                                  "script"])
def test_each_input_may_be_gzipped_shown_and_compared(inputs, tmp_path, name):
    data, path = (inputs / name).read_bytes(), tmp_path / "packed"
    path.write_bytes(gzip.compress(
        gzip.compress(data[:5]) + gzip.compress(data[5:]) + bytes(9)))
    stacks = stacks_of(inputs / name, "--samples")
    assert stacks and stacks_of(path, "--samples") == stacks
    for kind in "jfr", "pprof":
        output("convert", path, "-f", kind, "-o", tmp_path / kind)
        assert sum(stacks_of(tmp_path / kind, "--samples").values()) == \
            sum(stacks.values())
    assert "<title>" in output("convert", path, "-f", "flamegraph")
    (tmp_path / "old").write_text("gone 1\n")
    assert "gone" in output("diff", tmp_path / "old", path, "--samples")


def test_a_gzipped_perf_data_is_read(tmp_path):
    path = tmp_path / "perf.data"
    subprocess.run(["perf", "record", "-q", "-N", "-e", "page-faults:u", "-o",
                    path, "true"], env=ENV, check=True)
    assert stacks_of("-", data=gzip.compress(path.read_bytes())) == \
        stacks_of(path) != {}


def test_damaged_gzip_is_refused():
    packed = gzip.compress(STACKS)
    assert "gzip, and is cut short" in refusal(
        "convert", "-", data=packed[:-1])
    assert "gzip, and is damaged" in refusal(
        "convert", "-", data=packed[:-8] + bytes(8))
    assert "gzip more than twice" in refusal(
        "convert", "-", data=gzip.compress(gzip.compress(packed)))


def capped_refusal(path, cap=MEMORY_CAP):
    """The sanitized build cannot run under such a limit."""
    result = subprocess.run(
        [PLAIN / "jitprof-read", "convert", path], env=ENV, timeout=60,
        capture_output=True, text=True, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_DATA, (cap, cap)))
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


@pytest.mark.parametrize("name, limit, unpacked_limit", [
    ("jfr", 4096, 1024), ("script", 4096, None), ("pprof", 256, 256),
    ("cpuprofile", 256, 256)])
def test_too_much_is_refused_in_little_memory(inputs, tmp_path, name, limit,
                                              unpacked_limit):
    data, path = (inputs / name).read_bytes(), tmp_path / "large"
    with path.open("wb") as file:
        file.write(data)
        file.truncate((limit << 20) + 1)
    assert f"has over {limit:,} MiB, which is the" in capped_refusal(path)
    if unpacked_limit:
        path.write_bytes(gzip.compress(data)
                         + unpacked_limit * gzip.compress(bytes(1 << 20)))
        assert f"unpacks to over {unpacked_limit:,} MiB" in \
            capped_refusal(path)


def test_a_small_file_of_endless_stacks_is_refused(tmp_path):
    numbers, path = range(1, 20_000), tmp_path / "chain"
    path.write_bytes(small_cpuprofile(
        nodes=[call(n, "f", parent=n - 1) for n in numbers],
        samples=list(numbers), timeDeltas=[1 for _ in numbers]))
    assert "too many frames in its stacks" in capped_refusal(
        path, 5 * MEMORY_CAP)


@pytest.mark.parametrize("name, options, phrase", [
    ("pprof", "--from 1", "has no times"),
    ("pprof", "--own", "does not tell which frames are the program's own"),
    ("pprof", "--pid 7", "has no process ids"),
    ("cpuprofile", "--threads", "has no threads"),
    ("cpuprofile", "--tiers", "has no tiers"),
    ("jfr", "--total", "does not say what a sample of cpu weighs"),
    ("jfr", "-f top --lines", "has no source lines"),
    ("jfr", "-f flamegraph --embed-source", "lacks the source files"),
    ("cpuprofile", "-f flamegraph --embed-source", "lacks the source files"),
    ("jfr", "-f jit", "has no machine code"),
    ("script", "-f annotate --function main", "has no machine code"),
    ("script", "-f perf -o /dev/null", "has no machine code, addresses"),
    ("script", "-f flamegraph --embed-code", "has no machine code"),
])
def test_what_an_input_lacks_is_refused(inputs, name, options, phrase):
    assert f"{name} {phrase}" in refusal("convert", inputs / name,
                                         *options.split())


def test_unlike_weights_are_not_compared(inputs):
    assert "not in the same unit" in refusal(
        "diff", inputs / "jfr", inputs / "cpuprofile")


def test_a_program_is_refused_and_no_output_is_left(tmp_path):
    program = BUILD / "jitprof-read"
    message = refusal("convert", program, "--tiers", "-o", tmp_path / "a.html")
    assert_refused_as(message, program, "an ELF file")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [[], ["-f", "top"]])
@pytest.mark.parametrize("entries, kind", [
    ([], "a directory without a journal"),
    (["data"], "a directory without a journal"),
    (["data.0"], "probably from 'perf record --threads'"),
])
def test_a_directory_without_a_journal(tmp_path, entries, kind, options):
    for entry in entries:
        (tmp_path / entry).touch()
    assert_refused_as(refusal("convert", tmp_path, *options), tmp_path, kind)


@pytest.mark.parametrize("options", [[], ["-f", "top"]])
def test_a_series_is_refused_with_a_recording_that_opens(tmp_path, options):
    for name in "000010-20260101T000000Z.part", "000009-20260101T000100Z":
        (tmp_path / name).mkdir()
        (tmp_path / name / "journal").write_bytes(JOURNAL)
    (tmp_path / "journal").write_bytes(JOURNAL)
    message = refusal("convert", tmp_path, *options)
    assert "holds a series of recordings" in message
    assert message.endswith("/000009-20260101T000100Z\n")
    assert reader("convert", message.split()[-1], *options).returncode == 0


@pytest.mark.parametrize("text", [
    "JiTD;main 1\n", '["a"];b 2\n', "cafe 12 main;f 3\ndead 4 x 5\n"])
def test_collapsed_stacks_may_begin_like_another_kind(text):
    assert output_of("convert", "-", data=text.encode()) == text


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf\r\n", b"# no run\n"])
def test_a_file_without_stacks_is_an_empty_profile(data):
    result = reader("convert", "-", data=data)
    assert (result.returncode, result.stdout) == (0, b"")
    assert b"the input has NO SAMPLES" in result.stderr


@pytest.mark.parametrize("data, phrase", [
    (b"main;parse\nmain;emit\n", "line 1 of - ends in 'main;parse'"),
    (b"Started\nStopped\nSaved\na;b 1\n", "line 1 of - ends in 'Started'"),
    (b"main 12ms\n", "line 1 of - ends in '12ms'"),
    (b"main 3 # first\n", "line 1 of - ends in 'first'"),
    (b"a 1\nb 2\n\0\0\0", "line 3 of - holds a NUL"),
    (b"a 1\n" * 100 + b"x\n" * 200, "line 101 of - ends in 'x'"),
], ids=range(6))
def test_nearly_right_stacks_are_refused_at_the_wrong_line(data, phrase):
    assert phrase in refusal("convert", "-", data=data)


@pytest.mark.parametrize("option", ["--tiers", "--lines"])
def test_options_that_the_format_cannot_serve_are_refused(option):
    assert "neither tiers nor lines in collapsed stacks" in refusal(
        "convert", "-", "-f", "top", option, data=STACKS)
