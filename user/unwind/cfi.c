// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "symbols/dwarf-file.h"
#include "symbols/go-binary.h"
#include "unwind/cfi-limits.h"
#include "unwind/cfi.h"
#include "unwind/musl-code.h"

#define RULES_MAX (1U << 15)

struct cfi {
	struct binary binary;
	u64 entry;
	Dwarf_CFI *eh_frame;
	struct frame_index index;
	/* These three are NULL until they are needed. */
	struct dwarf_file *dwarf;
	struct go_binary *go;
	struct musl_code *musl;
	Dwarf_CFI *debug_frame; /* that of @dwarf, or NULL */
	GHashTable *rules; /* by offset */
};

u64 cfi_generation;

static Dwarf_CFI *open_eh_frame(Elf *elf, Elf_Data *frames)
{
	return cfi_is_within_limits(elf, frames, true) ? dwarf_getcfi_elf(elf) :
							 NULL;
}

struct cfi *cfi_open(int fd)
{
	struct cfi *cfi = g_new0(struct cfi, 1);
	GElf_Ehdr header;

	binary_open(&cfi->binary, fd);
	if (gelf_getehdr(cfi->binary.elf, &header)) {
		cfi->entry = header.e_entry;
		cfi->index = frame_index_of(&cfi->binary);
		cfi->eh_frame =
			open_eh_frame(cfi->binary.elf, cfi->index.frames);
	}
	cfi->rules = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return cfi;
}

void cfi_close(struct cfi *cfi)
{
	cfi_generation++;
	g_hash_table_unref(cfi->rules);
	g_clear_pointer(&cfi->musl, musl_code_close);
	g_clear_pointer(&cfi->go, go_binary_close);
	g_clear_pointer(&cfi->dwarf, dwarf_file_close);
	dwarf_cfi_end(cfi->eh_frame);
	binary_close(&cfi->binary);
	g_free(cfi);
}

static void open_debug_frame(struct cfi *cfi)
{
	Elf *elf;

	cfi->dwarf = dwarf_file_open(&cfi->binary, ".debug_frame");
	elf = dwarf_getelf(cfi->dwarf->dwarf);
	if (cfi_is_within_limits(
		    elf,
		    elf_getdata(elf_debug_section(elf, ".debug_frame"), NULL),
		    false))
		cfi->debug_frame = dwarf_getcfi(cfi->dwarf->dwarf);
}

static struct rule *from_debug_frame(struct cfi *cfi, u64 address)
{
	if (!cfi->dwarf)
		open_debug_frame(cfi);
	return rule_from_cfi(cfi->debug_frame, address);
}

/*
 * Go's table comes before its DWARF, which does not tell where a stack begins or where the runtime
 * changes to another stack. Only the frame pointer leads back from such a change. Before Go 1.21 the functions
 * that make it have no frame, and the frame pointer would skip their callers.
 */
static struct rule *from_go_table(struct cfi *cfi, u64 address)
{
	struct go_function function;
	struct rule *rule;
	s32 size;

	cfi->go = cfi->go ?: go_binary_open(&cfi->binary);
	if (!go_table_find(&cfi->go->table, address, &function))
		return NULL;
	size = go_table_value(&cfi->go->table, &function, GO_FRAME_SIZE,
			      address);
	if (size < 0)
		return NULL;
	if (!(function.flags & GO_FUNCTION_SWITCHES_STACK))
		rule = rule_from_go_frame(size);
	else
		rule = size ? rule_from_frame_pointer() : rule_without_caller();
	rule->is_root = function.flags & GO_FUNCTION_IS_ROOT;
	/*
	 * A signal's handler makes the interrupted code seem to have called this function. On arm64
	 * the handler also pushes the link register, which no rule describes.
	 */
	rule->is_signal = !UNWIND_HAS_LINK &&
			  !strcmp(function.name, "runtime.asyncPreempt");
	return rule;
}

/* from_go_table() has been tried before. */
static struct rule *from_musl(struct cfi *cfi, u64 address)
{
	const struct go_table *go = &cfi->go->table;

	cfi->musl = cfi->musl ?: musl_code_open(&cfi->binary);
	return musl_code_rule(cfi->musl, &cfi->index,
			      (struct function_bounds){
				      go->text, go_table_code_size(go) },
			      address);
}

/* Go and the signal trampoline make up return addresses, and put a nop before them. */
static bool may_be_call(const struct cfi *cfi, u64 offset)
{
	u8 code[UNWIND_CALL_MAX];

	return pread(cfi->binary.fd, code, sizeof(code),
		     (off_t)(offset + 1 - sizeof(code))) != sizeof(code) ||
	       unwind_call_ends_at(code + sizeof(code)) ||
	       unwind_nop_ends_at(code + sizeof(code));
}

/*
 * A sample in the system call that returns from a signal is just past the trampoline's CFI, so
 * this tries the address before.
 */
static struct rule *from_trampoline(struct cfi *cfi, u64 address)
{
	struct rule *rule = rule_from_cfi(cfi->eh_frame, address - 1);

	if (rule && !rule->is_signal)
		g_clear_pointer(&rule, g_free);
	return rule;
}

/*
 * Recognizes a signal trampoline without CFI by its code. A handler returns to the trampoline's
 * start, and a sample can also be in its middle or at its end.
 */
static struct rule *from_signal_return(const struct cfi *cfi, u64 offset)
{
	size_t size = sizeof(UNWIND_SIGNAL_RETURN) - 1;
	char code[2 * sizeof(UNWIND_SIGNAL_RETURN)];
	u64 start = (offset + 1) & -(u64)UNWIND_CODE_ALIGNMENT;

	if (pread(cfi->binary.fd, code, 2 * size, (off_t)(start - size)) !=
		    (ssize_t)(2 * size) ||
	    !memmem(code, 2 * size, UNWIND_SIGNAL_RETURN, size))
		return NULL;
	return rule_from_signal_frame();
}

/*
 * A landing pad changes no register, so the next instruction's rule holds for the pad too. The
 * CFI of glibc's lazy binding on arm64 describes what the PLT has pushed only after the pad.
 */
static struct rule *from_past_landing_pad(struct cfi *cfi, u64 offset,
					  u64 address)
{
	u32 word;

	if (!UNWIND_HAS_LINK || offset % sizeof(word) ||
	    pread(cfi->binary.fd, &word, sizeof(word), (off_t)offset) !=
		    sizeof(word) ||
	    !unwind_is_landing_pad(word))
		return NULL;
	return rule_from_cfi(cfi->eh_frame, address + sizeof(word));
}

/*
 * arm64's files begin with code, so the loader's first mapping makes their data look executable
 * too.
 */
static bool is_in_data(const struct cfi *cfi, u64 offset)
{
	const GArray *segments = cfi->binary.segments;

	if (!segments->len || !UNWIND_HAS_LINK)
		return false;
	for (guint i = 0; i < segments->len; i++) {
		const GElf_Phdr *segment =
			&g_array_index(segments, GElf_Phdr, i);

		if (segment->p_flags & PF_X &&
		    offset - segment->p_offset < segment->p_filesz)
			return false;
	}
	return true;
}

static struct rule *make_rule(struct cfi *cfi, u64 offset)
{
	u64 address = binary_address(&cfi->binary, offset);
	struct rule *rule = from_past_landing_pad(cfi, offset, address)	  ?:
				    rule_from_cfi(cfi->eh_frame, address) ?:
				    from_trampoline(cfi, address)	  ?:
				    from_go_table(cfi, address)		  ?:
				    from_debug_frame(cfi, address)	  ?:
				    from_signal_return(cfi, offset)	  ?:
				    from_musl(cfi, address);

	if (!rule) {
		rule = rule_from_frame_pointer();
		rule->is_root = cfi->entry &&
				address - cfi->entry < BINARY_ENTRY_SIZE;
	}
	rule->is_in_data = is_in_data(cfi, offset);
	rule->may_be_call = !rule->is_in_data &&
			    (rule->is_signal || may_be_call(cfi, offset));
	return rule;
}

const struct rule *cfi_rule_at(struct cfi *cfi, u64 offset)
{
	struct rule *rule =
		g_hash_table_lookup(cfi->rules, GSIZE_TO_POINTER(offset));

	if (!rule) {
		rule = make_rule(cfi, offset);
		g_hash_table_insert(cfi->rules, GSIZE_TO_POINTER(offset), rule);
	}
	return rule;
}

struct function_bounds cfi_function_at(const struct cfi *cfi, u64 offset)
{
	u64 address = binary_address(&cfi->binary, offset);
	struct function_bounds bounds = frame_index_find(&cfi->index, address);

	bounds.start += offset - address;
	return bounds;
}

void cfi_trim(struct cfi *cfi)
{
	if (g_hash_table_size(cfi->rules) < RULES_MAX)
		return;
	g_hash_table_remove_all(cfi->rules);
	cfi_generation++;
}

/* libdw reads only ELF files, so the unwind data is wrapped in a minimal ELF file. */
struct wrapper {
	Elf64_Ehdr header;
	Elf64_Shdr sections[3];
	char names[16];
	u8 data[];
};

/* Addresses in the data count as if it followed the code. */
struct rule *cfi_rule_in_code(const struct code *code, u64 offset)
{
	size_t size = code->unwind.size - code->unwind.eh_frame_hdr_size;
	struct wrapper *file = g_malloc(sizeof(*file) + size);
	Dwarf_CFI *eh_frame;
	struct rule *rule;
	Elf *elf;

	*file = (struct wrapper){
		.header = { { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			      ELFDATA2LSB, EV_CURRENT },
			    ET_DYN,
			    UNWIND_MACHINE,
			    EV_CURRENT,
			    .e_shoff = offsetof(struct wrapper, sections),
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = 3,
			    .e_shstrndx = 1 },
		.sections[1] = { 0, SHT_STRTAB,
				 .sh_offset = offsetof(struct wrapper, names),
				 .sh_size = sizeof(file->names) },
		.sections[2] = { 1, SHT_PROGBITS, SHF_ALLOC,
				 code->addr + ALIGN8(code->size), sizeof(*file),
				 size },
		.names = "\0.eh_frame",
	};
	memcpy(file->data, code->unwind.data, size);

	elf_version(EV_CURRENT);
	elf = elf_memory((char *)file, sizeof(*file) + size);
	eh_frame = open_eh_frame(elf, elf_getdata(elf_section(elf, ".eh_frame"),
						  NULL));
	rule = rule_from_cfi(eh_frame, code->addr + offset);
	dwarf_cfi_end(eh_frame);
	elf_end(elf);
	g_free(file);
	return rule ?: rule_from_frame_pointer();
}
