# SPDX-License-Identifier: GPL-2.0-only
"""Writes journals by hand, so that tests know every number in a profile."""

import struct

START = 1000 * 10**9
WALL_TIME = 1700000000 * 10**9
PERIOD = 10**6
KERNEL = 0xffffffff81000000
# The flags of a sample that has been unwound to its root
WHOLE = 3 << 30


def encode(name):
    return name if isinstance(name, bytes) else name.encode()


class Journal:
    """Times are in milliseconds after the start. Named events are waits."""

    def __init__(self, whole_machine=False, events=(), skew=0,
                 in_series=False):
        self.records = []
        self.next_addr = 0x10000
        self.add(256, 0, struct.pack("<QQIIII", WALL_TIME, PERIOD, 1,
                                     whole_machine | in_series << 6, 512, 0))
        if skew:
            self.add(267, 0, struct.pack("<QQ", skew * 10**6, 0))
        for tag, name in enumerate(events):
            self.add(270, 0, struct.pack("<IIIIQQ", tag, 2, 1, 0, 3, 1)
                     + encode(name) + b"\n\0")

    def add(self, kind, time, body):
        body += bytes(-len(body) % 8)
        self.records.append((time, struct.pack(
            "<IIQ", kind, 16 + len(body), START + round(time * 1e6)), body))

    def thread(self, pid, tid, name, exec_at=None):
        self.add(259, exec_at or 0, struct.pack(
            "<IIII", pid, tid, bool(exec_at), 0) + encode(name) + b"\0")

    def fork(self, time, pid, tid, parent):
        self.add(258, time, struct.pack("<IIIIQ", pid, tid, pid, parent, 0))

    def kernel_function(self, name):
        self.next_addr += 0x100
        addr = KERNEL + self.next_addr
        self.add(262, 0, struct.pack("<IIQQ", 1, 0, addr, 0x100)
                 + encode(name) + b"\0")
        return addr + 1

    def load(self, time, pid, name, file="", lines=(), tid=None, over=None,
             flags=0, tier=b"", code=b"", size=0x100):
        """Returns an address in the code; each 16 bytes on is another line."""
        self.next_addr += 0x100
        addr = over - 1 if over else self.next_addr
        name, notes = encode(name), b""
        if lines:
            notes = b"".join(
                struct.pack("<IIII", 16 * i, line, 0, 16 + 16 * len(lines))
                for i, line in enumerate(lines)) + encode(file) + b"\0"
            notes = struct.pack("<IIII", 1, 16 + len(notes), len(lines),
                                0) + notes + bytes(-len(notes) % 8)
        if flags or tier:
            notes += struct.pack("<III", 5, 13 + len(tier), flags) + tier
            notes += bytes(8 - len(notes) % 8)
        code = code and code.ljust(size, b"\xcc")
        self.add(3, time, struct.pack(
            "<IIQQQIIIIII", pid, tid or pid, self.next_addr, addr,
            START + round(time * 1e6), size, len(notes), len(name), len(code),
            0, 0) + notes + name + code)
        self.next_addr += size - 0x100
        return addr + 1

    def mapping(self, time, pid, addr):
        self.add(261, time, struct.pack("<IIQQ24x", pid, 0, addr, 0x1000)
                 + b"//anon\0")

    def report(self, time, pid, addr, name="", flags=0, read=0):
        self.add(284, time, struct.pack(
            "<IIQIIIIQ8x", pid, pid, addr, 0x100, flags, len(name), 0,
            read and START + read * 10**6) + encode(name))

    def reports_whole(self, time, pid):
        self.add(285, time, struct.pack("<I12x", pid))

    def reports_lost(self, since, time, pid):
        self.add(286, time, struct.pack("<I4xQ", pid, START + since * 10**6))

    def unwound(self, since, time, pid):
        self.add(287, time, struct.pack("<I4xQ", pid, START + since * 10**6))

    def samples(self, times, pid, tid, stack, period=PERIOD, flags=0):
        """The stack is root first."""
        kernel = sum(addr > KERNEL for addr in stack)
        body = struct.pack(f"<IIIIQIHH{len(stack)}Q", pid, tid, 0, 0, period,
                           flags, kernel, len(stack) - kernel,
                           *reversed(stack))
        for time in times:
            self.add(1, time, body)

    def switch(self, time, tid, kind):
        """The kinds are back on a CPU, blocked and preempted."""
        self.add(271, time, struct.pack("<IIII", tid, tid, kind, 0))

    def write(self, directory, end):
        self.add(257, end, bytes(16))
        directory.mkdir(exist_ok=True)
        with open(directory / "journal", "wb") as file:
            file.write(b"jitprof\n" + struct.pack("<II", 1, 0))
            for _, head, body in sorted(self.records,
                                        key=lambda r: max(r[0], 0)):
                file.write(head + body)
        return directory


def warm_up(directory):
    """
    One second of a machine, with 1,000 samples.

    app (10), main thread: main > parse, interpreted until 200 ms (200), then
        optimized until 600 ms, in lines 12 (300) and 14 (100); after that
        main > emit > emit (150), and main > emit > write in the kernel (50).
    app, thread "worker" (11): hash (120), each sample of twice the weight.
    tool (20): hash (80), in a stack that is cut.
    """
    journal = Journal(whole_machine=True)
    journal.thread(10, 10, "app")
    journal.thread(10, 11, "worker")
    journal.thread(20, 20, "tool")
    start = journal.load(0, 10, "_start")
    main = journal.load(0, 10, "JS:^main /src/app.js:1:1")
    slow = journal.load(0, 10, "JS:~parse /src/app.js:10:1")
    fast = journal.load(200, 10, "JS:*parse /src/app.js:10:1", "/src/app.js",
                        [12, 14])
    emit = journal.load(600, 10, "JS:*emit /src/app.js:20:1")
    write = journal.kernel_function("write")

    journal.samples(range(200), 10, 10, [start, main, slow])
    journal.samples(range(200, 500), 10, 10, [start, main, fast])
    journal.samples(range(500, 600), 10, 10, [start, main, fast + 16])
    journal.samples(range(600, 750), 10, 10, [start, main, emit, emit])
    journal.samples(range(750, 800), 10, 10, [start, main, emit, write])
    journal.samples(range(800, 920), 10, 11,
                    [start, journal.load(800, 10, "hash")], 2 * PERIOD)
    journal.samples(range(920, 1000), 20, 20, [journal.load(900, 20, "hash")])
    return journal.write(directory, 1000)


def reported(directory):
    """
    Code that a process has reported, with a sample in each piece at each of
    100 ms. Reports are lost from 40 to 50 ms, and are whole until 80 ms.
    Returns the recording, and how many samples each name is shown to hold for.
    """
    pinned, earlier, unwatched = 1, 2, 4
    journal = Journal()
    # A name, the time and flags of its report, when its address is mapped,
    # and the times for which the name holds.
    pieces = [
        ("listed", 10, earlier, [0], range(10, 40)),
        ("listed and pinned", 10, earlier | pinned, [0], range(50)),
        ("mapped anew", 10, earlier | pinned, [0, 5, 20, 45], range(5, 45)),
        ("unloaded", 20, 0, [0], range(20, 30)),
        ("loaded amid losses", 45, 0, [0], []),
        ("loaded", 60, 0, [0], range(60, 80)),
        ("pinned", 60, pinned, [0, 70, 90], range(60, 90)),
        ("seen", 60, earlier | pinned | unwatched, [55, 70], range(55, 70)),
        ("listed after the end", 110, earlier | pinned, [0], []),
    ]
    for number, (name, time, flags, mapped, _) in enumerate(pieces, 1):
        addr = number << 16
        for when in mapped:
            journal.mapping(when, 1, addr)
        journal.report(time, 1, addr, name, flags)
        journal.samples(range(100), 1, 1, [addr])
        if name == "unloaded":
            journal.report(30, 1, addr)
    journal.reports_lost(40, 50, 1)
    journal.reports_whole(80, 1)
    return journal.write(directory, 100), {
        piece[0]: len(piece[-1]) for piece in pieces if piece[-1]}


# What each name is shown as.
HOSTILE = {
    b"</script><script>alert(1)</script>": None,
    b"<img src=x onerror=alert(1)><!--": None,
    b"\"double\" 'single' `back` \\ @@ %s%n": None,
    b"semi;colon": None,
    b"new\nline 7\r\ttab": r"new\x0aline 7\x0d\x09tab",
    b"\x1b[2J\x1b]0;title\x07\xc2\x9b": r"\x1b[2J\x1b]0;title\x07\xc2\x9b",
    b"bad\xff\xc0\xed\xa0\x80": r"bad\xff\xc0\xed\xa0\x80",
    "\u202eright\u2028".encode(): r"\xe2\x80\xaeright\xe2\x80\xa8",
    "größe 函数 🔥".encode(): None,
    b"__proto__": None,
}
HOSTILE = {name: shown or name.decode() for name, shown in HOSTILE.items()}


def hostile(directory):
    """Ten samples in each of those, in a thread of the same name."""
    journal = Journal()
    start = journal.load(0, 1, "_start")
    for tid, name in enumerate(HOSTILE, 1):
        journal.thread(1, tid, name)
        journal.samples(range(10), 1, tid, [start, journal.load(0, 1, name)])
    return journal.write(directory, 10)
