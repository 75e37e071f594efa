# SPDX-License-Identifier: GPL-2.0-only
"""fake_dotnet.py MANNER: looks like a .NET process, and listens on a
diagnostics socket in the working directory, which must be its $TMPDIR. See
Runtime for the manners."""

import ctypes
import mmap
import os
import socket
import struct
import sys
import threading
import time

PROVIDER = "Microsoft-Windows-DotNETRuntime"
RUNDOWN = PROVIDER + "Rundown"
MODULE, ASSEMBLY = 0x100, 0x200
DYNAMIC, OPTIMIZED = 0x1, 0x108
# dec edi; jnz back; ret
COUNT_DOWN = bytes.fromhex("ffcf75fcc3")
PR_SET_NAME = 15
# The helper opens its sessions in this order.
PAUSES, CHANGES, LIST = range(3)


def text(string):
    return (string + "\0").encode("utf-16le", "surrogatepass")


def number(value):
    return (bytes([value & 127 | 128]) + number(value >> 7) if value > 127
            else bytes([value]))


def method(addr, name, flags=OPTIMIZED | DYNAMIC):
    return (struct.pack("<QQQIII", 1, MODULE, addr, 16, 0, flags)
            + text("Fake") + text(name) + text("void  ()"))


def module():
    return struct.pack("<QQ", MODULE, ASSEMBLY)


def assembly():
    return struct.pack("<QQQI", ASSEMBLY, 0, 0, 0) + text("App, Version=1.0")


class Trace:
    """Writes nettrace, all from one thread."""

    def __init__(self, write, clock=time.monotonic_ns):
        self.write, self.clock = write, clock
        self.offset = self.sequence = 0
        self.put(b"Nettrace\x14\0\0\0!FastSerialization.1")
        self.begin_object(b"Trace")
        self.put(struct.pack("<16xQQIIII", clock(), 10**9, 8, 1, 1, 0) + b"\6")

    def put(self, data):
        self.offset += len(data)
        self.write(data)

    def begin_object(self, name):
        self.put(b"\5\5\1" + struct.pack("<III", 4, 4, len(name)) + name
                 + b"\6")

    def block(self, name, body):
        self.begin_object(name)
        self.put(struct.pack("<I", len(body)) + bytes(-self.offset % 4) + body
                 + b"\6")

    def event(self, provider, kind, payload):
        self.sequence += 1
        described = (struct.pack("<I", self.sequence) + text(provider)
                     + struct.pack("<I", kind) + text("") + bytes(16))
        for name, data in ((b"MetadataBlock", described),
                           (b"EventBlock", payload)):
            self.block(name, struct.pack("<HH16xB", 20, 1, 0xc3) + b"".join(
                map(number, [self.sequence, self.sequence - 1, 1, 0,
                             self.clock(), len(data)])) + data)

    def end(self):
        self.event("Microsoft-DotNETCore-EventPipe", 1, b"")
        self.block(b"SPBlock",
                   struct.pack("<QIQI", self.clock(), 1, 1, self.sequence))
        self.put(b"\1")

    def list(self, *methods):
        for each in methods:
            self.event(RUNDOWN, 144, each)
        self.event(RUNDOWN, 154, module())
        self.event(RUNDOWN, 156, assembly())


class Runtime:
    """The manners: "deaf" never answers, "future" has version 99, "refusing"
    starts no session, "garbled" sends no nettrace, and "ahead" has a wrong
    clock. "reusing" replaces its one method before it lists its code. "late"
    does so too, but holds back the events of that until the file "send"
    exists. "idle" has no fault, and reports no code."""

    def __init__(self, manner):
        self.manner, self.sessions = manner, []
        self.is_replaced = threading.Event()
        self.replaces = manner in ("reusing", "late")
        self.code = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, 7)
        self.code.write(COUNT_DOWN)
        self.addr = ctypes.addressof(ctypes.c_char.from_buffer(self.code))

    def reply(self, peer, payload, status=0):
        peer.sendall(b"DOTNET_IPC_V1\0" + struct.pack(
            "<HBBH", 20 + len(payload), 255, status, 0) + payload)

    def start(self, peer):
        self.reply(peer, struct.pack("<Q", len(self.sessions)),
                   255 * (self.manner == "refusing"))
        if self.manner == "garbled":
            peer.sendall(bytes(range(256)))
        shift = 10**12 * (self.manner == "ahead")
        self.sessions.append(
            Trace(peer.sendall, lambda: time.monotonic_ns() + shift))

    def stop(self, session):
        is_list = session != PAUSES and session % 2 == LIST % 2
        if is_list and self.replaces:
            self.is_replaced.wait()
            self.sessions[session].list(method(self.addr, "second"))
        self.sessions[session].end()

    def serve(self, listener):
        while self.manner != "deaf":
            peer = listener.accept()[0]
            request = peer.recv(4096)
            try:
                if request[16:18] == b"\4\4":
                    version = "99.0" if self.manner == "future" else "10.0"
                    self.reply(peer, bytes(24 + 4 * 4) + struct.pack("<I", 5)
                               + text(version))
                elif request[16:18] == b"\2\1":
                    self.stop(request[20])
                elif request:
                    self.start(peer)
            except (OSError, IndexError):
                pass

    def work(self, name, until):
        ctypes.CDLL(None).prctl(PR_SET_NAME, name)
        count_down = ctypes.CFUNCTYPE(None, ctypes.c_int)(self.addr)
        while not until():
            count_down(10**6)
            time.sleep(0 if self.replaces else 0.01)

    def run(self):
        self.work(b"first", lambda: self.replaces and len(self.sessions) > LIST
                  and os.path.exists("go"))
        changes, events = self.sessions[CHANGES], []
        changes.write, send = events.append, changes.write
        changes.event(PROVIDER, 144, method(self.addr, "first"))
        changes.event(PROVIDER, 143, method(self.addr, "second"))
        changes.write = send
        if self.manner == "late":
            self.is_replaced.set()
            while not os.path.exists("send"):
                time.sleep(0.05)
        send(b"".join(events))
        self.is_replaced.set()
        print("replaced", flush=True)
        threading.Thread(target=self.work, args=[b"second", bool]).start()
        threading.Event().wait()


def map_file(name):
    with open(name, "a+b") as file:
        file.truncate(4096)
        return mmap.mmap(file.fileno(), 0,
                         prot=mmap.PROT_READ | mmap.PROT_EXEC)


if __name__ == "__main__":
    files = [map_file("libcoreclr.so"), map_file("System.Runtime.dll")]
    runtime = Runtime(sys.argv[1])
    server = socket.socket(socket.AF_UNIX)
    server.bind(f"dotnet-diagnostic-{os.getpid()}-1-socket")
    server.listen()
    threading.Thread(target=runtime.serve, args=[server], daemon=True).start()
    print("ready", flush=True)
    runtime.run()
