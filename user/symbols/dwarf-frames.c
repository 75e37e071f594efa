// SPDX-License-Identifier: GPL-2.0-only

#include <dwarf.h>

#include "base/search.h"
#include "symbols/dwarf-file.h"
#include "symbols/dwarf-frames.h"

/* An address range of a compilation unit or of a function. */
struct range {
	u64 start;
	u64 end;
	Dwarf_Die die;
};

struct dwarf_frames {
	struct dwarf_file *file;
	GArray *units; /* of struct range */
	GHashTable *
		functions; /* the ranges of each unit's functions, once they are needed */
	bool lacks_split_units;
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

static bool is_skeleton(Dwarf_Die *unit)
{
	return dwarf_hasattr(unit, DW_AT_dwo_name) ||
	       dwarf_hasattr(unit, DW_AT_GNU_dwo_name);
}

static const GArray *functions_of(struct dwarf_frames *frames, Dwarf_Die *unit)
{
	GArray *functions = g_hash_table_lookup(frames->functions, unit->addr);
	Dwarf_Die split;

	if (functions)
		return functions;
	functions = g_array_new(FALSE, FALSE, sizeof(struct range));
	if (!is_skeleton(unit))
		dwarf_getfuncs(unit, add_ranges, functions, 0);
	else if (dwarf_file_split_unit(frames->file, unit, &split))
		dwarf_getfuncs(&split, add_ranges, functions, 0);
	else
		frames->lacks_split_units = true;
	g_array_sort(functions, compare_starts);
	g_hash_table_insert(frames->functions, unit->addr, functions);
	return functions;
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

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* A line outside the function's own file stays 0, since it would be shown with the wrong file. */
static void set_line(struct source_frame *frame, const char *file, u64 line)
{
	if (file && !strcmp(base_name(frame->file), base_name(file)))
		frame->line = line;
}

static struct source_frame frame_of(Dwarf_Die *die)
{
	return (struct source_frame){ (uintptr_t)die->addr, name_of(die),
				      file_of(die, DW_AT_decl_file) };
}

static bool enter_child_at(Dwarf_Die *die, u64 address)
{
	int ret = dwarf_child(die, die);

	while (!ret && dwarf_haspc(die, address) <= 0)
		ret = dwarf_siblingof(die, die);
	return !ret;
}

static u32 add_frames(Dwarf_Die die, u64 address, struct source_frame *ret)
{
	u32 count = 0;

	ret[count++] = frame_of(&die);
	for (u32 i = 1; i < SOURCE_FRAMES_MAX && enter_child_at(&die, address);
	     i++) {
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			continue;
		set_line(&ret[count - 1], file_of(&die, DW_AT_call_file),
			 number_of(&die, DW_AT_call_line));
		ret[count++] = frame_of(&die);
	}
	return count;
}

static u64 address_of(Dwarf_Line *line)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(line, &address);
	return address;
}

/*
 * Describes a function that only the line table knows. The first line at its start is its own, and
 * further lines there may be those of inlined code.
 */
static u32 add_bare_function(Dwarf_Die *unit, u64 start,
			     struct source_frame *ret)
{
	Dwarf_Lines *lines;
	size_t count, next;

	if (!start || dwarf_getsrclines(unit, &lines, &count))
		return 0;
	next = COUNT_UP_TO(count, i, address_of(dwarf_onesrcline(lines, i)),
			   start - 1);
	for (; next < count; next++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, next);
		bool is_end = true;

		if (address_of(line) != start)
			break;
		if (dwarf_lineendsequence(line, &is_end) || is_end)
			continue;
		*ret = (struct source_frame){ (uintptr_t)line, "",
					      dwarf_linesrc(line, NULL, NULL) ?:
						      "" };
		return 1;
	}
	return 0;
}

u32 dwarf_frames_at(struct dwarf_frames *frames, u64 address, u64 function,
		    struct source_frame *ret)
{
	Dwarf_Die *unit = entry_at(frames->units, address), *die;
	Dwarf_Line *line;
	int number = 0;
	u32 count;

	if (!unit)
		return 0;
	die = entry_at(functions_of(frames, unit), address);
	count = die ? add_frames(*die, address, ret) :
		      add_bare_function(unit, function, ret);
	line = dwarf_getsrc_die(unit, address);
	if (count && !dwarf_lineno(line, &number))
		set_line(&ret[count - 1], dwarf_linesrc(line, NULL, NULL),
			 number);
	return count;
}

struct dwarf_frames *dwarf_frames_open(struct binary *binary)
{
	struct dwarf_frames *frames = g_new(struct dwarf_frames, 1);

	*frames = (struct dwarf_frames){
		dwarf_file_open(binary, ".debug_info"),
		g_array_new(FALSE, FALSE, sizeof(struct range)),
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_array_unref),
	};
	if (frames->file->dwarf)
		index_units(frames->units, frames->file->dwarf);
	return frames;
}

void dwarf_frames_close(struct dwarf_frames *frames)
{
	g_hash_table_unref(frames->functions);
	g_array_unref(frames->units);
	dwarf_file_close(frames->file);
	g_free(frames);
}

char *dwarf_frames_problem(const struct dwarf_frames *frames)
{
	if (frames->file->problem)
		return g_strconcat("has no lines and no inlined functions, as ",
				   frames->file->problem, NULL);
	if (frames->lacks_split_units)
		return g_strdup(
			"was built with -gsplit-dwarf, and some of its .dwo files are missing, out of date or in a form that elfutils cannot read here, such as a .dwp package, so inlined code counts as its caller's");
	return NULL;
}
