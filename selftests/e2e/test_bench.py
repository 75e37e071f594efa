# SPDX-License-Identifier: GPL-2.0-only
"""The benchmarks run. Their figures are not judged here."""

import re
import subprocess

import pytest

from rig import ENV, ROOT

FIGURE = r"^  \S.{39} *[\d.,]+ .{3}\([\d.,]+ to [\d.,]+\)"


@pytest.mark.parametrize("name, figures", [
    ("inject", 2), ("convert", 6), ("sort", 7), ("slowdown", 6),
    ("unwinding", 2), ("memory", 2), ("true", 2), ("growth", 5), ("floor", 4),
    pytest.param("instructions", 3, marks=pytest.mark.guest)])
def test_each_gives_its_figures(host, name, figures):
    table = subprocess.check_output(
        [ROOT / "scripts/bench", "--scale", "0.01", "--rounds", "1", name],
        env=ENV, text=True, timeout=300)
    assert len(re.findall(FIGURE, table, re.M)) == figures, table
