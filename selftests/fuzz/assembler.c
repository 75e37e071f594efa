// SPDX-License-Identifier: GPL-2.0-only
/* The preloaded library must find the same records, however a jitdump is cut into writes. */

#include <stdlib.h>

#include "lib/harness.h"
#include "preload/assembler.h"
#include "protocol/notes.h"

static void add_record(GChecksum *sum, const struct assembled *record)
{
	const struct code *code = &record->code;
	size_t size = record->type == JITDUMP_LOAD ? notes_size(code) : 0;
	u8 *notes;

	g_checksum_update(sum, (const u8 *)&record->time, sizeof(record->time));
	if (record->type != JITDUMP_LOAD)
		return;
	notes = g_malloc0(size + 1);
	notes_write(code, notes);
	g_checksum_update(sum, notes, (gssize)size);
	g_checksum_update(sum, (const u8 *)code->name, code->name_size);
	g_checksum_update(sum, code->bytes, code->bytes ? code->size : 0);
	free((void *)code->lines);
	g_free(notes);
}

static char *assemble(const u8 *data, size_t size, size_t piece)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
	enum jitdump_status status = JITDUMP_WHOLE;
	struct assembler assembler = { 0 };
	struct assembled record;

	for (size_t at = 0; at < size && status != JITDUMP_BROKEN;
	     at += piece) {
		if (!assembler_add(&assembler, data + at,
				   MIN(piece, size - at)))
			break;
		while ((status = assembler_next(&assembler, &record)) ==
		       JITDUMP_WHOLE)
			add_record(sum, &record);
	}
	assembler_reset(&assembler);
	return g_strdup(g_checksum_get_string(sum));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree char *at_once = assemble(data, size, size);
	g_autofree char *in_pieces = assemble(data, size, 1 + size % 97);

	if (strcmp(at_once, in_pieces) != 0)
		abort();
	return 0;
}
