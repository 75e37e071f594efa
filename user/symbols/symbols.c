// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "symbols/frame-index.h"
#include "symbols/plt.h"
#include "symbols/sieve.h"
#include "symbols/symbols.h"

#define VDSO_SYMBOLS_MAX 64
/* A system call for each name costs less than reading all names, if each offset has this many. */
#define SYMBOLS_PER_OFFSET_MIN 8

struct table {
	Elf *elf;
	Elf_Data *data;
	size_t strings;
};

static struct table open_table(Elf *elf, const char *name)
{
	Elf_Scn *section = elf_section(elf, name);
	GElf_Shdr header = { 0 };

	gelf_getshdr(section, &header);
	return (struct table){ elf, elf_getdata(section, NULL),
			       header.sh_link };
}

static const char *name_of(const struct table *table, const GElf_Sym *sym)
{
	const char *name = elf_strptr(table->elf, table->strings, sym->st_name);

	return name && sym->st_shndx != SHN_UNDEF ? name : "";
}

static bool is_function(const GElf_Sym *sym)
{
	int type = GELF_ST_TYPE(sym->st_info);

	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE && sym->st_size);
}

/* Returns where the symbol's code is in the file, or 0 if the symbol is not of a function. */
static u64 offset_of(const struct binary *binary, const GElf_Sym *sym)
{
	return is_function(sym) && sym->st_shndx != SHN_UNDEF ?
		       binary_offset(binary, sym->st_value) :
		       0;
}

/* A name with a symbol version also exists without the version, and the plain name is preferred. */
static void add_function(struct symtab *symtab, u64 offset, const GElf_Sym *sym,
			 const char *name)
{
	symtab_add(symtab, offset, MAX(sym->st_size, 1), name,
		   GELF_ST_BIND(sym->st_info) != STB_LOCAL &&
			   !strchr(name, '@'));
}

static void add_table(struct symtab *symtab, const struct binary *binary,
		      struct table table)
{
	GElf_Sym sym;

	for (int i = 0; gelf_getsym(table.data, i, &sym); i++) {
		u64 offset = offset_of(binary, &sym);
		const char *name = offset ? name_of(&table, &sym) : "";

		if (*name)
			add_function(symtab, offset, &sym, name);
	}
}

static u64 entry_of(const struct binary *binary)
{
	GElf_Ehdr header;

	return gelf_getehdr(binary->elf, &header) ?
		       binary_offset(binary, header.e_entry) :
		       0;
}

/*
 * Adds only the functions that decide the names of @offsets and of the entry point. Returns false,
 * and adds nothing, if the whole table has to be read or is cheaper to read.
 */
static bool add_table_around(struct symtab *symtab, const struct binary *binary,
			     struct table table, const GArray *offsets)
{
	g_autoptr(GArray) likely = g_array_new(FALSE, FALSE, sizeof(int));
	guint known = symtab->symbols->len;
	bool has_names = true;
	struct sieve sieve;
	GElf_Sym sym;

	if (!table.data ||
	    table.data->d_size / sizeof(sym) / SYMBOLS_PER_OFFSET_MIN <
		    MAX(offsets->len, VDSO_SYMBOLS_MAX))
		return false;

	sieve_init(&sieve, offsets, entry_of(binary) + 1);
	for (int i = 0; gelf_getsym(table.data, i, &sym); i++) {
		u64 offset = offset_of(binary, &sym);

		if (offset && sieve_note(&sieve, offset))
			g_array_append_val(likely, i);
	}
	for (guint i = 0; has_names && i < likely->len; i++) {
		g_autofree char *name = NULL;
		u64 offset;

		gelf_getsym(table.data, g_array_index(likely, int, i), &sym);
		offset = offset_of(binary, &sym);
		if (!sieve_keeps(&sieve, offset))
			continue;
		/* A symbol without a name does not count, but has hidden its neighbour from the sieve. */
		name = binary_read_string(binary, table.elf, table.strings,
					  sym.st_name);
		has_names = name && *name;
		if (has_names)
			add_function(symtab, offset, &sym, name);
	}
	sieve_exit(&sieve);
	if (!has_names)
		g_array_set_size(symtab->symbols, known);
	return has_names;
}

static void find_nameless(const struct symtab *named,
			  const struct binary *binary, GArray *found)
{
	struct frame_index index = frame_index_of(binary);

	for (u32 i = 0; i < index.count; i++) {
		struct function_bounds bounds = frame_index_nth(&index, i);
		struct symbol symbol = { binary_offset(binary, bounds.start) };

		symbol.size = bounds.size;
		if (symbol.start && symbol.size &&
		    !symtab_find(named, symbol.start))
			g_array_append_val(found, symbol);
	}
}

static void add_entry(struct symtab *symtab, const struct binary *binary)
{
	u64 offset = entry_of(binary);

	if (offset && !symtab_find(symtab, offset + 1)) {
		symtab_add(symtab, offset, BINARY_ENTRY_SIZE, "_start", 2);
		symtab_sort(symtab);
	}
}

/*
 * Widens __kernel_rt_sigreturn in arm64's vDSO by a byte at each end. Signal handlers return to
 * its start, and a return address is looked up by the byte before. A sample in its system call
 * is at its end, where another function may begin.
 */
static void widen_signal_return(struct symtab *symtab)
{
	struct symbol *symbol = (struct symbol *)symtab->symbols->data, *next;
	guint left = symtab->symbols->len <= VDSO_SYMBOLS_MAX ?
			     symtab->symbols->len :
			     0;

	for (; left && strcmp(symbol->name, "__kernel_rt_sigreturn") != 0;
	     left--)
		symbol++;
	if (!left)
		return;
	next = symtab_find(symtab, symbol->start + symbol->size);
	if (next) {
		next->start++;
		next->size--;
	}
	symbol->start--;
	symbol->size += 2;
}

void symbols_add(struct symtab *symtab, struct binary *binary,
		 const GArray *offsets)
{
	g_autoptr(GArray) nameless =
		g_array_new(FALSE, FALSE, sizeof(struct symbol));
	Elf *unstripped = binary_with_section(binary, ".symtab");
	struct table table = open_table(unstripped, ".symtab");

	if (unstripped != binary->elf)
		add_table(symtab, binary, open_table(binary->elf, ".dynsym"));
	if (!offsets || !add_table_around(symtab, binary, table, offsets))
		add_table(symtab, binary, table);
	plt_add_symbols(symtab, binary->elf);
	symtab_sort(symtab);
	add_entry(symtab, binary);
	widen_signal_return(symtab);
	if (unstripped)
		return;

	find_nameless(symtab, binary, nameless);
	for (guint i = 0; i < nameless->len; i++) {
		const struct symbol *each =
			&g_array_index(nameless, struct symbol, i);

		symtab_add(symtab, each->start, each->size, "", 0);
	}
	symtab_sort(symtab);
}

u64 symbols_find_export(const struct binary *binary, const char *name)
{
	struct table table = open_table(binary->elf, ".dynsym");
	GElf_Sym sym;

	for (int i = 0; gelf_getsym(table.data, i, &sym); i++) {
		if (!strcmp(name_of(&table, &sym), name))
			return sym.st_value;
	}
	return 0;
}

void symbols_for_each(struct binary *binary, symbol_fn *visit, void *context)
{
	Elf *unstripped = binary_with_section(binary, ".symtab");
	struct table table = unstripped ? open_table(unstripped, ".symtab") :
					  open_table(binary->elf, ".dynsym");
	GElf_Sym sym;

	for (int i = 0; gelf_getsym(table.data, i, &sym); i++)
		visit(context, name_of(&table, &sym), &sym);
}
