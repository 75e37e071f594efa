// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "format/machine-code/decode.h"
#include "symbols/dynamic-symbols.h"
#include "symbols/frame-index.h"
#include "symbols/go-binary.h"
#include "symbols/mini-debug.h"
#include "symbols/plt.h"
#include "symbols/sieve.h"
#include "symbols/symbols.h"

#define VDSO_SYMBOLS_MAX 64
#define UNSIZED_MAX 512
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

static void visit_table(struct table table, symbol_fn *visit, void *context)
{
	GElf_Sym sym;

	for (int i = 0; gelf_getsym(table.data, i, &sym); i++)
		visit(context, name_of(&table, &sym), &sym);
}

static void visit_exported(const struct binary *binary, symbol_fn *visit,
			   void *context)
{
	if (binary_lacks_sections(binary))
		dynamic_symbols_for_each(binary, visit, context);
	else
		visit_table(open_table(binary->elf, ".dynsym"), visit, context);
}

/* Visits the symbols that a stripped file still has. */
static void visit_remaining(const struct binary *binary, symbol_fn *visit,
			    void *context)
{
	struct mini_debug mini = mini_debug_open(binary->elf);

	visit_exported(binary, visit, context);
	visit_table(open_table(mini.elf, ".symtab"), visit, context);
	mini_debug_close(&mini);
}

struct adding {
	struct symtab *symtab;
	const struct binary *binary;
};

static void add_if_function(void *context, const char *name,
			    const GElf_Sym *sym)
{
	const struct adding *adding = context;
	u64 offset = offset_of(adding->binary, sym);

	if (offset && *name)
		add_function(adding->symtab, offset, sym, name);
}

static void add_go_functions(struct symtab *symtab, const struct binary *binary)
{
	struct go_binary *go = go_binary_open(binary);
	struct go_function function;

	for (u32 i = 0; i < go->table.count; i++) {
		u64 offset = go_table_nth(&go->table, i, &function) ?
				     binary_offset(binary, function.start) :
				     0;

		/* The table also has markers, such as go:textfipsstart, and the linker's names for C code. */
		if (offset && function.sequences[GO_LINE])
			symtab_add(symtab, offset,
				   function.end - function.start, function.name,
				   1);
	}
	go_binary_close(go);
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

/* A function ends with the first return or jump that none of its branches leads past. */
static u64 measure_function(const struct binary *binary, u64 offset, u64 room)
{
	u8 bytes[UNSIZED_MAX];
	ssize_t size = pread(binary->fd, bytes, MIN(room, sizeof(bytes)),
			     (off_t)offset);
	g_autoptr(GArray) instructions =
		machine_code_decode(&(struct machine_code){ EM_X86_64, offset,
							    bytes,
							    MAX(size, 0) },
				    NULL);
	u64 furthest = offset;

	for (guint i = 0; i < instructions->len; i++) {
		const struct instruction *each =
			&g_array_index(instructions, struct instruction, i);

		if (each->flow == FLOW_BRANCH && each->target < offset + size)
			furthest = MAX(furthest, each->target);
		if (each->flow >= FLOW_JUMP &&
		    offset + each->offset >= furthest)
			return each->offset + each->size;
	}
	return 1;
}

/* musl's functions in assembly, such as memcpy and memset, have symbols without a size. */
static void measure_unsized(struct symtab *symtab, const struct binary *binary)
{
	struct symbol *all = (struct symbol *)symtab->symbols->data;

	for (guint i = 0; i < symtab->symbols->len; i++) {
		if (all[i].size == 1)
			all[i].size =
				measure_function(binary, all[i].start,
						 i + 1 < symtab->symbols->len ?
							 all[i + 1].start -
								 all[i].start :
							 UNSIZED_MAX);
	}
}

void symbols_add(struct symtab *symtab, struct binary *binary,
		 const GArray *offsets)
{
	g_autoptr(GArray) nameless =
		g_array_new(FALSE, FALSE, sizeof(struct symbol));
	Elf *unstripped = binary_with_section(binary, ".symtab");
	struct table table = open_table(unstripped, ".symtab");
	struct adding adding = { symtab, binary };

	if (!unstripped) {
		visit_remaining(binary, add_if_function, &adding);
		add_go_functions(symtab, binary);
	} else if (unstripped != binary->elf) {
		visit_exported(binary, add_if_function, &adding);
	}
	if (!offsets || !add_table_around(symtab, binary, table, offsets))
		visit_table(table, add_if_function, &adding);
	plt_add_symbols(symtab, binary->elf);
	symtab_sort(symtab);
	add_entry(symtab, binary);
	if (binary_has_musl(binary))
		measure_unsized(symtab, binary);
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

struct export
{
	const char *name;
	u64 address;
};

static void note_export(void *context, const char *name, const GElf_Sym *sym)
{
	struct export *export = context;

	if (!export->address && !strcmp(name, export->name))
		export->address = sym->st_value;
}

u64 symbols_find_export(const struct binary *binary, const char *name)
{
	struct export export = { name };

	visit_exported(binary, note_export, &export);
	return export.address;
}

void symbols_for_each(struct binary *binary, symbol_fn *visit, void *context)
{
	Elf *unstripped = binary_with_section(binary, ".symtab");

	if (unstripped)
		visit_table(open_table(unstripped, ".symtab"), visit, context);
	else
		visit_remaining(binary, visit, context);
}
