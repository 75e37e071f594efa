/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_ROTATION_H
#define JITPROF_CLI_ROTATION_H

#include "capture/capture.h"
#include "cli/directory.h"
#include "cli/record-options.h"

/*
 * jitprof-read --rotate. At each seam a child closes the recording that has ended, so that
 * neither its time nor its memory is capture's. The next seam waits for that child.
 */
struct rotation;

struct rotation *rotation_create(const struct record_options *options,
				 struct directory *dir);
int rotation_begin(struct rotation *rotation, struct journal_writer **ret);
void rotation_abandon(struct rotation *rotation);

/* After each step of the capture. */
int rotation_step(struct rotation *rotation, struct capture *capture,
		  u64 time_left);
/* Before the journal is closed: puts back what has been removed of the open recording. */
int rotation_secure(struct rotation *rotation);
/* Once its journal is closed. */
int rotation_close_last(struct rotation *rotation, const char *why_not_module);
/* Waits for the user's command, and frees @rotation. */
void rotation_end(struct rotation *rotation);

#endif
