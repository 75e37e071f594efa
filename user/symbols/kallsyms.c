// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "symbols/kallsyms.h"

/*
 * kallsyms gives no sizes, so a symbol reaches to the next symbol. This limit bounds the last
 * symbol of each module, beyond which code that was loaded later may lie.
 */
#define FUNCTION_SIZE_MAX 0x10000

/* strtoull() takes several times as long, and the list has over 100,000 lines. */
static char *parse_address(char *text, u64 *ret)
{
	u64 addr = 0;

	for (; g_ascii_isxdigit(*text); text++)
		addr = addr << 4 | ((*text & 0xf) + (*text > '9') * 9);
	*ret = addr;
	return text;
}

/* A line is "ADDRESS TYPE NAME\t[MODULE]"; without rights, addresses are 0. */
static void add_line(struct symtab *symtab, char *line, const char *end,
		     struct kernel_text *text)
{
	char *rest, *name;
	bool is_code;
	u64 addr;

	rest = parse_address(line, &addr);
	if (!addr || end - rest < 4)
		return;
	name = rest + 3;
	/* arm64's modules mark code and data with $x and $d. */
	if (*name == '$')
		return;
	*strchrnul(name, '\t') = '\0';

	/* Data and end markers name nothing, but end a function. */
	is_code = rest[1] == 't' || rest[1] == 'T' || rest[1] == 'w' ||
		  rest[1] == 'W';
	if (name[0] == '_' && name[1] != '_') {
		if (!strcmp(name, "_text"))
			text->start = addr;
		if (!strcmp(name, "_etext"))
			text->end = addr;
		is_code &= strcmp(name, "_etext") != 0 &&
			   strcmp(name, "_einittext") != 0;
	}
	symtab_add(symtab, addr, is_code ? FUNCTION_SIZE_MAX : 0, name,
		   is_code + g_ascii_isupper(rest[1]) * is_code);
}

struct kernel_text kallsyms_add_symbols(struct symtab *symtab, const char *path,
					const atomic_bool *give_up)
{
	FILE *file = fopen(path, "re");
	struct kernel_text text = { 0 };
	char line[1024], buffer[1 << 14];

	if (!file)
		return text;
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	while (!*give_up && fgets_unlocked(line, sizeof(line), file)) {
		char *end = strchrnul(line, '\n');

		*end = '\0';
		add_line(symtab, line, end, &text);
	}
	fclose(file);
	return text;
}

/*
 * Shifts the symbols for a boot in which _text was at @start. The modules of that boot lay
 * elsewhere, so the modules' symbols are dropped.
 */
void kallsyms_relocate(struct symtab *symtab, struct kernel_text text,
		       u64 start)
{
	struct symbol *symbols = (struct symbol *)symtab->symbols->data;
	guint kept = 0;

	for (guint i = 0; i < symtab->symbols->len; i++) {
		if (symbols[i].start < text.start ||
		    symbols[i].start > text.end)
			continue;
		symbols[kept] = symbols[i];
		symbols[kept++].start += start - text.start;
	}
	g_array_set_size(symtab->symbols, kept);
}

/* Whether the running kernel lets us see its addresses. */
bool kallsyms_are_shown(void)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[1024] = "";

	if (!file)
		return false;
	while (fgets(line, sizeof(line), file) && !strstr(line, " T "))
		;
	fclose(file);
	return strtoull(line, NULL, 16);
}
