# SPDX-License-Identifier: GPL-2.0-only
"""As Generations.java. Usage: python3 generations.py SECONDS"""

import gc
import sys
import time

TEMPLATE = """
def leafNNNN(x): return (x * 31 + (x >> 3)) & 0xfffffff
def innerNNNN(x): return leafNNNN(x) ^ leafNNNN(x + 1)
def outerNNNN(x):
    for _ in range(50):
        x = x + innerNNNN(x) & 0xfffffff
    return x
"""


def drive0(code):
    for i in range(500):
        code(i)


def drive1(code):
    for i in range(500):
        code(i)


def drive2(code):
    for i in range(500):
        code(i)


def live(number):
    names = {}
    exec(TEMPLATE.replace("NNNN", str(number)), names)
    [drive0, drive1, drive2][number % 3](names[f"outer{number}"])


end = time.monotonic() + float(sys.argv[1])
number = 1000
while time.monotonic() < end:
    live(number)
    gc.collect()
    number += 1
