// SPDX-License-Identifier: GPL-2.0-only

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/interrupt.h"
#include "base/search.h"
#include "journal/record.h"
#include "symbols/source-lines.h"

#define NESTING_MAX 256

/* An address range of a compilation unit or of a function. */
struct range {
	u64 start;
	u64 end;
	Dwarf_Die die;
};

struct reading {
	struct journal_writer *journal;
	struct journal_source_line head;
	u32 *scopes;
	/* The ids of the scopes in the journal, by the addresses of their DWARF entries */
	GHashTable *ids;
	GArray *units;
	Dwarf_Die unit; /* the unit that was looked up last */
	GArray *functions; /* the ranges of that unit's functions */
};

/* The linker gives address 0 to the code that it has discarded. */
static int add_ranges(Dwarf_Die *die, void *ranges)
{
	struct range range = { .die = *die };
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0) {
		range.start = start;
		range.end = end;
		if (start && start < end)
			g_array_append_val(ranges, range);
	}
	return DWARF_CB_OK;
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct range *)a)->start,
		       ((const struct range *)b)->start);
}

static Dwarf_Die *entry_at(const GArray *ranges, u64 address)
{
	struct range *all = (void *)ranges->data;
	size_t n = COUNT_UP_TO(ranges->len, i, all[i].start, address);

	return n && address < all[n - 1].end ? &all[n - 1].die : NULL;
}

/* Not all compilers write .debug_aranges. */
static void index_units(GArray *units, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		add_ranges(&die, units);
	g_array_sort(units, compare_starts);
}

static Dwarf_Die *function_at(struct reading *reading, u64 address)
{
	Dwarf_Die *unit = entry_at(reading->units, address);

	if (!unit)
		return NULL;
	if (unit->addr != reading->unit.addr) {
		reading->unit = *unit;
		g_array_set_size(reading->functions, 0);
		dwarf_getfuncs(unit, add_ranges, reading->functions, 0);
		g_array_sort(reading->functions, compare_starts);
	}
	return entry_at(reading->functions, address);
}

static u64 number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ?
		       0 :
		       number;
}

/* An inherited attribute's file number refers to the unit that the attribute comes from. */
static const char *file_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute),
			    &number) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL,
			  NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return "";
	return dwarf_filesrc(files, number, NULL, NULL) ?: "";
}

static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *linked = dwarf_formstring(
		dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));

	/*
	 * Only mangled linkage names count. In C, a linkage name is an alias for the library's
	 * own use.
	 */
	if (linked &&
	    (g_str_has_prefix(linked, "_Z") || g_str_has_prefix(linked, "_R")))
		return linked;
	return dwarf_diename(die) ?: "";
}

/*
 * Returns 0 for a line outside the function's own file, which would be shown with the wrong
 * file.
 */
static u32 line_in(Dwarf_Die *function, const char *file, u64 line)
{
	g_autofree char *own =
		g_path_get_basename(file_of(function, DW_AT_decl_file));
	g_autofree char *other = g_path_get_basename(file ?: "");

	return strcmp(own, other) ? 0 : line;
}

static u32 write_scope(struct reading *reading, Dwarf_Die *die, u32 caller,
		       Dwarf_Die *callers_die)
{
	struct journal_scope scope = {
		RECORD_HEAD(scope, JOURNAL_SCOPE, reading->head.record.time),
		.id = GPOINTER_TO_UINT(
			g_hash_table_lookup(reading->ids, die->addr)),
		.caller = caller,
	};
	g_autofree char *text = NULL;

	if (scope.id)
		return scope.id;
	scope.id = ++*reading->scopes;
	if (caller)
		scope.line = line_in(callers_die, file_of(die, DW_AT_call_file),
				     number_of(die, DW_AT_call_line));
	text = g_strconcat(name_of(die), "\n", file_of(die, DW_AT_decl_file),
			   NULL);
	journal_append_text(reading->journal, &scope, sizeof(scope), text);
	g_hash_table_insert(reading->ids, die->addr,
			    GUINT_TO_POINTER(scope.id));
	return scope.id;
}

static bool enter_child_at(Dwarf_Die *die, u64 address)
{
	int ret = dwarf_child(die, die);

	while (!ret && dwarf_haspc(die, address) <= 0)
		ret = dwarf_siblingof(die, die);
	return !ret;
}

static void write_source_line(struct reading *reading, u64 offset, u64 address)
{
	Dwarf_Die *function = function_at(reading, address), owner, die;
	struct journal_source_line source_line = reading->head;
	Dwarf_Line *line;
	int number = 0;

	if (!function)
		return;
	owner = *function;
	die = owner;
	source_line.scope = write_scope(reading, &owner, 0, NULL);
	for (u32 i = 0; i < NESTING_MAX && enter_child_at(&die, address); i++) {
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			continue;
		source_line.scope =
			write_scope(reading, &die, source_line.scope, &owner);
		owner = die;
	}

	line = dwarf_getsrc_die(&reading->unit, address);
	dwarf_lineno(line, &number);
	source_line.offset = offset;
	source_line.line =
		line_in(&owner, dwarf_linesrc(line, NULL, NULL), number);
	journal_append(reading->journal, &source_line.record);
}

struct source_lines *source_lines_open(int fd)
{
	struct source_lines *lines = g_new0(struct source_lines, 1);

	binary_open(&lines->binary, fd);
	return lines;
}

void source_lines_close(struct source_lines *lines)
{
	g_clear_pointer(&lines->units, g_array_unref);
	dwarf_end(lines->dwarf);
	binary_close(&lines->binary);
	g_free(lines);
}

void source_lines_index(struct source_lines *lines)
{
	if (lines->units)
		return;
	lines->units = g_array_new(FALSE, FALSE, sizeof(struct range));
	lines->dwarf = binary_begin_dwarf(&lines->binary, ".debug_info");
	if (lines->dwarf)
		index_units(lines->units, lines->dwarf);
}

/* The offsets are sorted, so that each unit's functions are indexed about once. */
void source_lines_write(struct source_lines *lines, const GArray *offsets,
			struct journal_source_line head, u32 *scopes,
			struct journal_writer *journal)
{
	g_autoptr(GArray) functions =
		g_array_new(FALSE, FALSE, sizeof(struct range));
	g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
	struct reading reading = { journal, head, scopes, ids,
				   .functions = functions };
	const u64 *sorted = (const void *)offsets->data;

	source_lines_index(lines);
	reading.units = lines->units;
	for (guint i = 0; lines->dwarf && i < offsets->len && !interrupted();
	     i++)
		write_source_line(&reading, sorted[i],
				  binary_address(&lines->binary, sorted[i]));
}
