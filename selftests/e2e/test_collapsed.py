# SPDX-License-Identifier: GPL-2.0-only
"""Collapsed stacks as an input."""

import pytest

from journals import Journal
from readers import jfr_samples
from commands import output_of, reader

CLEAN = "[cut];read 1\nmain;a b (é.js:1) 5\nmain;c 2\n"


@pytest.mark.parametrize("text", [
    CLEAN,
    "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "\n  \n" + CLEAN.replace("\n", " \n\n").rstrip(),
    "# a note\nmain;c 1\nmain;none 0\nmain;c\t1\n" + CLEAN[:-9],
    "# interval: 100\n#interval: 100\n#rate = 9\n## run 2\n# main;c 9\n#\n"
    "// take 3\n#unfinished;line\n" + CLEAN + "  # duration: 5000\n",
    "[cut];read 1.\nmain;a b (é.js:1) 5.000\nmain;c 0.2E+01\n",
], ids=["clean", "windows", "blank lines", "repeats", "comments", "decimals"])
def test_it_reads_as_people_save_it(text):
    result = reader("convert", "-", data=text.encode())
    assert (result.stdout.decode(), result.stderr) == (CLEAN, b"")


@pytest.mark.parametrize("text", [
    "#hidden (a.js:3) 2\n#hidden (a.js:3);main 5\n",
    "#<Class:Foo>#bar;main 5\n",
    "main 5\nmain;worker 1 7\n",
    "pool;worker 1 50\npool;worker 2 30\n",
    "Thread 1 5\nThread 1;step 2 3\n",
    "404 3\nmain;take # 2 1\nz 1\n",
])
def test_names_may_look_like_comments_or_counts(text):
    assert output_of("convert", "-", data=text.encode()) == text


def test_a_name_that_looks_like_a_comment_is_written_as_none():
    text = output_of("convert", "-", "--reverse", data=b"a;# b 2\na;// c 3\n")
    assert text == "\\x23 b;a 2\n\\x2f/ c;a 3\n"


def test_an_empty_stack_is_unknown():
    """py-spy writes one for a thread that has no Python frame."""
    assert output_of("convert", "-", data=b"main 30\n 2\n\t1\n") == \
        "[unknown] 3\nmain 30\n"


@pytest.mark.parametrize("data, shown, phrase", [
    (b"a 30.0\nb 12.25\nc 7.75\n", "a 30\nb 12\nc 8\n", "shown rounded"),
    (b"a 100.4\nb 100.4\nc 100.2\n", "a 100\nb 101\nc 100\n", "shown rounded"),
    (b"a 1.5\nb .2\n", "a 15\nb 2\n", "MULTIPLIED by 10\n"),
    (b"a 0.003\nb 1e-03\n", "a 3\nb 1\n", "MULTIPLIED by 1000\n"),
])
def test_fractions_keep_their_shares_and_are_reported(data, shown, phrase):
    result = reader("convert", "-", data=data)
    assert (result.returncode, result.stdout.decode()) == (0, shown)
    assert phrase in result.stderr.decode()


def test_a_refusal_of_two_counts_has_a_cure_for_names():
    assert b"add the line 'none 0'" in reader(
        "convert", "-", data=b"main;HTTP 404 7\n").stderr
    assert output_of("convert", "-", data=b"main;HTTP 404 7\nnone 0\n") == \
        "main;HTTP 404 7\n"


def test_it_becomes_jfr(tmp_path):
    reader("convert", "-", "-o", tmp_path / "profile.jfr",
           data=b"[cut];f_[j];read_[k] 3\n")
    Journal().write(tmp_path, 1)
    assert [([(f.name, f.type) for f in s.frames], s.cut)
            for s in jfr_samples(tmp_path)] == 3 * [
        ([("read", "Kernel"), ("f", "JIT compiled")], True)]


@pytest.mark.parametrize("data, options, phrase", [
    (b"a 1\n\na;b\n", [], "line 3 of - ends in 'a;b'"),
    (b"a 1,5\n", [], "ends in '1,5'"),
    (b"a nan\n", [], "ends in 'nan'"),
    (b"a 1e99\n", [], "ends in '1e99'"),
    (b"main;parse 30 10\nmain;emit 12 40\nmain 5 5\n", [], "two counts"),
    (b"# a\na;b\t0\t1.5\r\na;c\t-3\t0\r\n 2 3\r\n", [], "two counts"),
    (b"a;b 1 2\na 3 4\n" * 2, [], "two counts"),
    (b"a;b 1 2\na;c 3 4\na;d 5 6\na 7\n", [], "two counts"),
    (b"a 1\n2024\n", [], "line 2 of - has a count but no stack"),
    (b"a 1\na;b 3 # run 2\n", [], "line 2 of - seems to have a comment"),
    (b"#samples 100\na 1\n", [], "line 1 of - may be a comment"),
    (b"a;b 1\n#a;c 2\n", [], "line 2 of - may be a comment"),
    (b"a 1\rb 2\r", [], "holds a carriage return"),
    (b"a -1\n", [], "ends in '-1'"),
    (b"a 4611686018427387904\na 1\n", [], "line 2"),
    ("a 1\n".encode("utf-16"), [], "in UTF-8"),
    (b"a;" * 100000 + b"b 1\n", [], "over 100000 frames"),
    (b"a 999999999999\n", ["-f", "jfr"], "divide them first"),
], ids=range(18))
def test_what_it_cannot_read_is_refused_with_the_cause(data, options, phrase):
    result = reader("convert", "-", *options, data=data)
    assert (result.returncode, result.stdout) == (1, b"")
    assert phrase in result.stderr.decode()
