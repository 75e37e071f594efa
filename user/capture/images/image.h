/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_IMAGES_IMAGE_H
#define JITPROF_CAPTURE_IMAGES_IMAGE_H

#include "journal/writer.h"
#include "symbols/fingerprint.h"
#include "symbols/symtab.h"
#include "unwind/rule.h"

/* One file that holds native code. images.c has them all. */
struct image {
	u32 id;
	int fd; /* or -1 */
	char *path; /* NULL for the kernel, the vDSO and a blank image */
	bool is_elf;
	bool is_rewritten;
	bool is_closed; /* by image_close(), and so it may be opened again */
	struct fingerprint fingerprint;
	/* Each is NULL until needed. */
	struct symtab *symtab;
	struct cfi *cfi;
	GHashTable *hits; /* the set of offsets that samples have */

	/* For images.c */
	u64 device; /* this and the next as its mappings have them */
	u64 inode;
	u64 last_use;
};

/* Takes over @fd, which may be -1. */
struct image *image_create(u32 id, int fd);
void image_destroy(struct image *image);

/* False also if the file has been written over since we opened it. */
bool image_is_readable(struct image *image);
bool image_is_deleted(const struct image *image);

void image_write_symbol(struct image *image, u64 offset, u64 time,
			struct journal_writer *journal);
/* The lines and inlined functions of its hits. @scopes counts the journal's scopes. */
void image_write_source_lines(struct image *image, u64 time, u32 *scopes,
			      struct journal_writer *journal);
/* It lasts until the next call. */
const struct rule *image_rule_at(struct image *image, u64 offset);

/* Lets go of the file, and of all that was read from it. */
void image_close(struct image *image);
/* Takes over @fd, and returns true, if that is the same file with the same contents. */
bool image_reopen(struct image *image, int fd);

#endif
