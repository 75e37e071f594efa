/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JFR_READ_H
#define JITPROF_FORMAT_JFR_READ_H

#include "base/cursor.h"

/*
 * Reads JFR, version 2. A file is a run of chunks. Each chunk declares its own types, and has events and
 * the pools of constants that the events refer to. The reader knows no particular type.
 */

/* A longer text is cut. */
#define JFR_TEXT_MAX 4096

struct jfr_chunk;
struct jfr_class;

/* An event or a field, which lasts as long as its chunk. One that is missing or null has no type. */
struct jfr_value {
	struct jfr_chunk *chunk;
	const struct jfr_class *type;
	struct cursor bytes; /* from its start on */
};

/* An element of an array that holds its values itself, and not keys to constants. */
struct jfr_element {
	struct jfr_value value;
	u64 left; /* how many follow */
};

/* The times that a chunk covers, in its ticks. */
struct jfr_span {
	u64 start;
	u64 end;
};

/*
 * Takes the next chunk from @file, whose bytes must outlast the chunk. An event may refer to a constant
 * of the chunk before, so @previous must outlast the reading of the events too. It may be NULL.
 */
int jfr_chunk_open(struct cursor *file, struct jfr_chunk *previous,
		   struct jfr_chunk **ret);
void jfr_chunk_close(struct jfr_chunk *chunk);
struct jfr_span jfr_chunk_span(const struct jfr_chunk *chunk);
bool jfr_chunk_declares(const struct jfr_chunk *chunk, const char *type_name);
/* Returns the name of the type that has @id, or "". */
const char *jfr_chunk_type_name(const struct jfr_chunk *chunk, u64 id);

/* These three return nanoseconds, or UINT64_MAX if there are too many. A time is since the epoch. */
u64 jfr_chunk_duration(const struct jfr_chunk *chunk, u64 ticks);
u64 jfr_chunk_time(const struct jfr_chunk *chunk, u64 ticks);
u64 jfr_chunk_end_time(const struct jfr_chunk *chunk);
/* Whether the chunk's writer has closed it. */
bool jfr_chunk_is_finished(const struct jfr_chunk *chunk);

/* Goes back to the chunk's first event. */
void jfr_chunk_rewind(struct jfr_chunk *chunk);
/* Returns 1 for an event, and 0 at the end. Fails if anything read since the last call was malformed. */
int jfr_next_event(struct jfr_chunk *chunk, struct jfr_value *ret);

const char *jfr_type_name(struct jfr_value value);
/* Returns the name that the value's type has for people, or NULL. */
const char *jfr_type_label(struct jfr_value value);
/* An array counts as missing. */
struct jfr_value jfr_field(struct jfr_value value, const char *name);
/* Returns whether @value has an array of that name, with an element. *@ret is then the first. */
bool jfr_first_element(struct jfr_value value, const char *name,
		       struct jfr_element *ret);
/* Returns whether there is another element. */
bool jfr_next_element(struct jfr_element *element);
/* Returns 0 for anything but a whole number or a boolean. A negative int has only its 32 bits. */
u64 jfr_number(struct jfr_value value);
/* Returns a string, or the string in a type that only wraps one; or else "". Free it with g_free(). */
char *jfr_text(struct jfr_value value);

static inline u64 jfr_number_in(struct jfr_value value, const char *field)
{
	return jfr_number(jfr_field(value, field));
}

static inline char *jfr_text_in(struct jfr_value value, const char *field)
{
	return jfr_text(jfr_field(value, field));
}

#endif
