// SPDX-License-Identifier: GPL-2.0-only
/* The text is for a person, and the JSON for a program. Both have the same findings. */

#include <jansson.h>

#include "base/text.h"
#include "cli/findings.h"

static bool is_big_endian(const struct dumpfile *file)
{
	return jitdump_is_swapped(&file->header) !=
	       (G_BYTE_ORDER == G_BIG_ENDIAN);
}

static u64 count_loads(const struct dumpfile *file)
{
	u64 loads = 0;

	for (u32 i = 0; i < file->count; i++)
		loads += file->items[i].type == JITDUMP_LOAD;
	return loads;
}

static void print_disorder(FILE *to, const struct dumpfile *file)
{
	const struct findings *findings = &file->findings;

	if (file->header.flags & JITDUMP_FLAG_CPU_COUNTER)
		fprintf(to, "         by up to %s cycles",
			COUNT(findings->largest_step_back));
	else
		fprintf(to, "         by up to %s",
			MICROS(findings->largest_step_back));
	fprintf(to, "; %s\n", disorder_texts[findings->disorder].what);
}

/* With @mended, the text also says how sorting repaired each fault. */
void findings_print(FILE *to, const struct dumpfile *file, const char *path,
		    bool mended)
{
	g_autofree char *shown = text_clean(path, strlen(path));
	u64 faults = findings_count_faults(&file->findings);
	u64 loads = count_loads(file);

	fprintf(to, "%s: %s record%s, %s load%s, %s fault%s%s\n", shown,
		COUNT(file->count), PLURAL(file->count), COUNT(loads),
		PLURAL(loads), faults ? COUNT(faults) : "no", PLURAL(faults),
		mended && faults ? " mended" : "");

	for (int kind = 0; kind < FINDING_KINDS; kind++) {
		const struct finding *found = &file->findings.of[kind];
		const struct finding_text *text = &finding_texts[kind];

		if (!found->count)
			continue;
		fprintf(to, "  %-6s %s: %s (%s time%s, first at offset %llu",
			text->remedy ? "fault" : "note", text->id, text->what,
			COUNT(found->count), PLURAL(found->count),
			found->first_offset);
		if (found->bytes)
			fprintf(to, "; %s byte%s", COUNT(found->bytes),
				PLURAL(found->bytes));
		fputs(")\n", to);

		if (kind == FOUND_INVERSION)
			print_disorder(to, file);
		if (mended && text->remedy)
			fprintf(to, "         mended: %s\n", text->remedy);
	}
}

static json_t *number(u64 value)
{
	return json_integer((json_int_t)MIN(value, INT64_MAX));
}

static json_t *describe(const struct findings *findings, int kind)
{
	const struct finding *found = &findings->of[kind];
	json_t *object = json_pack("{ss ss so so}", "kind",
				   finding_texts[kind].id, "description",
				   finding_texts[kind].what, "count",
				   number(found->count), "first_offset",
				   number(found->first_offset));

	if (found->bytes)
		json_object_set_new(object, "bytes", number(found->bytes));
	if (kind == FOUND_INVERSION)
		json_object_update_new(
			object, json_pack("{ss so}", "cause",
					  disorder_texts[findings->disorder].id,
					  "largest_step_back",
					  number(findings->largest_step_back)));
	return object;
}

void findings_print_json(FILE *to, const struct dumpfile *file,
			 const char *path)
{
	g_autofree char *shown = text_clean(path, strlen(path));
	json_t *faults = json_array(), *notes = json_array(), *report;

	for (int kind = 0; kind < FINDING_KINDS; kind++) {
		if (file->findings.of[kind].count)
			json_array_append_new(finding_texts[kind].remedy ?
						      faults :
						      notes,
					      describe(&file->findings, kind));
	}
	report = json_pack("{ss ss so so so so so so}", "file", shown,
			   "byte_order", is_big_endian(file) ? "big" : "little",
			   "machine", number(file->header.machine), "pid",
			   number(file->header.pid), "records",
			   number(file->count), "loads",
			   number(count_loads(file)), "faults", faults, "notes",
			   notes);
	json_dumpf(report, to, JSON_INDENT(2));
	fputc('\n', to);
	json_decref(report);
}
