/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_ROTATION_H
#define JITPROF_SERIES_ROTATION_H

#include "capture/capture.h"
#include "name/recording.h"
#include "series/directory.h"

/*
 * jitprof-read --rotate. At each rotation a child process closes the recording that has ended, so
 * that closing takes neither time nor memory from capture. The next rotation waits for that child.
 */
struct rotation;

struct rotation_options {
	u64 period;
	u32 keep; /* how many recordings to keep, or 0 for all */
	u64 max_size; /* how many bytes of them to keep, or 0 for no limit */
	u32 files; /* RECORDED_* */
	const char *command; /* of --on-rotate, or NULL */
	struct script_owners *script_owners; /* capture's */

	/* These print the summary of a closed recording: in one line, and in full for the last. */
	void (*print_line)(const struct recording *recording, const char *path);
	void (*print_summary)(const struct recording *recording,
			      const char *path, const GPtrArray *files,
			      const char *why_not_module);
	/* Returns how often the user has asked the reader to stop. */
	int (*stop_requests)(void);
};

struct rotation *rotation_create(struct rotation_options options,
				 struct directory *dir);
int rotation_begin(struct rotation *rotation, struct journal_writer **ret);
void rotation_abandon(struct rotation *rotation);

/* Call this after each step of the capture. It rotates if a rotation is due. */
int rotation_step(struct rotation *rotation, struct capture *capture,
		  u64 time_left);
/* Restores any removed parts of the open recording. Call this before closing the journal. */
int rotation_secure(struct rotation *rotation);
/* Writes the files of the last recording. Call this after closing its journal. */
int rotation_close_last(struct rotation *rotation, const char *why_not_module);
/* Waits for the --on-rotate command, and frees @rotation. */
void rotation_end(struct rotation *rotation);

#endif
