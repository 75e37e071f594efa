/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_DRAFT_H
#define JITPROF_BASE_DRAFT_H

#include <stdbool.h>

/*
 * A draft is a new file that gets its name only once it is complete. Until then the file has no
 * name, so nothing is left behind however the process ends. On a file system without O_TMPFILE,
 * the draft has a temporary name, which is removed unless the process is killed outright.
 */
struct draft {
	int dir;
	char *name;
	char *temporary; /* or NULL */
	struct draft *next; /* in the list of drafts that have a temporary name */
};

/* Takes over @dir. Returns the file's descriptor, or -1 and sets errno. */
int draft_begin(struct draft *draft, int dir, const char *name);
/* Both return 0 or an errno. Call draft_link() before closing @fd, and draft_publish() after. */
int draft_link(struct draft *draft, int fd);
int draft_publish(struct draft *draft);
void draft_end(struct draft *draft);

/* Returns a new temporary name. Free it with g_free(). */
char *draft_temporary_name(void);
bool draft_is_temporary(const char *name);
/* Removes all temporary names, for a process that must end at once. Safe in a signal handler. */
void drafts_remove(void);

#endif
