# SPDX-License-Identifier: GPL-2.0-only
"""What programs and recordings of earlier releases rely on. The files in
selftests/abi and selftests/recordings only ever grow."""

import gzip
import re
import subprocess

import pytest

from commands import reader
from readers import jfr
from rig import PLAIN, ROOT

ABI = ROOT / "selftests/abi"
HEADERS = ["include/uapi/linux/jitprof.h", "include/jitprof.h",
           "user/journal/format.h", "user/journal/blocks.h",
           "user/protocol/agent-log.h", "user/protocol/extras.h",
           "user/protocol/runtime-event.h", "user/protocol/runtime-sample.h"]
RECORDINGS = sorted(ROOT.glob("selftests/recordings/*/*.journal.gz"))


def pinned(name):
    return [line for line in (ABI / name).read_text().splitlines()
            if not line.startswith("#")]


def expressions():
    """For each constant and field that the headers have."""
    for header in HEADERS:
        text = re.sub(r"/\*.*?\*/", "", (ROOT / header).read_text(),
                      flags=re.S)
        yield from re.findall(r"^#define (?!NR_)(\w+) +[^\"\s]", text, re.M)
        yield from re.findall(r"^\t([A-Z_]+)(?: = \d+)?,", text, re.M)
        for name, body in re.findall(r"^struct (\w+) {(.*?)^}", text,
                                     re.M | re.S):
            for field, array in re.findall(r"(\w+)(\[[^]]*\])?;", body):
                kind = "AT" if array == "[]" else "FIELD"
                yield f"{kind}({name}, {field})"
        # These structs are the members of union runtime_numbers.
        for body, name in re.findall(r"^\tstruct {(.*?)} (\w+);", text,
                                     re.M | re.S):
            for field in re.findall(r"(\w+);", body):
                yield f"FIELD(runtime_event_record, numbers.{name}.{field})"


@pytest.mark.parametrize("compiler, differences", [
    ("gcc -m64", None), ("gcc -m32", None),
    ("aarch64-linux-gnu-gcc", "layouts-arm64")])
def test_layouts_and_numbers_stay(compiler, differences):
    """FIELD is the offset times 1000, plus the size. Pointers are 64-bit."""
    native = r"\(jitprof_(line|function|tree|code),"
    source = "".join(f'#include "{ROOT / header}"\n' for header in HEADERS)
    source += """#define AT(type, field) offsetof(struct type, field)
        #define FIELD(type, field) \\
            AT(type, field) * 1000 + sizeof(((struct type *)0)->field)\n"""
    lines = pinned("layouts") + (pinned(differences) if differences else [])
    for expression, value in dict(x.split(" = ") for x in lines).items():
        if "-m32" not in compiler or not re.search(native, expression):
            source += f'_Static_assert(({expression}) == {value}ULL, "");\n'
    subprocess.run(
        [*compiler.split(), "-fsyntax-only", "-Iinclude/uapi", "-Iuser",
         "-idirafter", "/usr/include/x86_64-linux-gnu", "-xc", "-"],
        cwd=ROOT, input=source, text=True, check=True)


def test_all_of_them_are_pinned():
    assert set(expressions()) == {
        line.split(" = ")[0] for line in pinned("layouts")}


def test_the_libraries_export_what_they_did_and_no_more():
    assert sorted(pinned("symbols")) == sorted(
        f"{library} {symbol}"
        for library in ("libjitprof.so.1", "libjitprof-jvm.so",
                        "libjitprof-preload.so")
        for symbol in subprocess.check_output(
            ["nm", "-D", "--defined-only", "-j", PLAIN / library],
            text=True).split())


@pytest.mark.parametrize("path", RECORDINGS,
                         ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_old_recording_opens_whole(tmp_path, path):
    for packed in path.parent.glob(path.name.split(".")[0] + ".*.gz"):
        (tmp_path / packed.suffixes[0][1:]).write_bytes(
            gzip.decompress(packed.read_bytes()))
    result = reader("convert", tmp_path)
    assert result.returncode == 0 and b"WARNING" not in result.stderr
    assert "Version: 2" in jfr("summary", tmp_path / "profile.jfr")
    expected = list(path.parent.glob(path.name.split(".")[0] + ".*.txt"))
    assert expected
    for text in expected:
        assert reader("convert", tmp_path, "-f", "collapsed", "--threads",
                      "-e", text.suffixes[0][1:]).stdout == text.read_bytes()
