// SPDX-License-Identifier: GPL-2.0-only
/* The metadata is a table of words and a tree of elements, as XML has them, that refer to the words. */

#include "format/jfr/classes.h"
#include "base/search.h"
#include "format/jfr/encode.h"

#define NAME_MAX_SIZE 256
#define ELEMENT_DEPTH_MAX 8
#define FIELDS_MAX 1024

bool jfr_take_number(struct cursor *in, u64 *ret)
{
	*ret = 0;
	for (size_t i = 0; i < in->left; i++) {
		bool is_ninth = i == JFR_NUMBER_MAX - 1;

		*ret |= (u64)(in->pos[i] & (is_ninth ? 0xff : 0x7f)) << 7 * i;
		if (is_ninth || !(in->pos[i] & 0x80))
			return cursor_take(in, i + 1);
	}
	return false;
}

/* Half of a surrogate pair is left for the profile to replace, like any invalid UTF-8. */
static bool take_units(struct cursor *in, u64 count, GString *text, size_t most)
{
	u64 unit, high = 0;

	for (u64 i = 0; i < count; i++) {
		if (!jfr_take_number(in, &unit))
			return false;
		unit &= 0xffff;
		if (i >= most)
			continue;
		if (high && unit >> 10 == 0xdc00 >> 10)
			g_string_append_unichar(
				g_string_truncate(text, text->len - 3),
				0x10000 + ((high & 0x3ff) << 10) +
					(unit & 0x3ff));
		else
			g_string_append_unichar(text, unit);
		high = unit >> 10 == 0xd800 >> 10 ? unit : 0;
	}
	return true;
}

bool jfr_take_string(struct cursor *in, GString *text, size_t most)
{
	const u8 *encoding = cursor_take(in, 1), *bytes;
	u64 count;

	if (!encoding || *encoding > JFR_STRING_LATIN1)
		return false;
	if (*encoding < JFR_STRING_POOLED)
		return true;
	if (!jfr_take_number(in, &count))
		return false;
	if (*encoding == JFR_STRING_POOLED)
		return true;
	if (*encoding == JFR_STRING_UTF16)
		return take_units(in, count, text, most);

	bytes = cursor_take(in, count);
	for (size_t i = 0; bytes && i < MIN(count, most); i++) {
		if (*encoding == JFR_STRING_UTF8)
			g_string_append_c(text, (char)bytes[i]);
		else
			g_string_append_unichar(text, bytes[i]);
	}
	return bytes;
}

struct reading {
	struct cursor in;
	GPtrArray *words;
	GHashTable *classes;
};

/* The attributes that matter; one that is absent is NULL. */
struct element {
	const char *tag;
	const char *id;
	const char *name;
	const char *class;
	const char *pool;
	const char *dimension;
	const char *value;
};

static bool take_word(struct reading *reading, const char **ret)
{
	u64 index;

	if (!jfr_take_number(&reading->in, &index) ||
	    index >= reading->words->len)
		return false;
	*ret = reading->words->pdata[index];
	return true;
}

static bool take_attributes(struct reading *reading, struct element *element)
{
	const char *key, *value;
	u64 count;

	if (!jfr_take_number(&reading->in, &count))
		return false;
	while (count--) {
		if (!take_word(reading, &key) || !take_word(reading, &value))
			return false;
		if (!strcmp(key, "id"))
			element->id = value;
		else if (!strcmp(key, "name"))
			element->name = value;
		else if (!strcmp(key, "class"))
			element->class = value;
		else if (!strcmp(key, "constantPool"))
			element->pool = value;
		else if (!strcmp(key, "dimension"))
			element->dimension = value;
		else if (!strcmp(key, "value"))
			element->value = value;
	}
	return true;
}

static enum jfr_form form_of(const char *name)
{
	static const char *const numbers[] = { "short", "char", "int", "long",
					       NULL };

	if (g_strv_contains(numbers, name))
		return JFR_FORM_NUMBER;
	if (!strcmp(name, "boolean") || !strcmp(name, "byte"))
		return JFR_FORM_BYTE;
	if (!strcmp(name, "float"))
		return JFR_FORM_FLOAT;
	if (!strcmp(name, "double"))
		return JFR_FORM_DOUBLE;
	return strcmp(name, "java.lang.String") ? JFR_FORM_STRUCT :
						  JFR_FORM_STRING;
}

static void destroy_class(void *data)
{
	struct jfr_class *class = data;

	for (guint i = 0; i < class->fields->len; i++)
		g_free(g_array_index(class->fields, struct jfr_member, i).name);
	g_array_unref(class->fields);
	g_clear_pointer(&class->constants, g_hash_table_unref);
	g_clear_pointer(&class->annotations, g_hash_table_unref);
	g_free(class->name);
	g_free(class);
}

static struct jfr_class *add_class(struct reading *reading,
				   const struct element *element)
{
	u64 id = g_ascii_strtoull(element->id ?: "", NULL, 10);
	struct jfr_class *class;

	if (!element->name || g_hash_table_contains(reading->classes, &id))
		return NULL;
	class = g_new(struct jfr_class, 1);
	*class = (struct jfr_class){
		id, g_strdup(element->name), form_of(element->name),
		g_array_new(FALSE, FALSE, sizeof(struct jfr_member))
	};
	g_hash_table_insert(reading->classes, &class->id, class);
	return class;
}

static bool add_field(struct jfr_class *class, const struct element *element)
{
	struct jfr_member field = {
		.type_id = g_ascii_strtoull(element->class ?: "", NULL, 10),
		.is_pooled = element->pool,
		.is_array = element->dimension && *element->dimension != '0',
	};

	if (!element->name || class->fields->len == FIELDS_MAX)
		return false;
	field.name = g_strdup(element->name);
	g_array_append_val(class->fields, field);
	return true;
}

static void add_annotation(struct jfr_class *class,
			   const struct element *element)
{
	u64 id = g_ascii_strtoull(element->class ?: "", NULL, 10);

	if (!class->annotations)
		class->annotations =
			g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_hash_table_insert(class->annotations, hash_key(id),
			    g_strdup(element->value));
}

/* @parent is the class that the element is a child of, or NULL. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool take_element(struct reading *reading, struct jfr_class *parent,
			 int depth)
{
	struct element element = { 0 };
	struct jfr_class *class = NULL;
	u64 children;

	if (depth > ELEMENT_DEPTH_MAX || !take_word(reading, &element.tag) ||
	    !take_attributes(reading, &element) ||
	    !jfr_take_number(&reading->in, &children))
		return false;

	if (!strcmp(element.tag, "class")) {
		class = add_class(reading, &element);
		if (!class)
			return false;
	} else if (parent && !strcmp(element.tag, "field") &&
		   !add_field(parent, &element)) {
		return false;
	} else if (parent && !strcmp(element.tag, "annotation")) {
		add_annotation(parent, &element);
	}
	while (children--) {
		if (!take_element(reading, class, depth + 1))
			return false;
	}
	return true;
}

static bool take_words(struct reading *reading)
{
	u64 count;

	if (!jfr_take_number(&reading->in, &count))
		return false;
	while (count--) {
		GString *word = g_string_new(NULL);
		bool is_whole =
			jfr_take_string(&reading->in, word, NAME_MAX_SIZE);

		g_ptr_array_add(reading->words, g_string_free(word, FALSE));
		if (!is_whole)
			return false;
	}
	return true;
}

static gboolean lacks_a_type(void *id, void *value, void *classes)
{
	const struct jfr_class *class = value;

	for (guint i = 0; i < class->fields->len; i++) {
		struct jfr_member *field =
			&g_array_index(class->fields, struct jfr_member, i);

		field->type = g_hash_table_lookup(classes, &field->type_id);
		if (!field->type)
			return TRUE;
	}
	return FALSE;
}

GHashTable *jfr_classes_read(struct cursor metadata)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) classes =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
				      destroy_class);
	struct reading reading = { metadata, words, classes };
	u64 ignored;

	/* The start, the duration and the id */
	for (int i = 0; i < 3; i++) {
		if (!jfr_take_number(&reading.in, &ignored))
			return NULL;
	}
	if (!take_words(&reading) || !take_element(&reading, NULL, 0) ||
	    g_hash_table_find(classes, lacks_a_type, classes))
		return NULL;
	return g_steal_pointer(&classes);
}
