// SPDX-License-Identifier: GPL-2.0-only
/*
 * An equal name does not make a load a recompilation. Runtimes give one name to hundreds of stubs.
 * One function of the profile may also represent overloads, evaluated snippets, or the copies that
 * processes and workers have.
 */

#include "output/page/loads.h"

/* The loads of one name that have been seen in a process, or in one of its threads. */
struct family {
	const void *name; /* interned */
	const void *owner; /* a thread, or the id of an address space */
	u32 subject; /* of the latest load, or 0 */
	/* The latest load of each tier; empty in a thread's family */
	GPtrArray *events;
};

struct classifying {
	GStringChunk *names;
	GHashTable *families; /* a set */
	u32 subjects;
};

static guint hash_family(const void *key)
{
	const struct family *family = key;

	return g_direct_hash(family->name) * 65599 +
	       g_direct_hash(family->owner);
}

static gboolean same_family(const void *left, const void *right)
{
	const struct family *a = left, *b = right;

	return a->name == b->name && a->owner == b->owner;
}

static void destroy_family(void *data)
{
	struct family *family = data;

	g_ptr_array_unref(family->events);
	g_free(family);
}

static struct family *family_of(struct classifying *classifying,
				const void *name, const void *owner)
{
	struct family key = { name, owner };
	struct family *family =
		g_hash_table_lookup(classifying->families, &key);

	if (!family) {
		key.events = g_ptr_array_new();
		family = g_memdup2(&key, sizeof(key));
		g_hash_table_add(classifying->families, family);
	}
	return family;
}

/*
 * Returns the name of @event's family. If the runtime's own name includes no tier, it is used,
 * because it distinguishes more than the function's name: Java's overloads and hidden classes, or
 * an Erlang function and its prologue.
 */
static const char *name_of(struct classifying *classifying,
			   const struct code_event *event)
{
	const struct frame *frame = event->frame;
	const struct function *function = frame->function;
	g_autofree char *split_tier = g_strdup_printf(" [%s]", frame->tier);
	g_autoptr(GString) name = g_string_new(NULL);

	if (*frame->signature || !*frame->tier)
		g_string_append_len(name, event->code->name,
				    event->code->name_size);
	else
		g_string_append(name, function->name);
	/* Removes the suffix that --tiers has added. */
	if (g_str_has_suffix(name->str, split_tier))
		g_string_truncate(name, name->len - strlen(split_tier));
	g_string_append_printf(name, "\n%s\n%s\n%u:%u", function->module,
			       function->file, function->line,
			       function->column);
	return g_string_chunk_insert_const(classifying->names, name->str);
}

/* Compiled code would have a tier or source lines. */
static bool is_stub(const struct code_event *event)
{
	return !*event->frame->tier && !event->code->nr_lines;
}

/* A function begins in such a tier, so a second load in that tier belongs to another function. */
static bool is_first_tier(const struct frame *frame)
{
	static const char *const tiers[] = { "PreJIT",	    "MinOptJitted",
					     "QuickJitted", "Tier0",
					     "Liftoff",	    NULL };

	return frame->type == FRAME_INTERPRETED ||
	       g_strv_contains(tiers, frame->tier);
}

/* The JVM and .NET share code among threads. V8's workers each have their own. */
static bool may_be_per_thread(const struct frame *frame)
{
	return !*frame->signature && (frame->function->line || !*frame->tier);
}

/*
 * A JVM's agent may report a method twice: when it is compiled, and in the list of all earlier
 * code.
 */
static bool is_repeat(const struct code_event *event,
		      const struct code_event *earlier)
{
	return event->code->flags & JITPROF_CODE_LATE &&
	       event->addr == earlier->addr &&
	       event->code->size == earlier->code->size;
}

/* Makes @event the process's last load in its tier. Returns the previous one, or NULL. */
static const struct code_event *replace_in_tier(struct family *family,
						const struct code_event *event)
{
	for (guint i = 0; i < family->events->len; i++) {
		const struct code_event *earlier = family->events->pdata[i];

		if (earlier->frame->tier == event->frame->tier) {
			family->events->pdata[i] = (void *)event;
			return earlier;
		}
	}
	g_ptr_array_add(family->events, (void *)event);
	return NULL;
}

/* Returns the subject that @event recompiles, or 0. */
static u32 find_subject(const struct code_event *event,
			struct family *of_process, const struct family *own)
{
	const struct code_event *earlier = replace_in_tier(of_process, event);

	if (is_first_tier(event->frame))
		return 0;
	/* A thread may compile code for another thread to run. */
	return own->subject ?: earlier ? 0 : of_process->subject;
}

static struct load classify(struct classifying *classifying,
			    const struct code_event *event)
{
	struct family *of_process, *own;
	const char *name;
	u32 subject;

	if (is_stub(event))
		return (struct load){ event, ++classifying->subjects };

	/* A pid would not do: exec keeps it, and a later process may get it. */
	name = name_of(classifying, event);
	of_process =
		family_of(classifying, name, GUINT_TO_POINTER(event->space_id));
	own = may_be_per_thread(event->frame) ?
		      family_of(classifying, name, event->thread) :
		      of_process;
	for (guint i = 0; i < of_process->events->len; i++) {
		if (is_repeat(event, of_process->events->pdata[i]))
			return (struct load){ event, ++classifying->subjects };
	}

	subject = find_subject(event, of_process, own);
	own->subject = subject ?: ++classifying->subjects;
	of_process->subject = own->subject;
	return (struct load){ event, own->subject, subject };
}

GArray *loads_classify(const struct profile *profile)
{
	g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 16);
	g_autoptr(GHashTable) families =
		g_hash_table_new_full(hash_family, same_family, destroy_family,
				      NULL);
	struct classifying classifying = { names, families };
	GArray *loads = g_array_new(FALSE, FALSE, sizeof(struct load));

	for (guint i = 0; i < profile->code_events->len; i++) {
		const struct code_event *event =
			&g_array_index(profile->code_events, struct code_event,
				       i);
		struct load load;

		if (event->moved_from || event->is_sighting)
			continue;
		load = classify(&classifying, event);
		if (event->time >= profile->start_time &&
		    event->time <= profile->end_time)
			g_array_append_val(loads, load);
	}
	return loads;
}
