/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_BASE_TYPES_H
#define JITPROF_BASE_TYPES_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kernel's short names for integer types, and a few of its macros. */

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s8 s8;
typedef __s32 s32;
typedef __s64 s64;

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif
#define ALIGN8(size) (((size) + 7) & ~(size_t)7)
#define container_of(ptr, type, member) \
	((type *)((char *)(ptr)-offsetof(type, member)))

#endif /* JITPROF_BASE_TYPES_H */
