# SPDX-License-Identifier: GPL-2.0-only
"""Journals by hand, with what a JVM's agent announces and logs."""

import struct

from journals import START, Journal, encode

CLOCK, COUNT, LEAVE, ALLOC, LOCK = range(5)
LATE = 1
PID = 1


def padded(data):
    return data + bytes(-len(data) % 8)


class JvmJournal(Journal):
    """@events has each one's kind by its name. Their tags are in order."""

    def __init__(self, events=None):
        super().__init__()
        self.log = b""
        self.methods = 0
        self.tags = list(events or {})
        for tag, (name, kind) in enumerate((events or {}).items()):
            text = encode(name) + (b"" if "\n" in name else b"\n") + b"\0"
            self.add(270, 0, struct.pack(
                "<IIIIQQ", tag, kind, 1, 0, 0, 10**6 if kind == CLOCK else 1)
                + text)

    def compile(self, time, name, tier, tid=PID, over=None):
        """Returns an address in the code."""
        self.next_addr += 0x100
        addr = over - 1 if over else self.next_addr
        name, tier = encode(name), encode(tier) + b"\0"
        notes = padded(struct.pack("<III", 5, 12 + len(tier), LATE) + tier)
        self.add(3, time, struct.pack(
            "<IIQQQIIIIII", PID, tid, self.next_addr, addr,
            START + round(time * 1e6), 0x100, len(notes), len(name), 0, 0, 0)
            + notes + name)
        return addr + 1

    def sample(self, time, event, stack, period=10**6, raw=None):
        """The stack is root first."""
        self.add(1, time, struct.pack(
            f"<IIIIQIHH{len(stack)}Q", PID, PID, 0, self.tags.index(event),
            period, 4 * (raw is not None), 0, len(stack), *reversed(stack))
            + (struct.pack("<I", len(raw)) + raw if raw is not None else b""))

    def note(self, kind, time, body):
        body = padded(body)
        self.log += struct.pack("<IIQ", kind, 16 + len(body),
                                START + round(time * 1e6)) + body

    def object_event(self, kind, time, value, tid, method, signature):
        self.methods += 1
        self.note(4, time, struct.pack("<QII", self.methods, 1, 0)
                  + encode(method) + b"\0A.java\0")
        self.note(kind, time, struct.pack("<QIHHQq", value, tid, 1, 0,
                                          self.methods, 0)
                  + encode(signature) + b"\0")

    def allocate(self, time, method, signature):
        self.object_event(5, time, 1000, PID, method, signature)

    def block(self, time, until, method, signature="LGate;", tid=PID):
        self.object_event(6, time, tid, tid, method, signature)
        self.note(7, until, struct.pack("<QIHH", tid, tid, 0, 0) + b"\0")

    def write(self, directory, end):
        if self.log:
            self.add(263, 0, struct.pack("<IIIIQ", PID, 0, len(self.log), 3,
                                         0) + self.log)
        return super().write(directory, end)
