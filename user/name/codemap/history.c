// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/search.h"
#include "name/codemap/history.h"

struct life {
	u64 from;
	void *value;
};

void history_init(struct history *history, GDestroyNotify destroy)
{
	history->by_id = g_hash_table_new_full(NULL, NULL, NULL,
					       (GDestroyNotify)g_array_unref);
	history->values = g_ptr_array_new_with_free_func(destroy);
}

void history_exit(struct history *history)
{
	g_hash_table_unref(history->by_id);
	g_ptr_array_unref(history->values);
}

static size_t lives_begun(const GArray *lives, u64 time)
{
	return COUNT_UP_TO(lives->len, i,
			   g_array_index(lives, struct life, i).from, time);
}

/* Takes @value over. */
void history_add(struct history *history, u32 id, u64 from, void *value)
{
	GArray *lives =
		g_hash_table_lookup(history->by_id, GUINT_TO_POINTER(id));
	struct life life = { from, value };

	if (!lives) {
		lives = g_array_new(FALSE, FALSE, sizeof(life));
		g_hash_table_insert(history->by_id, GUINT_TO_POINTER(id),
				    lives);
	}
	g_array_insert_val(lives, lives_begun(lives, from), life);
	g_ptr_array_add(history->values, value);
}

/*
 * Returns the value that held @id at @time, or NULL if @id never had one. A time before the first
 * value gives the first value.
 */
void *history_at(const struct history *history, u32 id, u64 time)
{
	GArray *lives =
		g_hash_table_lookup(history->by_id, GUINT_TO_POINTER(id));

	if (!lives)
		return NULL;
	return g_array_index(lives, struct life,
			     MAX(lives_begun(lives, time), 1) - 1)
		.value;
}

/* Returns the time at which history_at() next gives another value for @id, or TIME_NEVER. */
u64 history_next_change(const struct history *history, u32 id, u64 time)
{
	GArray *lives =
		g_hash_table_lookup(history->by_id, GUINT_TO_POINTER(id));
	size_t next = lives ? MAX(lives_begun(lives, time), 1) : 0;

	return lives && next < lives->len ?
		       g_array_index(lives, struct life, next).from :
		       TIME_NEVER;
}
