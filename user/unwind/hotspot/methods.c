// SPDX-License-Identifier: GPL-2.0-only

#include "unwind/hotspot/methods.h"
#include "common/clock.h"
#include "common/jvm.h"
#include "hotspot/text.h"
#include "journal/record.h"

/* Unloading a class and loading another in its place takes a collection. */
#define CHECK_INTERVAL (NSEC_PER_SEC / 4)
#define METHODS_MAX (1U << 17)
#define HEADER_MAX 128
#define TABLES_MAX (1U << 20)
#define LINES_END 0
#define LINES_ESCAPE 0xff

/* The start of a ConstMethod. Its bytecode follows, and then its lines. */
struct header {
	u64 addr;
	u8 copy[HEADER_MAX];
	size_t size;
};

void methods_init(struct methods *methods, const struct hotspot *vm, u32 pid,
		  struct journal_writer *journal)
{
	*methods = (struct methods){
		vm, journal, pid,
		.by_pointer = g_hash_table_new_full(NULL, NULL, NULL, g_free)
	};
}

void methods_exit(struct methods *methods)
{
	g_hash_table_unref(methods->by_pointer);
}

static u64 field(const struct hotspot *vm, const struct header *header,
		 enum hotspot_item item)
{
	return hotspot_field_in(vm, header->copy, header->size, item);
}

static bool read_header(const struct hotspot *vm, u64 pointer,
			struct header *ret)
{
	ret->addr = hotspot_field(vm, pointer, HS_METHOD_CONST);
	ret->size = MIN(hotspot_value(vm, HS_SIZEOF_CONST), HEADER_MAX);
	return ret->addr && !(ret->addr % 8) &&
	       hotspot_read(vm, ret->addr, ret->copy, ret->size);
}

static u64 fingerprint_of(const struct hotspot *vm, const struct header *header)
{
	static const enum hotspot_item items[] = { HS_CONST_POOL, HS_CONST_SIZE,
						   HS_CONST_CODE_SIZE,
						   HS_CONST_NAME,
						   HS_CONST_SIGNATURE };
	u64 sum = header->addr;

	for (size_t i = 0; i < ARRAY_SIZE(items); i++)
		sum = (sum ^ field(vm, header, items[i])) *
		      0x9e3779b97f4a7c15ULL;
	return sum;
}

/* Gives "" for what is no Symbol. Free it with g_free(). */
static char *read_symbol(const struct hotspot *vm, u64 symbol)
{
	u16 length = hotspot_field(vm, symbol, HS_SYMBOL_LENGTH);
	char *text = g_malloc(length + 1);

	hotspot_string(vm, symbol + hotspot_value(vm, HS_SYMBOL_BODY), text,
		       length + 1);
	if (strlen(text) != length)
		*text = '\0';
	hotspot_mend_text(text);
	return text;
}

static char *read_constant(const struct hotspot *vm, u64 pool, u64 index)
{
	u64 slot =
		pool + hotspot_value(vm, HS_SIZEOF_POOL) + index * sizeof(u64);

	return read_symbol(vm, index ? hotspot_number(vm, slot, sizeof(u64)) &
					       ~1ULL :
				       0);
}

/* As the agent spells it, or NULL. */
static char *read_name(const struct hotspot *vm, const struct header *header)
{
	u64 pool = field(vm, header, HS_CONST_POOL);
	g_autofree char *signature =
		read_constant(vm, pool, field(vm, header, HS_CONST_SIGNATURE));
	g_autofree char *holder = NULL, *name = NULL;
	char *hidden;

	if (*signature != '(')
		return NULL;
	name = read_constant(vm, pool, field(vm, header, HS_CONST_NAME));
	holder = read_symbol(
		vm, hotspot_field(vm, hotspot_field(vm, pool, HS_POOL_HOLDER),
				  HS_CLASS_NAME));
	hidden = g_strrstr(holder, "+0x");
	if (hidden)
		*hidden = '.';
	return *name && *holder ?
		       g_strconcat("L", holder, ";", name, signature, NULL) :
		       NULL;
}

/* Up to five bytes of six bits, in zigzag. From JDK 20, no byte is 0. */
static u32 take_signed(struct cursor *rest, u8 excluded)
{
	u8 byte = UINT8_MAX;
	u32 sum = 0;

	for (int i = 0; i < 5 && byte >= 192 && cursor_read(rest, &byte, 1);
	     i++)
		sum += (u32)(byte - excluded) << 6 * i;
	return sum >> 1 ^ -(sum & 1);
}

static u32 append_lines(const struct hotspot *vm, const struct header *header,
			const struct method *method, GByteArray *out)
{
	u64 start = method->bytecode + method->size;
	u64 size = header->addr +
		   field(vm, header, HS_CONST_SIZE) * sizeof(u64) - start;
	u8 excluded = hotspot_field(vm, 0, HS_VERSION) >= 20, byte;
	u8 *table = size <= TABLES_MAX ? g_malloc(size) : NULL;
	struct cursor rest = { table, size };
	struct jvm_line line = { 0 };
	u32 count = 0;

	if (!(field(vm, header, HS_CONST_FLAGS) &
	      hotspot_value(vm, HS_CONST_HAS_LINES)) ||
	    !table || !hotspot_read(vm, start, table, size))
		rest.left = 0;
	for (; cursor_read(&rest, &byte, 1) && byte != LINES_END; count++) {
		line.bytecode_index += byte == LINES_ESCAPE ?
					       take_signed(&rest, excluded) :
					       byte >> 3U;
		line.line += byte == LINES_ESCAPE ?
				     take_signed(&rest, excluded) :
				     byte & 7U;
		g_byte_array_append(out, (const u8 *)&line, sizeof(line));
	}
	g_free(table);
	return count;
}

static void keep(struct methods *methods, const struct header *header,
		 const struct method *method, const char *name)
{
	static const u8 zeros[sizeof(struct journal_method) +
			      sizeof(struct jvm_method)];
	const struct hotspot *vm = methods->vm;
	u64 pool = field(vm, header, HS_CONST_POOL);
	g_autofree char *file =
		read_constant(vm, pool,
			      hotspot_field(vm, pool, HS_POOL_SOURCE_FILE));
	g_autoptr(GByteArray) out =
		g_byte_array_append(g_byte_array_new(), zeros, sizeof(zeros));
	u32 nr_lines = append_lines(vm, header, method, out);
	struct journal_method *record;

	g_byte_array_append(out, (const u8 *)name, strlen(name) + 1);
	g_byte_array_append(out, (const u8 *)file, strlen(file) + 1);
	g_byte_array_append(out, zeros, ALIGN8(out->len) - out->len);

	record = (void *)out->data;
	*record = (struct journal_method){ { JOURNAL_METHOD, out->len,
					     methods->time },
					   methods->pid,
					   .addr = method->addr };
	*(struct jvm_method *)record->method =
		(struct jvm_method){ { JVM_METHOD, out->len - sizeof(*record) },
				     .size = method->size,
				     .nr_lines = nr_lines };
	journal_append(methods->journal, &record->record);
}

static struct method *add(struct methods *methods, u64 pointer,
			  const struct header *header)
{
	const struct hotspot *vm = methods->vm;
	g_autofree char *name = read_name(vm, header);
	struct method *method;

	if (!name)
		return NULL;
	method = g_new(struct method, 1);
	*method = (struct method){
		.addr = JOURNAL_BYTECODE_BASE +
			++methods->count * JOURNAL_BYTECODE_STEP,
		.bytecode = header->addr + hotspot_value(vm, HS_SIZEOF_CONST),
		.size = (u16)field(vm, header, HS_CONST_CODE_SIZE),
		.fingerprint = fingerprint_of(vm, header),
	};
	keep(methods, header, method, name);

	if (g_hash_table_size(methods->by_pointer) >= METHODS_MAX)
		g_hash_table_remove_all(methods->by_pointer);
	g_hash_table_insert(methods->by_pointer, GSIZE_TO_POINTER(pointer),
			    method);
	return method;
}

const struct method *methods_at(struct methods *methods, u64 pointer)
{
	struct method *method = g_hash_table_lookup(methods->by_pointer,
						    GSIZE_TO_POINTER(pointer));
	struct header header;

	if (!pointer || pointer % 8 ||
	    (method && methods->time < method->checked + CHECK_INTERVAL))
		return method;
	if (read_header(methods->vm, pointer, &header) &&
	    (!method ||
	     method->fingerprint != fingerprint_of(methods->vm, &header)))
		method = add(methods, pointer, &header);
	if (method)
		method->checked = methods->time;
	return method;
}
