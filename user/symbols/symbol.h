/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_SYMBOL_H
#define JITPROF_SYMBOLS_SYMBOL_H

#include "journal/record.h"
#include "journal/writer.h"
#include "symbols/symtab.h"

/* Writes @symbol to the journal, unless @symbol is NULL or has already been written. */
static inline void symbol_write(struct symbol *symbol, u32 image, u64 time,
				struct journal_writer *journal)
{
	struct journal_symbol head = { RECORD_HEAD(head, JOURNAL_SYMBOL, time),
				       image };

	if (!symbol || symbol->is_written)
		return;
	symbol->is_written = true;
	head.start = symbol->start;
	head.size = symbol->size;
	journal_append_text(journal, &head, sizeof(head), symbol->name);
}

#endif /* JITPROF_SYMBOLS_SYMBOL_H */
