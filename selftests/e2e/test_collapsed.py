# SPDX-License-Identifier: GPL-2.0-only
"""Collapsed stacks as an input."""

import pytest

from readers import jfr_samples
from commands import reader

CLEAN = "[cut];read 1\nmain;a b (é.js:1) 5\nmain;c 2\n"


@pytest.mark.parametrize("text", [
    CLEAN,
    "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "\n  \n" + CLEAN.replace("\n", " \n\n").rstrip(),
    "# a note\nmain;c 1\nmain;none 0\nmain;c\t1\n" + CLEAN[:-9],
], ids=["clean", "windows", "blank lines", "repeats"])
def test_it_reads_as_people_save_it(text):
    result = reader("convert", "-", data=text.encode())
    assert (result.stdout.decode(), result.stderr) == (CLEAN, b"")


def test_it_becomes_jfr(tmp_path):
    reader("convert", "-", "-o", tmp_path / "profile.jfr",
           data=b"[cut];f_[j];read_[k] 3\n")
    (tmp_path / "journal").write_bytes(bytes(40))
    assert [([(f.name, f.type) for f in s.frames], s.cut)
            for s in jfr_samples(tmp_path)] == 3 * [
        ([("read", "Kernel"), ("f", "JIT compiled")], True)]


@pytest.mark.parametrize("data, options, phrase", [
    (b"a 1\n\na;b\n", [], "line 3 of - ends in 'a;b'"),
    (b"a 1.5\n", [], "ends in '1.5'"),
    (b"a 1\rb 2\r", [], "holds a carriage return"),
    (b"a -1\n", [], "ends in '-1'"),
    (b"a 4611686018427387904\na 1\n", [], "line 2"),
    ("a 1\n".encode("utf-16"), [], "in UTF-8"),
    (b"a;" * 100000 + b"b 1\n", [], "over 100000 frames"),
    (b"a 999999999999\n", ["-f", "jfr"], "divide them first"),
], ids=range(8))
def test_what_it_cannot_read_is_refused_with_the_cause(data, options, phrase):
    result = reader("convert", "-", *options, data=data)
    assert (result.returncode, result.stdout) == (1, b"")
    assert phrase in result.stderr.decode()
