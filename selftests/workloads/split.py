# SPDX-License-Identifier: GPL-2.0-only
"""Spends 60, 30 and 10% of its time in three functions. Takes SECONDS."""

import sys
import time


def spin(turns):
    x = 1
    for _ in range(turns):
        x = (x * 31 + 7) % 1000003


def sixty():
    spin(6000)


def thirty():
    spin(3000)


def ten():
    spin(1000)


def main():
    while time.process_time() < float(sys.argv[1]):
        sixty()
        thirty()
        ten()


main()
