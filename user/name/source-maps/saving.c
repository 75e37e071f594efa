// SPDX-License-Identifier: GPL-2.0-only

#include "name/source-maps/answers.h"
#include "name/source-maps/originals.h"
#include "name/source-maps/saving.h"

GPtrArray *source_maps_save(struct source_maps *all, const bool *stays)
{
	GPtrArray *records = g_ptr_array_new_with_free_func(g_free);

	if (!all || !all->owners)
		return records;
	all->saves_answers = true;
	for (guint i = 0;
	     g_hash_table_size(all->maps) && i < all->codemap->codes->len;
	     i++) {
		struct jit_code *jit = all->codemap->codes->pdata[i];

		if (jit->has_named || (jit->frame && (!stays || stays[i])))
			original_rehearse(jit, jit->has_named);
	}
	source_maps_save_scripts(all, records);
	answers_save(all, records);
	return records;
}
