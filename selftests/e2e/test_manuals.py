# SPDX-License-Identifier: GPL-2.0-only
"""The manual pages and the completion agree with --help and the program."""

import os
import re
import shlex

import pytest

from installs import debian_package, run
from rig import PLAIN, ROOT

READER = PLAIN / "jitprof-read"
COMPLETE = r"""
    . "$0/files/usr/share/bash-completion/bash_completion"
    . "$1"
    compopt() { :; }
    complete -W 'its own' other
    for COMP_LINE in "${@:2}"; do
        COMP_POINT=${#COMP_LINE} COMPREPLY=()
        read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
        [[ $COMP_LINE != *' ' ]] || COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _jitprof_read
        echo "${COMPREPLY[*]}"
    done"""


@pytest.fixture(scope="module")
def share(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("manuals")
    run("make", "-s", "--assume-old=built", "install", f"PREFIX={prefix}",
        cwd=ROOT)
    return prefix / "share"


@pytest.fixture(scope="module")
def usage():
    return run(READER, "--help").stdout


def manual(share, page):
    result = run("man", "--warnings=w", "--no-hyphenation", "-E", "ascii",
                 "-M", share / "man", page, MANWIDTH="80")
    assert result.stderr == "" and "@" not in result.stdout
    return result.stdout


def offers(share, lines, cwd=None):
    """What Tab offers at the end of each line."""
    result = run("bash", "-c", COMPLETE, debian_package("bash-completion"),
                 share / "bash-completion/completions/jitprof-read",
                 *(f"jitprof-read {line}" for line in lines), cwd=cwd)
    assert result.stderr == ""
    return dict(zip(lines, (set(words.split())
                            for words in result.stdout.splitlines())))


def options_in(text):
    return set(re.findall(r"(?<![\w-])(-[a-zA-Z]|--[a-z][a-z-]+)\b", text))


def subcommands_in(text):
    return set(re.findall(r"^(?:Usage:)? +jitprof-read \[?([a-z]+)", text,
                          re.M))


def complaint(*arguments):
    """The last option stops it before it has done anything."""
    return run(READER, *arguments, "--stop", status=2).stderr


def test_the_page_has_what_help_has(share, usage):
    page = manual(share, "jitprof-read")
    tags = "\n".join(re.findall(r"^ {7}-.*", page.split("\nOPTIONS")[1], re.M))
    assert options_in(tags) == options_in(usage)
    assert subcommands_in(page) == subcommands_in(usage)
    assert offers(share, [""])[""] == subcommands_in(usage)


def test_each_subcommand_is_offered_the_options_that_it_takes(share, usage):
    words = options_in(usage) - {"-h", "--help"}
    for name in subcommands_in(usage):
        [offered] = offers(share, [f"{name} -"]).values()
        taken = {word for word in words
                 if f"option '{word}'" not in complaint(name, word, "--stop")}
        # getopt takes the beginning of a longer option for that.
        taken -= {word for word in taken - offered
                  if any(other.startswith(word) for other in offered)}
        assert offered == taken | {"-h", "--help"}, name


@pytest.mark.parametrize("line", [
    "record --source", "record --unwind", "clock --source", "convert in -f",
    "diff old new -f", "sort in -o out --byte-order"])
def test_the_values_are_those_that_the_program_lists(share, line):
    refusal = run(READER, *shlex.split(line), "none", status=2).stderr
    listed = re.search(r"(\w+, )*\w+ or \w+", refusal.split("; ")[1])[0]
    [offered] = offers(share, [line + " "]).values()
    assert offered == set(re.split(", | or ", listed))


def test_completion_follows_the_line(share, tmp_path):
    (tmp_path / "directory").mkdir()
    (tmp_path / "dump").touch()
    expected = {
        "--vers": {"--version"},
        "-a --unw": {"--unwind"},
        "--source=m": {"module"},
        "-e cpu,o": {"cpu,off-cpu"},
        f"-p 1,{os.getpid()}": {f"1,{os.getpid()}"},
        "-F ": set(),
        "--user roo": {"root"},
        "-o d": {"directory"},
        "convert directory -o d": {"directory", "dump"},
        "check du": {"dump"},
        "-o out -- setpri": {"setpriv"},
        "-a ./dir": {"./directory"},
        "-d 1 -- other ": {"its", "own"},
        "record --source=perf -a -o out other i": {"its"},
    }
    assert offers(share, list(expected), tmp_path) == expected


def test_the_librarys_page_has_the_headers_functions(share):
    def prototypes(text):
        return re.findall(r"^ *((?:int|void|const) .*\);)$", text, re.M)

    declared = prototypes((ROOT / "include/jitprof.h").read_text())
    assert declared and prototypes(manual(share, "libjitprof")) == declared


def anchors_in(page):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_links_lead_somewhere_here_and_installed(share):
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"),
                 *share.glob("doc/jitprof/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)",
                                       page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), page
            assert not anchor or anchor in anchors_in(target), page
