// SPDX-License-Identifier: GPL-2.0-only
/* The table of input formats, and the choice among them. */

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/input.h"
#include "base/error.h"
#include "base/infile.h"
#include "base/text.h"
#include "input/gzip.h"
#include "input/unsupported.h"
#include "process/view.h"

/* pprof's format includes gzip, and people compress such a file once more. */
#define GZIP_LAYERS_MAX 2
/* This much is read or unpacked first, to learn which format's limit holds for the rest. */
#define PEEK_SIZE (1U << 16)

/*
 * The first row that matches is taken. Collapsed stacks have no magic number, so their
 * row stays last.
 */
static const struct input_format *const formats[] = {
	&input_recording,      &input_series,	   &input_perf_data,
	&input_perf_directory, &input_jfr,	   &input_pprof,
	&input_cpuprofile,     &input_perf_script, &input_collapsed,
};

/* Sets @input->format, if some format matches as closely as @match says. */
static bool find_format(struct input *input, enum input_match match)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (formats[i]->is_directory == !input->bytes &&
		    formats[i]->recognize(input) == match) {
			input->format = formats[i];
			return true;
		}
	}
	return false;
}

/* Returns "A, B or C". Free it with g_free(). */
static char *list_formats(void)
{
	GString *list = g_string_new(NULL);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		/* A perf.data may be a file or a directory. */
		if (i && !strcmp(formats[i]->name, formats[i - 1]->name))
			continue;
		if (i)
			g_string_append(list, i + 1 < ARRAY_SIZE(formats) ?
						      ", " :
						      " or ");
		g_string_append(list, formats[i]->name);
		if (formats[i]->syntax)
			g_string_append_printf(list, " ('%s')",
					       formats[i]->syntax);
	}
	return g_string_free(list, FALSE);
}

static int refuse(const char *path, const struct unsupported *kind)
{
	g_autofree char *list = list_formats();

	if (!kind)
		return fail(
			"%s is in no format that jitprof-read knows; name %s",
			path, list);
	if (!kind->advice)
		return fail("%s is %s; name %s", path, kind->name, list);
	return fail("%s is %s; %s, or name %s", path, kind->name, kind->advice,
		    list);
}

bool input_is_directory(const char *path)
{
	struct stat st;

	return strcmp(path, "-") != 0 && !stat(path, &st) &&
	       S_ISDIR(st.st_mode);
}

/* Returns the format of the input that begins with @head, or NULL. */
static const struct input_format *guess_format(GBytes *head)
{
	struct input guess = { .bytes = head };

	return find_format(&guess, INPUT_MATCH_YES) ? guess.format : NULL;
}

static u64 unpacked_size_max(GBytes *packed)
{
	g_autoptr(GBytes) head = gzip_peek(packed, PEEK_SIZE);
	const struct input_format *format = guess_format(head);

	return format && format->size_max ?
		       MIN(format->size_max, INFILE_PIPE_MAX) :
		       INFILE_PIPE_MAX;
}

static int unpack(struct input *input)
{
	for (int i = 0; i < GZIP_LAYERS_MAX && gzip_has_magic(input->bytes);
	     i++) {
		g_autoptr(GBytes) packed = input->bytes;

		input->bytes = gzip_unpack(packed, input->path,
					   unpacked_size_max(packed));
		if (!input->bytes)
			return -1;
	}
	return 0;
}

static int check_size(const char *path, const struct input_format *format,
		      u64 size)
{
	if (format->size_max && size > format->size_max)
		return fail(
			"%s has over %s MiB, which is the limit for %s; name a shorter profile",
			path, COUNT(format->size_max >> 20), format->name);
	return 0;
}

GBytes *input_peek(const char *path, size_t most, u64 *ret_size)
{
	int fd = view_open_regular(path);
	char *start;
	ssize_t got;

	*ret_size = 0;
	if (fd < 0)
		return g_bytes_new(NULL, 0);
	start = g_malloc(most);
	got = read(fd, start, most);
	*ret_size = lseek(fd, 0, SEEK_END);
	close(fd);
	return g_bytes_new_take(start, MAX(got, 0));
}

/* Mapping a large file may itself exceed a limit on memory, so its format is guessed from its start. */
static int check_before_mapping(const char *path)
{
	const struct input_format *format;
	g_autoptr(GBytes) head = NULL;
	u64 size;

	if (!strcmp(path, "-"))
		return 0;
	head = input_peek(path, PEEK_SIZE, &size);
	format = g_bytes_get_size(head) == PEEK_SIZE ? guess_format(head) :
						       NULL;
	return format ? check_size(path, format, size) : 0;
}

static int open_contents(struct input *input)
{
	if (!input_is_directory(input->path)) {
		if (check_before_mapping(input->path))
			return -1;
		input->bytes = infile_read(input->path);
		return input->bytes ? unpack(input) : -1;
	}
	if (folder_open(&input->dir, input->path))
		return fail(
			"cannot read %s: %s; name a directory that jitprof-read recorded into",
			input->path, strerror(errno));
	return 0;
}

static void close_contents(struct input *input)
{
	g_clear_pointer(&input->bytes, g_bytes_unref);
	folder_close(&input->dir);
}

int input_identify(struct input *input, const char *path)
{
	const struct unsupported *kind;

	*input = (struct input){
		.path = path,
		.dir = FOLDER_NONE,
		.needs = INPUT_NEEDS_ALL,
		.warnings = g_ptr_array_new_with_free_func(g_free),
	};
	if (open_contents(input))
		return -1;
	if (find_format(input, INPUT_MATCH_YES))
		return 0;

	/* A perf map, for example, may resemble collapsed stacks with mistakes in them. */
	kind = input->bytes ? unsupported_file(input->bytes) :
			      unsupported_directory(&input->dir);
	if (!kind && find_format(input, INPUT_MATCH_NEARLY))
		return 0;
	return refuse(path, kind);
}

int input_read(struct input *input, u32 naming)
{
	u64 size = input->bytes ? g_bytes_get_size(input->bytes) : 0;
	int ret = check_size(input->path, input->format, size);

	if (!ret)
		ret = input->format->open(input, naming);
	close_contents(input);
	if (input_has_recording(input))
		input->profile = input->recording.profile;
	return ret;
}

void input_close(struct input *input)
{
	close_contents(input);
	if (input_has_recording(input))
		recording_close(&input->recording);
	else if (input->profile)
		profile_destroy(input->profile);
	g_ptr_array_unref(input->warnings);
}

void input_warn(struct input *input, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_ptr_array_add(input->warnings,
			g_strconcat(input->path, " ", text, NULL));
}
