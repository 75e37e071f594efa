// SPDX-License-Identifier: GPL-2.0-only

#include "journal/series-names.h"
#include "base/search.h"

u64 series_number_of(const char *name)
{
	return strtoull(name, NULL, 10);
}

static int compare_names(const void *a, const void *b)
{
	return COMPARE(series_number_of(*(char *const *)a),
		       series_number_of(*(char *const *)b));
}

GPtrArray *series_list(const struct folder *dir)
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

char *series_name(u64 number)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");

	return g_strdup_printf("%06llu-%s", number, time);
}
