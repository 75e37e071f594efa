// SPDX-License-Identifier: GPL-2.0-only

#include "input/collapsed.h"
#include "base/error.h"
#include "lib/harness.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autoptr(GBytes) text = g_bytes_new_static(data, size);
	struct profile *profile;

	if (!collapsed_read(text, "input", &profile)) {
		show_profile(profile, size);
		profile_destroy(profile);
	}
	g_free(failure_take());
	return 0;
}
