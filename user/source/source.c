// SPDX-License-Identifier: GPL-2.0-only
/* Choosing between the sources. */

#include "source/source.h"
#include "base/error.h"

int source_parse(const char *name, enum journal_source *ret)
{
	if (!strcmp(name, "auto"))
		*ret = SOURCE_AUTO;
	else if (!strcmp(name, "module"))
		*ret = JOURNAL_SOURCE_MODULE;
	else if (!strcmp(name, "perf"))
		*ret = JOURNAL_SOURCE_PERF;
	else
		return fail("unknown source '%s'; choose auto, module or perf",
			    name);
	return 0;
}

/* On falling back to perf, sets *@why_not_module to the reason, to be freed with g_free(). */
int source_open(enum journal_source wanted, bool for_stacks,
		struct source **ret, char **why_not_module)
{
	char *why;

	if (wanted != JOURNAL_SOURCE_PERF &&
	    !module_source_open(for_stacks, ret))
		return 0;
	if (wanted == JOURNAL_SOURCE_MODULE)
		return -1;

	/*
	 * The message's cure, which is to use perf, has just been applied, so only the cause is
	 * kept.
	 */
	why = failure_take();
	if (why)
		why[strcspn(why, ";")] = '\0';
	*why_not_module = why;
	*ret = perf_source_open(for_stacks);
	return 0;
}
