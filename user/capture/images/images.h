/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_IMAGES_IMAGES_H
#define JITPROF_CAPTURE_IMAGES_IMAGES_H

#include "capture/images/image.h"
#include "process/processes.h"
#include "symbols/frame-index.h"
#include "symbols/kernel-symbols.h"
#include "unwind/rule.h"

/*
 * The set of files that hold native code, and the kernel. A file is opened when it is mapped, and
 * read when a sample first hits it. Only the functions that samples hit go to the journal, which
 * can then be read without the files.
 */
struct images;

struct images *images_create(void);
void images_destroy(struct images *images);

/*
 * Opens the file of another tool's recording, or returns -1. @id is the build id that the tool recorded, or
 * NULL.
 */
typedef int find_image_fn(void *context, const char *path,
			  const struct journal_build_id *id, u64 inode);
/*
 * Adds the image of such a recording's @map. @find is called when the file is first needed, and the
 * symbols are read only after the last sample.
 */
u32 images_add(struct images *images, const struct journal_mmap *map,
	       const struct journal_build_id *id, find_image_fn *find,
	       void *context);
/* An image without symbols, to stand for a file whose contents are unknown. */
u32 images_add_blank(struct images *images);
/* Takes over @kernel. Without one, the kernel's frames stay unnamed. */
void images_set_kernel(struct images *images, struct kernel_symbols *kernel);

u32 images_identify(struct images *images, const struct view *view,
		    const struct journal_mmap *map);
void images_write_symbols(struct images *images, struct journal_writer *journal,
			  const struct process *process,
			  const struct jitprof_sample_record *sample);

/*
 * Closes the images that need not stay open. Call this function often, and before each file is
 * identified; see capture/images/open-images.h.
 */
void images_close_surplus(struct images *images,
			  const struct processes *processes,
			  struct journal_writer *journal, u64 time);

/* Reports, once each, the files that have been written over and that samples have hit. */
typedef void rewritten_fn(void *context, u32 id, const char *path);
void images_find_rewritten(struct images *images,
			   const struct processes *processes,
			   rewritten_fn *found, void *context);
/* The time of a binary's last change. What the file held before that is unknown. */
u64 images_known_since(const struct images *images, u32 id);

/* Call images_catch_up() now and then, and images_finish() after the last sample. */
void images_catch_up(struct images *images, struct journal_writer *journal);
void images_finish(struct images *images, struct journal_writer *journal,
		   u64 time, bool with_lines);

/* Returns the paths of the images that samples have hit, but that have no file. They are the images' own. */
GPtrArray *images_list_missing(const struct images *images);

/* Whether the thread that reads the kernel's symbols has finished, or was never needed. */
bool images_are_idle(struct images *images);
/*
 * Prepares for a new journal, once images_are_idle(). The images that no process maps are
 * closed, and their ids are reused.
 */
void images_begin_journal(struct images *images,
			  const struct processes *processes);

/*
 * Returns the image's descriptor, or -1 if the file is not open. The caller must not close the
 * descriptor, which is valid until images_close_surplus().
 */
int images_fd(const struct images *images, u32 id);
/* Returns the image that @process has at @map, with its file open if that can be done. */
struct image *images_open(struct images *images, const struct process *process,
			  const struct mapping *map);

/*
 * Several threads may call the next three functions at once, and beside images_write_symbols(). A rule
 * is valid for as long as cfi_generation stays the same, which none of the four changes.
 */
const struct rule *images_rule_at(struct images *images,
				  const struct process *process,
				  const struct mapping *map, u64 addr);
struct function_bounds images_function_at(struct images *images,
					  const struct process *process,
					  const struct mapping *map, u64 addr);
/* Copies bytes of the file that @map has at @addr. Returns their number. */
size_t images_read(struct images *images, const struct mapping *map, u64 addr,
		   void *ret, size_t size);
/* Bounds the memory of the rules. Call this function between batches of samples. */
void images_trim_rules(struct images *images);

#endif /* JITPROF_CAPTURE_IMAGES_IMAGES_H */
