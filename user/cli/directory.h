/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_DIRECTORY_H
#define JITPROF_CLI_DIRECTORY_H

#include <stdbool.h>

/* The directory that a recording goes to, or a series of them. */
struct directory {
	char *path; /* as the user gave it, less trailing slashes */
	char *spool; /* absolute: where the command's jitdumps go meanwhile */
	char *doomed; /* what was DIR.old, until the recording has begun */
	bool created;
	bool moved; /* an earlier recording, to DIR.old */
	bool is_series;
	int series_lock; /* or -1 */
	int agents_lock; /* in the spool, or -1 */
	bool has_spool;
};

void directory_init(struct directory *dir, const char *path, bool is_series);
void directory_exit(struct directory *dir);

int directory_create(struct directory *dir);
void directory_commit(const struct directory *dir);
bool directory_is_noexec(const struct directory *dir);
void directory_dismiss_agents(struct directory *dir);
void directory_remove_spool(struct directory *dir);
void directory_abandon(struct directory *dir);

#endif /* JITPROF_CLI_DIRECTORY_H */
