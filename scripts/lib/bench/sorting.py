# SPDX-License-Identifier: GPL-2.0-only
"""Sorting large jitdumps, beside copying them."""

import functools
import itertools
import os
import random
import struct
from pathlib import Path

from .measure import (MB, READER, Setting, alternate, bytes_in, compare,
                      report, run, watch)
from .programs import NODE_FLAGS, node

HEADER_SIZE = 40
LOAD = 0
TIME_AT, CODE_SIZE_AT, INDEX_AT = 8, 40, 48
# .NET 6 stamps about so many loads out of order, and by up to so much.
LATE_SHARE, LATE_MAX = 0.01, 63_000_000

Group = list[bytearray]


def read_groups(dump: bytes) -> list[Group]:
    """Each is a load, after the records that describe it."""
    groups: list[Group] = [[]]
    at = HEADER_SIZE
    while at < len(dump):
        kind, size = struct.unpack_from("II", dump, at)
        groups[-1].append(bytearray(dump[at:at + size]))
        if kind == LOAD:
            groups.append([])
        at += size
    return groups[:-1]


def with_more_code(load: bytearray, more: int) -> bytearray:
    load = load + bytes(more)
    struct.pack_into("I", load, 4, len(load))
    size, = struct.unpack_from("Q", load, CODE_SIZE_AT)
    struct.pack_into("Q", load, CODE_SIZE_AT, size + more)
    return load


def write_dump(header: bytes, groups: list[Group], size: int) -> int:
    """Repeats the groups up to that size, and returns the count of records."""
    chance, records = random.Random(1), 0
    with open("big.dump", "wb") as file:
        file.write(header)
        for index, group in enumerate(itertools.cycle(groups)):
            time = 10**12 + 20_000 * index
            if chance.random() < LATE_SHARE:
                time -= chance.randrange(LATE_MAX)
            struct.pack_into("Q", group[-1], INDEX_AT, index)
            for step, record in enumerate(group):
                struct.pack_into("Q", record, TIME_AT, time + step)
                size -= file.write(record)
            records += len(group)
            if size <= 0:
                break
    return records


def cpu_of(*words: str | Path) -> float:
    cpu = run(*words).cpu
    os.unlink("out.dump")
    return cpu


def compare_with_cp(setting: Setting, name: str, records: int) -> float:
    """Returns the heap for a record."""
    words: list[str | Path] = [READER, "sort", "big.dump", "-o", "out.dump"]
    os.sync()
    heap = 0
    # A small file can be sorted before the first look.
    while not heap:
        heap = max((bytes_in((process / "status").read_text(), "RssAnon")
                    for process in watch(*words)), default=0)
        os.unlink("out.dump")
    ours, cps = alternate(setting.rounds, functools.partial(cpu_of, *words),
                          lambda: cpu_of("cp", "big.dump", "out.dump"))
    compare(f"{name}: CPU, ours to cp's", ours, cps, "s", at_most=3)
    report(f"{name}: heap for a record", [heap / records], "B",
           note=f"{heap / MB:.0f} MB for {records:,}")
    os.unlink("big.dump")
    return heap / records


def sort(setting: Setting) -> None:
    size = setting.size(10**9)
    print(f"Sorting {size / MB:,.0f} MB of Node's records, "
          f"{LATE_SHARE:.0%} of them out of order")
    os.mkdir("dumps")
    run("env", "-C", "dumps", *node(setting.size(10_000), *NODE_FLAGS))
    dump = next(Path("dumps").glob("jit-*.dump")).read_bytes()
    groups = read_groups(dump)
    shapes = {
        "all": groups,
        "loads alone": [group[-1:] for group in groups],
        "loads of 8 KB more": [[with_more_code(group[-1], 8192)]
                               for group in groups[-1000:]],
    }
    _, small, large = (
        compare_with_cp(setting, name,
                        write_dump(dump[:HEADER_SIZE], some, size))
        for name, some in shapes.items())
    compare("heap for a large load, to a small one's", [large], [small], "B",
            at_most=2)
