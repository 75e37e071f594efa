// SPDX-License-Identifier: GPL-2.0-only

#include "name/quality/quality.h"

static guint hash_cause(const void *key)
{
	const struct cause *cause = key;

	return g_direct_hash(cause->module) + cause->flaw;
}

static gboolean same_cause(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;

	return a->flaw == b->flaw && a->module == b->module &&
	       a->runtime == b->runtime && a->announced == b->announced &&
	       a->is_32_bit == b->is_32_bit;
}

static GHashTable *create_causes(void)
{
	return g_hash_table_new_full(hash_cause, same_cause, g_free, NULL);
}

static void clear_refusal(void *data)
{
	struct refusal *refusal = data;

	g_free(refusal->event);
	g_free(refusal->reason);
}

void quality_init(struct quality *quality)
{
	*quality = (struct quality){
		.unmapped_scripts = g_ptr_array_new(),
		.remarks = g_ptr_array_new_with_free_func(g_free),
		.gaps = g_ptr_array_new(),
		.refusals = g_array_new(FALSE, FALSE, sizeof(struct refusal)),
		.deadlocks = g_ptr_array_new_with_free_func(g_free),
		.unnamed.causes = create_causes(),
		.cut.causes = create_causes(),
		.contested.causes = create_causes(),
		.unannounced.causes = create_causes(),
		.scriptless.causes = create_causes(),
		.approximate.causes = create_causes(),
	};
	g_array_set_clear_func(quality->refusals, clear_refusal);
}

void quality_exit(struct quality *quality)
{
	g_ptr_array_unref(quality->unmapped_scripts);
	g_ptr_array_unref(quality->remarks);
	g_ptr_array_unref(quality->gaps);
	g_array_unref(quality->refusals);
	g_ptr_array_unref(quality->deadlocks);
	g_hash_table_unref(quality->unnamed.causes);
	g_hash_table_unref(quality->cut.causes);
	g_hash_table_unref(quality->contested.causes);
	g_hash_table_unref(quality->unannounced.causes);
	g_hash_table_unref(quality->scriptless.causes);
	g_hash_table_unref(quality->approximate.causes);
}

void tally_add(struct tally *tally, struct cause cause)
{
	struct cause *known = g_hash_table_lookup(tally->causes, &cause);

	if (known) {
		known->count += cause.count;
		known->leaves += cause.leaves;
	} else {
		g_hash_table_add(tally->causes,
				 g_memdup2(&cause, sizeof(cause)));
	}
	tally->total += cause.count;
	tally->leaves += cause.leaves;
}

struct cause tally_main_cause(const struct tally *tally, bool by_leaves)
{
	struct cause top = { 0 }, *cause;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, tally->causes);
	while (g_hash_table_iter_next(&iter, (void **)&cause, NULL)) {
		if (by_leaves ? cause->leaves > top.leaves :
				cause->count > top.count)
			top = *cause;
	}
	return top;
}

struct cause tally_main_cause_of(const struct tally *tally, enum flaw flaw)
{
	struct cause top = { 0 }, *cause;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, tally->causes);
	while (g_hash_table_iter_next(&iter, (void **)&cause, NULL)) {
		if (cause->flaw == flaw && cause->count > top.count)
			top = *cause;
	}
	return top;
}
