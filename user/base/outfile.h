/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_OUTFILE_H
#define JITPROF_BASE_OUTFILE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/draft.h"
#include "base/folder.h"

/*
 * An output that appears whole or not at all, readable by its owner alone.
 * Writers use @stream without checking; outfile_close() reports any failure.
 * The path "-" is standard output. Devices and pipes are written in place.
 */
struct outfile {
	FILE *stream;
	char *buffer;
	char *path;
	/* The draft's name is NULL if the output is written in place. */
	struct draft draft;
	int fd;
	int error;
	bool precious; /* the output replaces the only copy, so it is synced first */
};

int outfile_open(struct outfile *out, const char *path);
/* Replaces even a link or a device. With a @folder of NULL, this is outfile_open(). */
int outfile_open_in(struct outfile *out, const struct folder *folder,
		    const char *name);
int outfile_close(struct outfile *out);
int outfile_abandon(struct outfile *out);
bool outfile_is(const char *path, const char *other);
int outfile_write_all(int fd, const char *data, size_t size);
int outfile_copy_all(int fd, int from);

#endif /* JITPROF_BASE_OUTFILE_H */
