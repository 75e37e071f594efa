/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_FOLDER_H
#define JITPROF_BASE_FOLDER_H

#include <glib.h>
#include <stdbool.h>

/*
 * A folder is a directory that is accessed through a descriptor. The descriptor follows the
 * directory when it is moved, so nobody can redirect our writes by replacing the directory with
 * a link.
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

/* Returns the path of @name in @folder. Free the path with g_free(). */
char *folder_path_of(const struct folder *folder, const char *name);
/* Returns the names in the directory @fd. The array is empty if the directory cannot be read. */
GPtrArray *folder_list(int fd);
/* Whether @name in the directory of @dir is the file of @fd. */
bool folder_has(int dir, const char *name, int fd);

bool folder_is_removed(const struct folder *folder);
/* If the directory has been moved, updates @folder's path and returns true. */
bool folder_follow_move(struct folder *folder);

#define auto_folder __attribute__((cleanup(folder_close))) struct folder

#endif
