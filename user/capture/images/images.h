/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_IMAGES_IMAGES_H
#define JITPROF_CAPTURE_IMAGES_IMAGES_H

#include "journal/writer.h"
#include "process/processes.h"
#include "symbols/kernel-symbols.h"
#include "unwind/rule.h"

/*
 * The files that hold native code, and the kernel. Each is opened when
 * it is mapped, and read when a sample first hits it. Only the functions that
 * samples hit go to the journal, which then needs none of the files.
 */
struct images;

struct images *images_create(void);
void images_destroy(struct images *images);

/*
 * For another tool's recording. Takes over the descriptor, if any. @id is the build id which that
 * tool noted, or NULL.
 */
u32 images_add(struct images *images, int fd, const char *path,
	       const struct journal_build_id *id);
/* An image without symbols, to stand for a file whose contents are unknown. */
u32 images_add_blank(struct images *images);
/* Takes over @kernel. Without one, the kernel's frames stay unnamed. */
void images_set_kernel(struct images *images, struct kernel_symbols *kernel);

u32 images_identify(struct images *images, const struct view *view,
		    const struct journal_mmap *map);
void images_write_symbols(struct images *images, struct journal_writer *journal,
			  const struct process *process,
			  const struct jitprof_sample_record *sample);

/* Call it often, and before each file is identified; see capture/images/open-images.h. */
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

/* Call the first now and then, and the second after the last sample. */
void images_catch_up(struct images *images, struct journal_writer *journal);
void images_finish(struct images *images, struct journal_writer *journal,
		   u64 time);

/* Whether no thread of theirs is at work. */
bool images_are_settled(struct images *images);
/* For a new journal, once settled. Those that no process maps are closed, and their ids reused. */
void images_renew(struct images *images, const struct processes *processes);

/* It stays ours, and is -1 if the file is out of reach. It lasts until the surplus is closed. */
int images_fd(const struct images *images, u32 id);
/* It lasts until the next call. */
const struct rule *images_rule_at(struct images *images,
				  const struct process *process,
				  const struct mapping *map, u64 addr);

#endif /* JITPROF_CAPTURE_IMAGES_IMAGES_H */
