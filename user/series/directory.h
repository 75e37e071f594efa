/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_DIRECTORY_H
#define JITPROF_SERIES_DIRECTORY_H

#include "journal/writer.h"
#include "launch/spool.h"

/*
 * Manages the directory of a recording or of a series. It preserves an earlier recording as
 * DIR.old, and recovers if the directory is moved or removed during the recording.
 */
struct directory {
	char *path; /* as the user gave it, without trailing slashes */
	struct folder
		/* Open once the directory exists; all later access goes through this */
		folder;
	/* Holds the command's jitdumps during the recording */
	struct spool spool;
	char *discarded; /* the temporary name of the previous DIR.old, or NULL */
	bool created;
	bool moved; /* an earlier recording was renamed to DIR.old */
	bool is_series;
	int series_lock; /* or -1 */
};

void directory_init(struct directory *dir, const char *path, bool is_series);
void directory_exit(struct directory *dir);

int directory_create(struct directory *dir);
void directory_commit(const struct directory *dir);
bool directory_is_noexec(const struct directory *dir);
void directory_abandon(struct directory *dir);

/*
 * Follows the directory if it was moved, and makes it again if it was removed. Prints a warning in
 * both cases.
 */
int directory_find_again(struct directory *dir);
/* Calls directory_find_again() for a single recording, and restores its journal if that is gone. */
int directory_secure(struct directory *dir, struct journal_writer *journal);

#endif
