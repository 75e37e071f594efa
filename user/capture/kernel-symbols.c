// SPDX-License-Identifier: GPL-2.0-only

#include "capture/kernel-symbols.h"
#include "base/thread.h"
#include "capture/kallsyms.h"
#include "capture/kernel.h"
#include "capture/symbol.h"
#include "common/clock.h"
#include "journal/record.h"

/* Modules and BPF programs come and go, so a long series reads the list again. */
#define LIST_LIFE (50 * NSEC_PER_SEC)

struct kernel_symbols {
	char *kallsyms;
	bool is_live;
	u64 born;
	u64 text_start;
	GHashTable *hits; /* the set of addresses that wait */
	u64 time; /* of the latest */
	bool has_kept_any;

	GThread *reader; /* or NULL; until it is done, the rest is its own */
	atomic_bool is_done;
	atomic_bool is_unwanted;
	struct symtab *symtab;
	struct kernel_text text;
};

static void *read_list(void *context)
{
	struct kernel_symbols *symbols = context;

	symbols->text = kallsyms_add_symbols(symbols->symtab, symbols->kallsyms,
					     &symbols->is_unwanted);
	if (symbols->text_start && symbols->text_start != symbols->text.start)
		kallsyms_relocate(symbols->symtab, symbols->text,
				  symbols->text_start);
	symtab_sort(symbols->symtab);
	symbols->is_done = true;
	return NULL;
}

struct kernel_symbols *kernel_symbols_of_another(char *kallsyms, u64 text_start)
{
	struct kernel_symbols *symbols = g_new0(struct kernel_symbols, 1);

	symbols->kallsyms = kallsyms;
	symbols->text_start = text_start;
	symbols->hits = g_hash_table_new(NULL, NULL);
	symbols->symtab = symtab_create();
	symbols->reader = thread_start("kallsyms", read_list, symbols);
	if (!symbols->reader)
		read_list(symbols);
	return symbols;
}

struct kernel_symbols *kernel_symbols_of_this_kernel(void)
{
	struct kernel_symbols *symbols =
		kernel_symbols_of_another(g_strdup("/proc/kallsyms"), 0);

	symbols->is_live = true;
	symbols->born = monotonic_ns();
	return symbols;
}

void kernel_symbols_destroy(struct kernel_symbols *symbols)
{
	symbols->is_unwanted = true;
	g_clear_pointer(&symbols->reader, g_thread_join);
	symtab_destroy(symbols->symtab);
	g_hash_table_unref(symbols->hits);
	g_free(symbols->kallsyms);
	g_free(symbols);
}

bool kernel_symbols_are_read(struct kernel_symbols *symbols)
{
	if (symbols->is_done)
		g_clear_pointer(&symbols->reader, g_thread_join);
	return !symbols->reader;
}

struct kernel_symbols *kernel_symbols_renew(struct kernel_symbols *symbols)
{
	if (monotonic_ns() > symbols->born + LIST_LIFE) {
		kernel_symbols_destroy(symbols);
		return kernel_symbols_of_this_kernel();
	}
	symtab_forget_kept(symbols->symtab);
	symbols->has_kept_any = false;
	return symbols;
}

void kernel_symbols_hit(struct kernel_symbols *symbols, u64 addr, u64 time)
{
	g_hash_table_add(symbols->hits, GSIZE_TO_POINTER(addr));
	symbols->time = time;
}

static void keep_layout(const struct kernel_symbols *symbols,
			struct journal_writer *journal)
{
	struct journal_build_id id = { RECORD_HEAD(id, JOURNAL_BUILD_ID,
						   symbols->time),
				       JOURNAL_IMAGE_KERNEL };
	struct kernel_text text = symbols->text;

	kernel_keep_text(journal, "", text.start, text.end - text.start,
			 symbols->time);
	kernel_keep_modules(journal, symbols->time);
	kernel_build_id(&id);
	if (id.size)
		journal_append(journal, &id.record);
}

void kernel_symbols_keep(struct kernel_symbols *symbols,
			 struct journal_writer *journal, bool wait)
{
	GHashTableIter iter;
	void *addr;

	if (!g_hash_table_size(symbols->hits) ||
	    !(wait || kernel_symbols_are_read(symbols)))
		return;
	g_clear_pointer(&symbols->reader, g_thread_join);
	if (symbols->is_live && !symbols->has_kept_any)
		keep_layout(symbols, journal);
	symbols->has_kept_any = true;

	g_hash_table_iter_init(&iter, symbols->hits);
	while (g_hash_table_iter_next(&iter, &addr, NULL))
		symbol_keep(symtab_find(symbols->symtab,
					GPOINTER_TO_SIZE(addr)),
			    JOURNAL_IMAGE_KERNEL, symbols->time, journal);
	g_hash_table_remove_all(symbols->hits);
}
