/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_EVENT_METHODS_H
#define JITPROF_NAME_EVENT_METHODS_H

#include "name/recording.h"

/* Turns the names of methods in runtime events into frames. An event does not tell a method's source file. */
struct event_methods {
	struct recording *recording;
	GHashTable *
		files; /* by announced name, as the map's code has them; NULL until needed */
	GHashTable *frames; /* by announced name */
};

void event_methods_init(struct event_methods *methods,
			struct recording *recording);
void event_methods_exit(struct event_methods *methods);

/* Returns the method's source file, or "". */
const char *event_methods_file(struct event_methods *methods, const char *name);
/* Returns a frame that is in none of the profile's tables, and lasts as long as the recording. So must @name. */
const struct frame *event_methods_frame(struct event_methods *methods,
					const char *name);

#endif
