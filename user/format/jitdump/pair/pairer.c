// SPDX-License-Identifier: MIT

#include "format/jitdump/pair/pairer.h"

void pairer_add(struct pairer *pairer, const struct jitdump_record *record,
		u64 writer, u64 id)
{
	if (record->prefix.type == JITDUMP_DEBUG) {
		debug_queue_add(&pairer->debugs, record);
	} else if (record->prefix.type == JITDUMP_UNWIND) {
		struct unwind_record unwind = unwind_record_read(*record);

		unwind.writer = writer;
		unwind.id = id;
		unwind_queue_add(&pairer->unwinds, &unwind);
	}
}

struct pairing pairer_take(struct pairer *pairer, const struct load_clues *load,
			   pairer_recall_fn *recall, void *context)
{
	const struct unwind_record *recalled;

	while ((recalled = unwind_queue_recall(&pairer->unwinds, load))) {
		if (recall)
			recall(recalled, context);
	}
	return (struct pairing){ debug_queue_take(&pairer->debugs, load),
				 unwind_queue_take(&pairer->unwinds, load) };
}

void pairer_clear(struct pairer *pairer)
{
	debug_queue_clear(&pairer->debugs);
	unwind_queue_clear(&pairer->unwinds);
}
