/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNIT_UNIT_H
#define JITPROF_UNIT_UNIT_H

#include <check.h>
#include <glib.h>

void unit_add(const TTest *test);

/* Defines a test, which main.c finds by itself. */
#define UNIT_TEST(name)                                           \
	static void name##_body(void);                            \
	START_TEST(name)                                          \
	{                                                         \
		name##_body();                                    \
	}                                                         \
	END_TEST                                                  \
	__attribute__((constructor)) static void name##_add(void) \
	{                                                         \
		unit_add(name);                                   \
	}                                                         \
	static void name##_body(void)

#endif /* JITPROF_UNIT_UNIT_H */
