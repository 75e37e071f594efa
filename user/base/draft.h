/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_DRAFT_H
#define JITPROF_BASE_DRAFT_H

#include <stdbool.h>

/*
 * A new file that takes its place only once it is whole. Until then it has no name, so nothing
 * is left of it however the process ends. On a file system that has no such files, it has a
 * temporary name, which is removed unless the process is killed outright.
 */
struct draft {
	int dir;
	char *name;
	char *temporary; /* or NULL */
	struct draft *next; /* of those with a temporary name */
};

/* Takes over @dir. Returns the file's descriptor, or -1 and sets errno. */
int draft_begin(struct draft *draft, int dir, const char *name);
/* These two return 0 or an errno. Call the first before @fd is closed, and the second after. */
int draft_link(struct draft *draft, int fd);
int draft_publish(struct draft *draft);
void draft_end(struct draft *draft);

bool draft_is_temporary(const char *name);
/* For a process that has to end at once. It is safe in a signal handler. */
void drafts_remove(void);

#endif
