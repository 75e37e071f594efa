/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_STRESS_LIB_WORK_H
#define JITPROF_STRESS_LIB_WORK_H

#include <sys/types.h>

#include "../../kernel/lib/client.h"

/* Ways to be hard on the module. Each call is one round. */

#define NOBODY 65534

void work_fork_and_exec(void);
void work_take_cpus_offline(void);
void work_kill_a_reader(void);
void work_flood(void);
/* From the state of random(). */
void work_at_random(void);

/* Runs @work in a child: @rounds times or, if that is 0, for the test's seconds. */
pid_t work_start(void (*work)(void), u32 rounds, uid_t uid);
/* Returns false once no child is left. Each must have succeeded. */
bool work_goes_on(void);
void work_wait(void);

u64 setting(const char *name, u64 otherwise);
void enter_user_namespace(uid_t maker);
void write_file(const char *path, const char *text);

#endif
