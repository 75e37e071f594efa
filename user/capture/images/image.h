/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_IMAGES_IMAGE_H
#define JITPROF_CAPTURE_IMAGES_IMAGE_H

#include "journal/writer.h"
#include "symbols/fingerprint.h"
#include "symbols/symtab.h"
#include "unwind/rule.h"

/*
 * An image is one file that holds native code, with its symbols and unwind rules. images.c manages
 * the set of images.
 */
struct image {
	u32 id;
	int fd; /* or -1 */
	char *path; /* NULL for the kernel, the vDSO and a blank image */
	bool is_elf;
	bool is_rewritten;
	bool is_stand_in; /* @fd is not the mapped file, but is known to have its contents */
	bool defers_symbols; /* until image_write_deferred_symbols() */
	/* Image_close() has closed the file, which may be opened again */
	bool is_closed;
	struct fingerprint fingerprint;
	/* These three are NULL until needed. */
	struct symtab *symtab;
	struct cfi *cfi;
	GHashTable *hits; /* the set of offsets that samples have */
	/* The file's DWARF, inflated and indexed, or NULL; see image_keep_debug_file() */
	struct source_lines *kept;
	u64 kept_size;
	bool was_offered_room;

	/* For images.c */
	/* The device and the inode, as the file's mappings report them */
	u64 device;
	u64 inode;
	u64 last_use;
	u32 unreadable_in; /* the last process in which a second try to open the file has failed, or 0 */
};

/* Takes over @fd, which may be -1. */
struct image *image_create(u32 id, int fd);
/* Gives its file to an image that was made without one. Takes over @fd. */
void image_attach(struct image *image, int fd);
void image_destroy(struct image *image);

/* False also if the file has been written over since we opened it. */
bool image_is_readable(struct image *image);
bool image_is_deleted(const struct image *image);

void image_write_symbol(struct image *image, u64 offset, u64 time,
			struct journal_writer *journal);
/* Once all hits are known, only the symbols around them have to be read and sorted. */
void image_write_deferred_symbols(struct image *image, u64 time,
				  struct journal_writer *journal);
/*
 * Writes the source lines and inlined functions of the sampled offsets. @scopes counts the
 * journal's scopes.
 */
void image_write_source_lines(struct image *image, u64 time, u32 *scopes,
			      struct journal_writer *journal);
/*
 * Inflates and indexes the image's debug file and keeps it, if it inflates to at most @room bytes. Each child that
 * closes a recording of a series then inherits it, where it would otherwise do both anew.
 */
void image_keep_debug_file(struct image *image, u64 room);
/* See cfi_rule_at(). */
struct cfi *image_cfi(struct image *image);

/* Closes the file, and frees all that was read from the file. */
void image_close(struct image *image);
/* Takes over @fd and returns true, if @fd is the image's file and its contents are unchanged. */
bool image_reopen(struct image *image, int fd);

#endif
