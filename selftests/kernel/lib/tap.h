/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_KERNEL_LIB_TAP_H
#define JITPROF_KERNEL_LIB_TAP_H

#include "base/types.h"

/* Each case runs in a process of its own, and ends at its first failure. */
struct test {
	const char *name;
	void (*run)(void);
};

#define TEST(function)              \
	{                           \
#function, function \
	}

int run_tests(const struct test *tests, size_t count);

__attribute__((noreturn)) void skip(const char *reason);
__attribute__((noreturn)) void fail_at(const char *what, long long left,
				       long long right, int line);

#define EXPECT(left, op, right)                                          \
	do {                                                             \
		long long left_ = (long long)(left);                     \
		long long right_ = (long long)(right);                   \
		if (!(left_ op right_))                                  \
			fail_at(#left " " #op " " #right, left_, right_, \
				__LINE__);                               \
	} while (0)

#endif /* JITPROF_KERNEL_LIB_TAP_H */
