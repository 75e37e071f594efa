// SPDX-License-Identifier: GPL-2.0-only

#include <libiberty/demangle.h>

#include "base/search.h"
#include "base/symtab.h"
#include "common/clock.h"
#include "name/frames.h"
#include "name/v8.h"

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
	"runtime.goexit.abi0",
	"runtime.mstart.abi0",
	NULL,
};

struct namer *namer_create(struct profile *profile)
{
	struct namer *namer = g_new0(struct namer, 1);

	namer->profile = profile;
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

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	/* Node's own modules are known by their whole names. */
	return slash && !g_str_has_prefix(path, "node:") ? slash + 1 : path;
}

/* With no @name, the frame is unknown because of @flaw. */
static struct named name_plain(struct namer *namer, const char *name,
			       const char *module, enum frame_type type,
			       enum flaw flaw)
{
	const struct function *function = profile_function(namer->profile,
							   name ?: NAME_UNKNOWN,
							   module, "", 0);

	return (struct named){
		.frame = profile_frame(namer->profile, function, 0, type),
		.flaw = name ? FLAW_NONE : flaw,
		.is_root = name && g_strv_contains(root_functions, name),
	};
}

static struct named name_native(struct namer *namer,
				const struct journal_mmap *mapping, u64 offset)
{
	const char *name = symbol_name(namer, mapping->image, offset);
	char *demangled = name ? cplus_demangle(name, DMGL_AUTO) : NULL;
	struct named named = name_plain(namer, demangled ?: name,
					base_name(mapping->path),
					demangled ? FRAME_CPP : FRAME_NATIVE,
					FLAW_NO_SYMBOL);

	free(demangled);
	return named;
}

static void name_code(struct profile *profile, struct jit_code *jit)
{
	const struct code *code = &jit->code;
	g_autofree char *name = g_strndup(code->name, code->name_size);
	const char *file = code->nr_lines ? code->lines[0].file : "";
	struct v8_name v8;

	if (v8_name_parse(name, &v8)) {
		jit->type = v8.type;
		jit->function = profile_function(profile, v8.function,
						 base_name(v8.script),
						 v8.script, v8.line);
	} else {
		jit->type = FRAME_COMPILED;
		jit->function =
			profile_function(profile, *name ? name : "(anonymous)",
					 *file ? base_name(file) : "jit", file,
					 0);
	}
}

/* A line of another file, where code was inlined from, is not this one's. */
static u32 line_at(struct profile *profile, const struct jit_code *jit,
		   u64 offset)
{
	const struct jitprof_line *lines = jit->code.lines;
	size_t n = COUNT_UP_TO(jit->code.nr_lines, i, lines[i].offset, offset);
	const char *file = n ? lines[n - 1].file : NULL;

	if (!file || (*file && profile_string(profile, file, strlen(file)) !=
				       jit->function->file))
		return 0;
	return lines[n - 1].line;
}

static struct named name_jit(struct profile *profile, struct jit_code *jit,
			     u64 offset)
{
	if (!jit->function)
		name_code(profile, jit);
	return (struct named){
		.frame = profile_frame(profile, jit->function,
				       line_at(profile, jit, offset),
				       jit->type),
	};
}

static struct named look_up(struct namer *namer, struct space *space, u64 addr,
			    u64 time, struct window *same)
{
	struct place place;

	if (!space)
		return name_plain(
			namer, symbol_name(namer, JOURNAL_IMAGE_KERNEL, addr),
			"kernel", FRAME_KERNEL, FLAW_NO_KERNEL_SYMBOL);

	place = codemap_find(space, addr, time, same);
	if (place.jit)
		return name_jit(namer->profile, place.jit, place.offset);
	if (!place.mapping)
		return name_plain(namer, NULL, "", FRAME_NATIVE,
				  FLAW_NO_MAPPING);
	if (place.mapping->image == JOURNAL_IMAGE_NONE)
		return name_plain(namer, NULL, "JIT code", FRAME_COMPILED,
				  FLAW_UNANNOUNCED_CODE);
	return name_native(namer, place.mapping, place.offset);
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
