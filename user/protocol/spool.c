// SPDX-License-Identifier: MIT

#include <stdlib.h>
#include <unistd.h>

#include "protocol/spool.h"

static const char *if_writable(const char *dir)
{
	return dir && !access(dir, W_OK | X_OK) ? dir : NULL;
}

const char *spool_choose(void)
{
	return if_writable(secure_getenv(SPOOL_VARIABLE)) ?:
		       if_writable(secure_getenv(SPARE_SPOOL_VARIABLE));
}
