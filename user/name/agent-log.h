/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_AGENT_LOG_H
#define JITPROF_NAME_AGENT_LOG_H

#include "name/loads/files.h"
#include "name/recording.h"

/*
 * Reads what the agent logged: the recording's thread names, remarks and made
 * samples. @tags are of struct tag. The recording points into @file afterwards.
 */
void agent_log_read(struct recording *recording, const struct code_file *file,
		    const GPtrArray *tags);

#endif
