/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FUZZ_LIB_FORMATS_H
#define JITPROF_FUZZ_LIB_FORMATS_H

/* What the targets for other tools' profiles share. */

#include "base/error.h"
#include "harness.h"
#include "input/input.h"

/* Reads @data as a file of @format, if it is recognized as one, and shows the profile. */
static inline void show_input(const struct input_format *format, const u8 *data,
			      size_t size)
{
	struct input input = {
		.path = "input",
		.format = format,
		.bytes = g_bytes_new_static(data, size),
		.dir = FOLDER_NONE,
		.warnings = g_ptr_array_new_with_free_func(g_free),
	};

	if (format->recognize(&input) != INPUT_MATCH_NO &&
	    !input_read(&input, size % 2 ? NAMING_SPLIT_TIERS : 0))
		show_profile(input.profile, size);
	input_close(&input);
	g_free(failure_take());
}

#endif
