// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/dotnet/helper/events.h"
#include "runtime/dotnet/helper/pauses.h"
#include "unit.h"

/* The runtime's numbers */
enum {
	START = 1,
	END,
	RESTARTED,
	RESTARTING = 7,
	SUSPENDED,
	SUSPENDING
};

static void keep(void *kept, struct runtime_event_record *head,
		 struct runtime_texts texts)
{
	g_array_append_val(kept, *head);
}

/* The first thread loses its core while it restarts the program, and the second collects meanwhile. */
UNIT_TEST(a_dotnet_pause_ends_when_the_restart_begins)
{
	static const struct {
		u64 time, thread;
		u32 id;
		/* A collection's number, or 1 for a suspension that is for a collection */
		u32 payload[4];
	} events[] = {
		{ 100, 1, SUSPENDING, { 1 } }, { 110, 1, SUSPENDED },
		{ 111, 1, START, { 5 } },      { 198, 1, END, { 5 } },
		{ 200, 1, RESTARTING },	       { 330, 1, RESTARTED },
		{ 300, 2, SUSPENDING, { 1 } }, { 310, 2, SUSPENDED },
		{ 311, 2, START, { 6 } },      { 348, 2, END, { 6 } },
		{ 350, 2, RESTARTING },	       { 352, 2, RESTARTED },
	};
	g_autoptr(GArray) kept =
		g_array_new(FALSE, FALSE, sizeof(struct runtime_event_record));
	const struct runtime_event_record *found;
	struct dotnet_pauses pauses;

	dotnet_pauses_init(&pauses, keep, kept);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		dotnet_pauses_ops.event(
			&pauses, &(struct nettrace_event){
					 RUNTIME_PROVIDER,
					 events[i].id,
					 1,
					 events[i].time,
					 events[i].thread,
					 { (const u8 *)events[i].payload,
					   sizeof(events[i].payload) } });
	dotnet_pauses_advance(&pauses, 1000);
	dotnet_pauses_exit(&pauses);

	/* Each pause comes before its collection. */
	found = (const void *)kept->data;
	ck_assert_uint_eq(kept->len, 4);
	ck_assert_uint_eq(found[0].duration, 100);
	ck_assert_uint_eq(found[1].numbers.collection.paused, 100);
	ck_assert_uint_eq(found[2].duration, 50);
	ck_assert_uint_eq(found[3].id, 6);
}
