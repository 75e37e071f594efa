# SPDX-License-Identifier: GPL-2.0-only
"""Reads what convert writes for -f jit and -f annotate."""

import collections
import re

from commands import output
from cures import Summary

Instruction = collections.namedtuple("Instruction",
                                     "self below addr text target places")


class Report(Summary):
    """The rows of the first process, and the findings of all."""

    def __init__(self, recording, *options):
        super().__init__(output("convert", recording, "-f", "jit", *options))
        print(self.text)
        self.findings = re.findall(r"^  \d+\. \S+%  (.*)", self.text, re.M)

    def kinds(self):
        return {name: float(share) for share, name in re.findall(
            r"([\d.]+)% ([a-z ]+)", self["time"].split("\n")[0])}

    def count(self, noun):
        return int(re.search(rf"([\d,]+) {noun}", self["events"])[1]
                   .replace(",", ""))

    def milliseconds(self, row, pattern):
        number, unit = re.search(pattern.format(r"([\d.]+) (m?s)"),
                                 self[row]).groups()
        return float(number) * (1000 if unit == "s" else 1)

    def compilations(self, label):
        """The cells of the function's rows."""
        table = self.text.split(f"%  {label}\n")[1].split("\n\n")[0]
        return [re.split(r"  +", row.strip())
                for row in table.split("\n")[1:]]


def annotated(recording, pattern, *options):
    """Each listing's instructions, by its heading."""
    listings, places = {}, []
    for line in output("convert", recording, "-f", "annotate", "--function",
                       pattern, *options).splitlines():
        found = re.fullmatch(
            r".{6} (.{8}) (.{8})  (\w+):  (.*?)(?:  <(.*)>)?", line)
        if line.endswith("more below it"):
            instructions = listings[line] = []
        elif place := re.fullmatch(r" +; (?!\|)(  inlined into )?(.*)", line):
            places = [*(places if place[1] else []), place[2]]
        elif found:
            own, below = (int(found[i].replace(",", "").strip() or 0)
                          for i in (1, 2))
            instructions.append(Instruction(own, below, int(found[3], 16),
                                            found[4], found[5], places))
    return listings
