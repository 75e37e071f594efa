// SPDX-License-Identifier: GPL-2.0-only

#include <endian.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/search.h"
#include "format/jfr/classes.h"
#include "format/jfr/header.h"
#include "format/jfr/read.h"

#define TYPE_METADATA 0
#define TYPE_CHECKPOINT 1
#define VALUE_DEPTH_MAX 16
/* Many events can refer to one large constant. Reading may cost this many times the chunk's size. */
#define EFFORT_MAX 1024

struct jfr_chunk {
	struct jfr_header header;
	struct cursor all;
	struct cursor rest; /* the events that have not been read */
	GHashTable *classes;
	const struct jfr_class *string_class; /* or NULL */
	const struct jfr_class *label_class; /* or NULL */
	struct jfr_chunk *previous;
	u64 effort; /* the bytes that have been gone through */
	bool is_malformed;
};

static int fail_malformed(void)
{
	return fail("a chunk of JFR is malformed");
}

static bool take_event(struct cursor *in, u64 *type, struct cursor *body)
{
	struct cursor peek = *in;
	u64 size;

	if (!jfr_take_number(&peek, &size))
		return false;
	*body = (struct cursor){ cursor_take(in, size), size };
	return body->pos && jfr_take_number(body, &size) &&
	       jfr_take_number(body, type);
}

static bool skip_value(const struct jfr_class *type, struct cursor *in,
		       int depth);

/* NOLINTBEGIN(misc-no-recursion): the depth is limited */
static bool skip_field(const struct jfr_member *field, struct cursor *in,
		       int depth)
{
	u64 count = 1, key;

	if (field->is_array && !jfr_take_number(in, &count))
		return false;
	while (count--) {
		if (field->is_pooled ? !jfr_take_number(in, &key) :
				       !skip_value(field->type, in, depth + 1))
			return false;
	}
	return true;
}

/* Every value takes at least one byte, which limits the work. */
static bool skip_value(const struct jfr_class *type, struct cursor *in,
		       int depth)
{
	u64 number;

	switch (type->form) {
	case JFR_FORM_BYTE:
		return cursor_take(in, 1);
	case JFR_FORM_NUMBER:
		return jfr_take_number(in, &number);
	case JFR_FORM_FLOAT:
		return cursor_take(in, sizeof(float));
	case JFR_FORM_DOUBLE:
		return cursor_take(in, sizeof(double));
	case JFR_FORM_STRING:
		return jfr_take_string(in, NULL, 0);
	default:
		break;
	}
	for (guint i = 0; i < type->fields->len; i++) {
		if (depth > VALUE_DEPTH_MAX ||
		    !skip_field(&g_array_index(type->fields, struct jfr_member,
					       i),
				in, depth))
			return false;
	}
	return type->fields->len;
}
/* NOLINTEND(misc-no-recursion) */

static bool index_pool(struct jfr_chunk *chunk, struct cursor *in)
{
	struct jfr_class *class;
	u64 id, count, key;

	if (!jfr_take_number(in, &id) || !jfr_take_number(in, &count))
		return false;
	class = g_hash_table_lookup(chunk->classes, &id);
	if (!class)
		return false;

	class->constants = class->constants ?: g_hash_table_new(NULL, NULL);
	while (count--) {
		if (!jfr_take_number(in, &key))
			return false;
		g_hash_table_insert(class->constants, hash_key(key),
				    (void *)in->pos);
		if (!skip_value(class, in, 0))
			return false;
	}
	return true;
}

static bool index_checkpoint(struct jfr_chunk *chunk, struct cursor in)
{
	u64 ignored, pools;

	/* The start, the duration, the distance to the checkpoint before, and a byte of flags */
	for (int i = 0; i < 3; i++) {
		if (!jfr_take_number(&in, &ignored))
			return false;
	}
	if (!cursor_take(&in, 1) || !jfr_take_number(&in, &pools))
		return false;
	while (pools--) {
		if (!index_pool(chunk, &in))
			return false;
	}
	return true;
}

static gboolean has_name(void *id, void *class, void *name)
{
	return !strcmp(((struct jfr_class *)class)->name, name);
}

static bool index_chunk(struct jfr_chunk *chunk)
{
	struct cursor in = chunk->all, body;
	u64 type;

	if (!cursor_take(&in, be64toh(chunk->header.metadata_offset)) ||
	    !take_event(&in, &type, &body) || type != TYPE_METADATA)
		return false;
	chunk->classes = jfr_classes_read(body);
	if (!chunk->classes)
		return false;
	chunk->string_class =
		g_hash_table_find(chunk->classes, has_name, "java.lang.String");
	chunk->label_class =
		g_hash_table_find(chunk->classes, has_name, "jdk.jfr.Label");

	for (in = chunk->rest; in.left;) {
		if (!take_event(&in, &type, &body) ||
		    (type == TYPE_CHECKPOINT && !index_checkpoint(chunk, body)))
			return false;
	}
	return true;
}

static int check_header(const struct jfr_header *header)
{
	if (memcmp(header->magic, JFR_MAGIC, sizeof(header->magic)) != 0)
		return fail("a chunk is not JFR");
	if (be16toh(header->major) != JFR_MAJOR_VERSION)
		return fail("JFR's version is %u.%u, and jitprof knows only %d",
			    be16toh(header->major), be16toh(header->minor),
			    JFR_MAJOR_VERSION);
	if (!(be32toh(header->flags) & JFR_CHUNK_VARINTS))
		return fail("a chunk of JFR has uncompressed numbers");
	return 0;
}

int jfr_chunk_open(struct cursor *file, struct jfr_chunk *previous,
		   struct jfr_chunk **ret)
{
	struct jfr_chunk chunk = { .rest = *file, .previous = previous };

	if (!cursor_read(&chunk.rest, &chunk.header, sizeof(chunk.header)))
		return fail_malformed();
	if (check_header(&chunk.header))
		return -1;
	chunk.all.left = be64toh(chunk.header.size);
	chunk.all.pos = cursor_take(file, chunk.all.left);
	if (!chunk.all.pos || chunk.all.left < sizeof(chunk.header))
		return fail("a chunk of JFR is cut short");
	chunk.rest.left = chunk.all.left - sizeof(chunk.header);

	*ret = g_memdup2(&chunk, sizeof(chunk));
	if (index_chunk(*ret))
		return 0;
	g_clear_pointer(ret, jfr_chunk_close);
	return fail_malformed();
}

void jfr_chunk_close(struct jfr_chunk *chunk)
{
	g_clear_pointer(&chunk->classes, g_hash_table_unref);
	g_free(chunk);
}

struct jfr_span jfr_chunk_span(const struct jfr_chunk *chunk)
{
	const struct jfr_header *header = &chunk->header;
	u64 start = be64toh(header->start_ticks);

	return (struct jfr_span){
		start,
		start + (u64)((unsigned __int128)be64toh(header->duration) *
			      be64toh(header->ticks_per_second) / NSEC_PER_SEC)
	};
}

bool jfr_chunk_declares(const struct jfr_chunk *chunk, const char *type_name)
{
	return g_hash_table_find(chunk->classes, has_name, (void *)type_name);
}

const char *jfr_chunk_type_name(const struct jfr_chunk *chunk, u64 id)
{
	const struct jfr_class *class =
		g_hash_table_lookup(chunk->classes, &id);

	return class ? class->name : "";
}

u64 jfr_chunk_duration(const struct jfr_chunk *chunk, u64 ticks)
{
	u64 rate = be64toh(chunk->header.ticks_per_second);
	unsigned __int128 duration =
		rate ? (unsigned __int128)ticks * NSEC_PER_SEC / rate :
		       UINT64_MAX;

	return MIN(duration, UINT64_MAX);
}

static u64 time_after_start(const struct jfr_chunk *chunk, u64 duration)
{
	u64 start = be64toh(chunk->header.wall_time);

	return start + MIN(duration, UINT64_MAX - start);
}

/* An event may have begun before its chunk. */
u64 jfr_chunk_time(const struct jfr_chunk *chunk, u64 ticks)
{
	u64 after = ticks - be64toh(chunk->header.start_ticks);
	u64 start = time_after_start(chunk, 0);

	if ((s64)after >= 0)
		return time_after_start(chunk,
					jfr_chunk_duration(chunk, after));
	return start - MIN(start, jfr_chunk_duration(chunk, -after));
}

u64 jfr_chunk_end_time(const struct jfr_chunk *chunk)
{
	return time_after_start(chunk, be64toh(chunk->header.duration));
}

bool jfr_chunk_is_finished(const struct jfr_chunk *chunk)
{
	return !(be32toh(chunk->header.flags) >> 24);
}

void jfr_chunk_rewind(struct jfr_chunk *chunk)
{
	chunk->rest = chunk->all;
	cursor_take(&chunk->rest, sizeof(chunk->header));
}

int jfr_next_event(struct jfr_chunk *chunk, struct jfr_value *ret)
{
	u64 type = TYPE_METADATA;

	*ret = (struct jfr_value){ chunk };
	if (chunk->is_malformed)
		return fail_malformed();
	while (type == TYPE_METADATA || type == TYPE_CHECKPOINT) {
		/* Opening has checked the sizes, so this fails only at the end. */
		if (!take_event(&chunk->rest, &type, &ret->bytes))
			return 0;
	}
	ret->type = g_hash_table_lookup(chunk->classes, &type);
	return ret->type ? 1 : fail_malformed();
}

const char *jfr_type_name(struct jfr_value value)
{
	return value.type ? value.type->name : "";
}

const char *jfr_type_label(struct jfr_value value)
{
	const struct jfr_class *label = value.chunk->label_class;

	if (!label || !value.type || !value.type->annotations)
		return NULL;
	return g_hash_table_lookup(value.type->annotations,
				   hash_key(label->id));
}

/* Notes that @value has been read up to @rest. Returns whether to go on. */
static bool account(struct jfr_value value, struct cursor rest, bool is_sound)
{
	struct jfr_chunk *chunk = value.chunk;

	chunk->effort += value.bytes.left - rest.left;
	chunk->is_malformed |= !is_sound ||
			       chunk->effort / EFFORT_MAX > chunk->all.left;
	return !chunk->is_malformed;
}

static struct jfr_value find_constant(struct jfr_chunk *chunk,
				      const struct jfr_class *type, u64 key)
{
	const u8 *pos =
		type && type->constants ?
			g_hash_table_lookup(type->constants, hash_key(key)) :
			NULL;

	if (!pos)
		return (struct jfr_value){ chunk };
	return (struct jfr_value){
		chunk, type, { pos, chunk->all.pos + chunk->all.left - pos }
	};
}

/* The value counts as @chunk's wherever it lies, so that its own constants are found in both chunks. */
static struct jfr_value take_constant(struct jfr_chunk *chunk,
				      const struct jfr_class *type,
				      struct cursor *in)
{
	struct jfr_chunk *chunks[] = { chunk, chunk->previous };
	struct jfr_value value = { chunk };
	u64 key;

	chunk->is_malformed |= !jfr_take_number(in, &key);
	for (int i = 0; type && !value.type && i < 2 && chunks[i]; i++)
		value = find_constant(chunks[i],
				      g_hash_table_lookup(chunks[i]->classes,
							  &type->id),
				      key);
	value.chunk = chunk;
	return value;
}

static struct jfr_value value_of(struct jfr_chunk *chunk,
				 const struct jfr_member *field,
				 struct cursor in)
{
	if (field->is_array)
		return (struct jfr_value){ chunk };
	return field->is_pooled ? take_constant(chunk, field->type, &in) :
				  (struct jfr_value){ chunk, field->type, in };
}

/* Moves the bytes of @value on to the field. Returns NULL if there is none of that name. */
static const struct jfr_member *seek_field(struct jfr_value *value,
					   const char *name)
{
	for (guint i = 0; value->type && i < value->type->fields->len; i++) {
		const struct jfr_member *field =
			&g_array_index(value->type->fields, struct jfr_member,
				       i);
		struct cursor in = value->bytes;
		bool is_sound;

		if (!strcmp(field->name, name))
			return field;
		is_sound = skip_field(field, &in, 0);
		if (!account(*value, in, is_sound))
			break;
		value->bytes = in;
	}
	return NULL;
}

struct jfr_value jfr_field(struct jfr_value value, const char *name)
{
	const struct jfr_member *field = seek_field(&value, name);

	return field ? value_of(value.chunk, field, value.bytes) :
		       (struct jfr_value){ value.chunk };
}

bool jfr_first_element(struct jfr_value value, const char *name,
		       struct jfr_element *ret)
{
	const struct jfr_member *field = seek_field(&value, name);
	u64 count;

	if (!field || !field->is_array || field->is_pooled ||
	    !jfr_take_number(&value.bytes, &count) || !count)
		return false;
	*ret = (struct jfr_element){ { value.chunk, field->type, value.bytes },
				     count - 1 };
	return true;
}

bool jfr_next_element(struct jfr_element *element)
{
	struct cursor in = element->value.bytes;
	bool is_sound;

	if (!element->left--)
		return false;
	is_sound = skip_value(element->value.type, &in, 0);
	if (!account(element->value, in, is_sound))
		return false;
	element->value.bytes = in;
	return true;
}

u64 jfr_number(struct jfr_value value)
{
	u64 number = 0;

	if (value.type && value.type->form == JFR_FORM_BYTE && value.bytes.left)
		return *value.bytes.pos;
	if (value.type && value.type->form == JFR_FORM_NUMBER)
		value.chunk->is_malformed |=
			!jfr_take_number(&value.bytes, &number);
	return number;
}

static struct jfr_value unwrap(struct jfr_value value)
{
	struct cursor key = value.bytes;

	if (value.type->form == JFR_FORM_STRUCT && value.type->fields->len == 1)
		return value_of(value.chunk,
				(const void *)value.type->fields->data,
				value.bytes);
	if (value.type->form == JFR_FORM_STRING && cursor_take(&key, 1) &&
	    *value.bytes.pos == JFR_STRING_POOLED)
		return take_constant(value.chunk, value.chunk->string_class,
				     &key);
	return value;
}

char *jfr_text(struct jfr_value value)
{
	GString *text = g_string_new(NULL);
	struct cursor in;
	bool is_sound;

	/* A wrapper may hold a pooled string. */
	for (int i = 0; i < 2 && value.type; i++)
		value = unwrap(value);
	if (value.type && value.type->form == JFR_FORM_STRING) {
		in = value.bytes;
		is_sound = jfr_take_string(&in, text, JFR_TEXT_MAX);
		account(value, in, is_sound);
	}
	return g_string_free(text, FALSE);
}
