/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_INPUT_H
#define JITPROF_INPUT_INPUT_H

/*
 * Turns a file or a directory that the user names into a profile. Each format that
 * jitprof-read can read is a struct input_format, and a row in the table in input.c.
 * A format is recognised by the input's contents, never by the input's name.
 */

#include "base/folder.h"
#include "input/needs.h"
#include "name/recording.h"

/* What a file may or may not have, depending on who wrote it and how. */
#define INPUT_TIMES (1U << 0)
#define INPUT_THREADS (1U << 1)
#define INPUT_PROCESSES (1U << 2)
#define INPUT_TIERS (1U << 3)
#define INPUT_LINES (1U << 4)
#define INPUT_FILES (1U << 5) /* the source files of its lines, and a date */
#define INPUT_LAYERS (1U << 6) /* whose code each function is */
#define INPUT_CODE (1U << 7) /* addresses, machine code and its loads */
#define INPUT_EVENT_NAMES (1U << 8)

struct input {
	const char *path; /* "-" is the standard input */
	const struct input_format *format;

	/* One of these two holds the contents, until input_read() has returned. */
	GBytes *bytes;
	struct folder dir;

	struct profile *profile;
	/* If the input has or becomes a journal, @profile belongs to this recording. */
	struct recording recording;
	struct input_needs
		needs; /* the caller may lower these before input_read() */
	GPtrArray *warnings; /* strings for the user, freed with g_free() */
	u32 lacks; /* the INPUT_* that input_read() has not found */
};

enum input_match {
	INPUT_MATCH_NO,
	/* The input seems meant to be in the format, and open() can say what is wrong with it. */
	INPUT_MATCH_NEARLY,
	INPUT_MATCH_YES,
};

struct input_format {
	const char *name; /* as it stands in a sentence: "a perf.data" */
	const char *syntax; /* for a format that people write by hand, or NULL */
	bool is_directory; /* the two functions get @dir, and not @bytes */
	u64 size_max; /* in bytes, after unpacking; or 0 */

	/* These three say what the format can have. An input says what it @lacks. */
	bool has_tiers_and_lines;
	bool has_tasks; /* its processes and threads are known, and so is whose code a frame is */
	bool has_events; /* samples have a weight, and their event has a name */

	/* Looks for a positive sign of the format, and does not call fail(). */
	enum input_match (*recognize)(const struct input *input);
	/* Fills in either @input->profile or @input->recording, or calls fail(). */
	int (*open)(struct input *input, u32 naming);
};

extern const struct input_format input_collapsed;
extern const struct input_format input_cpuprofile;
extern const struct input_format input_jfr;
extern const struct input_format input_perf_data;
extern const struct input_format input_perf_directory;
extern const struct input_format input_perf_script;
extern const struct input_format input_pprof;
extern const struct input_format input_recording;
extern const struct input_format input_series;

bool input_is_directory(const char *path);

/* Finds the format of @path, or calls fail(). Call input_close() in either case. */
int input_identify(struct input *input, const char *path);
/* Sets @input->profile, or calls fail(). @naming is a set of NAMING_* flags. */
int input_read(struct input *input, u32 naming);
void input_close(struct input *input);

/* Returns up to @most bytes from the start of a regular file, or else none, and gives the file's size. */
GBytes *input_peek(const char *path, size_t most, u64 *ret_size);

/* Adds a warning, whose text continues the input's path. */
__attribute__((format(printf, 2, 3))) void input_warn(struct input *input,
						      const char *format, ...);

static inline bool input_has_recording(const struct input *input)
{
	return input->recording.profile;
}

#endif /* JITPROF_INPUT_INPUT_H */
