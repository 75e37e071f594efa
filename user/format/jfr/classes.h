/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JFR_CLASSES_H
#define JITPROF_FORMAT_JFR_CLASSES_H

#include <glib.h>

#include "base/cursor.h"

/* Reads the types that a chunk's metadata declares, and the numbers and strings that all else is made of. */

enum jfr_form {
	JFR_FORM_STRUCT,
	JFR_FORM_BYTE,
	JFR_FORM_NUMBER,
	JFR_FORM_FLOAT,
	JFR_FORM_DOUBLE,
	JFR_FORM_STRING,
};

struct jfr_class {
	u64 id;
	char *name;
	enum jfr_form form;
	GArray *fields; /* of struct jfr_member */
	GHashTable *
		annotations; /* the value of each, by the id of its type; or NULL */
	GHashTable *constants; /* where the value of each key begins; or NULL */
};

struct jfr_member {
	char *name;
	u64 type_id;
	const struct jfr_class *type;
	bool is_pooled;
	bool is_array;
};

/* The encodings of a string, which its first byte gives */
enum jfr_encoding {
	JFR_STRING_NULL,
	JFR_STRING_EMPTY,
	JFR_STRING_POOLED,
	JFR_STRING_UTF8,
	JFR_STRING_UTF16,
	JFR_STRING_LATIN1,
};

bool jfr_take_number(struct cursor *in, u64 *ret);
/* Appends at most @most units of the string to @text, as UTF-8. A pooled string is only skipped. */
bool jfr_take_string(struct cursor *in, GString *text, size_t most);

/* @metadata is the body of that event. Returns a table of struct jfr_class by id, or NULL if it is malformed. */
GHashTable *jfr_classes_read(struct cursor metadata);

#endif
