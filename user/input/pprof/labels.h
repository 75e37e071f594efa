/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PPROF_LABELS_H
#define JITPROF_INPUT_PPROF_LABELS_H

/* Finds a sample's thread, process and state among its labels, in a pprof file. */

#include "input/pprof/tables.h"

struct pprof_labels {
	struct thread thread; /* a key for builder_thread() */
	enum thread_state state;
	bool has_state;
};

/* Adds the label in @message to @labels. Returns the label's key if jitprof has no use for it, or NULL. */
const char *pprof_labels_take(struct pprof_labels *labels,
			      struct pprof_tables *tables,
			      struct cursor message);

#endif
