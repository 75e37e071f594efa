// SPDX-License-Identifier: GPL-2.0-only

#include "format/jfr/encode.h"
#include "output/jfr/types.h"

/* A tree of elements, whose words are indexes into a table before it. */
struct tree {
	GString *elements;
	GPtrArray *words;
	GHashTable *indexes;
};

struct attribute {
	const char *key;
	/* NULL omits the attribute, as its mere presence means true */
	const char *value;
};

static void put_word(struct tree *tree, const char *word)
{
	void *index;

	if (!g_hash_table_lookup_extended(tree->indexes, word, NULL, &index)) {
		char *copy = g_strdup(word);

		index = GUINT_TO_POINTER(tree->words->len);
		g_ptr_array_add(tree->words, copy);
		g_hash_table_insert(tree->indexes, copy, index);
	}
	jfr_put(tree->elements, GPOINTER_TO_UINT(index));
}

/* The caller must write the element's @children next. */
static void put_element(struct tree *tree, const char *name,
			const struct attribute *attributes, size_t count,
			size_t children)
{
	size_t present = 0;

	for (size_t i = 0; i < count; i++)
		present += !!attributes[i].value;

	put_word(tree, name);
	jfr_put(tree->elements, present);
	for (size_t i = 0; i < count; i++) {
		if (attributes[i].value) {
			put_word(tree, attributes[i].key);
			put_word(tree, attributes[i].value);
		}
	}
	jfr_put(tree->elements, children);
}

static void put_annotation(struct tree *tree, enum jfr_type type,
			   const char *value)
{
	g_autofree char *id = g_strdup_printf("%d", type);
	struct attribute attributes[] = {
		{ "class", id },
		{ jfr_types[type].fields->form == ARRAY ? "value-0" : "value",
		  value },
	};

	put_element(tree, "annotation", attributes, ARRAY_SIZE(attributes), 0);
}

static void put_field(struct tree *tree, const struct member *field)
{
	g_autofree char *id = g_strdup_printf("%d", field->type);
	struct attribute attributes[] = {
		{ "name", field->name },
		{ "class", id },
		{ "constantPool", field->form == POOLED ? "true" : NULL },
		{ "dimension", field->form == ARRAY ? "1" : NULL },
	};

	put_element(tree, "field", attributes, ARRAY_SIZE(attributes),
		    !!field->label + !!field->unit_type);
	if (field->label)
		put_annotation(tree, JFR_LABEL, field->label);
	if (field->unit_type)
		put_annotation(tree, field->unit_type, field->unit);
}

/* The caller must write @more further fields next. */
static void put_type(struct tree *tree, u32 number, const struct type *type,
		     size_t more)
{
	g_autofree char *id = g_strdup_printf("%u", number);
	struct attribute attributes[] = {
		{ "id", id },
		{ "name", type->name },
		{ "superType", type->super },
		{ "simpleType", type->simple ? "true" : NULL },
	};
	size_t fields = 0;

	while (fields < ARRAY_SIZE(type->fields) && type->fields[fields].name)
		fields++;

	put_element(tree, "class", attributes, ARRAY_SIZE(attributes),
		    !!type->label + !!type->category + fields + more);
	if (type->label)
		put_annotation(tree, JFR_LABEL, type->label);
	if (type->category)
		put_annotation(tree, JFR_CATEGORY, type->category);
	for (size_t i = 0; i < fields; i++)
		put_field(tree, &type->fields[i]);
}

/* Readers give these names a fixed meaning and position. A tracepoint may well have a "duration". */
static char *field_name(const struct field *field)
{
	static const char *const taken[] = { "startTime",    "duration",
					     "eventThread",  "stackTrace",
					     "sampleWeight", NULL };

	return g_strconcat(field->name,
			   g_strv_contains(taken, field->name) ? "_" : "",
			   NULL);
}

static void put_traced_field(struct tree *tree, const struct field *field)
{
	g_autofree char *name = field_name(field);
	struct member member = { name, JFR_LONG, INLINE, field->name };

	if (field->kind == FIELD_TEXT || field->kind == FIELD_BYTES)
		member.type = JFR_STRING;
	else if (field->kind == FIELD_ADDRESS)
		member.unit_type = JFR_MEMORY_ADDRESS;
	else if (field->kind == FIELD_UNSIGNED)
		member.unit_type = JFR_UNSIGNED;
	put_field(tree, &member);
}

/* "syscalls:sys_enter_read" becomes "linux.syscalls.sys_enter_read". */
static char *type_name(const struct event *event)
{
	g_autoptr(GRegex) part =
		g_regex_new("(^|\\.)(?=[^a-zA-Z_]|$)", G_REGEX_RAW, 0, NULL);
	g_autofree char *name = g_strdelimit(g_strdup(event->name), ":", '.');
	g_autofree char *java = NULL;

	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
	java = g_regex_replace(part, name, -1, 0, "\\1_", 0, NULL);
	return g_strconcat("linux.", java, NULL);
}

static void put_event_type(struct tree *tree, const struct event *event)
{
	g_autofree char *name = type_name(event);
	const struct type type = { name, EVENT, .label = event->name,
				   .category = "Linux",
				   .fields = {
					   START_TIME,
					   { "eventThread", JFR_THREAD, POOLED,
					     "Event Thread" },
					   { "stackTrace", JFR_STACK_TRACE,
					     POOLED, "Stack Trace" },
					   { "sampleWeight", JFR_LONG, INLINE,
					     "Occurrences or Nanoseconds" },
				   } };

	put_type(tree, JFR_TYPES + event->id, &type, event->fields->len);
	for (guint i = 0; i < event->fields->len; i++)
		put_traced_field(tree, &g_array_index(event->fields,
						      struct field, i));
}

/*
 * Returns the JFR type for @event's samples. Readers add up all samples of a standard type, so only
 * the first suitable event gets that type. A wait for a lock may have JFR_THREAD_PARK instead.
 */
u32 jfr_type_of(const struct profile *profile, const struct event *event)
{
	if (event->is_allocation)
		return event->is_live ? JFR_LIVE_OBJECT : JFR_ALLOCATION_SAMPLE;
	if (event->is_contention)
		return JFR_MONITOR_ENTER;
	for (guint i = 0; i < profile->events->len; i++) {
		const struct event *first = profile->events->pdata[i];

		if (event->has_waits ? first->has_waits :
				       first->is_cpu && !first->has_waits) {
			if (first == event)
				return event->has_waits ? JFR_WALL_SAMPLE :
							  JFR_EXECUTION_SAMPLE;
			break;
		}
	}
	return JFR_TYPES + event->id;
}

static void put_types(struct tree *tree, const struct profile *profile)
{
	g_autoptr(GPtrArray) own = g_ptr_array_new();

	for (guint i = 0; i < profile->events->len; i++) {
		if (jfr_type_of(profile, profile->events->pdata[i]) >=
		    JFR_TYPES)
			g_ptr_array_add(own, profile->events->pdata[i]);
	}
	put_element(tree, "metadata", NULL, 0,
		    JFR_TYPES - JFR_BOOLEAN + own->len);
	for (int type = JFR_BOOLEAN; type < JFR_TYPES; type++)
		put_type(tree, type, &jfr_types[type], 0);
	for (guint i = 0; i < own->len; i++)
		put_event_type(tree, own->pdata[i]);
}

void jfr_put_metadata(GString *out, const struct profile *profile)
{
	static const struct attribute region[] = { { "locale", "en_US" },
						   { "gmtOffset", "0" } };
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) elements = g_string_new(NULL);
	g_autoptr(GHashTable) indexes =
		g_hash_table_new(g_str_hash, g_str_equal);
	struct tree tree = { elements, words, indexes };
	size_t event;

	put_element(&tree, "root", NULL, 0, 2);
	put_types(&tree, profile);
	put_element(&tree, "region", region, ARRAY_SIZE(region), 0);

	event = jfr_begin_event(out, JFR_METADATA);
	jfr_put(out, 0); /* start */
	jfr_put(out, 0); /* duration */
	/* This is the metadata's id. The JDK skips metadata that has the previous chunk's id. */
	jfr_put(out, profile->wall_time);
	jfr_put(out, words->len);
	for (guint i = 0; i < words->len; i++)
		jfr_put_string(out, words->pdata[i]);
	g_string_append_len(out, elements->str, (gssize)elements->len);
	jfr_end_event(out, event);
}

void jfr_put_setting(GString *out, enum jfr_type type, const char *name,
		     const char *value)
{
	size_t event = jfr_begin_event(out, JFR_SETTING);

	jfr_put(out, 0);
	jfr_put(out, type);
	jfr_put_string(out, name);
	jfr_put_string(out, value);
	jfr_end_event(out, event);
}
