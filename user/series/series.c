// SPDX-License-Identifier: GPL-2.0-only

#include "series/series.h"

GPtrArray *series_surplus(const struct folder *dir, u32 spared, u32 count)
{
	GPtrArray *names = series_list(dir);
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

u64 series_last_number(const struct folder *dir)
{
	g_autoptr(GPtrArray) names = series_list(dir);

	return names->len ? series_number_of(names->pdata[names->len - 1]) : 0;
}

bool series_is_in(const struct folder *dir)
{
	return series_last_number(dir);
}
