# SPDX-License-Identifier: GPL-2.0-only
"""Journals by hand, whose processes have native code below their own."""

import struct

from journals import encode
from jvm_journals import ALLOC, CLOCK, LEAVE, LOCK, JvmJournal

IMAGE_SIZE = 1 << 24


class ProgramJournal(JvmJournal):
    def __init__(self, events=None):
        super().__init__(events)
        self.images = {}
        self.mapped = set()

    def native(self, pid, path, name):
        """Returns an address in a function of the file at `path`."""
        image = self.images.setdefault(path, 2 + len(self.images))
        base = image << 32
        if (pid, path) not in self.mapped:
            self.mapped.add((pid, path))
            self.add(261, 0, struct.pack("<IIQQ24x", pid, image, base,
                                         IMAGE_SIZE) + encode(path) + b"\0")
        self.next_addr += 0x100
        self.add(262, 0, struct.pack("<IIQQ", image, 0, self.next_addr, 0x100)
                 + encode(name) + b"\0")
        return base + self.next_addr + 1

    def natives(self, pid, path, *names):
        return [self.native(pid, path, name) for name in names]

    def title(self, pid, text):
        self.add(304, 0, struct.pack("<II", pid, 0) + encode(text) + b"\0")

    def sleep(self, time, until, tid, stack):
        """For process 1, in an event that has the tag 1."""
        self.add(1, time, struct.pack(
            f"<IIIIQIHH{len(stack)}Q", 1, tid, 0, 1, 1, 3 << 30, 0,
            len(stack), *reversed(stack)))
        self.add(271, time, struct.pack("<IIII", 1, tid, 1, 0))
        self.add(271, until, struct.pack("<IIII", 1, tid, 0, 0))


def add_jvm(journal):
    def jvm(*names):
        return journal.natives(1, "/jdk/libjvm.so", *names)

    def java(name, line):
        return journal.load(0, 1, name, "Shop.java", [line])

    threads = ["java", "worker-1", "worker-2", "C2 CompilerThre",
               "GC Thread#0", "VM Thread", "rocksdb:low"]
    for tid, name in enumerate(threads, 1):
        journal.thread(1, tid, name)
    journal.title(1, "java Shop")
    root = [journal.native(1, "/lib/libc.so.6", "start_thread"),
            *jvm("JavaThread::run")]
    run = [*root, journal.load(0, 1, "call_stub"), java("LShop;run()V", 3)]
    price = java("LShop;price()V", 7)
    fault = journal.kernel_function("page_fault")

    journal.samples(range(100), 1, 2, [*run, price])
    journal.samples(range(100, 300), 1, 2, [*run, price, *jvm("alloc"), fault])
    journal.samples(range(50), 1, 3,
                    [*run, price, journal.load(0, 1, "jbyte_arraycopy")])
    journal.samples(range(50, 80), 1, 3,
                    [*run, journal.load(0, 1, "Interpreter"), *jvm("alloc")])
    journal.samples(range(80, 100), 1, 3, [*run, 0x7777])
    journal.samples(range(150), 1, 4, [*root, *jvm("Compile::Optimize")])
    journal.samples(range(40), 1, 5, [*root, *jvm("trim_queue")])
    journal.samples(range(20), 1, 6,
                    [*root, *jvm("VM_G1CollectFull::doit", "mark")])
    journal.samples(range(20, 25), 1, 6, [*root, *jvm("VM_Cleanup::doit")])
    journal.samples(range(15), 1, 7, [
        root[0], journal.native(1, "/lib/librocksdb.so", "Compact")])

    wait = [java("Ljava/lang/Thread;sleep(J)V", 1), *jvm("JVM_Sleep")]
    journal.sleep(300, 900, 2, [*run, java("LShop;ship()V", 11), *wait])
    journal.sleep(300, 600, 3, [*run, java("LShop;bill()V", 15), *wait])
    journal.sleep(300, 400, 5, [*root, *jvm("Semaphore::wait")])
    for time in range(3):
        journal.allocate(time, "LShop;pack()V", "[B")
    journal.allocate(3, "LShop;label()V", "[B")
    journal.block(10, 50, "LShop;audit()V", "Ljava/lang/Object;")


def build(directory):
    """
    A JVM (1), two runs of a C program (20, 21), and a thread of the kernel's
    (30). The CPU samples of the JVM's 630:

    worker-1: Shop.price (100), and the runtime and the kernel below (200).
    worker-2: a stub below Shop.price (50), an interpreted method that has no
        name (30), and an address that has no mapping (20).
    Others: compiler (150), collector (60), runtime (5), RocksDB (15).
    """
    journal = ProgramJournal({"cpu": CLOCK, "off-cpu": LEAVE, "alloc": ALLOC,
                              "lock": LOCK})
    add_jvm(journal)
    for pid, count in (20, 200), (21, 100):
        journal.thread(pid, pid, "zip")
        stack = journal.natives(pid, "/bin/zip", "_start", "deflate")
        journal.samples(range(count // 2), pid, pid, stack)
        journal.samples(range(count // 2, count), pid, pid,
                        [*stack, journal.kernel_function("write")])
    journal.thread(30, 30, "kworker")
    journal.samples(range(70), 30, 30, [journal.kernel_function("flush")])
    return journal.write(directory, 1000)
