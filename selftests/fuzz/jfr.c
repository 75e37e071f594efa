// SPDX-License-Identifier: GPL-2.0-only

#include "lib/formats.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	show_input(&input_jfr, data, size);
	return 0;
}
