/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_KERNEL_SYMBOLS_H
#define JITPROF_SYMBOLS_KERNEL_SYMBOLS_H

#include "journal/writer.h"

/*
 * Writes the kernel functions that samples hit to the journal. Reading kallsyms takes as long
 * as everything else in a short recording, so a thread reads the list while the hit addresses
 * wait.
 */
struct kernel_symbols;

struct kernel_symbols *kernel_symbols_of_this_kernel(void);
/* Takes over @kallsyms, the path of a list. @text_start is where _text was, or 0. */
struct kernel_symbols *kernel_symbols_of_another(char *kallsyms,
						 u64 text_start);
void kernel_symbols_destroy(struct kernel_symbols *symbols);

bool kernel_symbols_are_read(struct kernel_symbols *symbols);
/*
 * Prepares for a new journal. Takes over @symbols, which must be fully read and of the running
 * kernel.
 */
struct kernel_symbols *kernel_symbols_renew(struct kernel_symbols *symbols);

void kernel_symbols_hit(struct kernel_symbols *symbols, u64 addr, u64 time);
/*
 * Writes the symbols that have been hit, if the list has been read. With @wait, waits for the
 * list.
 */
void kernel_symbols_write(struct kernel_symbols *symbols,
			  struct journal_writer *journal, bool wait);
/*
 * Modules and BPF programs come and go, and take each other's addresses. Call this function
 * after the last sample, to withdraw each name that the kernel no longer gives to its address.
 */
void kernel_symbols_withdraw_stale(struct kernel_symbols *symbols,
				   struct journal_writer *journal);

#endif /* JITPROF_SYMBOLS_KERNEL_SYMBOLS_H */
