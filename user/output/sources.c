// SPDX-License-Identifier: GPL-2.0-only

#include <glob.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/text.h"
#include "output/sources.h"
#include "profile/listing.h"

#define FILE_SIZE_MAX (64 << 20)
/* In bytes. A minified script may be one line. */
#define LINE_SHOWN_MAX 300

/* Where a relative name is looked for: the working directory, and the usual trees below it. */
#define ROOTS "{.,src,src/*/*,*/src,*/src/*/*,*/*/src/*/*}/"

struct source {
	const char *why_missing; /* or NULL */
	bool is_in_own_root; /* a process with a root of its own has run it */
	u32 last_line; /* the highest that was sampled */
	GHashTable *lines; /* the text of each sampled line, by its number */
};

struct sources {
	u64 wall_time; /* at which the recording began */
	glob_t roots;
	GHashTable *by_name; /* of struct source */
};

/*
 * Returns the dotted name of a function's class, or of the namespace that a guest language's function
 * has before a slash; or NULL. Free it with g_free().
 */
static char *home_of(const struct function *function)
{
	const char *slash = strchr(function->name, '/');

	if (function->is_member)
		return g_strdup(function->module);
	if (function->role != ROLE_GUEST || !slash)
		return NULL;
	return g_strdelimit(g_strndup(function->name, slash - function->name),
			    "-", '_');
}

/* A class's file has no directory, and lies in that of its package. Free the name with g_free(). */
static char *name_of(const struct frame *frame)
{
	const char *file = frame->inlined_from.file ?: frame->function->file;
	g_autofree char *home = home_of(frame->function);
	char *dot = home ? strrchr(home, '.') : NULL;

	if (g_str_has_prefix(file, "file://"))
		return g_filename_from_uri(file, NULL, NULL) ?: g_strdup(file);
	if (!dot || strchr(file, '/'))
		return g_strdup(file);
	*dot = '\0';
	return g_strjoin("/", g_strdelimit(home, ".", '/'), file, NULL);
}

static struct source *source_of(struct sources *sources,
				const struct frame *frame)
{
	g_autofree char *name = name_of(frame);
	struct source *source = g_hash_table_lookup(sources->by_name, name);

	if (source)
		return source;
	source = g_new0(struct source, 1);
	source->lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_hash_table_insert(sources->by_name, g_steal_pointer(&name), source);
	return source;
}

static void free_source(void *source)
{
	g_hash_table_unref(((struct source *)source)->lines);
	g_free(source);
}

/* Sets *@ret to the path of the one file that has @name, or returns why there is none. */
static const char *find_file(const struct sources *sources, const char *name,
			     bool is_in_own_root, char **ret)
{
	if (g_path_is_absolute(name) && is_in_own_root) {
		*ret = g_strconcat(".", name, NULL);
		return g_file_test(*ret, G_FILE_TEST_EXISTS) ?
			       NULL :
			       "the process had a root of its own, as in a container; convert in a directory that stands for that root";
	}
	if (g_path_is_absolute(name)) {
		*ret = g_strdup(name);
		return NULL;
	}
	for (size_t i = 0; i < sources->roots.gl_pathc; i++) {
		g_autofree char *path =
			g_strconcat(sources->roots.gl_pathv[i], name, NULL);

		if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
			continue;
		if (*ret)
			return "several files below the working directory have that name";
		*ret = g_steal_pointer(&path);
	}
	return *ret ? NULL :
		      "the file was not found below the working directory";
}

static const char *check_file(const struct sources *sources, const char *path)
{
	struct stat st;

	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return "the file was not found";
	if (st.st_size > FILE_SIZE_MAX)
		return "the file is larger than 64 MiB";
	if (timespec_ns(&st.st_mtim) > sources->wall_time)
		return "the file was written after the recording began, and may have other lines";
	return NULL;
}

static char *show_line(struct cursor line)
{
	g_autofree char *text = g_strndup((const char *)line.pos,
					  MIN(line.left, LINE_SHOWN_MAX));
	g_autofree char *clean = NULL;

	g_strdelimit(text, "\t", ' ');
	clean = text_clean(text, strlen(text));
	return g_strconcat(clean, line.left > LINE_SHOWN_MAX ? "..." : "",
			   NULL);
}

static const char *read_lines(struct source *source, const char *path)
{
	g_autofree char *text = NULL;
	struct cursor line;
	struct lines lines;
	gsize size;

	if (!g_file_get_contents(path, &text, &size, NULL))
		return "the file cannot be read";
	if (memchr(text, '\0', size))
		return "the file is not text in UTF-8";
	if (g_regex_match_simple("\\r(?!\\n|$)|\\xe2\\x80[\\xa8\\xa9]", text,
				 G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
		return "the file has a lone CR, U+2028 or U+2029, which only some languages count as the end of a line";

	lines_init(&lines, text, size);
	while (lines_next(&lines, &line)) {
		void *number = GSIZE_TO_POINTER(lines.number);

		if (g_hash_table_contains(source->lines, number))
			g_hash_table_insert(source->lines, number,
					    show_line(line));
	}
	/* A script's last position may be the one after its last newline. */
	return lines.number + 1 < source->last_line ?
		       "the file lacks lines that were sampled, and so is not the one that ran" :
		       NULL;
}

static void read_source(void *name, void *value, void *sources)
{
	struct source *source = value;
	g_autofree char *path = NULL;

	source->why_missing =
		find_file(sources, name, source->is_in_own_root, &path) ?:
			check_file(sources, path)			?:
			read_lines(source, path);
}

static void mark_own_roots(struct sources *sources,
			   const struct profile *profile)
{
	bool *is_marked = g_new0(bool, profile->frames.by_id->len + 1);

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		for (u32 j = 0;
		     trace->thread->has_own_root && j < trace->stack->depth;
		     j++) {
			const struct frame *frame = trace->stack->frames[j];

			if (!is_marked[frame->id] && frame_line(frame))
				source_of(sources, frame)->is_in_own_root =
					true;
			is_marked[frame->id] = true;
		}
	}
	g_free(is_marked);
}

static void want_line(struct sources *sources, const struct frame *frame)
{
	struct source *source;

	if (!frame || !frame_line(frame))
		return;
	source = source_of(sources, frame);
	source->last_line = MAX(source->last_line, frame_line(frame));
	g_hash_table_insert(source->lines, GUINT_TO_POINTER(frame_line(frame)),
			    NULL);
}

struct sources *sources_create(const struct profile *profile,
			       const GPtrArray *listings)
{
	struct sources *sources = g_new0(struct sources, 1);

	sources->wall_time = profile->wall_time - profile->skipped;
	sources->by_name = g_hash_table_new_full(g_str_hash, g_str_equal,
						 g_free, free_source);
	glob(ROOTS, GLOB_BRACE | GLOB_ONLYDIR, NULL, &sources->roots);
	for (guint i = 0; i < profile->frames.by_id->len; i++)
		want_line(sources, profile->frames.by_id->pdata[i]);
	for (guint i = 0; listings && i < listings->len; i++) {
		const GArray *all =
			((struct listing *)listings->pdata[i])->instructions;

		for (guint j = 0; j < all->len; j++)
			want_line(sources,
				  g_array_index(all, struct listed_instruction,
						j)
					  .place.frame);
	}
	mark_own_roots(sources, profile);
	g_hash_table_foreach(sources->by_name, read_source, sources);
	return sources;
}

void sources_destroy(struct sources *sources)
{
	g_hash_table_unref(sources->by_name);
	globfree(&sources->roots);
	g_free(sources);
}

const char *sources_line(struct sources *sources, const struct frame *frame)
{
	const struct source *source =
		frame_line(frame) ? source_of(sources, frame) : NULL;

	if (!source || source->why_missing)
		return NULL;
	return g_hash_table_lookup(source->lines, GUINT_TO_POINTER(frame_line(frame))) ?:
		       "";
}

const char *sources_why_missing(struct sources *sources,
				const struct frame *frame)
{
	return frame_line(frame) ? source_of(sources, frame)->why_missing :
				   NULL;
}
