/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_AGENT_SESSION_H
#define JITPROF_RUNTIME_HOTSPOT_AGENT_SESSION_H

#include <jitprof.h>

#include "protocol/agent-log.h"

/*
 * A session is the agent's connection to one recording. It announces code and logs events. Between
 * recordings, code and events are dropped.
 */

struct options {
	const char *dir; /* or NULL, with no reader */
	bool owns_dir;
	bool avoids_module;
	bool runtime_events;
	u32 samples; /* SAMPLED_* */
	int alloc_interval; /* with SAMPLED_ALLOC or SAMPLED_LIVE */
};

/* Returns 0 or a negative errno. */
int session_open(const char *options_text, struct options *ret);
/* Returns once the reader has gone, if there is one. */
void session_wait(void);
bool session_reader_is_gone(void);
void session_close(void);

void session_load(const struct jitprof_code *code);
void session_unload(const void *start);

/* @head begins with a struct jitprof_record, whose size is filled in. @more may be NULL. */
bool session_log(const void *head, size_t head_size, const char *text,
		 const char *more);
void session_remark(const char *text);
/* Counts an event or a load that could not be gathered. */
void session_lose(enum agent_record_type kind);

#endif
