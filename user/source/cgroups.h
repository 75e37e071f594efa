/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_CGROUPS_H
#define JITPROF_SOURCE_CGROUPS_H

#include <glib.h>

#include "base/types.h"

/* Finds the cgroup that -G names, and tells which of perf's samples belong to that cgroup. */

/* Returns the directory of the cgroup that a user means by @name. May fail(). */
char *cgroup_find(const char *name);
/* Calls fail() if perf cannot tell which samples belong to the cgroup at @dir. */
int cgroup_check_perf(const char *dir);

/* Appends the processes of the cgroup at @dir and of its descendants, as pid_t. */
void cgroup_list_processes(const char *dir, GArray *pids);

/* A cgroup and its descendants, by the ids that perf gives them. */
struct cgroups;

struct cgroups *cgroups_create(const char *dir);
void cgroups_destroy(struct cgroups *cgroups);
bool cgroups_has(struct cgroups *cgroups, u64 id);

#endif
