// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <string.h>

#include "journal/report.h"

struct journal_report *report_create(const struct journal_report *given,
				     const char *name, const void *bytes)
{
	struct journal_report head = *given, *report;

	head.name_size = name ? strnlen(name, JITPROF_NAME_MAX) : 0;
	head.bytes_size = name && bytes ? head.size : 0;
	head.record.type = JOURNAL_REPORT;
	head.record.size =
		ALIGN8(sizeof(head) + head.name_size + head.bytes_size);

	report = g_malloc0(head.record.size);
	*report = head;
	if (name)
		memcpy(report->data, name, head.name_size);
	if (name && bytes)
		memcpy(report->data + head.name_size, bytes, head.size);
	return report;
}
