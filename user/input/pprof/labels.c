// SPDX-License-Identifier: GPL-2.0-only

#include "input/pprof/labels.h"

/* Writers spell one key as "thread name", "thread_name" or "thread.name". */
static bool is_key(const char *key, const char *wanted)
{
	for (; *wanted; key++, wanted++) {
		if (*wanted == ' ' ? !*key || !strchr(" _.-", *key) :
				     g_ascii_tolower(*key) != *wanted)
			return false;
	}
	return !*key;
}

static bool take_state(struct pprof_labels *labels, const char *text)
{
	for (int state = 0; state < STATES; state++) {
		if (!strcmp(text, thread_state_names[state])) {
			labels->state = state;
			labels->has_state = true;
			return true;
		}
	}
	return false;
}

const char *pprof_labels_take(struct pprof_labels *labels,
			      struct pprof_tables *tables,
			      struct cursor message)
{
	enum {
		KEY = 1,
		TEXT,
		NUMBER,
		FIELDS
	};
	struct thread *thread = &labels->thread;
	const char *key, *text;
	u64 fields[FIELDS], number;

	pprof_require(tables, protobuf_read_numbers(message, fields, FIELDS),
		      "a malformed label");
	key = pprof_string(tables, fields[KEY]);
	text = pprof_string(tables, fields[TEXT]);
	number = *text ? g_ascii_strtoull(text, NULL, 10) : fields[NUMBER];

	if (*text && (is_key(key, "thread") || is_key(key, "thread name") ||
		      is_key(key, "thread comm")))
		thread->name = text;
	else if (is_key(key, "tid") || is_key(key, "thread id") ||
		 (is_key(key, "thread") && number))
		thread->tid = number;
	else if (is_key(key, "process") || is_key(key, "process name") ||
		 is_key(key, "comm"))
		thread->process_name = text;
	else if (is_key(key, "pid") || is_key(key, "process id") ||
		 is_key(key, "process pid"))
		thread->pid = number;
	else if (is_key(key, "state"))
		return take_state(labels, text) ? NULL : key;
	else if (!is_key(key, "bytes") &&
		 !is_key(key,
			 "thread")) /* An object's size follows from the values. */
		return key;
	return NULL;
}
