// SPDX-License-Identifier: GPL-2.0-only
/* A series as an input. Its recordings are read one at a time, so the user has to choose. */

#include "base/error.h"
#include "input/input.h"
#include "journal/series-names.h"

static enum input_match recognize_series(const struct input *input)
{
	g_autoptr(GPtrArray) names = series_list(&input->dir);

	return names->len ? INPUT_MATCH_YES : INPUT_MATCH_NO;
}

static int open_series(struct input *input, u32 naming)
{
	g_autoptr(GPtrArray) names = series_list(&input->dir);
	const char *path = input->dir.path;

	/* A reader that is still recording may have removed the recordings meanwhile. */
	if (!names->len)
		return fail("%s no longer holds a recording; try again", path);
	return fail(
		"%s holds a series of recordings; name one of them, such as %s/%s",
		path, path, (char *)names->pdata[0]);
}

const struct input_format input_series = {
	.name = "one recording of a series",
	.is_directory = true,
	.has_tiers_and_lines = true,
	.has_tasks = true,
	.has_events = true,
	.recognize = recognize_series,
	.open = open_series,
};
