// SPDX-License-Identifier: GPL-2.0-only

#include "output/locations.h"
#include "output/otlp/dictionary.h"
#include "output/otlp/value.h"

static void free_entry(void *entry)
{
	g_string_free(entry, TRUE);
}

/* Takes over @entry, and returns its index. */
static u32 intern(struct dictionary *dictionary, enum dictionary_table which,
		  GString *entry)
{
	GHashTable *table = dictionary->tables[which];
	void *index;

	if (g_hash_table_lookup_extended(table, entry, NULL, &index)) {
		free_entry(entry);
		return GPOINTER_TO_UINT(index);
	}
	index = GUINT_TO_POINTER(g_hash_table_size(table));
	g_hash_table_insert(table, entry, index);
	protobuf_put_encoded(dictionary->encoded, which, entry);
	return GPOINTER_TO_UINT(index);
}

/* Some decoders insist that even the empty link has ids of the full length. */
static GString *empty_link(void)
{
	static const char zeros[16];
	GString *link = g_string_new(NULL);
	enum {
		TRACE_ID = 1,
		SPAN_ID
	};

	protobuf_put_bytes(link, TRACE_ID, zeros, 16);
	protobuf_put_bytes(link, SPAN_ID, zeros, 8);
	return link;
}

void dictionary_init(struct dictionary *dictionary, u32 depth_max)
{
	*dictionary = (struct dictionary){
		.encoded = g_string_new(NULL),
		.depth_max = depth_max,
		.known_locations = location_table_create(),
		.known_stacks = g_hash_table_new(NULL, NULL),
	};
	for (int i = DICTIONARY_MAPPINGS; i < DICTIONARY_END; i++) {
		dictionary->tables[i] =
			g_hash_table_new_full((GHashFunc)g_string_hash,
					      (GEqualFunc)g_string_equal,
					      free_entry, NULL);
		intern(dictionary, i,
		       i == DICTIONARY_LINKS ? empty_link() :
					       g_string_new(NULL));
	}
}

void dictionary_exit(struct dictionary *dictionary)
{
	for (int i = DICTIONARY_MAPPINGS; i < DICTIONARY_END; i++)
		g_hash_table_unref(dictionary->tables[i]);
	g_hash_table_unref(dictionary->known_stacks);
	g_hash_table_unref(dictionary->known_locations);
	g_string_free(dictionary->encoded, TRUE);
}

u32 dictionary_string(struct dictionary *dictionary, const char *text)
{
	return intern(dictionary, DICTIONARY_STRINGS, g_string_new(text));
}

static GString *begin_attribute(struct dictionary *dictionary, const char *key)
{
	GString *attribute = g_string_new(NULL);

	protobuf_put_number(attribute, ATTRIBUTE_KEY,
			    dictionary_string(dictionary, key));
	return attribute;
}

u32 dictionary_text_attribute(struct dictionary *dictionary, const char *key,
			      const char *text)
{
	GString *attribute = begin_attribute(dictionary, key);

	value_put_text(attribute, text);
	return intern(dictionary, DICTIONARY_ATTRIBUTES, attribute);
}

u32 dictionary_number_attribute(struct dictionary *dictionary, const char *key,
				u64 number)
{
	GString *attribute = begin_attribute(dictionary, key);

	value_put_number(attribute, number);
	return intern(dictionary, DICTIONARY_ATTRIBUTES, attribute);
}

static u32 mapping_index(struct dictionary *dictionary, const char *module)
{
	GString *mapping = g_string_new(NULL);
	enum {
		FILE_NAME = 4
	};

	if (*module)
		protobuf_put_number(mapping, FILE_NAME,
				    dictionary_string(dictionary, module));
	return intern(dictionary, DICTIONARY_MAPPINGS, mapping);
}

/* The protocol allows no function without any name. */
static u32 function_index(struct dictionary *dictionary,
			  const struct function *function)
{
	GString *entry = g_string_new(NULL);
	enum {
		NAME = 1,
		FILE_NAME = 3,
		START_LINE
	};

	protobuf_put_number(entry, NAME,
			    dictionary_string(dictionary,
					      *function->label ?
						      function->label :
						      NAME_UNKNOWN));
	protobuf_put_number(entry, FILE_NAME,
			    dictionary_string(dictionary, function->file));
	protobuf_put_number(entry, START_LINE, function->line);
	return intern(dictionary, DICTIONARY_FUNCTIONS, entry);
}

/* The conventions' other types each stand for a runtime, which a frame does not tell. */
static const char *const frame_types[FRAME_TYPES] = {
	[FRAME_NATIVE] = "native",
	[FRAME_CPP] = "native",
	[FRAME_KERNEL] = "kernel",
};

static GString *encode_location(struct dictionary *dictionary,
				struct location location)
{
	const struct frame *host = location_host(location);
	GString *entry = g_string_new(NULL);
	enum {
		MAPPING = 1,
		LINES = 3,
		ATTRIBUTES
	};

	protobuf_put_number(entry, MAPPING,
			    mapping_index(dictionary, host->function->module));
	for (u32 i = 0; i < location.count; i++)
		PROTOBUF_PUT_MESSAGE(
			entry, LINES,
			function_index(dictionary,
				       location.frames[i]->function),
			location.frames[i]->line);
	if (frame_types[host->type])
		protobuf_put_list_of_one(
			entry, ATTRIBUTES,
			dictionary_text_attribute(dictionary,
						  "profile.frame.type",
						  frame_types[host->type]));
	return entry;
}

static u32 location_index(struct dictionary *dictionary,
			  struct location location)
{
	g_autoptr(GBytes) key = location_key(location);
	u32 index = GPOINTER_TO_UINT(
		g_hash_table_lookup(dictionary->known_locations, key));

	if (index)
		return index;
	index = intern(dictionary, DICTIONARY_LOCATIONS,
		       encode_location(dictionary, location));
	g_hash_table_insert(dictionary->known_locations, g_steal_pointer(&key),
			    GUINT_TO_POINTER(index));
	return index;
}

static GString *encode_stack(struct dictionary *dictionary,
			     const struct stack *stack)
{
	g_autoptr(GArray) locations = locations_create();
	g_autoptr(GString) packed = g_string_new(NULL);
	GString *entry = g_string_new(NULL);
	enum {
		LOCATIONS = 1
	};

	locations_of(stack, dictionary->depth_max, locations);
	for (guint i = 0; i < locations->len; i++)
		protobuf_put_packed(
			packed,
			location_index(dictionary,
				       g_array_index(locations, struct location,
						     i)));
	protobuf_put_encoded(entry, LOCATIONS, packed);
	return entry;
}

u32 dictionary_stack(struct dictionary *dictionary, const struct stack *stack)
{
	u32 index = GPOINTER_TO_UINT(
		g_hash_table_lookup(dictionary->known_stacks, stack));

	if (index)
		return index;
	index = intern(dictionary, DICTIONARY_STACKS,
		       encode_stack(dictionary, stack));
	g_hash_table_insert(dictionary->known_stacks, (void *)stack,
			    GUINT_TO_POINTER(index));
	return index;
}
