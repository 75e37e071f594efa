/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_LINES_H
#define JITPROF_RUNTIME_DOTNET_HELPER_LINES_H

#include "runtime/dotnet/helper/events.h"
#include "runtime/dotnet/helper/outbox.h"

/*
 * Gives code its source lines. The runtime maps the code's offsets to those of the method's IL, and the
 * module's PDB maps those to lines. A PDB is read when the first method of its module needs it.
 */
struct dotnet_lines {
	struct outbox *outbox;
	GHashTable *modules; /* by id */
};

void dotnet_lines_init(struct dotnet_lines *lines, struct outbox *outbox);
void dotnet_lines_exit(struct dotnet_lines *lines);

void dotnet_lines_add_module(struct dotnet_lines *lines,
			     const struct fact *module);
void dotnet_lines_remove_module(struct dotnet_lines *lines, u64 id);
/* Writes a JOURNAL_CODE_LINES for a fact with SUBJECT_IL_MAP, if its module has a PDB. */
void dotnet_lines_report(struct dotnet_lines *lines, const struct fact *map);

#endif
