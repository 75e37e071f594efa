/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_MINI_DEBUG_H
#define JITPROF_SYMBOLS_MINI_DEBUG_H

#include "symbols/elf-file.h"

/*
 * Unpacks MiniDebugInfo, which Fedora and RHEL put into every stripped file: the section .gnu_debugdata
 * holds an ELF file, compressed with xz, whose symbols are the functions that are not exported.
 */
struct mini_debug {
	Elf *elf; /* NULL if there is none, or it is damaged or has over 128 MiB */
	char *bytes;
};

struct mini_debug mini_debug_open(Elf *outer);
void mini_debug_close(struct mini_debug *mini);

#endif
