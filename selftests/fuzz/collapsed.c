// SPDX-License-Identifier: GPL-2.0-only

#include <stdlib.h>

#include "base/error.h"
#include "input/input.h"
#include "input/unsupported.h"
#include "lib/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autoptr(GBytes) text = g_bytes_new_static(data, size);
	struct input input = { .path = "input", .bytes = text };
	enum input_match match = input_collapsed.recognize(&input);

	if (match != INPUT_MATCH_YES)
		unsupported_file(text);
	if (!input_collapsed.open(&input, 0)) {
		/* Whatever can be read must also be recognised. */
		if (match != INPUT_MATCH_YES)
			abort();
		show_profile(input.profile, size);
		profile_destroy(input.profile);
	}
	g_free(failure_take());
	return 0;
}
