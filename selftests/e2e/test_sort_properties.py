# SPDX-License-Identifier: GPL-2.0-only
"""What sort promises, on random files. A test's seed is in its name."""

import collections
import random
import struct

import pytest

from jitdump import DEBUG, LOAD, MOVE, UNWIND, Format
from commands import check, sort


def write_thread(f, rng, tid):
    """Each record of a group carries the group's name."""
    records, time = [], 1000 + rng.randrange(50)
    for number in range(rng.randrange(30)):
        name = b"<%d.%d>" % (tid, number)
        addr = (tid << 20) + 0x100 * rng.randrange(4)
        index = rng.randrange(40)
        code = rng.randbytes(8 * tid + rng.randrange(8))
        time += 8 * rng.randrange(3) + 8
        time += tid - time % 8
        if rng.random() < 0.6:
            records.append(f.debug(time, addr, [(0, 1, name), (1, 2, name)]))
        if rng.random() < 0.6:
            records.append(f.unwind(time, name))
        records.append(f.load(time, addr, name, index, code, tid))
        if rng.random() < 0.1:
            records.append(f.move(time + 1, addr, addr + 0x800, index))
        if rng.random() < 0.05:
            records.append(f.record(rng.choice([3, 9]), time, b""))
    return records


def write_file(seed):
    rng = random.Random(seed)
    f = Format(rng.choice("<>"))
    threads = [write_thread(f, rng, tid) for tid in range(1, 7)]
    turns = [thread for thread in threads for _ in thread]
    rng.shuffle(turns)
    return rng, f, f.header() + b"".join(thread.pop(0) for thread in turns)


def loads(f, data):
    """Without their indexes."""
    return [(time, body[:32], body[40:])
            for kind, time, body in f.split(data) if kind == LOAD]


@pytest.mark.parametrize("seed", range(25))
def test_interleaved_threads_come_out_whole_and_in_order(seed):
    _, f, data = write_file(seed)
    result = sort(data)
    records = f.split(result)

    assert loads(f, result) == sorted(loads(f, data), key=lambda x: x[0])
    assert collections.Counter((kind, len(body)) for kind, _, body in records
                               ) == collections.Counter(
        (kind, len(body)) for kind, _, body in f.split(data))
    assert [x[1] for x in records] == sorted(x[1] for x in records)

    waiting, indexes = [], set()
    for kind, _, body in records:
        if kind in (DEBUG, UNWIND):
            waiting.append(body)
        elif kind == LOAD:
            name = body[40:body.index(0, 40)]
            assert all(name in other for other in waiting)
            assert body[32:40] not in indexes
            indexes.add(body[32:40])
            waiting = []
        elif kind == MOVE:
            assert not waiting and body[40:48] in indexes
    assert not waiting

    assert check(result)["faults"] == [] and sort(result) == result

    strict = sort(data, "--strict")
    times = [time for _, time, _ in f.split(strict)]
    assert times == sorted(set(times)) and sort(strict, "--strict") == strict
    assert [x[1:] for x in loads(f, strict)] == [
        x[1:] for x in loads(f, result)]


@pytest.mark.parametrize("seed", range(100, 140))
def test_damage_costs_only_the_records_that_it_hits(seed):
    rng, f, data = write_file(seed)
    damaged, hits = bytearray(data), 6
    for _ in range(hits):
        offset = rng.randrange(40, len(damaged) - 4)
        damaged[offset:offset + rng.choice([0, 4, 4])] = rng.choice([
            rng.randbytes(4), struct.pack("<I", rng.randrange(200)), b""])

    result = sort(damaged)
    assert len(set(loads(f, data)) - set(loads(f, result))) <= 2 * hits
    assert check(result)["faults"] == [] and sort(result) == result


@pytest.mark.parametrize("kind", ["unwind", "debug"])
def test_a_record_torn_at_any_byte_costs_no_load(kind):
    """Each is padded, as V8's are. A load can pass for an entry."""
    f, time, addr = Format(), 0x1234567890, 0x7f0012345000
    entries = [(i, 1, b"java/util/Objects.java") for i in range(2)]
    body = (f.unwind(time, bytes(20)) if kind == "unwind" else
            f.debug(time, addr, entries))[16:]
    record = f.record(UNWIND if kind == "unwind" else DEBUG, time,
                      body + bytes(4))
    names = [b"f%d" % cut for cut in range(1, len(record))]
    result = sort(f.header() + b"".join(
        record[:cut] + f.load(time + cut, addr, name, cut, bytes(99))
        for cut, name in enumerate(names, 1)))
    assert [rest.partition(b"\0")[0] for _, _, rest in loads(f, result)
            ] == names
