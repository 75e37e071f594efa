/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_FINGERPRINT_H
#define JITPROF_SYMBOLS_FINGERPRINT_H

#include <sys/stat.h>

#include "journal/format.h"

/* Tells whether an open file still has the contents that it had. */
struct fingerprint {
	struct stat status;
	u64 change_time; /* the file's ctime on the samples' clock, or 0 if unknown */
	struct journal_build_id build_id;
	bool has_checksum; /* of a file without a build id, unless it is very large */
	u32 checksum;
};

/* Returns the CRC-32 of the file's first @size bytes. */
u32 file_checksum(int fd, off_t size);

/* @fd may be -1, which matches nothing. */
void fingerprint_take(struct fingerprint *fingerprint, int fd);
bool fingerprint_matches(struct fingerprint *fingerprint, int fd);
/*
 * For a file that was closed in between, whose device, inode and times may be another file's by
 * now.
 */
bool fingerprint_matches_anew(struct fingerprint *fingerprint, int fd);

#endif
