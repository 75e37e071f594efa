/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_RECORDER_RECORDER_H
#define JITPROF_CAPTURE_RECORDER_RECORDER_H

#include "capture/images/images.h"

/*
 * The one path from process events and samples to the journal, for a live recording and for an
 * imported perf.data alike. The recorder follows the processes, numbers the mapped files, and
 * saves the symbols that samples hit. The two callers differ only in how they find a file.
 */

struct recorder_ops {
	/*
	 * The process has mapped a file in which it announces code, such as a jitdump. Returns a
	 * descriptor of the file, which stays the callee's, or -1.
	 */
	int (*follow_code_file)(void *context, struct process *process,
				const struct journal_mmap *map);
	/* Returns the image of any other mapping, or JOURNAL_IMAGE_NONE for anonymous memory. */
	u32 (*identify)(void *context, struct process *process,
			const struct journal_mmap *map);
	/* The process has made anonymous memory executable, and so may write a perf map. */
	void (*watch_for_code)(void *context, struct process *process,
			       const struct journal_mmap *map);
};

struct recorder {
	const struct recorder_ops *ops;
	void *context;
	struct journal_writer
		*journal; /* the caller sets this before the first record */
	bool is_imported; /* the processes are of another time, and their pids mean nothing now */
	struct processes processes;
	struct images *images;
};

void recorder_init(struct recorder *recorder, const struct recorder_ops *ops,
		   void *context);
void recorder_exit(struct recorder *recorder);

/*
 * Finds the file of a new mapping, and sets the mapping's image, before the record is written.
 * Returns a descriptor of the file, which the caller must not close, or -1.
 */
int recorder_find_file(struct recorder *recorder, struct journal_mmap *map);

/* Writes any record but a sample, and applies the record to the processes. */
void recorder_write_event(struct recorder *recorder,
			  const struct jitprof_record *record);
/* Writes a sample of @process whose frames are final, after the symbols that the frames hit. */
void recorder_write_sample(struct recorder *recorder,
			   const struct process *process,
			   const struct jitprof_sample_record *sample);

#endif /* JITPROF_CAPTURE_RECORDER_RECORDER_H */
