// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <gelf.h>

#include "base/error.h"
#include "base/fatal.h"
#include "base/outfile.h"
#include "base/text.h"
#include "output/perf/dwarf.h"

#define TEXT_OFFSET 0x1000
#define BODY_ALIGNMENT 16
/*
 * Code whose bytes are unknown is written as zeros. A perf map may claim gigabytes of such code, so
 * only the sampled parts of this size are written.
 */
#define BLANK_PART (1U << 14)

enum section {
	SECTION_TEXT = 1,
	SECTION_SYMBOLS,
	SECTION_STRINGS, /* the names of sections too */
	SECTION_INFO,
	SECTION_ABBREV,
	SECTION_LINE,
	SECTION_RANGES,
	SECTIONS
};

static const GElf_Shdr headers[SECTIONS] = {
	[SECTION_TEXT] = { 0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
			   TEXT_OFFSET, .sh_addralign = TEXT_OFFSET },
	[SECTION_SYMBOLS] = { 0, SHT_SYMTAB, .sh_link = SECTION_STRINGS,
			      .sh_info = 1, .sh_addralign = 8 },
	[SECTION_STRINGS] = { 0, SHT_STRTAB, .sh_addralign = 1 },
	[SECTION_INFO] = { 0, SHT_PROGBITS, .sh_addralign = 1 },
	[SECTION_ABBREV] = { 0, SHT_PROGBITS, .sh_addralign = 1 },
	[SECTION_LINE] = { 0, SHT_PROGBITS, .sh_addralign = 1 },
	[SECTION_RANGES] = { 0, SHT_PROGBITS, .sh_addralign = 1 },
};

static const char *const section_names[SECTIONS] = {
	"",
	".text",
	".symtab",
	".strtab",
	".debug_info",
	".debug_abbrev",
	".debug_line",
	".debug_aranges",
};

struct jit_image *jit_image_create(char *name, u32 machine)
{
	struct jit_image *image = g_new(struct jit_image, 1);

	*image = (struct jit_image){
		.name = name,
		.machine = machine,
		.bodies = g_array_new(FALSE, FALSE, sizeof(struct jit_body)),
		.offsets = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						 (GDestroyNotify)g_bytes_unref,
						 NULL),
		.end = TEXT_OFFSET,
	};
	return image;
}

void jit_image_destroy(struct jit_image *image)
{
	g_hash_table_unref(image->offsets);
	g_array_unref(image->bodies);
	g_free(image->name);
	g_free(image);
}

struct jit_body jit_image_add(struct jit_image *image, const struct code *code,
			      u32 position)
{
	struct jit_body body = { code, 0, code->size };
	g_autoptr(GBytes) key = NULL;

	if (!code->bytes && !code->nr_lines) {
		body.skipped = position - position % BLANK_PART;
		body.size = MIN(code->size - body.skipped, BLANK_PART);
	}
	key = g_bytes_new(&body, sizeof(body));
	body.offset =
		GPOINTER_TO_SIZE(g_hash_table_lookup(image->offsets, key));
	if (!body.offset) {
		body.offset = image->end;
		image->end += (body.size + BODY_ALIGNMENT) &
			      ~(u64)(BODY_ALIGNMENT - 1);
		g_hash_table_insert(image->offsets, g_steal_pointer(&key),
				    GSIZE_TO_POINTER(body.offset));
		g_array_append_val(image->bodies, body);
	}
	return body;
}

static u32 add_string(GString *strings, const char *text, size_t size)
{
	g_autofree char *clean = text_clean(text, size);
	u32 offset = strings->len;

	g_string_append_len(strings, clean, (gssize)strlen(clean) + 1);
	return offset;
}

static void fill_text(GString *text, const struct jit_image *image)
{
	g_string_set_size(text, image->end - TEXT_OFFSET);
	memset(text->str, 0, text->len);
	for (guint i = 0; i < image->bodies->len; i++) {
		const struct jit_body *body =
			&g_array_index(image->bodies, struct jit_body, i);

		if (body->code->bytes)
			memcpy(text->str + body->offset - TEXT_OFFSET,
			       body->code->bytes, body->size);
	}
}

static void fill_symbols(Elf_Data *symbols, GString *strings,
			 const struct jit_image *image)
{
	gelf_update_sym(symbols, 0, &(GElf_Sym){ 0 });
	for (guint i = 0; i < image->bodies->len; i++) {
		const struct jit_body *body =
			&g_array_index(image->bodies, struct jit_body, i);
		GElf_Sym symbol = {
			.st_name = add_string(strings, body->code->name,
					      body->code->name_size),
			.st_info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = SECTION_TEXT,
			.st_value = body->offset,
			.st_size = body->size,
		};

		gelf_update_sym(symbols, (int)i + 1, &symbol);
	}
}

/* The symbols' names are added last, so the string table's data is set again at the end. */
static void add_sections(Elf *elf, GString *contents[SECTIONS],
			 const struct jit_image *image)
{
	GString *strings = contents[SECTION_STRINGS];
	Elf_Data *data[SECTIONS];

	g_string_set_size(contents[SECTION_SYMBOLS],
			  gelf_fsize(elf, ELF_T_SYM, image->bodies->len + 1,
				     EV_CURRENT));
	add_string(strings, "", 0);
	for (int i = SECTION_TEXT; i < SECTIONS; i++) {
		Elf_Scn *section = elf_newscn(elf);
		GElf_Shdr header = headers[i];

		header.sh_name = add_string(strings, section_names[i],
					    strlen(section_names[i]));
		data[i] = elf_newdata(section);
		if (!data[i] || !gelf_update_shdr(section, &header))
			fatal_out_of_memory();
		*data[i] = (Elf_Data){ contents[i]->str,
				       i == SECTION_SYMBOLS ? ELF_T_SYM :
							      ELF_T_BYTE,
				       EV_CURRENT, contents[i]->len,
				       .d_align = 1 };
	}
	fill_symbols(data[SECTION_SYMBOLS], strings, image);
	data[SECTION_STRINGS]->d_buf = strings->str;
	data[SECTION_STRINGS]->d_size = strings->len;
}

static bool write_elf(int fd, GString *contents[SECTIONS],
		      const struct jit_image *image, bool wide)
{
	GElf_Phdr segment = { PT_LOAD, PF_R | PF_X, .p_filesz = image->end,
			      .p_memsz = image->end, .p_align = TEXT_OFFSET };
	Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
	GElf_Ehdr header;
	bool written;

	if (!gelf_newehdr(elf, wide ? ELFCLASS64 : ELFCLASS32) ||
	    !gelf_newphdr(elf, 1) || !gelf_getehdr(elf, &header))
		fatal_out_of_memory();
	header.e_type = ET_DYN;
	header.e_machine = image->machine;
	header.e_version = EV_CURRENT;
	header.e_shstrndx = SECTION_STRINGS;
	gelf_update_ehdr(elf, &header);
	gelf_update_phdr(elf, 0, &segment);
	add_sections(elf, contents, image);

	written = elf_update(elf, ELF_C_WRITE) >= 0;
	elf_end(elf);
	return written;
}

int jit_image_write(const struct jit_image *image, const struct folder *folder,
		    const char *name)
{
	bool wide = image->machine != EM_386 && image->machine != EM_ARM;
	GString *contents[SECTIONS];
	struct outfile out;

	if (outfile_open_in(&out, folder, name))
		return -1;
	for (int i = 0; i < SECTIONS; i++)
		contents[i] = g_string_new(NULL);
	fill_text(contents[SECTION_TEXT], image);
	dwarf_describe(&(struct dwarf_sections){ contents[SECTION_INFO],
						 contents[SECTION_ABBREV],
						 contents[SECTION_LINE],
						 contents[SECTION_RANGES],
						 wide ? 8 : 4 },
		       image->bodies);

	elf_version(EV_CURRENT);
	errno = 0;
	if (!write_elf(out.fd, contents, image, wide))
		out.error = errno ?: EIO;
	for (int i = 0; i < SECTIONS; i++)
		g_string_free(contents[i], TRUE);
	return outfile_close(&out);
}
