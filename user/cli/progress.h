/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_PROGRESS_H
#define JITPROF_CLI_PROGRESS_H

#include "capture/capture.h"

void progress_show(u64 elapsed, struct capture_counts counts);
void progress_clear(void);

#endif /* JITPROF_CLI_PROGRESS_H */
