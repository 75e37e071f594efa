// SPDX-License-Identifier: GPL-2.0-only

#include "journal/record.h"
#include "protocol/agent-log.h"
#include "runtime/hotspot/frames/description.h"
#include "runtime/hotspot/frames/numbers.h"
#include "runtime/hotspot/frames/symbol.h"

#define TABLES_MAX (1U << 20)
#define LINES_MAX UINT16_MAX
#define LINES_END 0
#define LINES_ESCAPE 0xff

static u64 field(const struct hotspot *vm, const struct description *method,
		 enum hotspot_item item)
{
	return hotspot_field_in(vm, method->copy, method->size, item);
}

static bool read_header(const struct hotspot *vm, u64 pointer,
			struct description *ret)
{
	ret->addr = hotspot_field(vm, pointer, HS_METHOD_CONST);
	ret->size =
		MIN(hotspot_value(vm, HS_SIZEOF_CONST), DESCRIPTION_HEADER_MAX);
	return ret->addr && !(ret->addr % 8) &&
	       hotspot_read(vm, ret->addr, ret->copy, ret->size);
}

/* Returns the method's name as the agent spells it, or NULL. */
static char *read_name(const struct hotspot *vm,
		       const struct description *method)
{
	u64 pool = field(vm, method, HS_CONST_POOL);
	g_autofree char *signature =
		symbol_of_pool(vm, pool, field(vm, method, HS_CONST_SIGNATURE));
	g_autofree char *holder = NULL, *name = NULL;
	char *hidden;

	if (*signature != '(')
		return NULL;
	name = symbol_of_pool(vm, pool, field(vm, method, HS_CONST_NAME));
	holder = symbol_read(vm,
			     hotspot_field(vm, method->class, HS_CLASS_NAME));
	hidden = g_strrstr(holder, "+0x");
	if (hidden)
		*hidden = '.';
	return *name && *holder ?
		       g_strconcat("L", holder, ";", name, signature, NULL) :
		       NULL;
}

bool description_read(const struct hotspot *vm, u64 pointer,
		      struct description *ret)
{
	u64 pool;

	if (!read_header(vm, pointer, ret))
		return false;
	pool = field(vm, ret, HS_CONST_POOL);
	ret->class = hotspot_field(vm, pool, HS_POOL_HOLDER);
	ret->entry = hotspot_field(vm, pointer, HS_METHOD_ENTRY);
	ret->pool_cache = hotspot_field(vm, pool, HS_POOL_CACHE);
	ret->bytecode = ret->addr + hotspot_value(vm, HS_SIZEOF_CONST);
	ret->bytecode_size = (u16)field(vm, ret, HS_CONST_CODE_SIZE);
	ret->name = read_name(vm, ret);
	return ret->name;
}

GArray *description_lines(const struct hotspot *vm,
			  const struct description *method)
{
	u64 start = method->bytecode + method->bytecode_size;
	u64 size = method->addr +
		   field(vm, method, HS_CONST_SIZE) * sizeof(u64) - start;
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct agent_line));
	u8 *table = size <= TABLES_MAX ? g_malloc(size) : NULL;
	struct cursor rest = { table, size };
	struct agent_line line = { 0 };
	u8 byte;

	if (!(field(vm, method, HS_CONST_FLAGS) &
	      hotspot_value(vm, HS_CONST_HAS_LINES)) ||
	    !table || !hotspot_read(vm, start, table, size))
		rest.left = 0;
	while (lines->len < LINES_MAX && cursor_read(&rest, &byte, 1) &&
	       byte != LINES_END) {
		line.bytecode_index += byte == LINES_ESCAPE ?
					       number_take_signed(vm, &rest) :
					       byte >> 3U;
		line.line += byte == LINES_ESCAPE ?
				     number_take_signed(vm, &rest) :
				     byte & 7U;
		g_array_append_val(lines, line);
	}
	g_free(table);
	return lines;
}

char *description_file(const struct hotspot *vm,
		       const struct description *method)
{
	u64 pool = field(vm, method, HS_CONST_POOL);

	return symbol_of_pool(vm, pool,
			      hotspot_field(vm, pool, HS_POOL_SOURCE_FILE) ?:
				      hotspot_field(vm, method->class,
						    HS_CLASS_SOURCE_FILE));
}

void description_write(const struct hotspot *vm,
		       const struct description *method,
		       const struct journal_method *head,
		       struct journal_writer *journal)
{
	static const u8 zeros[sizeof(struct journal_method) +
			      sizeof(struct agent_method)];
	g_autofree char *file = description_file(vm, method);
	g_autoptr(GArray) lines = description_lines(vm, method);
	g_autoptr(GByteArray) out =
		g_byte_array_append(g_byte_array_new(), zeros, sizeof(zeros));
	struct journal_method *record;

	g_byte_array_append(out, (const u8 *)lines->data,
			    lines->len * sizeof(struct agent_line));
	g_byte_array_append(out, (const u8 *)method->name,
			    strlen(method->name) + 1);
	g_byte_array_append(out, (const u8 *)file, strlen(file) + 1);
	g_byte_array_append(out, zeros, ALIGN8(out->len) - out->len);

	record = (void *)out->data;
	*record = *head;
	record->record.size = out->len;
	*(struct agent_method *)record->method = (struct agent_method){
		{ AGENT_METHOD, out->len - sizeof(*record) },
		.size = method->bytecode_size,
		.nr_lines = lines->len
	};
	journal_append(journal, &record->record);
}
