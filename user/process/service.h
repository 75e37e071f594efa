/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_SERVICE_H
#define JITPROF_PROCESS_SERVICE_H

#include "journal/format.h"

/*
 * Reads which container a process is in, and which service it belongs to. Returns a struct journal_service, or
 * NULL if the process has ended. Free the record with g_free().
 */
struct jitprof_record *service_read(u32 pid, u64 time);

#endif
