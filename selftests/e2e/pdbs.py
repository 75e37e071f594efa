# SPDX-License-Identifier: GPL-2.0-only
"""Writes small portable PDBs, and assemblies that embed them."""

import struct
import zlib


def portable_pdb(version=b"PDB v1.0"):
    """One method in /a.cs, with two points around a hidden one."""
    blobs = [b"", b"a.cs", b"/\0\1", bytes([0, 0, 0, 1, 10, 1, 2, 0, 0,
                                           3, 1, 0, 4, 0])]
    heap = b"".join(bytes([len(blob)]) + blob for blob in blobs)
    tables = struct.pack("<4xBBBBQQIIH6xHH", 2, 0, 0, 1, 3 << 0x30, 0, 1, 1,
                         6, 1, 10)
    streams = {b"#Pdb": bytes(32), b"#~": tables, b"#Blob": heap}
    head = struct.pack("<4sHHII12sHH", b"BSJB", 1, 1, 0, 12, version, 0, 3)
    offset = 80
    for name, data in streams.items():
        head += (struct.pack("<II", offset, len(data)) + name
                 + bytes(4 - len(name) % 4))
        offset += len(data)
    return head.ljust(80, b"\0") + b"".join(streams.values())


def assembly_with(pdb):
    """A PE file of one section, whose debug directory has only the PDB."""
    packed = b"MPDB" + struct.pack("<I", len(pdb)) + zlib.compress(pdb)[2:-4]
    head = (struct.pack("<60xI4sHH12xHH", 64, b"PE", 0x14c, 1, 152, 0)
            + struct.pack("<H142xII", 0x10b, 0x2000, 28)
            + struct.pack("<8xIIII16x", 0, 0x2000, 512, 320))
    return (head.ljust(320, b"\0")
            + struct.pack("<8xHHIIII", 0x100, 0x100, 17, len(packed), 0, 348)
            + packed)
