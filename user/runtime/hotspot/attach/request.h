/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_ATTACH_REQUEST_H
#define JITPROF_RUNTIME_HOTSPOT_ATTACH_REQUEST_H

#include <glib.h>

#include "process/view.h"

/*
 * Sends requests through HotSpot's dynamic attach mechanism. Functions that return int report
 * through fail().
 */

struct jvm_process {
	pid_t pid;
	gid_t gid;
	struct view view;
	/* A request found that the JVM cannot be made to listen */
	bool is_unresponsive;
};

/* Call jvm_process_exit() whatever the result. */
int jvm_process_init(struct jvm_process *jvm, pid_t pid);
void jvm_process_exit(struct jvm_process *jvm);

/*
 * jvm_take_credentials() takes on the rights of the JVM's user, which its files and its socket require.
 * jvm_drop_credentials() restores the reader's rights.
 */
int jvm_take_credentials(const struct jvm_process *jvm);
void jvm_drop_credentials(void);

/* Call this function after jvm_take_credentials(). @words are a command and three arguments. */
int jvm_request(struct jvm_process *jvm, const char *const words[4],
		GString *reply);

#endif
