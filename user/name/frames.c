// SPDX-License-Identifier: GPL-2.0-only

#include <libiberty/demangle.h>

#include "base/search.h"
#include "base/symtab.h"
#include "common/clock.h"
#include "name/frames.h"
#include "name/jit-name.h"
#include "name/lookup.h"

#define CACHE_BITS 16

struct cached {
	const struct space *space;
	u64 addr;
	struct window valid;
	struct named named;
};

struct namer {
	struct profile *profile;
	GHashTable *symtabs; /* by image */
	bool sorted;
	u32 naming;
	const struct frame *states[STATES];
	struct cached cache[1 << CACHE_BITS];
};

static const char *const root_functions[] = {
	"_start",
	"__libc_start_main",
	"__libc_start_call_main",
	"libc_start_main_stage2",
	"clone",
	"clone3",
	"__clone",
	"__clone3",
	"start_thread",
	"erts_beamasm:normal_exit/0",
	"runtime.goexit.abi0",
	"runtime.mstart.abi0",
	NULL,
};

struct namer *namer_create(struct profile *profile, u32 naming)
{
	struct namer *namer = g_new0(struct namer, 1);

	namer->profile = profile;
	namer->naming = naming;
	namer->symtabs = g_hash_table_new_full(NULL, NULL, NULL,
					       (GDestroyNotify)symtab_destroy);
	return namer;
}

void namer_destroy(struct namer *namer)
{
	g_hash_table_unref(namer->symtabs);
	g_free(namer);
}

/* All symbols come before any naming. */
void namer_add_symbol(struct namer *namer, const struct journal_symbol *symbol)
{
	void *image = GUINT_TO_POINTER(symbol->image);
	struct symtab *symtab = g_hash_table_lookup(namer->symtabs, image);

	if (!symtab) {
		symtab = symtab_create();
		g_hash_table_insert(namer->symtabs, image, symtab);
	}
	symtab_add(symtab, symbol->start, symbol->size, symbol->name, 0);
}

static void sort_symtab(void *image, void *symtab, void *unused)
{
	symtab_sort(symtab);
}

static const char *symbol_name(struct namer *namer, u32 image, u64 offset)
{
	struct symtab *symtab =
		g_hash_table_lookup(namer->symtabs, GUINT_TO_POINTER(image));
	struct symbol *symbol;

	if (!namer->sorted)
		g_hash_table_foreach(namer->symtabs, sort_symtab, NULL);
	namer->sorted = true;

	symbol = symtab ? symtab_find(symtab, offset) : NULL;
	return symbol ? symbol->name : NULL;
}

/* With no @name, the frame is unknown because of @flaw. */
static struct named name_plain(struct namer *namer, const char *name,
			       const char *module, enum frame_type type,
			       enum flaw flaw)
{
	const struct function *function =
		profile_function(namer->profile,
				 (struct function){ name ?: NAME_UNKNOWN,
						    module, "" });

	return (struct named){
		.frame =
			profile_frame(namer->profile,
				      (struct frame){ function, .type = type }),
		.flaw = name ? FLAW_NONE : flaw,
		.is_root = name && g_strv_contains(root_functions, name),
	};
}

static struct named name_native(struct namer *namer, const struct span *span,
				const char *name)
{
	const struct journal_mmap *mapping = span->value;
	bool is_stub = name && g_str_has_suffix(name, PLT_SUFFIX);
	g_autofree char *bare =
		is_stub ? g_strndup(name, strlen(name) - strlen(PLT_SUFFIX)) :
			  NULL;
	g_autofree char *demangled =
		name ? cplus_demangle(bare ?: name, DMGL_AUTO) : NULL;
	g_autofree char *whole =
		demangled ? g_strconcat(demangled, is_stub ? PLT_SUFFIX : "",
					NULL) :
			    NULL;
	struct named named = name_plain(namer, whole ?: name,
					module_of_path(mapping->path),
					demangled ? FRAME_CPP : FRAME_NATIVE,
					FLAW_NO_SYMBOL);

	named.span = span;
	return named;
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

static struct named name_jit(struct namer *namer, const struct span *span,
			     u64 addr)
{
	struct jit_code *jit = (struct jit_code *)span->value;
	struct inlined place = code_frame_at(namer->profile, jit,
					     addr - span->start, namer->naming);

	return (struct named){
		.frame = place.frame,
		.caller = place.caller,
		.span = span,
		.is_code = true,
		.is_root = g_strv_contains(root_functions,
					   jit->frame->function->name) &&
			   !jit->frame->function->is_member,
		.is_listed = jit->origin == ORIGIN_MAP,
		.is_contested = jit->contested,
	};
}

static struct named look_up(struct namer *namer, struct space *space, u64 addr,
			    u64 time, struct window *same)
{
	const struct journal_mmap *mapping;
	const char *symbol = NULL;
	struct place place;

	if (!space)
		return name_plain(
			namer, symbol_name(namer, JOURNAL_IMAGE_KERNEL, addr),
			"kernel", FRAME_KERNEL, FLAW_NO_KERNEL_SYMBOL);

	place = lookup_place(space, addr, time, same);
	mapping = place.mapping ? place.mapping->value : NULL;
	if (mapping && (!place.code || place.code_is_doubtful))
		symbol = symbol_name(namer, mapping->image,
				     addr - mapping->start + mapping->offset);

	if (symbol)
		return name_native(namer, place.mapping, symbol);
	if (place.code || place.listed)
		return name_jit(namer, place.code ?: place.listed, addr);
	if (!mapping)
		return name_plain(namer, NULL, "", FRAME_NATIVE,
				  FLAW_NO_MAPPING);
	if (mapping->image == JOURNAL_IMAGE_NONE &&
	    strcmp(mapping->path, "[vdso]") != 0)
		return name_plain(namer, NULL, "JIT code", FRAME_COMPILED,
				  FLAW_UNANNOUNCED_CODE);
	return name_native(namer, place.mapping, NULL);
}

/* @space is NULL for the kernel. */
struct named namer_name(struct namer *namer, struct space *space, u64 addr,
			u64 time)
{
	u64 hash = (addr + (uintptr_t)space) * 0x9e3779b97f4a7c15ULL;
	struct cached *slot = &namer->cache[hash >> (64 - CACHE_BITS)];

	if (slot->space != space || slot->addr != addr ||
	    time < slot->valid.from || time >= slot->valid.until) {
		slot->space = space;
		slot->addr = addr;
		slot->valid = (struct window){ 0, TIME_NEVER };
		slot->named = look_up(namer, space, addr, time, &slot->valid);
	}
	return slot->named;
}
