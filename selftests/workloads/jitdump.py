# SPDX-License-Identifier: GPL-2.0-only
"""Builds jitdump files from the format's description, faults included."""

import struct
from dataclasses import dataclass

LOAD, MOVE, DEBUG, CLOSE, UNWIND = range(5)
V8 = 0xDEADBEEF


@dataclass
class Format:
    order: str = "<"
    pid: int = 7

    def pack(self, fields, *values):
        return struct.pack(self.order + fields, *values)

    def header(self, version=1, size=40, machine=62, padding=0, time=0,
               flags=0):
        return self.pack("IIIIIIQQ", 0x4A695444, version, size, machine,
                         padding, self.pid, time, flags)

    def record(self, kind, time, body=b""):
        return self.pack("IIQ", kind, 16 + len(body), time) + body

    def load(self, time, addr, name, index, code=b"\xc3" * 16, tid=1,
             pid=None, size=None, vma=None):
        return self.record(LOAD, time, self.pack(
            "IIQQQQ", pid or self.pid, tid, addr if vma is None else vma, addr,
            len(code) if size is None else size, index) + name + b"\0" + code)

    def move(self, time, old, new, index, size=16, pid=None):
        return self.record(MOVE, time, self.pack(
            "IIQQQQQ", pid or self.pid, 1, new, old, new, size, index))

    def debug(self, time, addr, entries, count=None):
        """An entry is an offset, a line and a file."""
        return self.record(DEBUG, time, self.pack(
            "QQ", addr, len(entries) if count is None else count) + b"".join(
                self.pack("QII", addr + offset, line, 0) + file + b"\0"
                for offset, line, file in entries))

    def unwind(self, time, data=b""):
        return self.record(UNWIND, time,
                           self.pack("QQQ", len(data), 0, 0) + data)

    def eh_frame(self, code_size):
        """The lengths and the range are all that is real."""
        return self.pack("I8xIIiI", 8, 12, 16, -code_size, code_size)

    def split(self, data):
        """Returns (type, time, body) of each record. A torn file fails."""
        assert data[:12] == self.header()[:12]
        offset, records = 40, []
        while offset < len(data):
            kind, size, time = struct.unpack_from(self.order + "IIQ", data,
                                                  offset)
            assert 16 <= size <= len(data) - offset
            records.append((kind, time, data[offset + 16:offset + size]))
            offset += size
        return records
