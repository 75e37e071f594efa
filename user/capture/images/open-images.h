/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_IMAGES_OPEN_IMAGES_H
#define JITPROF_CAPTURE_IMAGES_OPEN_IMAGES_H

#include "capture/images/image.h"
#include "process/processes.h"

/*
 * Keeps the number of open images within bounds. An image is needed for as long as a living process
 * maps it. The image then stays open for a while, since programs are run again and again, and
 * source lines are best read at the end. A deleted file is closed at once, and so is a file on a
 * file system that the program may want to unmount.
 */
struct open_images {
	GPtrArray *images;
	/* Beyond this many, even mapped images are closed, unless samples have hit them */
	guint budget;
	guint due_length;
	u64 due_time;
};

void open_images_init(struct open_images *open);
void open_images_exit(struct open_images *open);

/*
 * Whether it is time to call open_images_take_surplus(), which removes and returns the images that
 * should be closed.
 */
bool open_images_are_due(const struct open_images *open, u64 time);
GPtrArray *open_images_take_surplus(struct open_images *open,
				    const GPtrArray *by_id,
				    const struct processes *processes,
				    u64 time);

#endif
