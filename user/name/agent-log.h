/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_AGENT_LOG_H
#define JITPROF_NAME_AGENT_LOG_H

#include "name/loads/files.h"
#include "name/recording.h"

/* Reads the log of a JVM's agent. */

/* Adds the log's thread names, remarks and samples to @recording, which points into @file afterwards. */
void agent_log_read(struct recording *recording, const struct code_file *file);

#endif
