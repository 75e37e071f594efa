/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_NATIVE_H
#define JITPROF_NAME_FRAMES_NATIVE_H

#include "name/codemap/codemap.h"
#include "symbols/symtab.h"

/* The frames of code in files, from the symbols and the DWARF that the journal has. */
struct natives;

struct natives *natives_create(struct profile *profile);
void natives_destroy(struct natives *natives);

/* All of a journal's records come before any naming, and must outlive it. */
void natives_apply(struct natives *natives,
		   const struct jitprof_record *record);

/* Whether the journal has a symbol or the build id of @image. */
bool natives_were_read(const struct natives *natives, u32 image);

/* A function that stripping has left no name has "". May return NULL. */
const struct symbol *natives_symbol(struct natives *natives, u32 image,
				    u64 offset);
/* At @offset in the file of @mapping, where @symbol is or, if that is NULL, none. */
struct inlined natives_frame(struct natives *natives,
			     const struct journal_mmap *mapping, u64 offset,
			     const struct symbol *symbol);

#endif
