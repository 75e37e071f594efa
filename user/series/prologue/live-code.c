// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/range-map.h"
#include "base/search.h"
#include "series/prologue/live-code.h"

/* A span is visible until it ends, or until later spans have covered all its pieces. */
struct life {
	u64 until;
	u32 pieces;
};

/* A range of a span's addresses that no later span has covered. */
struct piece {
	u64 start;
	u64 end;
	struct life *life;
	const u64 *now; /* when the span that is being added begins */
};

static void add_window(struct live_code *live, const struct space *space,
		       u64 from, u64 until)
{
	struct window window = { from, until };

	g_array_append_val(g_hash_table_lookup(live->windows, space), window);
}

static void add_with_ancestors(struct live_code *live, struct space *space)
{
	for (; space && !live_code_has(live, space); space = space->parent) {
		g_hash_table_insert(live->windows, space,
				    g_array_new(FALSE, FALSE,
						sizeof(struct window)));
		g_hash_table_add(live->pids, GUINT_TO_POINTER(space->pid));
	}
}

void live_code_init(struct live_code *live, struct codemap *map,
		    GHashTable *living, u64 time)
{
	const GPtrArray *spaces = map->spaces.values;
	GHashTableIter iter;
	void *key;

	*live = (struct live_code){
		time,
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_array_unref),
		g_hash_table_new(NULL, NULL)
	};
	g_hash_table_iter_init(&iter, living);
	while (g_hash_table_iter_next(&iter, &key, NULL))
		add_with_ancestors(live,
				   codemap_space(map, GPOINTER_TO_UINT(key),
						 time));

	/* The spaces are in order of birth, so the windows come out sorted. */
	for (guint i = 0; i < spaces->len; i++) {
		const struct space *space = spaces->pdata[i];

		if (space->parent && live_code_has(live, space))
			add_window(live, space->parent, space->born,
				   space->born + space->doubt + 1);
	}
	g_hash_table_iter_init(&iter, live->windows);
	while (g_hash_table_iter_next(&iter, &key, NULL))
		add_window(live, key, time, TIME_NEVER);
}

void live_code_exit(struct live_code *live)
{
	g_hash_table_unref(live->pids);
	g_hash_table_unref(live->windows);
}

static void acquire_piece(void *entry)
{
	((struct piece *)entry)->life->pieces++;
}

static void release_piece(void *entry)
{
	const struct piece *piece = entry;

	if (!--piece->life->pieces)
		piece->life->until = MIN(piece->life->until, *piece->now);
}

static const struct range_ops piece_ops = { sizeof(struct piece), acquire_piece,
					    release_piece };

/* Returns a life for each of the sorted @spans. Free the array with g_free(). */
static struct life *find_lives(const GPtrArray *spans)
{
	struct life *lives = g_new0(struct life, spans->len);
	struct range_map pieces;
	u64 now;

	range_map_init(&pieces, &piece_ops);
	for (guint i = 0; i < spans->len; i++) {
		const struct span *span = spans->pdata[i];

		if (span->start >= span->end)
			continue;
		now = span->from;
		lives[i] = (struct life){ span->until, 1 };
		range_map_insert(&pieces,
				 &(struct piece){ span->start, span->end,
						  &lives[i], &now });
	}
	now = TIME_NEVER;
	range_map_clear(&pieces);
	return lives;
}

/* Whether one of the windows overlaps the time from @from to @until. */
static bool is_seen(const GArray *all, u64 from, u64 until)
{
	const struct window *windows = (const void *)all->data;
	size_t begun = from < until ? COUNT_UP_TO(all->len, i, windows[i].from,
						  until - 1) :
				      0;

	return begun && windows[begun - 1].until > from;
}

GPtrArray *live_code_spans(const struct live_code *live,
			   const struct space *space, struct spans *spans)
{
	const GArray *windows = g_hash_table_lookup(live->windows, space);
	GPtrArray *seen = g_ptr_array_new();
	struct life *lives;

	spans_sort(spans);
	lives = find_lives(spans->all);
	for (guint i = 0; i < spans->all->len; i++) {
		struct span *span = spans->all->pdata[i];

		if (is_seen(windows, span->from, lives[i].until))
			g_ptr_array_add(seen, span);
	}
	g_free(lives);
	return seen;
}
