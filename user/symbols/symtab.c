// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "base/sort.h"
#include "symbols/symtab.h"

/* In a thread, glibc grows its heap by each chunk with a system call, so chunks are large. */
#define NAMES_CHUNK (1 << 16)

struct symtab *symtab_create(void)
{
	struct symtab *symtab = g_new(struct symtab, 1);

	symtab->symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	symtab->names = g_string_chunk_new(NAMES_CHUNK);
	return symtab;
}

void symtab_destroy(struct symtab *symtab)
{
	if (!symtab)
		return;
	g_array_unref(symtab->symbols);
	g_string_chunk_free(symtab->names);
	g_free(symtab);
}

void symtab_add(struct symtab *symtab, u64 start, u64 size, const char *name,
		u8 rank)
{
	struct symbol symbol = {
		.start = start,
		.size = size,
		.name = g_string_chunk_insert(symtab->names, name),
		.rank = rank,
	};

	g_array_append_val(symtab->symbols, symbol);
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct symbol *)a)->start,
		       ((const struct symbol *)b)->start);
}

/* Among aliases of one rank, "read" is better known than "__libc_read" or "read.localalias". */
static bool is_better(const struct symbol *a, const struct symbol *b)
{
	if (a->rank != b->rank)
		return a->rank > b->rank;
	if (!strchr(a->name, '.') != !strchr(b->name, '.'))
		return !strchr(a->name, '.');
	return strspn(a->name, "_") < strspn(b->name, "_");
}

/* Call this after symtab_add() and before symtab_find(). A symbol is cut where the next begins. */
void symtab_sort(struct symtab *symtab)
{
	struct symbol *symbols = (struct symbol *)symtab->symbols->data;
	guint kept = 0;

	if (!symbols)
		return;
	sort_array(symtab->symbols, compare_starts);
	for (guint i = 0; i < symtab->symbols->len; i++) {
		if (!kept || symbols[i].start != symbols[kept - 1].start)
			symbols[kept++] = symbols[i];
		else if (is_better(&symbols[i], &symbols[kept - 1]))
			symbols[kept - 1] = symbols[i];
	}
	for (guint i = 1; i < kept; i++) {
		struct symbol *before = &symbols[i - 1];

		before->size =
			MIN(before->size, symbols[i].start - before->start);
	}
	g_array_set_size(symtab->symbols, kept);
}

struct symbol *symtab_find(const struct symtab *symtab, u64 addr)
{
	struct symbol *symbols = (struct symbol *)symtab->symbols->data;
	size_t n = COUNT_UP_TO(symtab->symbols->len, i, symbols[i].start, addr);

	if (!n || addr - symbols[n - 1].start >= symbols[n - 1].size)
		return NULL;
	return &symbols[n - 1];
}

/* This follows a fork, after which each page that is written to has to be copied. */
void symtab_forget_written(struct symtab *symtab)
{
	struct symbol *symbols = (struct symbol *)symtab->symbols->data;

	for (guint i = 0; i < symtab->symbols->len; i++) {
		if (symbols[i].is_written)
			symbols[i].is_written = false;
	}
}
