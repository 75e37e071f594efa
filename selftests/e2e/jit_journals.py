# SPDX-License-Identifier: GPL-2.0-only
"""Journals with runtime events, whose every number is known."""

import struct

from journals import Journal

(WATCH, REFUSAL, COLLECTION, COLLECTION_PAUSE, SAFEPOINT, COLLECTORS,
 COMPILATION, PLACEMENT, DEOPT, INLINING) = range(10)
ALL_TOPICS = 31
ROUTINE, SUCCEEDED = 8, 4
BASELINE, INTERPRETER = 2, 4
PID = 10
# Some additions and a return; and the same with a loop around the additions.
STRAIGHT = bytes.fromhex("4801f8" * 8 + "c3")
LOOPING = bytes.fromhex("4801f8" * 8 + "75e6" "c3")


class JvmJournal(Journal):
    """One JVM, which gives all events. Times are in milliseconds."""

    def __init__(self, **options):
        super().__init__(**options)
        self.thread(PID, PID, "java")
        self.add(261, 0, struct.pack("<IIQQ24x", PID, 2, 1 << 32, 0x1000)
                 + b"/lib/libjvm.so\0")
        self.root = self.load(0, PID, "_start")
        self.compile_id = 0

    def event(self, time, kind, *texts, duration=0, id=0, flags=0,
              numbers=b""):
        self.add(308, time, struct.pack(
            "<IIIIQQ40s", PID, PID, kind, flags, round(duration * 1e6), id,
            numbers) + b"".join(text.encode() + b"\0" for text in texts))

    def watch(self, time, duration):
        self.event(time, WATCH, duration=duration,
                   numbers=struct.pack("<Q", ALL_TOPICS))

    def method(self, time, name, flags=0, code=b""):
        """Returns an address in the code, whose line is 7, and its id."""
        addr = self.load(time, PID, f"LShop;{name}()V", "Shop.java", [7],
                         flags=flags, tier=b"C1" if flags else b"C2",
                         code=code, size=max(len(code), 0x200))
        self.compile_id += 1
        self.event(time, PLACEMENT, id=self.compile_id,
                   numbers=struct.pack("<Q", addr - 1))
        return addr, self.compile_id

    def deopt(self, time, name, id, reason="class_check", bci=3, flags=0):
        self.event(time, DEOPT, f"LShop;{name}()V", "invokevirtual", reason,
                   "reinterpret", id=id, flags=flags,
                   numbers=struct.pack("<QIII", 0, 9, 0, bci))

    def collection(self, time, id, duration):
        """A safepoint that is 2 ms longer than the collection's pause."""
        self.event(time, SAFEPOINT, "G1Collect", duration=duration + 2, id=id)
        self.event(time + 1, COLLECTION_PAUSE, "GC Pause", duration=duration,
                   id=id)
        self.event(time + 1, COLLECTION, "G1New", "", "Evacuation",
                   duration=duration, id=id)

    def run(self, times, *stack):
        self.samples(times, PID, PID, [self.root, *stack])


def troubled(directory):
    """
    Two seconds of a JVM, with 2,000 samples and three findings.

    `start` runs in a quick tier until 100 ms. `churn` then runs until 1,000
    ms, in three compilations that are each deoptimized. `stuck` runs in a
    quick tier until 1,600 ms. After that, `main` calls `small`, which has no
    loop, for 300 samples, and `looping` for 100.
    """
    journal = JvmJournal()
    journal.watch(0, 2000)
    journal.run(range(100), journal.method(0, "start", BASELINE)[0])
    for time in (100, 400, 700):
        addr, id = journal.method(time, "churn")
        journal.run(range(time, time + 300), addr)
        journal.deopt(time + 299.5, "churn", id)
    journal.run(range(1000, 1600), journal.method(1000, "stuck", BASELINE)[0])
    journal.event(1100, COMPILATION, "LShop;stuck()V", "", "out of nodes",
                  "c2", id=99)

    main, id = journal.method(1600, "main")
    journal.event(1599, INLINING, "LShop;main()V", "LShop;small()V",
                  "<b>too big</b>", id=id)
    journal.run(range(1600, 1900), main,
                journal.method(1600, "small", code=STRAIGHT)[0] + 2)
    journal.run(range(1900, 2000), main,
                journal.method(1600, "looping", code=LOOPING)[0] + 2)
    journal.collection(500, 1, 28)
    journal.collection(1500, 2, 8)
    return journal.write(directory, 2000)
