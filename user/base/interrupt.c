// SPDX-License-Identifier: GPL-2.0-only

#include "base/interrupt.h"

static bool is_asked;

void interrupt(void)
{
	__atomic_store_n(&is_asked, true, __ATOMIC_RELAXED);
}

bool interrupted(void)
{
	return __atomic_load_n(&is_asked, __ATOMIC_RELAXED);
}
