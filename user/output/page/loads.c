// SPDX-License-Identifier: GPL-2.0-only
/*
 * An equal name does not make a load a recompilation. Runtimes give one name to hundreds of stubs.
 * One function of the profile may also represent overloads, evaluated snippets, or the copies that
 * processes and workers have.
 */

#include "base/cursor.h"
#include "output/page/loads.h"

#define NO_FAMILY UINT32_MAX

/* The latest load of a tier. */
struct latest {
	const struct code_event *event;
	struct latest *next;
};

/* The loads of one name that have been seen in a process, or in one of its threads. */
struct family {
	u32 name; /* its id in the table of names */
	u32 subject; /* of the latest load, or 0 */
	const void *owner; /* a thread, or the id of an address space */
	struct latest *tiers; /* a list; empty in a thread's family */
};

struct classifying {
	struct table families;
	struct arena tiers;
	u32 subjects;
};

static guint hash_family(const void *key)
{
	const struct family *family = key;

	return hash_mix(family->name * 65599, (uintptr_t)family->owner);
}

static gboolean same_family(const void *left, const void *right)
{
	const struct family *a = left, *b = right;

	return a->name == b->name && a->owner == b->owner;
}

static struct family *family_of(struct classifying *classifying, u32 name,
				const void *owner)
{
	struct family key = { name, .owner = owner };

	return table_at(&classifying->families,
			table_add_copy(&classifying->families, &key,
				       sizeof(key)));
}

/* Removes the suffix that --tiers has added, such as " [C1]". */
static struct cursor without_tier(struct cursor name, const char *tier)
{
	size_t size = strlen(tier) + strlen(" []");
	const u8 *suffix = name.pos + name.left - MIN(size, name.left);

	if (size <= name.left && !memcmp(suffix, " [", 2) &&
	    !memcmp(suffix + 2, tier, strlen(tier)) && suffix[size - 1] == ']')
		name.left -= size;
	return name;
}

/*
 * If the runtime's own name includes no tier, it is used, because it distinguishes more than the
 * function's name: Java's overloads and hidden classes, or an Erlang function and its prologue.
 */
static struct cursor text_of(const struct code_event *event)
{
	const struct frame *frame = event->frame;
	struct cursor text = { (const u8 *)event->code->name,
			       event->code->name_size };

	if (!*frame->signature && *frame->tier)
		text = (struct cursor){ (const u8 *)frame->function->name,
					strlen(frame->function->name) };
	return without_tier(text, frame->tier);
}

/* The name of an event's family is its text, and the place where its function is defined. */
static guint hash_name(const void *key)
{
	const struct function *function =
		((const struct code_event *)key)->frame->function;
	struct cursor text = text_of(key);
	guint hash = hash_bytes(text.pos, text.left);

	hash = hash_mix(hash, (uintptr_t)function->module);
	hash = hash_mix(hash, (uintptr_t)function->file);
	return hash_mix(hash, (u64)function->line << 32 | function->column);
}

static gboolean same_name(const void *left, const void *right)
{
	const struct function *a =
		((const struct code_event *)left)->frame->function;
	const struct function *b =
		((const struct code_event *)right)->frame->function;
	struct cursor a_text = text_of(left), b_text = text_of(right);

	return a->module == b->module && a->file == b->file &&
	       a->line == b->line && a->column == b->column &&
	       a_text.left == b_text.left &&
	       !memcmp(a_text.pos, b_text.pos, a_text.left);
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
static const struct code_event *replace_in_tier(struct classifying *classifying,
						struct family *family,
						const struct code_event *event)
{
	struct latest *latest;

	for (latest = family->tiers; latest; latest = latest->next) {
		const struct code_event *earlier = latest->event;

		if (earlier->frame->tier == event->frame->tier) {
			latest->event = event;
			return earlier;
		}
	}
	latest = arena_alloc(&classifying->tiers, sizeof(*latest));
	*latest = (struct latest){ event, family->tiers };
	family->tiers = latest;
	return NULL;
}

/* Returns the subject that @event recompiles, or 0. */
static u32 find_subject(struct classifying *classifying,
			const struct code_event *event,
			struct family *of_process, const struct family *own)
{
	const struct code_event *earlier =
		replace_in_tier(classifying, of_process, event);

	if (is_first_tier(event->frame))
		return 0;
	/* A thread may compile code for another thread to run. */
	return own->subject ?: earlier ? 0 : of_process->subject;
}

static struct load classify(struct classifying *classifying,
			    const struct code_event *event, u32 name)
{
	struct family *of_process, *own;
	u32 subject;

	if (name == NO_FAMILY)
		return (struct load){ event, ++classifying->subjects };

	/* A pid would not do: exec keeps it, and a later process may get it. */
	of_process =
		family_of(classifying, name, GUINT_TO_POINTER(event->space_id));
	own = may_be_per_thread(event->frame) ?
		      family_of(classifying, name, event->thread) :
		      of_process;
	for (const struct latest *latest = of_process->tiers; latest;
	     latest = latest->next) {
		if (is_repeat(event, latest->event))
			return (struct load){ event, ++classifying->subjects };
	}

	subject = find_subject(classifying, event, of_process, own);
	own->subject = subject ?: ++classifying->subjects;
	of_process->subject = own->subject;
	return (struct load){ event, own->subject, subject };
}

static bool is_load(const struct code_event *event)
{
	return !event->moved_from && !event->is_sighting;
}

/*
 * Returns the id of each event's name, or NO_FAMILY for a stub and for a load whose name no other has.
 * Free the array with g_free().
 */
static u32 *number_names(const struct code_event *events, guint count)
{
	bool *is_shared = g_new0(bool, count);
	u32 *ids = g_new(u32, count);
	struct table names;

	table_init(&names, hash_name, same_name);
	for (guint i = 0; i < count; i++) {
		u32 known = names.by_id->len;

		ids[i] = is_load(&events[i]) && !is_stub(&events[i]) ?
				 table_add(&names, &events[i]) :
				 NO_FAMILY;
		if (ids[i] < known)
			is_shared[ids[i]] = true;
	}
	table_exit(&names);

	for (guint i = 0; i < count; i++) {
		if (ids[i] != NO_FAMILY && !is_shared[ids[i]])
			ids[i] = NO_FAMILY;
	}
	g_free(is_shared);
	return ids;
}

GArray *loads_classify(const struct profile *profile)
{
	const struct code_event *events =
		(const void *)profile->code_events->data;
	u32 *names = number_names(events, profile->code_events->len);
	GArray *loads = g_array_new(FALSE, FALSE, sizeof(struct load));
	struct classifying classifying = { 0 };

	table_init(&classifying.families, hash_family, same_family);
	for (guint i = 0; i < profile->code_events->len; i++) {
		struct load load;

		if (!is_load(&events[i]))
			continue;
		load = classify(&classifying, &events[i], names[i]);
		if (events[i].time >= profile->start_time &&
		    events[i].time <= profile->end_time)
			g_array_append_val(loads, load);
	}
	arena_exit(&classifying.tiers);
	table_exit(&classifying.families);
	g_free(names);
	return loads;
}
