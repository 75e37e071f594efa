// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "base/error.h"
#include "output/jitdump.h"
#include "output/output.h"
#include "output/recorded.h"

/* The jitdumps are not in this table, since they are no format that convert can choose. */
static const struct {
	enum recorded bit;
	const struct output *output;
} rows[] = {
	{ RECORDED_FLAMEGRAPH, &output_flamegraph },
	{ RECORDED_JFR, &output_jfr },
	{ RECORDED_PERF, &output_perf },
	{ RECORDED_PPROF, &output_pprof },
	{ RECORDED_OTLP, &output_otlp },
};

/* Returns 0 for an unknown name. */
static u32 bit_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!strcmp(rows[i].output->name, name))
			return rows[i].bit;
	}
	return strcmp(name, "jitdump") ? 0 : RECORDED_JITDUMP;
}

int recorded_parse(const char *list, u32 *ret)
{
	g_auto(GStrv) names = g_strsplit(*list ? list : ",", ",", 0);

	*ret = 0;
	if (!strcmp(list, "none"))
		return 0;
	for (char **name = names; *name; name++) {
		if (!bit_of(*name))
			return fail(
				"cannot write '%s'; give --write some of flamegraph,jfr,perf,jitdump,pprof,otlp, or none alone",
				*name);
		*ret |= bit_of(*name);
	}
	return 0;
}

bool recorded_needs_addresses(u32 chosen)
{
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (chosen & rows[i].bit && rows[i].output->needs_addresses)
			return true;
	}
	return false;
}

int recorded_write(u32 chosen, const struct profile *profile,
		   const struct folder *dir, const char *final_dir,
		   GPtrArray *names, void (*tell)(const char *name))
{
	g_autofree char *final = g_strconcat(final_dir, "/", NULL);

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const char *name = rows[i].output->recorded_as;

		if (!(chosen & rows[i].bit))
			continue;
		if (tell)
			tell(name);
		if (output_write_to(rows[i].output, profile,
				    &(struct output_options){ 0 },
				    &(struct destination){ dir, name, "",
							   final }))
			return -1;
		g_ptr_array_add(names, g_strdup(name));
	}
	if (!(chosen & RECORDED_JITDUMP))
		return 0;
	if (tell)
		tell("the jitdumps");
	return jitdumps_write(profile, dir, names);
}

bool recorded_has_file(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!strcmp(rows[i].output->recorded_as, name))
			return true;
	}
	return !fnmatch("jit-*.dump", name, 0) ||
	       !fnmatch("jit-*.so", name, 0) || !strcmp(name, "states.so") ||
	       !strcmp(name, "kallsyms");
}
