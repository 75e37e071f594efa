/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_CONVERT_H
#define JITPROF_CLI_CONVERT_H

#include "base/folder.h"
#include "base/types.h"

int convert_all(const struct folder *dir, u32 naming,
		const char *why_not_module);

#endif /* JITPROF_CLI_CONVERT_H */
