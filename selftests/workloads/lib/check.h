/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_WORKLOADS_LIB_CHECK_H
#define JITPROF_WORKLOADS_LIB_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                       \
	do {                                                                   \
		if (!(condition)) {                                            \
			fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, \
				#condition);                                   \
			exit(1);                                               \
		}                                                              \
	} while (0)

#endif /* JITPROF_WORKLOADS_LIB_CHECK_H */
