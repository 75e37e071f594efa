// SPDX-License-Identifier: GPL-2.0-only
/*
 * Code that was on a stack stays where it is until the isolate's next full collection. After that,
 * other code may have its address. So a reading counts for a sample only if one of these holds:
 *
 *   - No full collection lies between the sample and the reading. The reading then counts for all
 *     samples up to the next full collection.
 *   - The same code was read at the address both before and after the sample. Optimized code has a
 *     serial number. Bytecode and Sparkplug's code have none, and V8 may discard them and make them
 *     again in the same place. That takes two collections. If so many lie between the readings,
 *     the frame's closure must also lead to the same function.
 *
 * A reading that follows a collection may be of dead code, whose tables have been overwritten. Its
 * description counts only if a reading of the living code gave the same description.
 */

#include "base/clock.h"
#include "base/search.h"
#include "journal/record.h"
#include "journal/sighting.h"
#include "process/timens.h"
#include "runtime/v8/frames/description.h"
#include "runtime/v8/frames/isolate.h"
#include "runtime/v8/heap/tables.h"

#define BYTES_MAX (32 << 20)
/* How often a function without lines is read again, and the counters of an idle isolate */
#define REREAD_INTERVAL (NSEC_PER_SEC / 2)
/* Memory without JavaScript code is not searched again in a batch, in pieces of this size. */
#define FOREIGN_SIZE 4096

struct known {
	struct v8_identity id;
	u64 quiet; /* the serial of the last quiet time in which the code was shown to be alive */
	u64 shared; /* its function, at the last reading */
	/* The isolate's count of full collections at that quiet time, and after the last reading */
	u32 count_when_alive;
	u32 count_when_read;
	u64 alive; /* the time of the sample that showed it to be alive */
	u64 first_read; /* by this time, the code was at its address */
	u64 last_read; /* and at this time, it still was */
	u32 digest; /* of the last description, or 0 */
	u64 described; /* that description is right if the code was alive at this time or later */
	u32 journal; /* the one that has the sighting, or 0 */
	u64 written; /* the sighting's time */
	bool lacks_lines;
	struct v8_sighted sighted;
};

struct entry {
	u64 start;
	u64 end;
	struct known *known;
};

static void clear_known(void *data)
{
	struct known *known = data;

	g_clear_pointer(&known->sighted.bytecode, g_bytes_unref);
	g_clear_pointer(&known->sighted.calls, g_array_unref);
}

static void release_entry(void *entry)
{
	clear_known(((struct entry *)entry)->known);
	g_free(((struct entry *)entry)->known);
}

struct v8_isolate *v8_isolate_create(struct v8_process *process, u64 counters)
{
	static const struct range_ops ops = { sizeof(struct entry),
					      .release = release_entry };
	struct v8_isolate *isolate = g_new(struct v8_isolate, 1);

	*isolate = (struct v8_isolate){
		process,
		.collections = { counters },
		.failures = g_hash_table_new(NULL, NULL),
	};
	v8_scripts_init(&isolate->scripts);
	range_map_init(&isolate->code, &ops);
	v8_collections_look(&isolate->collections, &process->heap);
	return isolate;
}

void v8_isolate_destroy(struct v8_isolate *isolate)
{
	v8_scripts_exit(&isolate->scripts);
	range_map_clear(&isolate->code);
	g_hash_table_unref(isolate->failures);
	g_free(isolate);
}

static void look(struct v8_isolate *isolate)
{
	v8_collections_look(&isolate->collections, &isolate->process->heap);
}

void v8_isolate_begin_batch(struct v8_isolate *isolate, u64 now)
{
	g_hash_table_remove_all(isolate->failures);
	if (now < isolate->sampled + REREAD_INTERVAL ||
	    now > isolate->collections.looked + REREAD_INTERVAL ||
	    !isolate->collections.current.serial)
		look(isolate);
}

static struct known *find_known(const struct v8_isolate *isolate,
				const struct v8_question *question)
{
	const struct entry *entry =
		range_map_find(&isolate->code, question->addr);

	return entry && (entry->known->id.tier == V8_IGNITION) ==
				       question->is_bytecode ?
		       entry->known :
		       NULL;
}

static struct known *add_known(struct v8_isolate *isolate,
			       const struct v8_identity *id)
{
	struct entry entry = { id->start,
			       id->start +
				       (id->tier == V8_IGNITION ? 1 : id->size),
			       g_new(struct known, 1) };

	*entry.known = (struct known){ *id, .first_read = kernel_time_ns(),
				       .sighted = { id->tier } };
	if (isolate->bytes > BYTES_MAX) {
		range_map_clear(&isolate->code);
		isolate->bytes = 0;
	}
	isolate->bytes += sizeof(entry) + sizeof(*entry.known);
	range_map_replace(&isolate->code, &entry);
	return entry.known;
}

/* Whether the code cannot have been discarded and made again between @time and the last reading. */
static bool cannot_have_returned(const struct known *known, u64 time)
{
	return known->quiet && known->alive <= time &&
	       known->count_when_read - known->count_when_alive < 2;
}

static bool holds(struct v8_isolate *isolate, const struct known *known,
		  const struct v8_question *question)
{
	bool is_quiet = v8_was_quiet(&isolate->collections, known->quiet,
				     question->time);

	if (!is_quiet && (question->time < known->first_read ||
			  question->time > known->last_read))
		return false;
	if (known->id.tier > V8_SPARKPLUG ||
	    (!question->needs_clue &&
	     (is_quiet || cannot_have_returned(known, question->time))))
		return true;
	return v8_clues_lead_to(&isolate->process->heap, &question->clues,
				known->id.function);
}

static bool is_in_journal(const struct v8_isolate *isolate,
			  const struct known *known, u64 time)
{
	return known->id.tier == V8_OTHER_CODE ||
	       (known->journal == isolate->process->journals &&
		(known->id.tier == V8_IGNITION || known->written <= time));
}

/* A script that names no map and is no file needs no record. */
static void write_script(const struct v8_process *process,
			 struct v8_script *script, u64 time)
{
	struct journal_script head = {
		RECORD_HEAD(head, JOURNAL_SCRIPT, time),
		process->heap.memory.pid,
		script->names_map ? JOURNAL_SCRIPT_NAMES_MAP : 0,
		script->sum.length,
		script->sum.checksum,
	};
	g_autofree char *name = g_strdup(script->name);

	script->journal = process->journals;
	if (script->names_map ? *name :
				*name == '/' || g_str_has_prefix(name, "file:"))
		journal_append_text(process->journal, &head, sizeof(head),
				    v8_shorten_url(name));
}

static void write_sighting(struct v8_isolate *isolate, struct known *known,
			   struct v8_description *description, u64 time)
{
	struct v8_process *process = isolate->process;
	struct v8_sighted *sighted = &known->sighted;
	struct code *code = &description->code;

	clear_known(known);
	if (known->id.tier == V8_IGNITION) {
		code->addr = JOURNAL_BYTECODE_BASE +
			     ++process->bytecode_ranges * JOURNAL_BYTECODE_STEP;
		process->bytecode_ranges += code->size / JOURNAL_BYTECODE_STEP;
		sighted->bytecode = g_steal_pointer(&description->bytes);
		isolate->bytes += code->size;
	}
	for (guint i = 0; i < description->tree.scripts->len; i++) {
		struct v8_script *script = description->tree.scripts->pdata[i];

		if (script && script->journal != process->journals)
			write_script(process, script, time);
	}
	sighting_write(process->journal, process->heap.memory.pid, time, code);

	sighted->addr = code->addr;
	sighted->calls = g_steal_pointer(&description->calls);
	sighted->exits = description->exits;
	if (sighted->calls)
		isolate->bytes += sighted->calls->len * sizeof(struct v8_call);
	known->journal = process->journals;
	known->written = time;
	known->lacks_lines = description->lacks_lines;
}

static void *foreign_key(const struct v8_question *question)
{
	return hash_key(question->addr / FOREIGN_SIZE);
}

static bool find_code(struct v8_isolate *isolate, const struct known *known,
		      const struct v8_question *question, struct v8_code *ret)
{
	struct v8_heap *heap = &isolate->process->heap;
	struct v8_clues clues = question->clues;
	enum v8_search result;

	clues.shared = known ? known->shared : 0;
	if (question->is_bytecode)
		return v8_find_bytecode(heap, question->addr, &clues, ret);
	if (g_hash_table_contains(isolate->failures, foreign_key(question)))
		return false;
	result = v8_find_code(heap, question->addr, &clues, ret);
	if (result == V8_FOREIGN)
		g_hash_table_add(isolate->failures, foreign_key(question));
	return result == V8_FOUND;
}

/* Reads what is at the address now, and returns it if it holds for the sample; or NULL. */
static struct known *read_again(struct v8_isolate *isolate, struct known *known,
				const struct v8_question *question)
{
	struct v8_process *process = isolate->process;
	const struct v8_quiet *quiet = &isolate->collections.current;
	struct v8_description *description = NULL;
	u64 before = kernel_time_ns(), time = question->time;
	bool is_quiet, is_held, was_written;
	struct v8_code code;

	if (!find_code(isolate, known, question, &code))
		return NULL;
	if (!known || memcmp(&known->id, &code.id, sizeof(code.id)) != 0) {
		known = add_known(isolate, &code.id);
		isolate->last_new_code = time;
	}
	was_written = is_in_journal(isolate, known, time);
	if (!was_written || known->lacks_lines)
		description = v8_describe(
			(struct v8_sources){ &process->heap, &isolate->scripts,
					     process->image->bytecode_sizes },
			&code, &question->clues);

	look(isolate);
	is_quiet = v8_was_quiet(&isolate->collections, quiet->serial, time);
	known->last_read = before;
	known->shared = code.shared;
	known->count_when_read = isolate->collections.count;
	if (is_quiet) {
		known->alive = time;
		known->count_when_alive = isolate->collections.count;
		known->quiet = quiet->serial;
		known->first_read = MIN(known->first_read, time);
	}
	is_held = holds(isolate, known, question);

	if (description) {
		bool is_same = description->digest == known->digest;
		bool is_confirmed = is_quiet ||
				    (is_same && known->described <= time);

		if (is_held &&
		    (was_written ? is_quiet && !is_same : is_confirmed))
			write_sighting(isolate, known, description, time);
		if (is_quiet || (!was_written && !is_same)) {
			known->digest = description->digest;
			known->described = is_quiet ? 0 : kernel_time_ns();
		}
		v8_description_free(description);
	}
	return is_held && is_in_journal(isolate, known, time) ? known : NULL;
}

const struct v8_sighted *v8_isolate_ask(struct v8_isolate *isolate,
					const struct v8_question *question)
{
	void *key =
		hash_key(question->addr ^ question->clues.closures[0] << 16);
	struct known *known = find_known(isolate, question);
	u64 time = question->time;

	isolate->sampled = MAX(isolate->sampled, time);
	if (time > isolate->collections.looked)
		look(isolate);
	if (known && known->lacks_lines &&
	    time > known->last_read + REREAD_INTERVAL &&
	    !g_hash_table_contains(isolate->failures, key)) {
		if (!read_again(isolate, known, question))
			g_hash_table_add(isolate->failures, key);
		known = find_known(isolate, question);
	}
	if (known && is_in_journal(isolate, known, time) &&
	    holds(isolate, known, question))
		return &known->sighted;

	if (g_hash_table_contains(isolate->failures, key))
		return NULL;
	known = read_again(isolate, known, question);
	if (!known)
		g_hash_table_add(isolate->failures, key);
	return known ? &known->sighted : NULL;
}
