/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_KERNEL_SYMBOLS_H
#define JITPROF_SYMBOLS_KERNEL_SYMBOLS_H

#include "journal/writer.h"

/*
 * Keeps the kernel's functions that samples hit. The kernel takes as long to list them as
 * all else in a short recording, so a thread reads that list while the hits wait.
 */
struct kernel_symbols;

struct kernel_symbols *kernel_symbols_of_this_kernel(void);
/* Takes over @kallsyms, the path of a list. @text_start is where _text was, or 0. */
struct kernel_symbols *kernel_symbols_of_another(char *kallsyms,
						 u64 text_start);
void kernel_symbols_destroy(struct kernel_symbols *symbols);

bool kernel_symbols_are_read(struct kernel_symbols *symbols);
/* For a new journal. Takes over @symbols, which are read and this kernel's. */
struct kernel_symbols *kernel_symbols_renew(struct kernel_symbols *symbols);

void kernel_symbols_hit(struct kernel_symbols *symbols, u64 addr, u64 time);
/* Journals what has been hit, if the list has been read or if @wait. */
void kernel_symbols_write(struct kernel_symbols *symbols,
			  struct journal_writer *journal, bool wait);
/*
 * Modules and BPF programs come and go, and take each other's addresses. After the last
 * sample, this takes back the names that the kernel no longer has for an address.
 */
void kernel_symbols_take_back(struct kernel_symbols *symbols,
			      struct journal_writer *journal);

#endif /* JITPROF_SYMBOLS_KERNEL_SYMBOLS_H */
