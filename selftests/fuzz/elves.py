# SPDX-License-Identifier: GPL-2.0-only
"""Small ELF files, with each of the tables that name and unwind their code."""

import subprocess

# Its entry point begins as musl's does.
PROGRAM = r"""
asm(".globl _start; _start: xor %rbp, %rbp; mov %rsp, %rdi; call outer; hlt");
static inline int inner(int x) { return x * x; }
int outer(int x, int (*f)(void *)) {
    switch (x) {
    case 0: return f(__builtin_alloca(f(0))) + 1;
    case 1: return f(0) + 2;
    case 2: __builtin_trap();
    case 3: return f(f) - 4;
    case 4: return inner(f(0));
    }
    return 0;
}
"""

# One function of 64 bytes, with an inlined call, in the tables of Go 1.20.
GO = r"""
    .text
    .globl _start
_start: .skip 64, 0x90
    .section .rodata
table: .long 0xfffffff1
    .byte 0, 0, 1, 8
    .quad 1, 1, 0, names - table, units - table, files - table
    .quad values - table, functions - table
names: .asciz "main.f", "main.g"
units: .long 0
files: .asciz "a.go"
values: .byte 0, 2, 4, 16, 60, 0, 2, 64, 0, 0, 8, 2, 56, 0
functions: .long 0, 12, 64
    .long 0, 0, 0, 0, 1, 6, 6, 3, 0, 1
    .byte 0, 0, 0, 4
    .long 0, 0, 9, -1, -1, -1, 0
calls: .long 0, 7, 4, 1
    .section .noptrdata, "aw"
    .quad table, names, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
    .quad functions, calls - functions, 0, 0, 0, 0, 0, 0, 0, _start
    .skip 17 * 8
    .quad calls
"""

BUILD = """
    link="-nostdlib -Wl,-z,noseparate-code,-z,max-page-size=16,-z,noexecstack"
    gcc $link -static -xassembler go.s -s -o go
    gcc $link -static -O2 -fno-asynchronous-unwind-tables program.c -s -o musl
    gcc $link -shared -fPIC -Wl,-Bsymbolic -O2 program.c -o plain
    gcc $link -static -O2 -g program.c -o zstd
    objcopy --compress-debug-sections=zstd zstd
    objcopy --only-keep-debug plain symbols
    xz -f symbols
    objcopy -S --add-section .gnu_debugdata=symbols.xz plain mini
    objcopy -O binary -j .text musl code
"""


def build(directory):
    """Returns the files, and some machine code."""
    directory.mkdir(exist_ok=True)
    (directory / "program.c").write_text(PROGRAM)
    (directory / "go.s").write_text(GO)
    subprocess.run(["sh", "-ec", BUILD], cwd=directory, check=True)
    plain = (directory / "plain").read_bytes()
    without_sections = (plain[:40] + bytes(8) + plain[48:60] + bytes(4)
                        + plain[64:])
    return ([without_sections, *((directory / name).read_bytes()
                                 for name in ("go", "musl", "zstd", "mini"))],
            (directory / "code").read_bytes())
