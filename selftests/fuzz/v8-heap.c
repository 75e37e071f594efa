// SPDX-License-Identifier: GPL-2.0-only
/*
 * The reader of V8's heap. Random bytes would never make an object, so the input flips bits in a
 * small sound heap.
 */

#include "../unit/v8-builder.h"
#include "journal/record.h"
#include "journal/sighting.h"
#include "journal/table.h"
#include "lib/harness.h"
#include "process/timens.h"

/* Whatever the heap holds, each record must be one that naming accepts. */
static void check_sightings(GBytes *journal)
{
	struct cursor rest = { g_bytes_get_data(journal, NULL),
			       g_bytes_get_size(journal) };
	const struct jitprof_record *record;
	struct code code;

	cursor_take(&rest, sizeof(struct journal_header));
	while ((record = record_take(&rest))) {
		g_assert(record_is_sound(record));
		if (record->type == JOURNAL_SCRIPT)
			continue;
		g_assert(sighting_read((const void *)record, &code));
		g_assert(code.tree || g_str_has_prefix(code.name, "RegExp:"));
		free((void *)code.lines);
		free((void *)code.tree);
	}
}

/* Returns how many of the addresses were named. */
static u32 ask_all(const struct built_heap *heap)
{
	g_autoptr(GBytes) journal = NULL;
	struct built_process built;
	u32 named = 0;

	built_process_init(&built, heap);
	v8_counters_of_root(&built.process.heap, heap->clues.closures[1]);
	for (u32 i = 0; i < ARRAY_SIZE(heap->addresses); i++) {
		struct v8_question question = {
			kernel_time_ns(), heap->addresses[i],
			i == ARRAY_SIZE(heap->addresses) - 1,
			.clues = heap->clues
		};

		named += !!v8_isolate_ask(built.isolate, &question);
	}

	journal = built_process_exit(&built);
	check_sightings(journal);
	return named;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct built_heap heap = *built_heap();
	static bool was_checked;

	g_assert(was_checked || ask_all(&heap) == ARRAY_SIZE(heap.addresses));
	was_checked = true;

	/* Each three bytes are an offset, and the bits to flip there. */
	for (size_t i = 0; i + 3 <= size; i += 3)
		((u8 *)&heap)[(data[i] | data[i + 1] << 8) % heap.size] ^=
			data[i + 2];
	ask_all(&heap);
	return 0;
}
