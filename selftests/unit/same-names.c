// SPDX-License-Identifier: GPL-2.0-only

#include "same-names.h"
#include "unit.h"

static void describe_frame(GString *text, const struct frame *frame)
{
	g_string_append_printf(text, " %s %s:%u %s:%u type %d tier %s%s\n",
			       frame->function->label, frame->function->file,
			       frame->line, frame->inlined_from.file ?: "",
			       frame->inlined_from.line, frame->type,
			       frame->tier,
			       frame->is_approximate ? " approximate" : "");
}

static void describe_loads(GString *text, const struct profile *profile)
{
	for (guint i = 0; i < profile->code_events->len; i++) {
		const struct code_event *event =
			&g_array_index(profile->code_events, struct code_event,
				       i);

		if (event->time < profile->start_time)
			continue;
		g_string_append_printf(text,
				       "%llu: %u bytes from %llx to %llx in %u",
				       event->time, event->code->size,
				       event->moved_from, event->addr,
				       event->thread->tid);
		describe_frame(text, event->frame);
	}
}

static char *describe(const struct recording *recording)
{
	const struct quality *quality = &recording->quality;
	GString *text = g_string_new(NULL);

	profile_for_each_sample(recording->profile, sample) {
		const struct stack *stack = sample->trace->stack;

		g_string_append_printf(text, "%llu: %llu in %s%s", sample->time,
				       sample->weight,
				       sample->trace->thread->name,
				       stack->cut ? ", cut" : "");
		for (u32 i = 0; i < stack->depth; i++)
			describe_frame(text, stack->frames[i]);
	}
	describe_loads(text, recording->profile);
	g_string_append_printf(
		text,
		"%llu unnamed, with announcements of kind %d; %llu contested, %llu early, %llu from maps\n",
		quality->unnamed.total,
		tally_main_cause(&quality->unnamed, false).announced,
		quality->contested.total, quality->early_samples,
		quality->listed_samples);
	return g_string_free(text, FALSE);
}

void check_same_names(const struct recording *one,
		      const struct recording *other)
{
	g_autofree char *a = describe(one), *b = describe(other);
	g_auto(GStrv) lines = g_strsplit(a, "\n", 0);
	g_auto(GStrv) others = g_strsplit(b, "\n", 0);

	for (guint i = 0; lines[i] || others[i]; i++)
		ck_assert_pstr_eq(lines[i], others[i]);
}
