/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_LIB_DEVICE_H
#define JITPROF_LIB_DEVICE_H

#include "base/code.h"

/*
 * Announces code to the kernel module, through a code descriptor. The functions that return an
 * int return a negative errno on failure.
 */

int device_open(void);
void device_close(int fd);
bool device_is_gone(int ret);
int device_load(int fd, const struct code *code);
int device_move(int fd, u64 from, u64 to);
int device_unload(int fd, u64 addr);

#endif /* JITPROF_LIB_DEVICE_H */
