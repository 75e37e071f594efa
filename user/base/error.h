/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_ERROR_H
#define JITPROF_BASE_ERROR_H

/*
 * Error messages. A function that fails gives the cause and the cure to fail(), and its callers
 * pass the -1 up. The user sees only the first message.
 */

__attribute__((format(printf, 1, 2))) void failure_set(const char *format, ...);
void failure_set_write(const char *path, int err);

#define fail(...) (failure_set(__VA_ARGS__), -1)
#define fail_write(path, err) (failure_set_write(path, err), -1)

/* Returns the pending message and clears it. Free the message with g_free(). */
char *failure_take(void);
void failure_print(void);

/* Reports a problem that does not stop the work. */
__attribute__((format(printf, 1, 2))) void warning_print(const char *format,
							 ...);

#endif /* JITPROF_BASE_ERROR_H */
