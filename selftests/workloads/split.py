# SPDX-License-Identifier: GPL-2.0-only
"""Spends 60, 30 and 10% of its time in three functions. Takes SECONDS."""

import sys
import time


def spin(turns):
    x = 1
    for _ in range(turns):
        x = (x * 31 + 7) % 1000003


def sixty(unit):
    spin(6 * unit)


def thirty(unit):
    spin(3 * unit)


def ten(unit):
    spin(unit)


def main():
    """Rounds vary, or they could keep step with the sampling."""
    unit = 0
    end = time.process_time() + float(sys.argv[1])
    while time.process_time() < end:
        unit = 500 + (unit + 117) % 1000
        sixty(unit)
        thirty(unit)
        ten(unit)


main()
