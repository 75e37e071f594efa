/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_OTLP_VALUE_H
#define JITPROF_OUTPUT_OTLP_VALUE_H

#include "format/protobuf/encode.h"

/*
 * Appends an attribute's value, which is OTLP's AnyValue. It is field 2 both of a resource's
 * attribute and of an attribute in the dictionary.
 */

#define ATTRIBUTE_KEY 1
#define ATTRIBUTE_VALUE 2
#define VALUE_TEXT 1
#define VALUE_NUMBER 3

static inline void value_put_text(GString *attribute, const char *text)
{
	g_autoptr(GString) value = g_string_new(NULL);

	protobuf_put_text(value, VALUE_TEXT, text);
	protobuf_put_encoded(attribute, ATTRIBUTE_VALUE, value);
}

static inline void value_put_number(GString *attribute, u64 number)
{
	g_autoptr(GString) value = g_string_new(NULL);

	protobuf_put_number(value, VALUE_NUMBER, number);
	protobuf_put_encoded(attribute, ATTRIBUTE_VALUE, value);
}

#endif /* JITPROF_OUTPUT_OTLP_VALUE_H */
