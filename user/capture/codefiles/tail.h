/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_CODEFILES_TAIL_H
#define JITPROF_CAPTURE_CODEFILES_TAIL_H

#include <glib.h>

#include "journal/writer.h"

/* Follows one jitdump or perf map as "tail -f" does, and copies the new bytes to the journal. */

#define TAIL_MARK_SIZE 64

struct tail_user {
	u32 pid;
	u64 time; /* a time at which this process had the pid */
};

struct tail {
	int fd;
	char *path; /* as its users see it, or NULL */
	bool is_spooled;
	bool is_abandoned; /* by another recording; see capture/codefiles/leftovers.h */
	enum journal_format format;
	GArray *users; /* forked processes can share a file */

	guint users_told;
	/* The set of pids that descend from a user by forks, and may write to the file too */
	GHashTable *heirs;
	u32 id;
	off_t copied;
	off_t spent; /* what had been copied at the last trim */
	u64 last_look;
	/*
	 * The first and last bytes that were copied. They show whether the file has been written
	 * over.
	 */
	u8 beginning[TAIL_MARK_SIZE];
	u8 ending[TAIL_MARK_SIZE];
};

struct tail *tail_create(int fd, enum journal_format format);
void tail_destroy(struct tail *tail);

void tail_add_user(struct tail *tail, struct tail_user user);
void tail_copy(struct tail *tail, struct journal_writer *journal, u32 *ids);
void tail_trim(struct tail *tail);
GBytes *tail_map(struct tail *tail, u32 *ids);

#endif
