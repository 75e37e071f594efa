// SPDX-License-Identifier: GPL-2.0-only
/* The events' numbers and fields are those of the runtime's manifest, ClrEtwAll.man. */

#include "runtime/dotnet/helper/events.h"
#include "runtime/dotnet/names/signature.h"

#define RUNDOWN_PROVIDER RUNTIME_PROVIDER "Rundown"

enum runtime_event {
	EVENT_BULK_TYPE = 15,
	EVENT_METHOD_DETAILS = 72,
	EVENT_METHOD_UNLOAD = 144,
	EVENT_MODULE_LOAD = 152,
	EVENT_MODULE_UNLOAD = 153,
	EVENT_ASSEMBLY_LOAD = 154,
	EVENT_ASSEMBLY_UNLOAD = 155,
	EVENT_ENTRY_POINT = 159,
	EVENT_IL_MAP = 190,
};

enum rundown_event {
	RUNDOWN_METHOD = 144,
	RUNDOWN_IL_MAP = 150,
	RUNDOWN_MODULE = 154,
	RUNDOWN_ASSEMBLY = 156,
};

#define METHOD_IS_DYNAMIC 0x1
#define METHOD_IS_JITTED 0x8
#define METHOD_IS_STUB 0x10
#define METHOD_TIER_SHIFT 7
/* These bits of a method's token number the methods of its module, from 1. */
#define TOKEN_ROW 0xffffff

/* A type and its method are described just before each use, so the tables can be emptied. */
#define DESCRIBED_MAX (1U << 18)
#define THREADS_MAX 1024

/* These are the words of the runtime's own jitdump. */
#define TIER_PRECOMPILED "PreJIT"
static const char *const tiers[8] = {
	"",
	"MinOptJitted",
	"Optimized",
	"QuickJitted",
	"OptimizedTier1",
	"OptimizedTier1OSR",
	"InstrumentedTier",
	"InstrumentedTierOptimized",
};

void decoder_init(struct decoder *decoder,
		  void (*emit)(void *context, struct fact *fact), void *context)
{
	*decoder = (struct decoder){
		emit,
		context,
		g_hash_table_new(NULL, NULL),
		g_hash_table_new(NULL, NULL),
		g_hash_table_new_full(NULL, NULL, NULL, g_free),
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_bytes_unref)
	};
}

void decoder_exit(struct decoder *decoder)
{
	g_hash_table_unref(decoder->modules);
	g_hash_table_unref(decoder->tokens);
	g_hash_table_unref(decoder->loads);
	g_hash_table_unref(decoder->listed_maps);
}

void fact_destroy(struct fact *fact)
{
	g_free(fact->name);
	g_free(fact->result);
	g_free(fact->path);
	g_free(fact->entries);
	g_bytes_unref(fact->bytes);
	g_free(fact);
}

static u64 recall(GHashTable *table, u64 id)
{
	return GPOINTER_TO_SIZE(
		g_hash_table_lookup(table, GSIZE_TO_POINTER(id)));
}

static void describe(GHashTable *table, u64 id, u64 value)
{
	if (g_hash_table_size(table) >= DESCRIBED_MAX)
		g_hash_table_remove_all(table);
	g_hash_table_insert(table, GSIZE_TO_POINTER(id),
			    GSIZE_TO_POINTER(value));
}

static bool read_types(struct decoder *decoder, struct cursor in)
{
	u32 count, nr_arguments;
	struct {
		u64 id;
		u64 module;
		u8 rest[9];
	} __attribute__((packed)) type;

	if (!cursor_read(&in, &count, sizeof(count)) ||
	    !cursor_take(&in, sizeof(u16)))
		return false;
	while (count--) {
		if (!cursor_read(&in, &type, sizeof(type)) ||
		    !nettrace_skip_text(&in) ||
		    !cursor_read(&in, &nr_arguments, sizeof(nr_arguments)) ||
		    !cursor_take(&in, sizeof(u64) * nr_arguments))
			return false;
		describe(decoder->modules, type.id, type.module);
	}
	return true;
}

static bool read_details(struct decoder *decoder, struct cursor in)
{
	struct {
		u64 id;
		u64 type;
		u32 token;
	} __attribute__((packed)) method;

	if (!cursor_read(&in, &method, sizeof(method)))
		return false;
	describe(decoder->modules, method.id,
		 recall(decoder->modules, method.type));
	describe(decoder->tokens, method.id, method.token);
	return true;
}

/*
 * A signature has a space where the method's name belongs, as in "instance void  (int32)". .NET 6
 * garbles a signature that has a function pointer, and the parameters are then unknown.
 */
static bool take_name(struct cursor *in, struct fact *fact, const char *tier,
		      u32 token)
{
	g_autofree char *class = nettrace_take_text(in);
	g_autofree char *method = nettrace_take_text(in);
	g_autofree char *theirs = nettrace_take_text(in);
	g_autofree char *signature = theirs ? signature_translate(theirs) :
					      NULL;
	const char *gap = signature ? strstr(signature, "  (") : NULL;

	if (!class || !method || !signature)
		return false;
	if (!tier) {
		fact->name = g_strconcat("stub ", method, NULL);
		return true;
	}
	fact->result = gap ? g_strndup(signature, gap - signature) :
			     g_strdup("?");
	fact->name = g_strdup_printf("%s::%s%s[%s]", class, method,
				     gap ? gap + 2 : "(?)", tier);
	if (!gap || signature_is_ambiguous(gap))
		fact->overload = token & TOKEN_ROW;
	return true;
}

char *method_take_announced_name(struct cursor *in)
{
	struct fact fact = { 0 };
	char *name;

	if (!take_name(in, &fact, "", 0))
		return NULL;
	name = g_strconcat(fact.result, " [?] ", fact.name, NULL);
	g_free(fact.result);
	g_free(fact.name);
	return name;
}

const char *method_tier(const struct method_event *method)
{
	return method->flags & METHOD_IS_JITTED ?
		       tiers[(method->flags >> METHOD_TIER_SHIFT) %
			     ARRAY_SIZE(tiers)] :
		       TIER_PRECOMPILED;
}

/* @about has the time, the thread and the change. Does nothing if the map is another method's. */
static bool emit_il_map(struct decoder *decoder, struct cursor in,
			const struct method_event *method,
			const struct fact *about)
{
	struct fact fact = { SUBJECT_IL_MAP, about->change, about->time,
			     about->thread };
	const void *entries;
	struct {
		u64 method;
		u64 version;
		u8 is_cold_part;
		u16 count;
	} __attribute__((packed)) head;

	if (!cursor_read(&in, &head, sizeof(head)) ||
	    !(entries = cursor_take(&in, 2 * sizeof(u32) * head.count)))
		return false;
	if (head.method != method->id || head.is_cold_part ||
	    method->flags & METHOD_IS_DYNAMIC)
		return true;

	fact.id = method->start;
	fact.size = method->size;
	fact.owner = method->module;
	fact.row = method->token & TOKEN_ROW;
	fact.nr_entries = head.count;
	fact.entries = g_memdup2(entries, 2 * sizeof(u32) * head.count);
	decoder->emit(decoder->context, g_memdup2(&fact, sizeof(fact)));
	return true;
}

static void hold_for_thread(GHashTable *table, const struct fact *fact,
			    void *value)
{
	if (g_hash_table_size(table) >= THREADS_MAX)
		g_hash_table_remove_all(table);
	g_hash_table_insert(table, GUINT_TO_POINTER(fact->thread), value);
}

static void *take_from_thread(GHashTable *table, const struct fact *fact)
{
	void *value = NULL;

	g_hash_table_steal_extended(table, GUINT_TO_POINTER(fact->thread), NULL,
				    &value);
	return value;
}

static bool read_il_map(struct decoder *decoder, struct cursor in,
			const struct fact *fact)
{
	g_autofree struct method_event *method =
		take_from_thread(decoder->loads, fact);

	return !method || emit_il_map(decoder, in, method, fact);
}

static bool join_il_map(struct decoder *decoder,
			const struct method_event *method,
			const struct fact *fact)
{
	g_autoptr(GBytes) map = NULL;
	struct cursor in;

	if (fact->change == CHANGE_LOADED)
		hold_for_thread(decoder->loads, fact,
				g_memdup2(method, sizeof(*method)));
	else if (fact->change == CHANGE_LISTED)
		map = take_from_thread(decoder->listed_maps, fact);
	if (!map)
		return true;
	in.pos = g_bytes_get_data(map, &in.left);
	return emit_il_map(decoder, in, method, fact);
}

static bool read_method(struct decoder *decoder, struct cursor in,
			struct fact *fact)
{
	struct method_event method;

	if (!cursor_read(&in, &method, sizeof(method)) ||
	    !join_il_map(decoder, &method, fact))
		return false;
	fact->id = method.size ? method.start : 0;
	fact->size = method.size;
	fact->owner = method.module;
	fact->is_dynamic = method.flags & METHOD_IS_DYNAMIC;
	return fact->change == CHANGE_UNLOADED ||
	       take_name(&in, fact,
			 method.flags & METHOD_IS_STUB ? NULL :
							 method_tier(&method),
			 method.token);
}

/* The address is 0 if the method turned out not to be precompiled. */
static bool read_entry_point(struct decoder *decoder, struct cursor in,
			     struct fact *fact)
{
	u64 method;

	if (!cursor_read(&in, &method, sizeof(method)))
		return false;
	fact->owner = recall(decoder->modules, method);
	return take_name(&in, fact, TIER_PRECOMPILED,
			 recall(decoder->tokens, method)) &&
	       cursor_read(&in, &fact->id, sizeof(fact->id));
}

static bool read_module(struct cursor in, struct fact *fact)
{
	fact->subject = SUBJECT_MODULE;
	if (!cursor_read(&in, &fact->id, sizeof(fact->id)) ||
	    !cursor_read(&in, &fact->owner, sizeof(fact->owner)))
		return false;

	/* Between these are flags, the path of a native image, and the runtime's id. */
	if (cursor_take(&in, 2 * sizeof(u32)))
		fact->path = nettrace_take_text(&in);
	if (fact->path && nettrace_skip_text(&in) &&
	    cursor_take(&in, sizeof(u16)))
		cursor_read(&in, fact->pdb_guid, sizeof(fact->pdb_guid));
	return true;
}

/* The full name is like "System.Linq, Version=8.0.0.0, Culture=neutral, PublicKeyToken=null". */
static bool read_assembly(struct cursor in, struct fact *fact)
{
	char *version;

	fact->subject = SUBJECT_ASSEMBLY;
	if (!cursor_read(&in, &fact->id, sizeof(fact->id)) ||
	    !cursor_take(&in, 2 * sizeof(u64) + sizeof(u32)))
		return false;
	fact->name = nettrace_take_text(&in);
	version = fact->name ? g_strrstr(fact->name, ", Version=") : NULL;
	if (version)
		*version = '\0';
	return fact->name;
}

static bool read_runtime_event(struct decoder *decoder, u32 id,
			       struct cursor in, struct fact *fact)
{
	if (id == EVENT_METHOD_UNLOAD || id == EVENT_MODULE_UNLOAD ||
	    id == EVENT_ASSEMBLY_UNLOAD)
		fact->change = CHANGE_UNLOADED;

	switch (id) {
	case EVENT_BULK_TYPE:
		return read_types(decoder, in);
	case EVENT_METHOD_DETAILS:
		return read_details(decoder, in);
	case EVENT_METHOD_LOAD:
	case EVENT_METHOD_UNLOAD:
		return read_method(decoder, in, fact);
	case EVENT_IL_MAP:
		return read_il_map(decoder, in, fact);
	case EVENT_ENTRY_POINT:
		return read_entry_point(decoder, in, fact);
	case EVENT_MODULE_LOAD:
	case EVENT_MODULE_UNLOAD:
		return read_module(in, fact);
	case EVENT_ASSEMBLY_LOAD:
	case EVENT_ASSEMBLY_UNLOAD:
		return read_assembly(in, fact);
	default:
		return true;
	}
}

static bool read_rundown_event(struct decoder *decoder, u32 id,
			       struct cursor in, struct fact *fact)
{
	fact->change = CHANGE_LISTED;
	switch (id) {
	case RUNDOWN_METHOD:
		return read_method(decoder, in, fact);
	case RUNDOWN_IL_MAP:
		hold_for_thread(decoder->listed_maps, fact,
				g_bytes_new(in.pos, in.left));
		return true;
	case RUNDOWN_MODULE:
		return read_module(in, fact);
	case RUNDOWN_ASSEMBLY:
		return read_assembly(in, fact);
	default:
		return true;
	}
}

bool decoder_take(struct decoder *decoder, const struct nettrace_event *event)
{
	struct fact *fact = g_new(struct fact, 1);
	bool is_sound = true;

	*fact = (struct fact){ .time = event->time, .thread = event->thread };
	if (!strcmp(event->provider, RUNTIME_PROVIDER))
		is_sound = read_runtime_event(decoder, event->id,
					      event->payload, fact);
	else if (!strcmp(event->provider, RUNDOWN_PROVIDER))
		is_sound = read_rundown_event(decoder, event->id,
					      event->payload, fact);

	if (is_sound && fact->id)
		decoder->emit(decoder->context, fact);
	else
		fact_destroy(fact);
	return is_sound;
}

bool event_is_from_jit(const struct nettrace_event *event)
{
	return event->id >= EVENT_METHOD_LOAD &&
	       event->id <= EVENT_JITTING_STARTED &&
	       !strcmp(event->provider, RUNTIME_PROVIDER);
}
