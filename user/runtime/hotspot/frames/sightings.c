// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "journal/sighting.h"
#include "runtime/hotspot/frames/scopes.h"
#include "runtime/hotspot/frames/sightings.h"

#define STUB_NAME_MAX 128
#define TIER_MAX 32
/* The bytecode at which a method is entered, unless it replaces a frame on the stack */
#define USUAL_ENTRY ((u32)-1)

void sightings_init(struct sightings *sightings, struct blobs *blobs,
		    const struct variables *variables, u32 pid,
		    struct journal_writer *journal)
{
	*sightings = (struct sightings){ blobs, journal, pid,
					 .stubs = { blobs->vm, variables } };
	source_methods_init(&sightings->methods, blobs->vm);
}

void sightings_exit(struct sightings *sightings)
{
	source_methods_exit(&sightings->methods);
}

void sightings_begin(struct sightings *sightings)
{
	const struct hotspot *vm = sightings->blobs->vm;

	if (!hotspot_flag(vm, "DebugNonSafepoints"))
		sightings->precision_flags = JITPROF_CODE_APPROXIMATE;
	sightings->has_jvmci = hotspot_flag(vm, "UseJVMCICompiler");
}

static struct code part_of(const struct blob *blob, u64 start, u64 end)
{
	return (struct code){ start, end - start,
			      .bytes = blob_code_at(blob, start) };
}

static void write_code(const struct sightings *sightings, struct code code,
		       const char *name)
{
	code.name = name;
	code.name_size = strlen(name);
	sighting_write(sightings->journal, sightings->pid,
		       sightings->blobs->time, &code);
}

/* C1 compiles at level 1 without profiling, at 2 with counters, and at 3 with a full profile. */
static void spell_tier(const struct sightings *sightings,
		       const struct blob *blob, u32 level, char *ret)
{
	const struct hotspot *vm = sightings->blobs->vm;
	bool is_osr = hotspot_has(vm, HS_NMETHOD_ENTRY_BYTECODE) &&
		      hotspot_field(vm, blob->addr,
				    HS_NMETHOD_ENTRY_BYTECODE) != USUAL_ENTRY;
	const char *osr = is_osr ? " OSR" : "";

	if (hotspot_is_baseline(level))
		snprintf(ret, TIER_MAX, "%s level %u%s", hotspot_tier(level),
			 level, osr);
	else if (level)
		snprintf(ret, TIER_MAX, "%s%s",
			 sightings->has_jvmci ? "JVMCI" : hotspot_tier(level),
			 osr);
}

static void complain(struct sightings *sightings, const char *lacked)
{
	if (!sightings->has_complained)
		journal_remark(
			sightings->journal, sightings->blobs->time,
			"JVM %u has compiled methods in a form that we do not know, which have no %s unless the agent gives those",
			sightings->pid, lacked);
	sightings->has_complained = true;
}

static bool describe_method(struct sightings *sightings,
			    const struct blob *blob)
{
	const struct hotspot *vm = sightings->blobs->vm;
	struct witness witness = { blob->addr, blob->header.compile_id,
				   hotspot_field(vm, blob->addr,
						 HS_NMETHOD_METHOD) };
	u32 level = hotspot_field(vm, blob->addr, HS_NMETHOD_LEVEL);
	struct code code = part_of(blob, blob->header.start, blob->header.end);
	char tier[TIER_MAX] = "";
	struct scopes scopes;
	bool is_right;

	spell_tier(sightings, blob, level, tier);
	source_methods_turn_to(&sightings->methods, witness);
	is_right = scopes_read(&scopes, &sightings->methods, blob,
			       witness.method) &&
		   witness_is_intact(vm, &witness);
	if (is_right) {
		code.tree = &scopes.tree;
		code.lines = (const void *)scopes.lines->data;
		code.nr_lines = scopes.lines->len;
		code.tier = *tier ? tier : NULL;
		code.flags = (level ? sightings->precision_flags : 0) |
			     (hotspot_is_baseline(level) ?
				      JITPROF_CODE_BASELINE :
				      0);
		write_code(sightings, code, scopes.tree.functions->name);
	} else {
		write_code(sightings, code, "");
	}
	if (!hotspot_has(vm, HS_NMETHOD_METHOD))
		complain(sightings, "names");
	else if (is_right &&
		 (scopes.is_malformed || !hotspot_has(vm, HS_NMETHOD_PLACES)))
		complain(sightings, "lines or inlined frames");
	scopes_free(&scopes);
	return is_right;
}

/* The sighting of each stub covers that of the blob. */
static void describe_stubs(struct sightings *sightings, const struct blob *blob)
{
	g_autoptr(GArray) stubs = stubs_within(&sightings->stubs,
					       blob->header.start,
					       blob->header.end);
	char name[STUB_NAME_MAX];

	for (guint i = 0; i < stubs->len; i++) {
		const struct stub *stub = &g_array_index(stubs, struct stub, i);

		hotspot_string(sightings->blobs->vm, stub->name, name,
			       sizeof(name));
		if (*name)
			write_code(sightings,
				   part_of(blob, stub->start, stub->end), name);
	}
}

static bool describe_other(struct sightings *sightings, const struct blob *blob)
{
	struct code code = part_of(blob, blob->header.start, blob->header.end);
	char name[STUB_NAME_MAX];

	hotspot_string(sightings->blobs->vm, blob->header.name, name,
		       sizeof(name));
	code.flags = blob->kind == BLOB_INTERPRETER ? JITPROF_CODE_INTERPRETER :
						      0;
	write_code(sightings, code, name);
	if (blob->has_stubs)
		describe_stubs(sightings, blob);
	return *name;
}

/* Code that may be newer than the sample may also be unfinished, and is not yet described. */
u64 sightings_mark(struct sightings *sightings, const struct blob *known,
		   u64 addr)
{
	struct blob *blob = (struct blob *)known;
	u64 time = sightings->blobs->time;
	bool is_certain = blob->is_confirmed && time >= blob->certain_since;

	if (addr < blob->header.start || addr >= blob->header.end)
		return addr;
	if (time < blob->sighted || (is_certain && !blob->is_described)) {
		if (sightings->blobs->has_given_up) {
			*sightings->blobs->has_given_up = true;
			return addr;
		}
		if (!is_certain)
			write_code(sightings,
				   part_of(blob, blob->header.start,
					   blob->header.end),
				   "");
		else if (blob->kind == BLOB_METHOD)
			blob->has_name = describe_method(sightings, blob);
		else
			blob->has_name = describe_other(sightings, blob);
		blob->is_described = is_certain;
		blob->sighted = time;
	}
	return is_certain && blob->has_name ? addr | JOURNAL_SIGHTED : addr;
}
