/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_FORMAT_H
#define JITPROF_FORMAT_JITDUMP_FORMAT_H

#include <elf.h>

#include "base/types.h"

/*
 * perf's jitdump format. Nothing in a file is aligned. Integers are in the
 * writer's byte order, and of the same widths whatever its word size.
 */

#define JITDUMP_MAGIC 0x4A695444
#define JITDUMP_MAGIC_SWAPPED 0x4454694A
#define JITDUMP_VERSION 1
/* Times are a CPU counter's, not CLOCK_MONOTONIC's. */
#define JITDUMP_FLAG_CPU_COUNTER 1
/* What V8, alone, leaves in the header's padding; see quirks.h. */
#define JITDUMP_PADDING_DEADBEEF 0xDEADBEEF

#if defined(__x86_64__)
#define JITDUMP_MACHINE EM_X86_64
#elif defined(__i386__)
#define JITDUMP_MACHINE EM_386
#elif defined(__aarch64__)
#define JITDUMP_MACHINE EM_AARCH64
#else
#error "no ELF machine is known for this processor"
#endif

struct jitdump_header {
	u32 magic;
	u32 version;
	u32 size;
	u32 machine;
	u32 padding;
	u32 pid;
	u64 time;
	u64 flags;
};

enum jitdump_type {
	JITDUMP_LOAD = 0,
	JITDUMP_MOVE = 1,
	JITDUMP_DEBUG = 2,
	JITDUMP_CLOSE = 3,
	JITDUMP_UNWIND = 4,
};

struct jitdump_prefix {
	u32 type;
	u32 size;
	u64 time;
};

/* Then the name and its NUL. The code is the record's last @code_size bytes. */
struct jitdump_load {
	u32 pid;
	u32 tid;
	u64 vma;
	u64 addr;
	u64 code_size;
	u64 index;
};

struct jitdump_move {
	u32 pid;
	u32 tid;
	u64 vma;
	u64 old_addr;
	u64 new_addr;
	u64 code_size;
	u64 index;
};

/* @count entries follow. A debug record belongs to the next load, as an unwind record does. */
struct jitdump_debug {
	u64 addr;
	u64 count;
};

/* Then the file's name and its NUL. */
struct jitdump_debug_entry {
	u64 addr;
	u32 line;
	u32 column;
};

/* Then @size bytes. */
struct jitdump_unwind {
	u64 size;
	u64 eh_frame_hdr_size;
	u64 mapped_size;
};

#endif /* JITPROF_FORMAT_JITDUMP_FORMAT_H */
