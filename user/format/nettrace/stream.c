// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trace is a magic text and a run of objects. Each object has a type with a name, and a body. The
 * first object describes the trace. The others are blocks: of events, of the metadata that says
 * what kind each event is, of stacks, or a sequence point, which tells how many events each thread
 * has tried to write. All numbers are little-endian, like those of the machines that we run on.
 */

#include <glib.h>

#include "base/clock.h"
#include "base/error.h"
#include "format/nettrace/stream.h"

#define MAGIC "Nettrace\x14\0\0\0!FastSerialization.1"
#define READER_VERSION 5

/* The runtime's blocks have about 100 KB. These limits bound the parser's memory. */
#define BLOCK_MAX (16U << 20)
#define TYPE_NAME_MAX 64
#define PROVIDER_NAME_MAX 1024
#define KINDS_MAX (1U << 16)
#define THREADS_MAX (1U << 20)
#define STACKS_SIZE_MAX (256U << 20)
#define STACK_OVERHEAD 64

enum tag {
	TAG_NULL = 1,
	TAG_BEGIN = 5,
	TAG_END = 6
};

/* An event's header has only the fields that differ from those of the previous event. */
enum header_flag {
	HAS_KIND = 1 << 0,
	HAS_SEQUENCE = 1 << 1,
	HAS_THREAD = 1 << 2,
	HAS_STACK = 1 << 3,
	HAS_ACTIVITY = 1 << 4,
	HAS_RELATED_ACTIVITY = 1 << 5,
	IS_OLDEST = 1 << 6, /* of all the events that are still to come */
	HAS_SIZE = 1 << 7,
};

#define BLOCK_IS_COMPRESSED 1
#define ACTIVITY_SIZE 16

struct object_type {
	u8 tags[3];
	u32 version;
	u32 least_reader_version;
	u32 name_size;
} __attribute__((packed));

struct trace_body {
	u16 date[8];
	u64 time;
	u64 ticks_per_second;
	u32 pointer_size;
	u32 pid;
	u32 nr_cpus;
	u32 sampling_rate;
};

struct header {
	u8 flags;
	u64 kind;
	u32 sequence;
	u64 writer; /* the thread that numbered the event, which may be about another thread */
	u64 thread;
	u64 stack;
	u64 time;
	u64 size;
};

struct kind {
	char *provider;
	u32 id;
	u32 version;
};

/* The last that was heard of a thread. */
struct writer {
	u64 id;
	u32 sequence;
	u64 time;
};

struct nettrace {
	const struct nettrace_ops *ops;
	void *context;
	GByteArray *pending; /* an unfinished object */
	u64 offset; /* of @pending in the trace */
	bool has_begun;
	bool has_ended;
	u64 last_point; /* the time of the last sequence point, or of the beginning */
	GHashTable *kinds; /* by number */
	GHashTable *writers; /* a set, by id */
	GHashTable *
		stacks; /* their bytes by number, since the last sequence point */
	u64 stacks_size;
};

static void destroy_kind(void *kind)
{
	g_free(((struct kind *)kind)->provider);
	g_free(kind);
}

static GHashTable *create_writers(void)
{
	return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

struct nettrace *nettrace_create(const struct nettrace_ops *ops, void *context)
{
	struct nettrace trace = {
		ops,
		context,
		g_byte_array_new(),
		.kinds = g_hash_table_new_full(NULL, NULL, NULL, destroy_kind),
		.writers = create_writers(),
		.stacks = g_hash_table_new_full(NULL, NULL, NULL,
						(GDestroyNotify)g_bytes_unref),
	};

	return g_memdup2(&trace, sizeof(trace));
}

void nettrace_destroy(struct nettrace *trace)
{
	g_byte_array_unref(trace->pending);
	g_hash_table_unref(trace->kinds);
	g_hash_table_unref(trace->writers);
	g_hash_table_unref(trace->stacks);
	g_free(trace);
}

bool nettrace_has_ended(const struct nettrace *trace)
{
	return trace->has_ended;
}

static int fail_malformed(void)
{
	return fail("its events are malformed");
}

static bool take_number(struct cursor *in, u64 *ret)
{
	u8 byte = 0x80;

	*ret = 0;
	for (int shift = 0; byte & 0x80; shift += 7) {
		if (shift >= 64 || !cursor_read(in, &byte, 1))
			return false;
		*ret |= (u64)(byte & 0x7f) << shift;
	}
	return true;
}

/* @header holds the previous event's header. */
static bool take_header(struct cursor *in, struct header *header)
{
	u64 skipped = 0, elapsed, ignored;
	u8 flags;

	if (!cursor_read(in, &flags, 1) ||
	    (flags & HAS_KIND && !take_number(in, &header->kind)) ||
	    (flags & HAS_SEQUENCE &&
	     !(take_number(in, &skipped) && take_number(in, &header->writer) &&
	       take_number(in, &ignored))) ||
	    (flags & HAS_THREAD && !take_number(in, &header->thread)) ||
	    (flags & HAS_STACK && !take_number(in, &header->stack)) ||
	    !take_number(in, &elapsed) ||
	    (flags & HAS_ACTIVITY && !cursor_take(in, ACTIVITY_SIZE)) ||
	    (flags & HAS_RELATED_ACTIVITY && !cursor_take(in, ACTIVITY_SIZE)) ||
	    (flags & HAS_SIZE && !take_number(in, &header->size)))
		return false;

	header->flags = flags;
	header->sequence += skipped + 1;
	header->time += elapsed;
	return true;
}

static bool add_kind(struct nettrace *trace, const struct header *header,
		     struct cursor in)
{
	g_autofree char *provider = NULL;
	struct kind kind;
	u32 number;

	if (!cursor_read(&in, &number, sizeof(number)) ||
	    !(provider = nettrace_take_text(&in)) ||
	    !cursor_read(&in, &kind.id, sizeof(kind.id)) ||
	    !nettrace_skip_text(&in) ||
	    !cursor_take(&in, sizeof(u64)) /* the keywords */ ||
	    !cursor_read(&in, &kind.version, sizeof(kind.version)) ||
	    strlen(provider) > PROVIDER_NAME_MAX ||
	    g_hash_table_size(trace->kinds) >= KINDS_MAX)
		return false;

	kind.provider = g_steal_pointer(&provider);
	g_hash_table_insert(trace->kinds, GUINT_TO_POINTER(number),
			    g_memdup2(&kind, sizeof(kind)));
	return true;
}

static struct writer last_heard_of(const struct nettrace *trace, u64 id)
{
	const struct writer *writer = g_hash_table_lookup(trace->writers, &id);

	return writer ? *writer : (struct writer){ id, 0, trace->last_point };
}

static struct cursor stack_of(const struct nettrace *trace, u64 number)
{
	GBytes *bytes =
		g_hash_table_lookup(trace->stacks, GSIZE_TO_POINTER(number));
	struct cursor stack = { 0 };

	if (bytes)
		stack.pos = g_bytes_get_data(bytes, &stack.left);
	return stack;
}

static bool add_event(struct nettrace *trace, const struct header *header,
		      struct cursor payload)
{
	const struct kind *kind =
		g_hash_table_lookup(trace->kinds,
				    GSIZE_TO_POINTER(header->kind));
	struct writer last = last_heard_of(trace, header->writer);
	struct writer now = { header->writer, header->sequence, header->time };

	if (!kind || g_hash_table_size(trace->writers) >= THREADS_MAX)
		return false;

	/* A new thread counts from 1, and may have the id of one that has ended. */
	if (now.sequence != last.sequence + 1 && now.sequence != 1)
		trace->ops->lost(trace->context, last.time, now.time);
	g_hash_table_add(trace->writers, g_memdup2(&now, sizeof(now)));
	trace->ops->event(trace->context,
			  &(struct nettrace_event){
				  kind->provider, kind->id, kind->version,
				  header->time, header->thread, payload,
				  stack_of(trace, header->stack) });
	if (header->flags & IS_OLDEST)
		trace->ops->complete(trace->context, header->time);
	return true;
}

/* Metadata has the form of events. */
static bool read_events(struct nettrace *trace, struct cursor in,
			bool (*add)(struct nettrace *, const struct header *,
				    struct cursor))
{
	struct cursor peek = in;
	struct header header = { 0 };
	struct {
		u16 size;
		u16 flags;
	} head;

	if (!cursor_read(&peek, &head, sizeof(head)) ||
	    !(head.flags & BLOCK_IS_COMPRESSED) || !cursor_take(&in, head.size))
		return false;
	while (in.left) {
		const u8 *payload = take_header(&in, &header) ?
					    cursor_take(&in, header.size) :
					    NULL;

		if (!payload || !add(trace, &header,
				     (struct cursor){ payload, header.size }))
			return false;
	}
	return true;
}

static int read_stacks(struct nettrace *trace, struct cursor in)
{
	u32 number, count, size;

	if (!cursor_read(&in, &number, sizeof(number)) ||
	    !cursor_read(&in, &count, sizeof(count)))
		return fail_malformed();
	while (count--) {
		const u8 *bytes = cursor_read(&in, &size, sizeof(size)) ?
					  cursor_take(&in, size) :
					  NULL;

		if (!bytes)
			return fail_malformed();
		trace->stacks_size += size + STACK_OVERHEAD;
		if (trace->stacks_size > STACKS_SIZE_MAX)
			return fail(
				"its events have over %u MiB of different stacks; record for less long",
				STACKS_SIZE_MAX >> 20);
		g_hash_table_insert(trace->stacks, GUINT_TO_POINTER(number++),
				    g_bytes_new(bytes, size));
	}
	return 0;
}

/* A sequence point lists all the threads that live, so the others are forgotten. */
static bool read_sequence_point(struct nettrace *trace, struct cursor in)
{
	g_autoptr(GHashTable) living = create_writers();
	struct writer now;
	u32 count;

	if (!cursor_read(&in, &now.time, sizeof(now.time)) ||
	    !cursor_read(&in, &count, sizeof(count)))
		return false;
	while (count--) {
		struct writer last;

		if (!cursor_read(&in, &now.id, sizeof(now.id)) ||
		    !cursor_read(&in, &now.sequence, sizeof(now.sequence)))
			return false;
		last = last_heard_of(trace, now.id);
		if ((s32)(now.sequence - last.sequence) > 0)
			trace->ops->lost(trace->context, last.time, now.time);
		else
			now.sequence = last.sequence;
		g_hash_table_add(living, g_memdup2(&now, sizeof(now)));
	}
	g_hash_table_unref(trace->writers);
	trace->writers = g_steal_pointer(&living);
	g_hash_table_remove_all(trace->stacks);
	trace->stacks_size = 0;
	trace->last_point = now.time;
	trace->ops->complete(trace->context, now.time);
	return true;
}

static int read_trace(struct nettrace *trace, struct cursor in)
{
	struct trace_body body;

	if (!cursor_read(&in, &body, sizeof(body)))
		return fail_malformed();
	if (body.ticks_per_second != NSEC_PER_SEC ||
	    body.pointer_size != sizeof(u64))
		return fail("its events have an unknown clock or word size");

	trace->has_begun = true;
	trace->last_point = body.time;
	trace->ops->begin(trace->context, body.time);
	return 0;
}

static int read_block(struct nettrace *trace, const char *type,
		      struct cursor in)
{
	bool is_sound = true;

	if (!strcmp(type, "StackBlock") && trace->ops->wants_stacks)
		return read_stacks(trace, in);
	if (!strcmp(type, "EventBlock"))
		is_sound = read_events(trace, in, add_event);
	else if (!strcmp(type, "MetadataBlock"))
		is_sound = read_events(trace, in, add_kind);
	else if (!strcmp(type, "SPBlock"))
		is_sound = read_sequence_point(trace, in);
	return is_sound ? 0 : fail_malformed();
}

/* Returns 1 if it has read an object, and 0 if the object is unfinished. */
static int take_object(struct nettrace *trace, struct cursor *in)
{
	char name[TYPE_NAME_MAX + 1] = { 0 };
	u32 size = sizeof(struct trace_body);
	const u8 *start = in->pos, *body;
	struct object_type type;

	if (!cursor_read(in, &type, sizeof(type)))
		return 0;
	if (type.tags[0] != TAG_BEGIN || type.name_size > TYPE_NAME_MAX)
		return fail_malformed();
	if (type.least_reader_version > READER_VERSION)
		return fail("its events have an unknown format");
	if (!cursor_read(in, name, type.name_size) || !cursor_take(in, 1))
		return 0;

	/* A block has its size, and then begins at a multiple of 4. */
	if (trace->has_begun &&
	    !(cursor_read(in, &size, sizeof(size)) &&
	      cursor_take(in, -(trace->offset + (in->pos - start)) % 4)))
		return 0;
	if (size > BLOCK_MAX || trace->has_begun == !strcmp(name, "Trace"))
		return fail_malformed();
	body = cursor_take(in, size + 1);
	if (!body)
		return 0;
	if (body[size] != TAG_END)
		return fail_malformed();
	if (trace->has_begun)
		return read_block(trace, name, (struct cursor){ body, size }) ?:
										1;
	return read_trace(trace, (struct cursor){ body, size }) ?: 1;
}

static int take_next(struct nettrace *trace, struct cursor *in)
{
	const void *magic;

	if (trace->offset) {
		trace->has_ended = in->left && *in->pos == TAG_NULL;
		return trace->has_ended ? 0 : take_object(trace, in);
	}
	magic = cursor_take(in, sizeof(MAGIC) - 1);
	if (magic && memcmp(magic, MAGIC, sizeof(MAGIC) - 1) != 0)
		return fail("its events have an unknown format");
	return !!magic;
}

int nettrace_feed(struct nettrace *trace, const void *bytes, size_t size)
{
	GByteArray *pending = trace->pending;
	struct cursor rest, in;
	int ret;

	if (trace->has_ended || !size)
		return 0;
	g_byte_array_append(pending, bytes, size);
	rest = in = (struct cursor){ pending->data, pending->len };
	while ((ret = take_next(trace, &in)) > 0) {
		trace->offset += rest.left - in.left;
		rest = in;
	}
	g_byte_array_remove_range(pending, 0, pending->len - rest.left);
	return ret;
}
