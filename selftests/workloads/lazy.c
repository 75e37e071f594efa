// SPDX-License-Identifier: GPL-2.0-only
/* Calls the C library for half a second. Under LD_BIND_NOT, the dynamic loader binds each call. */

#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) static void binds(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;) {
		for (int i = 0; i < 1000; i++)
			random();
	}
}

int main(void)
{
	binds();
	return 0;
}
