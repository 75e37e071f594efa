// SPDX-License-Identifier: GPL-2.0-only

#include "input/jfr/unread.h"
#include "base/search.h"
#include "base/text.h"

#define TYPES_LISTED 3

struct unread_type {
	const char *name;
	u64 count;
	bool has_stacks;
};

GHashTable *jfr_unread_create(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void jfr_unread_add(GHashTable *unread, struct jfr_value event)
{
	struct unread_type *type =
		g_hash_table_lookup(unread, jfr_type_name(event));

	if (!type) {
		char *name = g_strdup(jfr_type_name(event));

		type = g_new(struct unread_type, 1);
		*type = (struct unread_type){
			name, 0, jfr_field(event, "stackTrace").type
		};
		g_hash_table_insert(unread, name, type);
	}
	type->count++;
}

/* A user is likeliest to miss the events that have stacks. */
static int most_missed_first(const void *left, const void *right)
{
	const struct unread_type *a = left, *b = right;

	if (a->has_stacks != b->has_stacks)
		return COMPARE(b->has_stacks, a->has_stacks);
	return a->count != b->count ? COMPARE(b->count, a->count) :
				      strcmp(a->name, b->name);
}

void jfr_unread_warn(GHashTable *unread, struct input *input)
{
	g_autoptr(GList) types =
		g_list_sort(g_hash_table_get_values(unread), most_missed_first);
	g_autoptr(GString) list = g_string_new(NULL);
	guint listed = 0, all = g_hash_table_size(unread);

	for (const GList *each = types; each && listed < TYPES_LISTED;
	     each = each->next) {
		const struct unread_type *type = each->data;

		g_string_append_printf(list, "%s%s (%s)", listed++ ? ", " : "",
				       type->name, COUNT(type->count));
	}
	if (all > listed)
		g_string_append_printf(list, " and %u more", all - listed);
	if (all)
		input_warn(
			input,
			"has types of events that jitprof does not read: %s; 'jfr summary' lists them",
			list->str);
}
