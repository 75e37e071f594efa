/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Code events as tracepoints, with or without a session. "stamp" is the event's
 * time on the ordered clock, which the tracer's own timestamp is not.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM jitprof

#if !defined(_JITPROF_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _JITPROF_TRACE_H

#include <linux/pid.h>
#include <linux/tracepoint.h>

#include "region.h"

/* A longer name is cut: perf drops an event that is over its buffer's size. */
#define JITPROF_TRACE_NAME_MAX 1024U

#ifndef TRACE_HEADER_MULTI_READ
/* Anyone may name code, and must not add lines to a trace by that. */
static inline void jitprof_trace_name(char *to, const u8 *name, u32 length)
{
	for (; length; length--, name++)
		*to++ = *name < ' ' || *name == 0x7f ? '?' : *name;
	*to = '\0';
}
#endif

/* clang-format off */
TRACE_EVENT(
	jitprof_load,
	TP_PROTO(const struct jitprof_region *region, struct pid *process, u64 stamp),
	TP_ARGS(region, process, stamp),

	TP_STRUCT__entry(
		__field(u64, stamp)
		__field(u64, id)
		__field(u64, addr)
		__field(u32, size)
		__field(pid_t, tgid)
		__dynamic_array(char, name, min(region->name_size, JITPROF_TRACE_NAME_MAX) + 1)
	),

	TP_fast_assign(
		u32 length = __get_dynamic_array_len(name) - 1;

		__entry->stamp = stamp;
		__entry->id = region->id;
		__entry->addr = region->addr;
		__entry->size = region->code_size;
		__entry->tgid = pid_nr(process);
		jitprof_trace_name(__get_str(name), region->data + region->notes_size, length);
	),

	TP_printk("stamp=%llu tgid=%d id=%llu addr=0x%llx size=%u name=%s",
		  __entry->stamp, __entry->tgid, __entry->id, __entry->addr,
		  __entry->size, __get_str(name))
);

DECLARE_EVENT_CLASS(
	jitprof_region,
	TP_PROTO(const struct jitprof_region *region, struct pid *process, u64 stamp),
	TP_ARGS(region, process, stamp),

	TP_STRUCT__entry(
		__field(u64, stamp)
		__field(u64, id)
		__field(u64, addr)
		__field(u32, size)
		__field(pid_t, tgid)
	),

	TP_fast_assign(
		__entry->stamp = stamp;
		__entry->id = region->id;
		__entry->addr = region->addr;
		__entry->size = region->code_size;
		__entry->tgid = pid_nr(process);
	),

	TP_printk("stamp=%llu tgid=%d id=%llu addr=0x%llx size=%u",
		  __entry->stamp, __entry->tgid, __entry->id, __entry->addr,
		  __entry->size)
);

/* Its address is the new one. */
DEFINE_EVENT(
	jitprof_region, jitprof_move,
	TP_PROTO(const struct jitprof_region *region, struct pid *process, u64 stamp),
	TP_ARGS(region, process, stamp)
);

DEFINE_EVENT(
	jitprof_region, jitprof_unload,
	TP_PROTO(const struct jitprof_region *region, struct pid *process, u64 stamp),
	TP_ARGS(region, process, stamp)
);

#endif /* _JITPROF_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
/* clang-format on */
