// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/search.h"
#include "series/live-code.h"

/* How long a span can be seen: until it ends, or later ones have hidden all of it. */
struct life {
	u64 until;
	u32 pieces;
};

/* Some addresses at which a span is the latest. */
struct piece {
	u64 start;
	u64 end;
	struct life *life;
};

static void add_window(struct standing *standing, const struct space *space,
		       u64 from, u64 until)
{
	struct window window = { from, until };

	g_array_append_val(g_hash_table_lookup(standing->windows, space),
			   window);
}

static void add_with_ancestors(struct standing *standing, struct space *space)
{
	for (; space && !live_code_has(standing, space);
	     space = space->parent) {
		g_hash_table_insert(standing->windows, space,
				    g_array_new(FALSE, FALSE,
						sizeof(struct window)));
		g_hash_table_add(standing->pids, GUINT_TO_POINTER(space->pid));
	}
}

void live_code_init(struct standing *standing, struct codemap *map,
		    GHashTable *living, u64 time)
{
	const GPtrArray *spaces = map->spaces.values;
	GHashTableIter iter;
	void *key;

	*standing = (struct standing){
		time,
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_array_unref),
		g_hash_table_new(NULL, NULL)
	};
	g_hash_table_iter_init(&iter, living);
	while (g_hash_table_iter_next(&iter, &key, NULL))
		add_with_ancestors(standing,
				   codemap_space(map, GPOINTER_TO_UINT(key),
						 time));

	/* They were added in order of birth, and so are their windows. */
	for (guint i = 0; i < spaces->len; i++) {
		const struct space *space = spaces->pdata[i];

		if (space->parent && live_code_has(standing, space))
			add_window(standing, space->parent, space->born,
				   space->born + space->doubt + 1);
	}
	g_hash_table_iter_init(&iter, standing->windows);
	while (g_hash_table_iter_next(&iter, &key, NULL))
		add_window(standing, key, time, TIME_NEVER);
}

void live_code_exit(struct standing *standing)
{
	g_hash_table_unref(standing->pids);
	g_hash_table_unref(standing->windows);
}

/* Those that overlap are equal. */
static int compare_pieces(const void *left, const void *right, void *unused)
{
	const struct piece *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static void add_piece(GTree *pieces, u64 start, u64 end, struct life *life)
{
	struct piece *piece;

	if (start >= end)
		return;
	piece = g_memdup2(&(struct piece){ start, end, life }, sizeof(*piece));
	g_tree_insert(pieces, piece, piece);
	life->pieces++;
}

static void lay_over(GTree *pieces, const struct span *span, struct life *life)
{
	struct piece new = { span->start, span->end }, *found;

	life->until = new.start < new.end ? span->until : 0;
	while (new.start < new.end && (found = g_tree_lookup(pieces, &new))) {
		struct piece old = *found;

		g_tree_remove(pieces, &old);
		add_piece(pieces, old.start, new.start, old.life);
		add_piece(pieces, new.end, old.end, old.life);
		if (!--old.life->pieces)
			old.life->until = MIN(old.life->until, span->from);
	}
	add_piece(pieces, new.start, new.end, life);
}

static bool is_seen(const GArray *all, u64 from, u64 until)
{
	const struct window *windows = (const void *)all->data;
	size_t begun = from < until ? COUNT_UP_TO(all->len, i, windows[i].from,
						  until - 1) :
				      0;

	return begun && windows[begun - 1].until > from;
}

GPtrArray *live_code_spans(const struct standing *standing,
			   const struct space *space, struct spans *spans)
{
	const GArray *windows = g_hash_table_lookup(standing->windows, space);
	g_autoptr(GTree) pieces =
		g_tree_new_full(compare_pieces, NULL, NULL, g_free);
	struct life *lives = g_new0(struct life, spans->all->len);
	GPtrArray *seen = g_ptr_array_new();

	spans_sort(spans);
	for (guint i = 0; i < spans->all->len; i++)
		lay_over(pieces, spans->all->pdata[i], &lives[i]);
	for (guint i = 0; i < spans->all->len; i++) {
		struct span *span = spans->all->pdata[i];

		if (is_seen(windows, span->from, lives[i].until))
			g_ptr_array_add(seen, span);
	}
	g_free(lives);
	return seen;
}
