# SPDX-License-Identifier: GPL-2.0-only
"""scripts/lint layout, on a made-up checkout."""

import subprocess

import pytest

from rig import ROOT

MANUAL = """
| `user/` | What |
|---|---|
| `base/` | |
| `runtime/` | |
| `cli/` | |
"""
SOUND = {
    "base/text.h": "/* A comment may name Julia. */",
    "runtime/one/a.h": '#include "base/text.h"\nint julia;',
    "runtime/two/b.h": '#include "runtime/one/a.h"',
    "cli/main.c": '#include "runtime/two/b.h"\nint node;',
}


@pytest.mark.parametrize("files, finding", [
    ({}, ""),
    ({"base/late.c": '#include "cli/other/c.h"'},
     "base/late.c: cli/other/c.h is in a later folder"),
    ({"runtime/one/a.c": '#include "runtime/two/b.h"'},
     "these folders include each other"),
    ({"cli/help2.c": "bool is_julia;"}, "cli/help2.c: 'julia' names a"),
    ({"base/name.c": 'char *name = "Node";'}, "base/name.c: 'Node' names a")],
    ids=["sound", "later folder", "cycle", "identifier", "string"])
def test_a_breach_of_the_layout_is_found(tmp_path, files, finding):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/architecture.md").write_text(MANUAL)
    for name, text in (SOUND | files).items():
        (tmp_path / "user" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "user" / name).write_text(text)

    result = subprocess.run(
        ["/usr/bin/python3", "-B", ROOT / "scripts/lib/layout.py", tmp_path],
        capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (bool(finding), "")
    assert len(result.stdout.splitlines()) == bool(finding)
    assert finding in result.stdout
