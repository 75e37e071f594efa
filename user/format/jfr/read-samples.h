/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JFR_READ_SAMPLES_H
#define JITPROF_FORMAT_JFR_READ_SAMPLES_H

/*
 * Knows which of JFR's events are samples, and what those mean. That depends on who wrote the
 * chunk, and on the settings that the writer has recorded. Free all texts with g_free().
 */

#include <glib.h>

#include "format/jfr/read.h"

enum jfr_writer {
	JFR_BY_RECORDER, /* the JDK's own flight recorder */
	JFR_BY_AGENT, /* async-profiler, or a tool that writes as it does */
	JFR_BY_US,
};

/* What the chunks so far have said about their samples. An interval of 0 is not known. */
struct jfr_settings {
	enum jfr_writer writer;
	u64 cpu_interval;
	/* The JDK's periods for execution and for native code, each with the time from which it holds; or NULL */
	GArray *periods[2];
	u64 wall_interval;
	bool has_wall;
	char *event; /* what async-profiler was told to sample, or NULL */
	char *wall_event; /* jitprof's name for its samples of wall time, or NULL */
	u32 pid; /* or 0 */
	char *program; /* the main class or the archive, or NULL */
};

/* In the order in which a reader would rather show them. */
enum jfr_measure {
	JFR_CPU_TIME, /* JDK 25's sampler, which goes by CPU time */
	JFR_EXECUTION,
	JFR_COUNTER, /* an event that only its name describes */
	JFR_WALL,
	JFR_ALLOCATION,
	JFR_TLAB_ALLOCATION,
	JFR_LIVE,
	JFR_MALLOC,
	JFR_LOCK,
	JFR_NATIVE_LOCK,
	JFR_NATIVE,
	JFR_PARK, /* a wait for a lock, or for anything else */
	JFR_OLD_OBJECT,
	JFR_MEASURES,

	/* These are no samples. */
	JFR_LOSS, /* of @count samples */
	JFR_ABOUT_CHUNK, /* jfr_settings_read() has taken it */
	JFR_OTHER,
};

struct jfr_sample {
	enum jfr_measure measure;
	const char *
		name; /* of its event, if @measure does not imply that; or NULL */
	u64 time; /* in nanoseconds since the epoch */
	u64 count;
	u64 weight; /* in nanoseconds, bytes or occurrences */
	bool lacks_weight;
	bool is_park;
	struct jfr_value thread;
	struct jfr_value stack;
	struct jfr_value state;
	struct jfr_value class; /* of the object or the lock */
};

struct jfr_thread {
	char *name; /* or NULL */
	u32 tid;
	u64 language_id; /* Java's id of the thread, or 0 */
	bool is_virtual;
};

/* Updates @settings, which begin as zeros, from all of @chunk. Returns 0, or -1 after fail(). */
int jfr_settings_read(struct jfr_settings *settings, struct jfr_chunk *chunk);
void jfr_settings_exit(struct jfr_settings *settings);

/* The result lasts as long as the event's chunk and @settings do. */
struct jfr_sample jfr_sample_of(struct jfr_value event,
				const struct jfr_settings *settings);
struct jfr_thread jfr_thread_of(struct jfr_value thread);
/* Returns "Lcom/ex/Foo;" or "[I" for the class that JFR calls @name. */
char *jfr_signature_of(const char *name);

#endif
