/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_NATIVE_H
#define JITPROF_NAME_FRAMES_NATIVE_H

#include "name/codemap/codemap.h"
#include "symbols/symtab.h"

/*
 * Makes the profile's frames for code in ELF files, from the symbols and the DWARF data in the
 * journal, or else in debug files.
 */
struct natives;

struct natives *natives_create(struct profile *profile, u32 naming);
void natives_destroy(struct natives *natives);

/* Apply all of a journal's records before naming any address. They must outlive @natives. */
void natives_apply(struct natives *natives,
		   const struct jitprof_record *record);

/* Whether the journal has a symbol or the build id of @image. */
bool natives_were_read(const struct natives *natives, u32 image);

/* Returns the symbol at @offset, or NULL. A function whose name was stripped has the name "". */
const struct symbol *natives_symbol(struct natives *natives, u32 image,
				    u64 offset);
/* Returns the frame at @offset in the file of @mapping. @symbol is the symbol there, or NULL. */
struct inlined natives_frame(struct natives *natives,
			     const struct journal_mmap *mapping, u64 offset,
			     const struct symbol *symbol);

#endif
