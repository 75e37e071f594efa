/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_DIRECTORY_H
#define JITPROF_SERIES_DIRECTORY_H

#include "journal/writer.h"
#include "launch/spool.h"

/* The directory that a recording goes to, or a series of them. */
struct directory {
	char *path; /* as the user gave it, less trailing slashes */
	struct folder
		folder; /* once it is there; all later work goes through this */
	struct spool spool; /* where the command's jitdumps go meanwhile */
	char *doomed; /* what was DIR.old, until the recording has begun */
	bool created;
	bool moved; /* an earlier recording, to DIR.old */
	bool is_series;
	int series_lock; /* or -1 */
};

void directory_init(struct directory *dir, const char *path, bool is_series);
void directory_exit(struct directory *dir);

int directory_create(struct directory *dir);
void directory_commit(const struct directory *dir);
bool directory_is_noexec(const struct directory *dir);
void directory_abandon(struct directory *dir);

/* Follows it if it has been moved, and makes it again if it has been removed. Says so. */
int directory_find_again(struct directory *dir);
/* The same, for one recording, whose journal is put back if that is gone. */
int directory_secure(struct directory *dir, struct journal_writer *journal);

#endif
