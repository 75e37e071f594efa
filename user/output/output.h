/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_OUTPUT_H
#define JITPROF_OUTPUT_OUTPUT_H

#include <stdio.h>

#include "base/folder.h"
#include "output/part.h"
#include "profile/groups.h"

/*
 * Writes a profile in the format that the user chooses. Each format is a struct output, and a row
 * in the table in output.c.
 */

/* How to show a profile. Zero is the default throughout. */
struct output_options {
	const char *title;
	enum {
		AMOUNT_USUAL, /* the weight, if the samples differ in weight */
		AMOUNT_SAMPLES,
		AMOUNT_WEIGHT,
	} amount;
	struct grouping grouping;
	bool own; /* a page folds by itself; the other formats get a folded profile */
	bool embed_source;
	bool embed_code;
	const GPtrArray
		*listings; /* of struct listing, for that and for annotate */
	bool sorts_by_total;
	bool reverse;
	bool icicle;
	bool by_line;
	u32 width; /* in pixels, as are the next two */
	u32 frame_height;
	double min_width;
	bool min_width_is_percent;
	u32 rows;
	bool split;
};

/* The groups of options that a format heeds. */
#define OUTPUT_TAKES_AMOUNTS (1U << 0) /* amount, and the grouping */
#define OUTPUT_TAKES_REVERSE (1U << 1)
#define OUTPUT_TAKES_PAGE \
	(1U << 2) /* title, icicle, what to embed, and the sizes */
#define OUTPUT_TAKES_TABLE (1U << 3) /* by_line, sorts_by_total */
#define OUTPUT_TAKES_ROWS (1U << 4)
#define OUTPUT_TAKES_FUNCTIONS (1U << 5)
#define OUTPUT_TAKES_SPLIT (1U << 6)

#define OUTPUT_ROWS_DEFAULT 30

/* Where an output's files go. */
struct destination {
	const struct folder
		*folder; /* or NULL, if the names are the user's paths */
	const char *name;
	const char *prefix; /* the start of the names of any further files */
	/* @prefix as part of the path that the files will have in the end */
	const char *final;
};

/* A format that a profile can be written in. A writer need not check @file for errors. */
struct output {
	const char *name;
	const char *extensions[4];
	const char *recorded_as; /* its file in a recording; see recorded.h */
	/* It writes addresses, and so none of the lines and inlined frames of native code */
	bool ignores_frames;
	bool binary;
	/* It needs a recording's own frames and code, which --own and --tiers would change */
	bool is_about_code;
	bool needs_addresses; /* it reads the profile's address map */
	bool needs_loads; /* it reads the profile's code events */
	/* For a format without counts: the most repeats of samples that it will write */
	u64 repeats_max;
	u32 takes;
	void (*write)(FILE *file, const struct profile *profile,
		      const struct output_options *options);
	/* Replaces write() in a format that has several files. */
	int (*write_files)(const struct destination *to,
			   const struct profile *profile);
	/* With OUTPUT_TAKES_SPLIT: writes one part, whose traces are all of one event. */
	void (*write_part)(FILE *file, const struct part *part);
};

extern const struct output output_annotate;
extern const struct output output_collapsed;
extern const struct output output_flamegraph;
extern const struct output output_jfr;
extern const struct output output_jit;
extern const struct output output_otlp;
extern const struct output output_perf;
extern const struct output output_pprof;
extern const struct output output_top;
extern const struct output output_tree;
/* For comparisons alone */
extern const struct output output_changes;

static inline bool output_by_weight(const struct output_options *options,
				    const struct event *event)
{
	return options->amount == AMOUNT_USUAL ?
		       event->is_uneven :
		       options->amount == AMOUNT_WEIGHT;
}

const struct output *output_by_name(const char *name);
const struct output *output_by_extension(const char *path);
char *output_names(void);

int output_write(const struct output *output, const struct profile *profile,
		 const struct output_options *options, const char *path);
int output_write_to(const struct output *output, const struct profile *profile,
		    const struct output_options *options,
		    const struct destination *to);

#endif /* JITPROF_OUTPUT_OUTPUT_H */
