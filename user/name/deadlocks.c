// SPDX-License-Identifier: GPL-2.0-only

#include "name/deadlocks.h"
#include "base/text.h"
#include "name/samples/threads.h"

static void append_thread(GString *text, struct recording *recording, u32 tid,
			  u64 time)
{
	g_string_append_printf(text, "\"%s\" (tid %u)",
			       threads_name(&recording->threads, tid, time),
			       tid);
}

static char *describe(struct recording *recording,
		      const struct journal_deadlock *link)
{
	g_autofree char *class =
		*link->class ?
			runtime_with_agent()->agent.name_type(link->class) :
			NULL;
	g_autoptr(GString) text = g_string_new(NULL);

	append_thread(text, recording, link->tid, link->record.time);
	g_string_append_printf(text, " waits for %s%s at 0x%llx, held by ",
			       class ? "the " : "a monitor", class ?: "",
			       link->address);
	append_thread(text, recording, link->owner_tid, link->record.time);
	return text_clean(text->str, text->len);
}

void deadlocks_describe(struct recording *recording)
{
	GPtrArray *lines = recording->quality.deadlocks;
	const struct jitprof_record *record;

	journal_for_each_other(&recording->journal, record) {
		const struct journal_deadlock *link = (const void *)record;

		if (record->type != JOURNAL_DEADLOCK)
			continue;
		if (link->cycle_length)
			g_ptr_array_add(
				lines,
				g_strdup_printf(
					"%s %u has a DEADLOCK of %u thread%s:",
					runtime_with_agent()->name, link->pid,
					link->cycle_length,
					PLURAL(link->cycle_length)));
		g_ptr_array_add(lines, describe(recording, link));
	}
}
