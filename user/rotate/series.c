// SPDX-License-Identifier: GPL-2.0-only

#include "rotate/series.h"
#include "base/error.h"
#include "base/search.h"

static u64 number_of(const char *path)
{
	return strtoull(strrchr(path, '/') + 1, NULL, 10);
}

static int compare_paths(const void *a, const void *b)
{
	return COMPARE(number_of(*(char *const *)a),
		       number_of(*(char *const *)b));
}

/* Oldest first. */
static GPtrArray *list(const char *dir)
{
	g_autoptr(GRegex) ours =
		g_regex_new("^\\d{6,18}-\\d{8}T\\d{6}Z(\\" SERIES_OPEN ")?\\z",
			    G_REGEX_RAW, 0, NULL);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) entries = g_dir_open(dir, 0, NULL);
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		if (g_regex_match(ours, name, 0, NULL))
			g_ptr_array_add(paths,
					g_build_filename(dir, name, NULL));
	}
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

GPtrArray *series_surplus(const char *dir, u32 spared, u32 count)
{
	GPtrArray *paths = list(dir);
	u32 closed = 0, open = 0;

	g_ptr_array_set_size(paths,
			     (int)(paths->len - MIN(paths->len, spared)));
	for (guint i = paths->len; i-- && closed < count;) {
		bool is_open = g_str_has_suffix(paths->pdata[i], SERIES_OPEN);

		closed += !is_open;
		if (!is_open || ++open <= count)
			g_ptr_array_remove_index(paths, i);
	}
	return paths;
}

/* Returns 0 if there is none. */
u64 series_last_number(const char *dir)
{
	g_autoptr(GPtrArray) paths = list(dir);

	return paths->len ? number_of(paths->pdata[paths->len - 1]) : 0;
}

bool series_is_in(const char *dir)
{
	return series_last_number(dir);
}

int series_refuse(const char *dir)
{
	g_autoptr(GPtrArray) paths = list(dir);

	return paths->len ?
		       fail("%s holds a series of recordings; name one of them, such as %s",
			    dir, (char *)paths->pdata[0]) :
		       0;
}

char *series_path(const char *dir, u64 number)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");
	g_autofree char *name = g_strdup_printf("%06llu-%s", number, time);

	return g_build_filename(dir, name, NULL);
}
