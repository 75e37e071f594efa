// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/thread.h"
#include "journal/record.h"
#include "symbols/kallsyms.h"
#include "symbols/kernel-symbols.h"
#include "symbols/kernel.h"
#include "symbols/symbol.h"

/* Modules and BPF programs come and go, so a long series reads the list again. */
#define LIST_LIFE (50 * NSEC_PER_SEC)

struct kernel_symbols {
	char *kallsyms;
	bool is_live;
	u64 born;
	u64 text_start;
	GHashTable *hits; /* the set of hit addresses that are not yet written */
	u64 time; /* of the latest hit */
	bool has_written_any;
	GArray *modules; /* as they were before the list was read; or NULL */
	/* The set of written addresses that lie outside the kernel proper */
	GHashTable *loadable_hits;

	GThread *reader; /* or NULL; owns @symtab and @text until @is_done */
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
	symbols->loadable_hits = g_hash_table_new(NULL, NULL);
	symbols->symtab = symtab_create();
	symbols->reader = thread_start("kallsyms", read_list, symbols);
	if (!symbols->reader)
		read_list(symbols);
	return symbols;
}

struct kernel_symbols *kernel_symbols_of_this_kernel(void)
{
	GArray *modules = kernel_list_modules();
	struct kernel_symbols *symbols =
		kernel_symbols_of_another(g_strdup("/proc/kallsyms"), 0);

	symbols->modules = modules;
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
	g_hash_table_unref(symbols->loadable_hits);
	g_clear_pointer(&symbols->modules, g_array_unref);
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
	symtab_forget_written(symbols->symtab);
	g_hash_table_remove_all(symbols->loadable_hits);
	symbols->has_written_any = false;
	return symbols;
}

void kernel_symbols_hit(struct kernel_symbols *symbols, u64 addr, u64 time)
{
	g_hash_table_add(symbols->hits, GSIZE_TO_POINTER(addr));
	symbols->time = time;
}

static void write_layout(const struct kernel_symbols *symbols,
			 struct journal_writer *journal)
{
	struct journal_build_id id = { RECORD_HEAD(id, JOURNAL_BUILD_ID,
						   symbols->time),
				       JOURNAL_IMAGE_KERNEL };
	struct kernel_text text = symbols->text;

	kernel_write_text(journal, "", text.start, text.end - text.start,
			  symbols->time);
	kernel_write_modules(journal, symbols->modules, symbols->time);
	kernel_build_id(&id);
	if (id.size)
		journal_append(journal, &id.record);
}

void kernel_symbols_write(struct kernel_symbols *symbols,
			  struct journal_writer *journal, bool wait)
{
	GHashTableIter iter;
	void *addr;

	if (!g_hash_table_size(symbols->hits) ||
	    !(wait || kernel_symbols_are_read(symbols)))
		return;
	g_clear_pointer(&symbols->reader, g_thread_join);
	if (symbols->is_live && !symbols->has_written_any)
		write_layout(symbols, journal);
	symbols->has_written_any = true;

	g_hash_table_iter_init(&iter, symbols->hits);
	while (g_hash_table_iter_next(&iter, &addr, NULL)) {
		u64 at = GPOINTER_TO_SIZE(addr);
		struct symbol *symbol = symtab_find(symbols->symtab, at);

		symbol_write(symbol, JOURNAL_IMAGE_KERNEL, symbols->time,
			     journal);
		if (symbol && symbols->is_live &&
		    (at < symbols->text.start || at >= symbols->text.end))
			g_hash_table_add(symbols->loadable_hits, addr);
	}
	g_hash_table_remove_all(symbols->hits);
}

static bool is_in_lasting_module(const GArray *before, const GArray *now,
				 u64 addr)
{
	const struct kernel_module *modules = (const void *)before->data;

	for (guint i = 0; i < before->len; i++) {
		if (addr - modules[i].start < modules[i].size)
			return now->len &&
			       memmem(now->data, now->len * sizeof(*modules),
				      &modules[i], sizeof(*modules));
	}
	return false;
}

/* kallsyms is read a second time only for an address outside the modules that stayed loaded. */
void kernel_symbols_withdraw_stale(struct kernel_symbols *symbols,
				   struct journal_writer *journal)
{
	g_autoptr(GArray) modules = NULL;
	struct kernel_symbols *now = NULL;
	GHashTableIter iter;
	void *key;

	g_hash_table_iter_init(&iter, symbols->loadable_hits);
	while (g_hash_table_iter_next(&iter, &key, NULL)) {
		u64 addr = GPOINTER_TO_SIZE(key);
		const struct symbol *written =
					    symtab_find(symbols->symtab, addr),
				    *current;

		modules = modules ?: kernel_list_modules();
		if (is_in_lasting_module(symbols->modules, modules, addr))
			continue;
		now = now ?: kernel_symbols_of_this_kernel();
		g_clear_pointer(&now->reader, g_thread_join);
		current = symtab_find(now->symtab, addr);
		if (!current || current->start != written->start ||
		    strcmp(current->name, written->name) != 0)
			symbol_write(&(struct symbol){ .start = addr,
						       .size = 1,
						       .name = "" },
				     JOURNAL_IMAGE_KERNEL, symbols->time,
				     journal);
	}
	g_clear_pointer(&now, kernel_symbols_destroy);
}
