// SPDX-License-Identifier: GPL-2.0-only

#include "base/error.h"
#include "base/search.h"
#include "series/series.h"

static u64 number_of(const char *name)
{
	return strtoull(name, NULL, 10);
}

static int compare_names(const void *a, const void *b)
{
	return COMPARE(number_of(*(char *const *)a),
		       number_of(*(char *const *)b));
}

/* Oldest first. */
static GPtrArray *list(const struct folder *dir)
{
	g_autoptr(GRegex) ours =
		g_regex_new("^\\d{6,18}-\\d{8}T\\d{6}Z(\\" SERIES_OPEN ")?\\z",
			    G_REGEX_RAW, 0, NULL);
	GPtrArray *names = folder_list(dir->fd);

	for (guint i = names->len; i--;) {
		if (!g_regex_match(ours, names->pdata[i], 0, NULL))
			g_ptr_array_remove_index_fast(names, i);
	}
	g_ptr_array_sort(names, compare_names);
	return names;
}

GPtrArray *series_surplus(const struct folder *dir, u32 spared, u32 count)
{
	GPtrArray *names = list(dir);
	u32 closed = 0, open = 0;

	g_ptr_array_set_size(names,
			     (int)(names->len - MIN(names->len, spared)));
	for (guint i = names->len; i-- && closed < count;) {
		bool is_open = g_str_has_suffix(names->pdata[i], SERIES_OPEN);

		closed += !is_open;
		if (!is_open || ++open <= count)
			g_ptr_array_remove_index(names, i);
	}
	return names;
}

/* Returns 0 if there is none. */
u64 series_last_number(const struct folder *dir)
{
	g_autoptr(GPtrArray) names = list(dir);

	return names->len ? number_of(names->pdata[names->len - 1]) : 0;
}

bool series_is_in(const struct folder *dir)
{
	return series_last_number(dir);
}

int series_refuse(const struct folder *dir)
{
	g_autoptr(GPtrArray) names = list(dir);

	return names->len ?
		       fail("%s holds a series of recordings; name one of them, such as %s/%s",
			    dir->path, dir->path, (char *)names->pdata[0]) :
		       0;
}

char *series_name(u64 number)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");

	return g_strdup_printf("%06llu-%s", number, time);
}
