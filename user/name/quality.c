// SPDX-License-Identifier: GPL-2.0-only

#include "name/quality.h"

static guint hash_cause(const void *key)
{
	const struct cause *cause = key;

	return g_direct_hash(cause->module) + cause->flaw;
}

static gboolean same_cause(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;

	return a->flaw == b->flaw && a->module == b->module;
}

static GHashTable *create_causes(void)
{
	return g_hash_table_new_full(hash_cause, same_cause, g_free, NULL);
}

void quality_init(struct quality *quality)
{
	*quality = (struct quality){
		.remarks = g_ptr_array_new_with_free_func(g_free),
		.unnamed.causes = create_causes(),
		.cut.causes = create_causes(),
	};
}

void quality_exit(struct quality *quality)
{
	g_ptr_array_unref(quality->remarks);
	g_hash_table_unref(quality->unnamed.causes);
	g_hash_table_unref(quality->cut.causes);
}

void tally_add(struct tally *tally, enum flaw flaw, const char *module,
	       u64 count)
{
	struct cause key = { flaw, module, 0 };
	struct cause *cause = g_hash_table_lookup(tally->causes, &key);

	if (!cause) {
		cause = g_memdup2(&key, sizeof(key));
		g_hash_table_add(tally->causes, cause);
	}
	cause->count += count;
	tally->total += count;
}

struct cause tally_main_cause(const struct tally *tally)
{
	struct cause top = { 0 }, *cause;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, tally->causes);
	while (g_hash_table_iter_next(&iter, (void **)&cause, NULL)) {
		if (cause->count > top.count)
			top = *cause;
	}
	return top;
}
