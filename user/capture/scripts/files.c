// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/scripts/files.h"
#include "format/source-map/origins.h"
#include "format/source-map/url.h"
#include "process/as-user.h"

/* The most memory for one recording's scripts and maps. Scripts without a map count for less, as they are not kept. */
#define TOTAL_MAX (512U << 20)
#define UNKEPT_DIVISOR 16

struct reading {
	struct script_owners *owners;
	const struct view *view;
	struct script_file *file;
};

static void destroy_file(void *data)
{
	struct script_file *file = data;

	g_free(file->fault);
	script_text_exit(&file->mapped.text);
	g_clear_pointer(&file->mapped.map, source_map_free);
	g_free(file);
}

__attribute__((format(printf, 2, 3))) static void *refuse(
	const struct reading *reading, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	reading->file->fault = g_strdup_vprintf(format, args);
	va_end(args);
	return NULL;
}

/* A file in /proc has a size of 0, so reading cannot wait for it. */
static GBytes *read_all(int fd, size_t size)
{
	char *bytes = g_malloc(size + 1);
	size_t done = 0;
	ssize_t count;

	while (done < size &&
	       (count = TEMP_FAILURE_RETRY(
			read(fd, bytes + done, size - done))) > 0)
		done += count;
	return g_bytes_new_take(bytes, done);
}

/* @what is the file's name in a fault. */
static GBytes *read_file(const struct reading *reading, const char *path,
			 const char *what, struct stat *st)
{
	int fd = as_user_open(reading->view, path, st);
	GBytes *bytes = NULL;

	if (fd == -ENOENT)
		return refuse(reading, "%s is missing", what);
	if (fd == -EINVAL)
		return refuse(reading, "%s is not a regular file", what);
	if (fd == -EACCES)
		return refuse(reading, "the process's user may not read %s",
			      what);
	if (fd < 0)
		return refuse(reading, "%s cannot be read: %s", what,
			      strerror(-fd));

	if (st->st_size > SOURCE_MAP_SIZE_MAX)
		refuse(reading, "%s has more than %u MiB", what,
		       SOURCE_MAP_SIZE_MAX >> 20);
	else if (reading->owners->bytes_kept + st->st_size > TOTAL_MAX)
		refuse(reading,
		       "the recording's scripts and maps take more than %u MiB",
		       TOTAL_MAX >> 20);
	else
		bytes = read_all(fd, st->st_size);
	fstat(fd, st);
	close(fd);
	return bytes;
}

static void check_fit(const struct reading *reading, const char *what)
{
	struct mapped_text *mapped = &reading->file->mapped;
	g_autofree char *id = url_debug_id(&mapped->text);
	const struct segment *misfit = places_find_misfit(mapped);

	if (id && mapped->map->debug_id &&
	    g_ascii_strcasecmp(id, mapped->map->debug_id))
		refuse(reading,
		       "%s is from another build: its debug id is not the script's",
		       what);
	else if (misfit)
		refuse(reading,
		       "%s is from another build: it does not fit the script's text from %u:%u on",
		       what, misfit->generated.line + 1,
		       misfit->generated.column + 1);
	else if (!mapped->map->segments->len)
		refuse(reading, "%s has no mappings", what);
	else if (!origins_check(mapped->map))
		refuse(reading,
		       "%s was made wrongly: its names are not on the lines of its sources that it points to",
		       what);
}

/* @base is the path from which the map's sources are found. */
static void parse_map(const struct reading *reading, GBytes *bytes,
		      const char *base, const char *what)
{
	struct script_file *file = reading->file;
	const char *fault;

	file->mapped.map = source_map_parse(bytes, base, &fault);
	if (fault)
		refuse(reading, "%s is broken: %s", what, fault);
	else
		check_fit(reading, what);
	/* A map that is refused has still taken time. */
	reading->owners->bytes_kept += fault ? g_bytes_get_size(bytes) :
					       file->mapped.map->footprint;
	if (file->fault)
		g_clear_pointer(&file->mapped.map, source_map_free);
}

static void read_map(const struct reading *reading, const char *url,
		     const char *script)
{
	g_autoptr(GBytes) bytes = NULL;
	g_autofree char *path = NULL;
	struct stat st;

	if (url_is_data(url)) {
		bytes = url_decode_data(url) ?: g_bytes_new(NULL, 0);
		parse_map(reading, bytes, script, "its inline map");
		return;
	}
	path = strlen(url) < PATH_MAX ? url_to_path(url, script) : NULL;
	if (!path) {
		refuse(reading,
		       "%.200s is not a local file, and is not fetched", url);
		return;
	}
	bytes = read_file(reading, path, path, &st);
	if (bytes)
		parse_map(reading, bytes, path, path);
}

/* Returns the URL of the script's map, or NULL. */
static char *read_script(const struct reading *reading, const char *path)
{
	struct script_file *file = reading->file;
	struct script_text *text = &file->mapped.text;
	struct stat st;
	g_autoptr(GBytes) bytes = read_file(reading, path, "the script", &st);
	const char *contents;
	size_t size;

	if (!bytes)
		return NULL;
	file->was_read = true;
	contents = g_bytes_get_data(bytes, &size);
	if (!size || !memmem(contents, size, SOURCE_MAP_KEYWORD,
			     strlen(SOURCE_MAP_KEYWORD))) {
		reading->owners->bytes_kept += size / UNKEPT_DIVISOR;
		return NULL;
	}

	reading->owners->bytes_kept += size;
	script_text_init(text, contents, size);
	file->checksum = script_text_checksum(0, text->units, text->length);
	file->changed = timespec_ns(&st.st_ctim);
	return url_of_map(text);
}

const struct script_file *script_file_get(struct script_owners *owners,
					  struct script_root *root,
					  const char *path)
{
	struct reading reading = { owners, &root->view };
	g_autofree char *url = NULL;

	if (!root->files)
		root->files = g_hash_table_new_full(g_str_hash, g_str_equal,
						    g_free, destroy_file);
	reading.file = g_hash_table_lookup(root->files, path);
	if (reading.file)
		return reading.file;
	reading.file = g_new0(struct script_file, 1);
	g_hash_table_insert(root->files, g_strdup(path), reading.file);

	if (root->is_gone)
		refuse(&reading,
		       "the process's container had ended before the recording did");
	else
		url = read_script(&reading, path);
	reading.file->names_map = url;
	if (url)
		read_map(&reading, url, path);
	return reading.file;
}
