// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "symbols/symbols.h"
#include "unwind/frame-map.h"
#include "unwind/musl-code.h"

/* Sampling goes on while code is decoded. Each stretch counts as having at least a page. */
#define MAPPED_MAX (2ULL * FRAME_MAP_CODE_MAX)
#define STRETCH_COST 4096

struct musl_code {
	const struct binary *binary;
	GHashTable *
		maps; /* by the address of their stretch; NULL if the binary has no musl */
	u64 mapped; /* bytes of code, in all @maps */
	GArray *starts; /* the addresses of its symbols for functions */
};

struct stretch {
	u64 start;
	u64 end;
};

static void note_start(void *starts, const char *name, const GElf_Sym *sym)
{
	/* The cold part of a function has a symbol, but shares the function's frame. */
	if (GELF_ST_TYPE(sym->st_info) == STT_FUNC && *name &&
	    !strstr(name, ".cold"))
		g_array_append_vals(starts, &(u64){ sym->st_value }, 1);
}

struct musl_code *musl_code_open(struct binary *binary)
{
	struct musl_code *musl = g_new0(struct musl_code, 1);

	musl->binary = binary;
	if (!binary_has_musl(binary))
		return musl;
	musl->maps = g_hash_table_new_full(NULL, NULL, NULL,
					   (GDestroyNotify)frame_map_destroy);
	musl->starts = g_array_new(FALSE, FALSE, sizeof(u64));
	symbols_for_each(binary, note_start, musl->starts);
	return musl;
}

void musl_code_close(struct musl_code *musl)
{
	g_clear_pointer(&musl->maps, g_hash_table_unref);
	g_clear_pointer(&musl->starts, g_array_unref);
	g_free(musl);
}

/* Shortens @stretch to its part on that side of @other which has @address. */
static void exclude(struct stretch *stretch, struct function_bounds other,
		    u64 address)
{
	if (other.size && other.start > address)
		stretch->end = MIN(stretch->end, other.start);
	else if (other.size)
		stretch->start = MAX(stretch->start, other.start + other.size);
}

/* A static program may lack the index of its tables. The linker has put the C library last. */
static struct stretch stretch_at(const struct binary *binary,
				 const struct frame_index *index, u64 address)
{
	const GElf_Phdr *all = (const void *)binary->segments->data;
	size_t next = COUNT_UP_TO(index->count, i,
				  frame_index_nth(index, i).start, address);
	struct stretch stretch = { 0 };

	for (guint i = 0; i < binary->segments->len; i++) {
		if (address - all[i].p_vaddr < all[i].p_filesz)
			stretch = (struct stretch){
				all[i].p_vaddr, all[i].p_vaddr + all[i].p_filesz
			};
	}
	if (!index->count)
		stretch.start = stretch.end - MIN(stretch.end - stretch.start,
						  FRAME_MAP_CODE_MAX);
	if (next)
		exclude(&stretch, frame_index_nth(index, next - 1), address);
	if (next < index->count)
		exclude(&stretch, frame_index_nth(index, next), address);
	return stretch;
}

struct rule *musl_code_rule(struct musl_code *musl,
			    const struct frame_index *index,
			    struct function_bounds go, u64 address)
{
	g_autofree u8 *code = NULL;
	struct stretch stretch;
	struct frame_map *map;
	u64 size;

	if (!musl->maps)
		return NULL;
	stretch = stretch_at(musl->binary, index, address);
	exclude(&stretch, go, address);
	size = stretch.end - stretch.start;
	if (address < stretch.start || address >= stretch.end ||
	    size > FRAME_MAP_CODE_MAX)
		return NULL;

	map = g_hash_table_lookup(musl->maps, hash_key(stretch.start));
	if (!map && musl->mapped + size > MAPPED_MAX)
		return NULL;
	if (!map) {
		musl->mapped += MAX(size, STRETCH_COST);
		code = g_malloc(size);
		if (!binary_read(musl->binary, stretch.start, code, size))
			size = 0;
		map = frame_map_create(code, size, stretch.start, musl->starts);
		g_hash_table_insert(musl->maps, hash_key(stretch.start), map);
	}
	return frame_map_rule(map, address);
}
