// SPDX-License-Identifier: GPL-2.0-only

#include "capture/order/backlog.h"
#include "journal/record.h"
#include "unit.h"

#define ROOM (4 << 20)
#define COPY 8192

struct seen {
	u32 samples;
	u32 others;
	u32 last_size;
	GString *sizes; /* each size of a copy, when it first comes */
};

static void add_sample(struct backlog *backlog, u32 number, u32 size)
{
	u64 words[COPY / 4] = { 0 };
	struct jitprof_sample_record *sample = (void *)words;
	struct jitprof_stack *stack;

	sample->record.type = JITPROF_RECORD_SAMPLE;
	sample->tid = number;
	sample->flags = JITPROF_SAMPLE_STACK;
	sample->nr_user = 3;
	stack = (struct jitprof_stack *)sample_stack(sample);
	stack->size = size;
	stack->regs[JITPROF_STACK_REGS - 1] = number;
	for (u32 i = 0; i < size; i++)
		stack->data[i] = i % 251;
	sample->record.size = stack->data + size - (u8 *)sample;
	backlog_add(backlog, &sample->record);
}

static void check_record(void *context, struct jitprof_record *record)
{
	const struct jitprof_sample_record *sample = (const void *)record;
	const struct jitprof_stack *stack;
	struct seen *seen = context;

	if (record->type != JITPROF_RECORD_SAMPLE) {
		seen->others++;
		return;
	}
	stack = sample_stack(sample);
	g_assert(sample->tid == seen->samples);
	g_assert(stack->regs[JITPROF_STACK_REGS - 1] == seen->samples);
	g_assert(stack->data + stack->size == (u8 *)record + record->size);
	g_assert(!stack->size ||
		 stack->data[stack->size - 1] == (stack->size - 1) % 251);
	if (!seen->samples++ || stack->size != seen->last_size)
		g_string_append_printf(
			seen->sizes, "%u%s ", stack->size,
			sample->flags & JOURNAL_SAMPLE_SHORTENED ? "!" : "");
	seen->last_size = stack->size;
}

UNIT_TEST(a_backlog_shortens_copies_then_drops_them_and_keeps_every_sample)
{
	g_autoptr(GString) sizes = g_string_new(NULL);
	struct seen seen = { .sizes = sizes };
	struct backlog backlog;
	u32 count = 0;

	backlog_init(&backlog, ROOM);
	while (backlog.used < ROOM)
		add_sample(&backlog, count++, COPY);
	add_sample(&backlog, count++, BACKLOG_SHORT_COPY / 2);
	while (!backlog_is_full(&backlog))
		add_sample(&backlog, count++, COPY);
	backlog_add(&backlog, &(struct jitprof_record){ JOURNAL_COPIED, 16 });
	backlog_for_each(&backlog, check_record, &seen);
	backlog_clear(&backlog);
	ck_assert(backlog_is_empty(&backlog));

	add_sample(&backlog, count++, COPY);
	backlog_for_each(&backlog, check_record, &seen);
	ck_assert_str_eq(sizes->str, "8192 512 1024! 0! 8192 ");
	ck_assert_uint_eq(seen.samples, count);
	ck_assert_uint_eq(seen.others, 1);
	backlog_exit(&backlog);
}
