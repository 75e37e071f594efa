// SPDX-License-Identifier: GPL-2.0-only

#include "output/part.h"

/* A store would add up events of one name, such as a:b_c and a_b:c, so the later gets a number. */
static char **name_types(const GPtrArray *events)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
	char **names = g_new0(char *, events->len + 1);

	for (guint i = 0; i < events->len; i++) {
		const struct event *event = events->pdata[i];
		GString *name = g_string_new(*event->name ? event->name : "_");

		g_strcanon(name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS,
			   '_');
		while (g_hash_table_contains(taken, name->str))
			g_string_append_printf(name, "_%u", i + 1);
		names[i] = g_string_free(name, FALSE);
		g_hash_table_add(taken, names[i]);
	}
	return names;
}

void part_init(struct part *part, const struct profile *profile)
{
	const GPtrArray *traces = profile->traces.by_id;

	*part = (struct part){
		.profile = profile,
		.traces = g_ptr_array_sized_new(traces->len),
		.program = profile_name(profile),
		.type_names = name_types(profile->events),
		.wall_time = profile->wall_time,
		.depth_max = UINT32_MAX,
		.label_max = UINT32_MAX,
	};
	for (guint i = 0; i < traces->len; i++)
		g_ptr_array_add(part->traces, traces->pdata[i]);
}

void part_exit(struct part *part)
{
	g_strfreev(part->type_names);
	g_ptr_array_unref(part->traces);
}

/* An event that is itself a count of samples would have the type of the counts a second time. */
bool part_has_weights(const struct part *part, const struct event *event)
{
	return event->is_time || event->is_allocation ||
	       strcmp(part->type_names[event->id], VALUE_TYPE_SAMPLES.name) !=
		       0;
}

struct value_type part_weight_type(const struct part *part,
				   const struct event *event)
{
	return (struct value_type){ part->type_names[event->id],
				    weight_unit(event) };
}

/*
 * Pyroscope needs a period, by whose type it tells one event's counts from another's. It would
 * multiply counts by a period in nanoseconds, so an unknown period is given as one occurrence.
 */
u64 part_period(const struct part *part, const struct event *event,
		struct value_type *type)
{
	*type = part_weight_type(part, event);
	if (event->period)
		return event->period;
	type->unit = "count";
	return 1;
}

char *part_label(const struct part *part, const char *text)
{
	char *label = g_strndup(text, strnlen(text, part->label_max));
	const char *end;

	/* The limit may fall inside a character. */
	g_utf8_validate(label, -1, &end);
	label[end - label] = '\0';
	return label;
}
