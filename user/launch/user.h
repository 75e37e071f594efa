/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_USER_H
#define JITPROF_LAUNCH_USER_H

#include <sys/types.h>

/* Runs the command as the user that --user names. */
struct user {
	char *name; /* NULL if there is none, and the command has our rights */
	uid_t uid;
	gid_t gid;
	char *home;
	char *shell;
};

/* @text is a name or a number. Reports through fail(). */
int user_find(struct user *user, const char *text);
void user_exit(struct user *user);

/* Sets the variables that tell a program who runs it. */
void user_describe(const struct user *user, char ***env);
/* Changes to the user and the user's groups, permanently. Returns 0 or an errno. */
int user_become(const struct user *user);

#endif
