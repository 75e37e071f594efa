// SPDX-License-Identifier: GPL-2.0-only
/* The table of formats. */

#include "base/error.h"
#include "base/outfile.h"
#include "base/text.h"
#include "output/output.h"
#include "output/split.h"

static const struct output *const outputs[] = {
	&output_flamegraph, &output_tree,      &output_top,  &output_jit,
	&output_annotate,   &output_jfr,       &output_perf, &output_pprof,
	&output_otlp,	    &output_collapsed,
};

const struct output *output_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
		if (!strcmp(outputs[i]->name, name))
			return outputs[i];
	}
	return NULL;
}

const struct output *output_by_extension(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
		for (const char *const *end = outputs[i]->extensions; *end;
		     end++) {
			if (g_str_has_suffix(path, *end))
				return outputs[i];
		}
	}
	return NULL;
}

/* Returns a list of the formats' names, for messages. Free it with g_free(). */
char *output_names(void)
{
	GString *names = g_string_new(outputs[0]->name);

	for (size_t i = 1; i < ARRAY_SIZE(outputs); i++)
		g_string_append_printf(names, "%s%s",
				       i + 1 < ARRAY_SIZE(outputs) ? ", " :
								     " or ",
				       outputs[i]->name);
	return g_string_free(names, FALSE);
}

int output_write_to(const struct output *output, const struct profile *profile,
		    const struct output_options *options,
		    const struct destination *to)
{
	struct outfile out;

	if (output->repeats_max &&
	    profile->total - profile->samples->len > output->repeats_max)
		return fail(
			"%s has an event for each sample, and these counts add up to over %s; divide them first",
			output->name, COUNT(output->repeats_max));
	if (output->write_files)
		return output->write_files(to, profile);
	if (outfile_open_in(&out, to->folder, to->name))
		return -1;
	output->write(out.stream, profile, options);
	return outfile_close(&out);
}

int output_write(const struct output *output, const struct profile *profile,
		 const struct output_options *options, const char *path)
{
	g_autofree char *prefix = g_strconcat(path, ".", NULL);

	if (options->split)
		return split_write(output, profile, path);
	return output_write_to(output, profile, options,
			       &(struct destination){ NULL, path, prefix,
						      prefix });
}
