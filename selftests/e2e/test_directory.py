# SPDX-License-Identifier: GPL-2.0-only
"""The directory of -o is moved, removed or tampered with meanwhile."""

import os

import pytest

from readers import stacks_of
from series import leaves_in, parts_of

SPLIT = 'node "$WORKLOADS/split.js" 0.3'


def has_names(recording):
    return any("sixty" in stack[-1] for stack in stacks_of(recording))


def test_a_recording_follows_its_directory(host):
    result = host.run(f"""
        record -o out -- sh -c 'mv out moved
            env -i "$READER" -o out -- "$PROGRAMS/bare" 0.1 2>/dev/null
            {SPLIT}'""")
    assert f"is now {host / 'moved'}" in result.stderr
    assert "sixty" in result.stderr and has_names(host / "moved")
    assert (host / "moved/profile.jfr").exists()
    assert not list((host / "out").glob("jit-*"))
    assert not list(host.directory.glob("*/spool"))


@pytest.mark.parametrize("harm, pattern", [
    ("rm -r out", "out"), ("rm -r out/*", "out"),
    ("rm -r out; mkdir out; touch out/mine", "out.*")])
def test_one_that_is_removed_is_saved(host, harm, pattern):
    host.run(f"record -o out -- sh -c '{harm}; {SPLIT}'")
    [recording] = host.directory.glob(pattern)
    assert has_names(recording) and (recording / "profile.jfr").exists()


@pytest.mark.unsanitized
@pytest.mark.parametrize("harm, name", [
    ("mv out moved", "moved"), ("rm -r out", "out")])
def test_a_series_goes_on_too(host, harm, name):
    """A removal during a closing ends the series. With the sanitizers on a
    busy machine, one closing would begin as soon as the last had ended."""
    result = host.run(f"""
        hook='look() {{ ls -d "$1" && touch seen; }}; look'
        record -o out --rotate 1.5 --on-rotate "$hook" -- sh -c '
            node "$WORKLOADS/split.js" 100 &
            until [ -e seen ]; do sleep 0.02; done; {harm}
            until [ -e {name}/000003-* ]; do sleep 0.05; done; kill $!; wait'
        """)
    later = [part for part in parts_of(host / name) if part.name >= "000002"]
    assert len(later) >= 2 and "failed" not in result.stderr
    assert leaves_in(later[:1])["sixty (split.js:9)"] > 100


@pytest.mark.parametrize("options, plant", [
    ("", "ln -s ../precious/file out/profile.jfr"),
    ("", "mv out/spool .; ln -s ../precious out/spool"),
    ("", "mv out moved; ln -s precious out"),
    ("--rotate 0.1 --keep 1", "ln -s ../precious out/000000-20200101T000000Z")
], ids=["output", "spool", "directory", "series"])
def test_no_link_leads_writing_or_removing_elsewhere(host, options, plant):
    host.run(f"""
        mkdir -p precious/spool; echo mine | tee precious/{{file,spool/file}}
        record -o out {options} -- sh -c '{plant}; sleep 0.3'""")
    assert sorted(os.listdir(host / "precious")) == ["file", "spool"]
    assert {path.read_text() for path in
            (host / "precious").rglob("file")} == {"mine\n"}
    assert (host / "precious/spool/file").exists()
