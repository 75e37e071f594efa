// SPDX-License-Identifier: GPL-2.0-only

#include <linux/jitprof.h>

#include "base/search.h"
#include "input/perf/deferred.h"

void deferred_chains_init(struct deferred_chains *all)
{
	all->by_cookie = g_hash_table_new(NULL, NULL);
	all->joined = g_byte_array_new();
}

void deferred_chains_exit(struct deferred_chains *all)
{
	g_byte_array_unref(all->joined);
	g_hash_table_unref(all->by_cookie);
}

void deferred_chains_add(struct deferred_chains *all, struct cursor body)
{
	const u8 *start = body.pos;
	u64 cookie_and_count[2];

	if (cursor_read(&body, cookie_and_count, sizeof(cookie_and_count)) &&
	    cookie_and_count[1] <= body.left / sizeof(u64))
		g_hash_table_insert(all->by_cookie,
				    hash_key(cookie_and_count[0]),
				    (void *)(start + sizeof(u64)));
}

/* The record is missing if the thread had not returned when it ended, or when the recording did. */
void deferred_chains_join(struct deferred_chains *all,
			  struct perf_fields *fields)
{
	struct cursor *chain = &fields->callchain;
	u64 mark_and_cookie[2], count, mark = PERF_CONTEXT_USER;
	const u8 *user;

	if (chain->left < sizeof(mark_and_cookie))
		return;
	memcpy(mark_and_cookie,
	       chain->pos + chain->left - sizeof(mark_and_cookie),
	       sizeof(mark_and_cookie));
	if (mark_and_cookie[0] != PERF_CONTEXT_DEFERRED)
		return;
	chain->left -= sizeof(mark_and_cookie);
	user = g_hash_table_lookup(all->by_cookie,
				   hash_key(mark_and_cookie[1]));
	fields->lacks_user_frames = !user;
	/* A copy of the stack has the user's frames, and leaves no room for them a second time. */
	if (!user || fields->regs.left)
		return;

	memcpy(&count, user, sizeof(count));
	g_byte_array_set_size(all->joined, 0);
	g_byte_array_append(all->joined, chain->pos, chain->left);
	g_byte_array_append(all->joined, (const u8 *)&mark, sizeof(mark));
	g_byte_array_append(all->joined, user + sizeof(count),
			    count * sizeof(u64));
	*chain = (struct cursor){ all->joined->data, all->joined->len };
}
