# SPDX-License-Identifier: GPL-2.0-only
"""How convert and diff tell what an input is, and how they refuse others."""

import gzip
import json
import random
import struct

import pytest

from commands import output_of, reader
from rig import BUILD, ROOT

READABLE = ("name a recording's directory, one recording of a series, "
            "a perf.data or collapsed stacks ('root;...;leaf COUNT')\n")
UNKNOWN = "in no format that jitprof-read knows"
STACKS = b"main;parse 3\n"
JOURNAL = gzip.decompress(
    (ROOT / "selftests/recordings/1/perf.journal.gz").read_bytes())
FILES = {
    "jitdump": (struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, 7, 0, 0),
                "a jitdump"),
    "swapped jitdump": (struct.pack(">6IQQ", 0x4A695444, 1, 40, 22, 0, 7, 0,
                                    0), "a jitdump"),
    "gzip": (gzip.compress(STACKS, mtime=0), "compressed with gzip"),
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


def refusal(*arguments, data=b""):
    result = reader(*arguments, data=data)
    assert (result.returncode, result.stdout) == (1, b"")
    assert result.stderr.count(b"\n") == 1
    return result.stderr.decode()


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


@pytest.mark.parametrize("output, kind", [
    ("jfr", "a JFR file"),
    ("pprof", "compressed with gzip"),
    ("flamegraph", "a page that jitprof-read wrote"),
])
def test_our_outputs_are_known_when_they_come_back(tmp_path, output, kind):
    path = tmp_path / "output"
    output_of("convert", "-", "-f", output, "-o", path, data=STACKS)
    assert_refused_as(refusal("convert", path), path, kind)


def test_a_program_is_refused_and_no_output_is_left(tmp_path):
    program = BUILD / "jitprof-read"
    message = refusal("convert", program, "--tiers", "-o", tmp_path / "a.html")
    assert_refused_as(message, program, "an ELF file")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [[], ["-f", "top"]])
@pytest.mark.parametrize("entries, kind", [
    ([], "a directory without a journal"),
    (["data", "kcore_dir"], "from 'perf record --kcore'"),
    (["data", "data.0"], "probably from 'perf record --threads'"),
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
