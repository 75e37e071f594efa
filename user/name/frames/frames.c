// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/pages.h"
#include "base/search.h"
#include "journal/record.h"
#include "name/codemap/lookup.h"
#include "name/frames/frames.h"
#include "name/frames/native.h"
#include "name/frames/regions.h"
#include "name/quality/recognize.h"
#include "process/mapped-file.h"
#include "runtime/jit-name.h"

#define CACHE_BITS_MIN 10
#define CACHE_BITS_MAX 15

/* An entry fills one line of the processor's cache. Each address can be in one of two entries. */
struct cached {
	const struct space *space;
	u64 addr;
	struct named named;
};

struct namer {
	struct profile *profile;
	struct natives *natives;
	struct regions *regions; /* NULL if the profile has no address map */
	GHashTable *addresses; /* a set; NULL without NAMING_LIST_ADDRESSES */
	u32 naming;
	const struct frame *states[STATES];
	int cache_bits;
	struct cached (*cache)[2];
};

static const char *const root_functions[] = {
	"_start",
	"__libc_start_main",
	"__libc_start_main_impl",
	"__libc_start_call_main",
	"libc_start_main_stage2",
	"clone",
	"clone3",
	"__clone",
	"__clone3",
	"start_thread",
	"thread_start",

	/* Go's symbols have a suffix that its own table lacks. mcall and morestack begin the scheduler's stacks. */
	"runtime.goexit",
	"runtime.goexit.abi0",
	"runtime.mstart",
	"runtime.mstart.abi0",
	"runtime.rt0_go",
	"runtime.rt0_go.abi0",
	"runtime.mcall",
	"runtime.morestack",
	"runtime.morestack.abi0",
	NULL,
};

struct namer *namer_create(struct profile *profile, u32 naming, size_t samples)
{
	struct namer *namer = g_new0(struct namer, 1);

	namer->cache_bits =
		CLAMP(g_bit_storage(samples), CACHE_BITS_MIN, CACHE_BITS_MAX);
	namer->cache =
		pages_alloc_table(sizeof(*namer->cache) << namer->cache_bits);
	namer->profile = profile;
	namer->naming = naming;
	namer->natives = natives_create(profile, naming);
	if (profile->addresses)
		namer->regions = regions_create(profile->addresses);
	if (naming & NAMING_LIST_ADDRESSES)
		namer->addresses = g_hash_table_new(NULL, NULL);
	return namer;
}

void namer_destroy(struct namer *namer)
{
	g_clear_pointer(&namer->regions, regions_destroy);
	g_clear_pointer(&namer->addresses, g_hash_table_unref);
	natives_destroy(namer->natives);
	g_aligned_free(namer->cache);
	g_free(namer);
}

/* Apply all records before naming any address. */
void namer_apply(struct namer *namer, const struct jitprof_record *record)
{
	natives_apply(namer->natives, record);
	if (namer->regions)
		regions_apply(namer->regions, record);
}

/* If @name is NULL, the frame is unknown, and @flaw is the reason. */
static struct named name_plain(struct namer *namer, const char *name,
			       const char *module, enum frame_type type,
			       enum flaw flaw)
{
	const struct function *function =
		profile_function(namer->profile,
				 (struct function){
					 name ?: NAME_UNKNOWN, module, "",
					 .layer = type == FRAME_KERNEL ?
							  LAYER_KERNEL :
							  LAYER_NONE });

	return (struct named){
		.frame =
			profile_frame(namer->profile,
				      (struct frame){ function, .type = type }),
		.flaw = name ? FLAW_NONE : flaw,
	};
}

struct named namer_name_hidden(struct namer *namer)
{
	return name_plain(namer, NULL, "", FRAME_UNKNOWN, FLAW_HIDDEN_CALLER);
}

static struct named name_kernel(struct namer *namer, u64 addr)
{
	const struct symbol *symbol =
		natives_symbol(namer->natives, JOURNAL_IMAGE_KERNEL, addr);

	return name_plain(namer, symbol && *symbol->name ? symbol->name : NULL,
			  "kernel", FRAME_KERNEL,
			  natives_were_read(namer->natives,
					    JOURNAL_IMAGE_KERNEL) ?
				  FLAW_KERNEL_CODE_CHANGED :
				  FLAW_NO_KERNEL_SYMBOL);
}

static enum flaw why_unnamed(const struct namer *namer,
			     const struct journal_mmap *mapping)
{
	if (!natives_were_read(namer->natives, mapping->image))
		return FLAW_NO_FILE;
	return path_is_deleted(mapping->path) ? FLAW_DELETED_FILE :
						FLAW_NO_SYMBOL;
}

static struct named name_native(struct namer *namer, const struct span *span,
				u64 offset, const struct symbol *symbol)
{
	const struct journal_mmap *mapping = span->value;
	struct inlined innermost =
		natives_frame(namer->natives, mapping, offset, symbol);

	return (struct named){
		.frame = innermost.frame,
		.caller = innermost.caller,
		.span = span,
		.flaw = symbol && *symbol->name ? FLAW_NONE :
						  why_unnamed(namer, mapping),
		.is_root = symbol &&
			   (g_strv_contains(root_functions, symbol->name) ||
			    runtimes_is_root(symbol->name, mapping->path)),
	};
}

const struct frame *namer_name_state(struct namer *namer,
				     enum thread_state state)
{
	if (!namer->states[state]) {
		g_autofree char *name =
			g_strdup_printf("[%s]", thread_state_names[state]);

		namer->states[state] =
			name_plain(namer, name, "", FRAME_STATE, FLAW_NONE)
				.frame;
	}
	return namer->states[state];
}

static struct named name_jit(struct namer *namer,
			     const struct lookup_result *found, u64 addr)
{
	const struct span *span = found->code ?: found->listed;
	struct jit_code *jit =
		(struct jit_code *)(found->details ?: span)->value;
	struct inlined innermost = code_frame_at(namer->profile, jit,
						 addr - span->start,
						 namer->naming);

	((struct jit_code *)span->value)->has_named = true;
	return (struct named){
		.frame = innermost.frame,
		.caller = innermost.caller,
		.span = span,
		.is_code = true,
		.is_root = jit->is_root ||
			   (g_strv_contains(root_functions,
					    jit->frame->function->name) &&
			    !jit->frame->function->is_member),
		.is_listed = jit->origin == ORIGIN_MAP,
		.is_contested = jit->contested,
		.hides_caller = !namer->profile->is_arm64 && jit->hides_caller,
		.is_unread = !namer->profile->is_arm64 &&
			     (found->is_unread ||
			      (jit->origin == ORIGIN_REPORT &&
			       jit->hides_caller && !jit->code.bytes)),
		.is_unconfirmed = found->code && found->is_unconfirmed,
		.is_early = found->is_early,
	};
}

static const char *module_of_lost_code(struct space *space)
{
	const struct runtime *runtime = recognize(space)->runtime;

	return (runtime ? runtime->agent.language : NULL) ?: "JIT code";
}

static struct named look_up(struct namer *namer, struct space *space, u64 addr,
			    u64 time, struct window *same)
{
	const struct journal_mmap *mapping;
	const struct symbol *symbol = NULL;
	struct lookup_result found;
	u64 offset;

	if (!space)
		return name_kernel(namer, addr);

	found = codemap_lookup(space, addr, time, same);
	addr = address_unmarked(addr);
	if (namer->addresses)
		g_hash_table_add(namer->addresses, GSIZE_TO_POINTER(addr));
	mapping = found.mapping ? found.mapping->value : NULL;
	offset = mapping ? addr - mapping->start + mapping->offset : 0;
	if (mapping && (!found.code || found.code_is_doubtful))
		symbol = natives_symbol(namer->natives, mapping->image, offset);

	if (symbol && *symbol->name)
		return name_native(namer, found.mapping, offset, symbol);
	if (found.was_replaced || addr == JOURNAL_BYTECODE_GONE)
		return name_plain(namer, NULL, module_of_lost_code(space),
				  found.was_replaced ? FRAME_COMPILED :
						       FRAME_INTERPRETED,
				  FLAW_CODE_GONE);
	if (found.listed_is_doubtful)
		return name_plain(namer, NULL, "JIT code", FRAME_COMPILED,
				  FLAW_CONTESTED);
	if (found.code || found.listed)
		return name_jit(namer, &found, addr);
	if (!mapping)
		return name_plain(namer, NULL, "", FRAME_UNKNOWN,
				  FLAW_NO_MAPPING);
	if (mapping->image == JOURNAL_IMAGE_NONE &&
	    strcmp(mapping->path, "[vdso]") != 0)
		return name_plain(namer, NULL, "JIT code", FRAME_COMPILED,
				  FLAW_UNANNOUNCED_CODE);
	return name_native(namer, found.mapping, offset, symbol);
}

static struct cached *slots_of(const struct namer *namer,
			       const struct space *space, u64 addr)
{
	return namer
		->cache[hash_bits(addr + (uintptr_t)space, namer->cache_bits)];
}

static bool holds(const struct cached *slot, const struct space *space,
		  u64 addr, u64 time)
{
	return slot->addr == addr && slot->space == space &&
	       time >= slot->named.valid.from && time < slot->named.valid.until;
}

static __attribute__((noinline)) void fill(struct namer *namer,
					   struct cached *slot,
					   struct space *space, u64 addr,
					   u64 time)
{
	struct window valid = { 0, TIME_NEVER };

	*slot = (struct cached){ space, addr,
				 look_up(namer, space, addr, time, &valid) };
	slot->named.valid = valid;
	if (namer->regions && space)
		regions_add(namer->regions, space, addr, valid,
			    slot->named.span, slot->named.is_code);
}

const struct named *namer_name(struct namer *namer, struct space *space,
			       u64 addr, u64 time)
{
	struct cached *slots = slots_of(namer, space, addr);

	if (holds(&slots[0], space, addr, time))
		return &slots[0].named;
	if (holds(&slots[1], space, addr, time))
		return &slots[1].named;
	slots[1] = slots[0];
	fill(namer, slots, space, addr, time);
	return &slots[0].named;
}

const struct symbol *namer_symbol(struct namer *namer, u32 image, u64 offset)
{
	return natives_symbol(namer->natives, image, offset);
}

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

GArray *namer_addresses(const struct namer *namer)
{
	GArray *addresses = g_array_new(FALSE, FALSE, sizeof(u64));
	GHashTableIter iter;
	void *key;

	g_hash_table_iter_init(&iter, namer->addresses);
	while (g_hash_table_iter_next(&iter, &key, NULL)) {
		u64 addr = GPOINTER_TO_SIZE(key);

		g_array_append_val(addresses, addr);
	}
	g_array_sort(addresses, compare_addresses);
	return addresses;
}
