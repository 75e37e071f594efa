// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "name/quality/recognize.h"
#include "process/mapped-file.h"

/* No program forks nearly this many generations without an exec. The limit bounds the cost. */
#define ANCESTORS_MAX 16

/* A JVM's bytecode methods are in the map too, but do not count as announced code. */
static bool has_loads(const struct space *space, bool reported)
{
	for (guint i = 0; i < space->code.all->len; i++) {
		const struct span *span = space->code.all->pdata[i];
		enum origin origin =
			((const struct jit_code *)span->value)->origin;

		if (origin != ORIGIN_BYTECODE && origin != ORIGIN_CLASS &&
		    (origin == ORIGIN_REPORT) == reported)
			return true;
	}
	return false;
}

static bool was_read(const struct space *space)
{
	for (guint i = 0; i < space->sighted.all->len; i++) {
		if (((const struct span *)space->sighted.all->pdata[i])->value)
			return true;
	}
	return false;
}

/* Of several runtimes in one process, the first in the table counts. */
static void look_at(const struct space *space, struct recognition *found)
{
	bool has_dump = false;

	for (guint i = 0; i < space->mappings.all->len; i++) {
		const struct journal_mmap *map =
			((const struct span *)space->mappings.all->pdata[i])
				->value;
		const struct runtime *runtime =
			map->image ? runtime_of_image(map->path) : NULL;

		has_dump |= !map->image &&
			    code_file_format(map->path) == JOURNAL_JITDUMP;
		if (runtime && runtime->detect.is_library) {
			found->library = runtime;
		} else if (runtime && (!found->runtime ||
				       runtime_index(runtime) <
					       runtime_index(found->runtime))) {
			found->runtime = runtime;
			found->image = map->image;
		}
	}

	if (found->announced)
		return;
	if (has_loads(space, false))
		found->announced = space->dump_ends == TIME_NEVER ||
						   space->listed.all->len ?
					   ANNOUNCED_CODE :
					   ANNOUNCED_UNFLUSHED;
	else if (has_loads(space, true))
		found->announced = ANNOUNCED_REPORTS;
	else if (has_dump)
		found->announced = space->listed.all->len ? ANNOUNCED_CODE :
							    ANNOUNCED_UNFLUSHED;
	else if (was_read(space))
		found->announced = ANNOUNCED_NOTHING_BUT_READ;
	else if (space->listed.all->len)
		found->announced = ANNOUNCED_MAP;
}

const struct recognition *recognize(struct space *space)
{
	const struct space *each = space;

	if (space->recognition)
		return space->recognition;
	space->recognition = g_new0(struct recognition, 1);
	for (int i = 0; each && i < ANCESTORS_MAX; i++, each = each->parent)
		look_at(each, space->recognition);
	return space->recognition;
}
