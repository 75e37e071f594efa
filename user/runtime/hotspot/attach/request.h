/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_ATTACH_REQUEST_H
#define JITPROF_RUNTIME_HOTSPOT_ATTACH_REQUEST_H

#include <glib.h>

#include "process/view.h"

/* HotSpot's dynamic attach. Functions that return int report through fail(). */

struct jvm_process {
	pid_t pid;
	gid_t gid;
	struct view view;
	bool is_deaf; /* a request found that it cannot be made to listen */
};

/* Call jvm_process_exit() whatever it returns. */
int jvm_process_init(struct jvm_process *jvm, pid_t pid);
void jvm_process_exit(struct jvm_process *jvm);

/* Takes on its user's rights, for its files and its socket; and gives them back. */
int jvm_become(const struct jvm_process *jvm);
void jvm_unbecome(void);

/* With its user's rights. @words are a command and three arguments. */
int jvm_request(struct jvm_process *jvm, const char *const words[4],
		GString *reply);

#endif
