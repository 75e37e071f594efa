/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_ERROR_H
#define JITPROF_BASE_ERROR_H

/*
 * Whatever fails says why, and what to do about it, through fail(), and its
 * callers pass the -1 up. The first message is the one that the user sees.
 */

__attribute__((format(printf, 1, 2))) void failure_set(const char *format, ...);
void failure_set_write(const char *path, int err);

#define fail(...) (failure_set(__VA_ARGS__), -1)
#define fail_write(path, err) (failure_set_write(path, err), -1)

/* Hands over the message, to be freed with g_free(), and forgets it. */
char *failure_take(void);
void failure_print(void);

/* For what goes wrong without ending anything. */
__attribute__((format(printf, 1, 2))) void warning_print(const char *format,
							 ...);

#endif /* JITPROF_BASE_ERROR_H */
