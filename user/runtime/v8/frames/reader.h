/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_FRAMES_READER_H
#define JITPROF_RUNTIME_V8_FRAMES_READER_H

#include "runtime/v8/frames/isolates.h"
#include "unwind/frame-reader.h"

/*
 * The frame reader of one process that has V8. V8 keeps frame pointers, so the walk finds the
 * frames, and this reader only says which function each frame is.
 */

struct v8_reader {
	struct frame_reader reader;
	struct v8_process process;
	struct v8_image *image;
	u32 image_id; /* the journal's number for that file */
	/* The time of each builtin's sighting, by its address */
	GHashTable *builtins;
	struct v8_isolates isolates;
	bool was_sampled;
	bool ended_too_soon; /* a frame was not named because the process had ended */

	/* What the frames so far have shown, in the current walk */
	struct v8_walk {
		u64 root;
		struct v8_isolate *isolate;
		bool callee_is_leaf;
		/* If the leaf is a handler of the interpreter, its registers; otherwise zeros */
		const struct symbol *handler;
		u64 bytecode;
		u64 bytecode_offset;
	} walk;
};

/* The reader takes over the reference to @image. */
struct v8_reader *v8_reader_create(u32 pid, struct v8_image *image,
				   u32 image_id);
void v8_reader_destroy(struct v8_reader *reader);
/* Returns why nothing could be read, or NULL. */
const char *v8_reader_refusal(const struct v8_reader *reader);

#endif /* JITPROF_RUNTIME_V8_FRAMES_READER_H */
