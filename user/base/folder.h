/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_FOLDER_H
#define JITPROF_BASE_FOLDER_H

#include <glib.h>
#include <stdbool.h>

/*
 * A directory that is worked on through a descriptor. The work stays in that directory when it
 * is moved, and nobody can lead the work elsewhere by putting a link in its place.
 */
struct folder {
	int fd; /* or -1 */
	char *path; /* for messages, and for other programs */
};

#define FOLDER_NONE ((struct folder){ .fd = -1 })

/* These two return 0, or -1 and set errno. A @parent of NULL is the working directory. */
int folder_open(struct folder *folder, const char *path);
int folder_make(struct folder *folder, const struct folder *parent,
		const char *name);
void folder_close(struct folder *folder);

/* Free it with g_free(). */
char *folder_path_of(const struct folder *folder, const char *name);
/* The names in the directory of @fd, which are none if it cannot be read. */
GPtrArray *folder_list(int fd);
/* Whether @name in the directory of @dir is the file of @fd. */
bool folder_has(int dir, const char *name, int fd);

bool folder_is_removed(const struct folder *folder);
/* If the directory has been moved, this takes on its new path and returns true. */
bool folder_follow_move(struct folder *folder);

#define auto_folder __attribute__((cleanup(folder_close))) struct folder

#endif
