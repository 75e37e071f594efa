# SPDX-License-Identifier: GPL-2.0-only
"""The benchmarks run. Their figures are not judged here."""

import re
import subprocess

import pytest

from rig import ENV, ROOT
from runtimes import matrix

FIGURE = r"^  \S.{39} *[\d.,]+ .{3}\([\d.,]+ to [\d.,]+\)"


# Those that profile the same program run together, and it is built once.
@pytest.mark.parametrize("figures", [
    {"inject": 2}, {"sort": 7}, {"true": 2, "floor": 4},
    matrix({"unwinding": 2, "memory": 2}),
    matrix({"convert": 7, "slowdown": 6, "growth": 5}),
    matrix({"long": 4, "sizes": 1, "closing": 1}),
    matrix({"jfr": 1}), matrix({"dwarf": 1}),
    matrix({"lean": [2, 1]}),
    matrix({"import": 1, "copies": 2}),
    matrix({"attaching": 3}), matrix({"events": 10}),
    matrix({"node": [4, 4, 4]}), matrix({"incidents": [4, 19]}),
    matrix({"rotation": 6}), matrix({"replay": [8, 8, 8, 8]}),
    matrix({"instructions": 3}), matrix({"crowd": [2, 4, 2]})], ids="-".join)
def test_each_gives_its_figures(host, figures):
    table = subprocess.check_output(
        [ROOT / "scripts/bench", "--scale", "0.01", "--rounds", "1", *figures],
        env=ENV, text=True, timeout=300)
    blocks = re.findall(rf"(?:{FIGURE}.*\n)+", table, re.M)
    assert [b.count("\n") for b in blocks] == [
        count for counts in figures.values()
        for count in (counts if isinstance(counts, list) else [counts])], table
