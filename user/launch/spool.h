/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_SPOOL_H
#define JITPROF_LAUNCH_SPOOL_H

#include "base/folder.h"

/*
 * Creates and removes a spool, the directory in which runtimes write their files for the reader.
 * This is the reader's side of protocol/spool.h.
 */
struct spool {
	char *path; /* absolute, for the programs */
	struct folder folder;
	int lock;
};

#define SPOOL_NAME "spool"
#define SPOOL_NONE ((struct spool){ .folder.fd = -1, .lock = -1 })

/* The descriptors of the two spools; -1 for one that is not there. */
struct spools {
	int fds[2];
};

/* Chooses the path of a spool in the directory at @parent, which need not exist yet. */
void spool_init(struct spool *spool, const char *parent);
/* With @is_shared, whoever is told the path may write there. Returns 0, or -1 and sets errno. */
int spool_create(struct spool *spool, const struct folder *parent,
		 bool is_shared);
/* Tells the programs that the recording is over. */
void spool_unlock(struct spool *spool);
void spool_remove(struct spool *spool, const struct folder *parent);
void spool_exit(struct spool *spool);

/* Returns the descriptor of the spool in which @name is the file of @fd, or -1. */
int spools_find(struct spools spools, const char *name, int fd);

#endif
