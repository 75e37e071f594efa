// SPDX-License-Identifier: GPL-2.0-only
/*
 * A hash table with linear probing. An empty slot is 0. In any other, the low bits are an entry's id
 * plus one, and the bits that no id needs are a part of the entry's hash, which spares most
 * comparisons.
 */

#include <string.h>

#include "base/fatal.h"
#include "base/search.h"
#include "profile/table.h"

#define BITS_MIN 4
#define BITS_MAX 31

guint hash_bytes(const void *bytes, size_t size)
{
	const u8 *next = bytes;
	u64 hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word)) {
		memcpy(&word, next, sizeof(word));
		next += sizeof(word);
		hash = (uintptr_t)hash_key(hash ^ word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *next++;
	return hash_mix(0, (uintptr_t)hash_key(hash ^ word));
}

static guint hash_string(const void *string)
{
	return hash_bytes(string, strlen(string));
}

void table_init(struct table *table, GHashFunc hash, GEqualFunc same)
{
	*table = (struct table){ g_ptr_array_new(), hash, same,
				 .slots = g_new0(u32, 1U << BITS_MIN),
				 .bits = BITS_MIN };
}

void table_init_for_strings(struct table *table)
{
	table_init(table, hash_string, g_str_equal);
}

void table_exit(struct table *table)
{
	g_free(table->slots);
	arena_exit(&table->copies);
	g_ptr_array_unref(table->by_id);
}

static u32 id_mask(const struct table *table)
{
	return (1U << table->bits) - 1;
}

static u32 id_in(const struct table *table, u32 slot)
{
	return (slot & id_mask(table)) - 1;
}

/* Returns the slot that has @key, or else the empty slot where it belongs. NULL equals no entry. */
static u32 *slot_of(const struct table *table, const void *key, u32 hash)
{
	u32 mask = id_mask(table);

	for (u32 at = hash_bits(hash, table->bits);; at = (at + 1) & mask) {
		u32 slot = table->slots[at];

		if (!slot ||
		    (key && (slot & ~mask) == hash << table->bits &&
		     table->same(table_at(table, id_in(table, slot)), key)))
			return &table->slots[at];
	}
}

static void fill(const struct table *table, u32 *slot, u32 id, u32 hash)
{
	*slot = hash << table->bits | (id + 1);
}

static void grow(struct table *table)
{
	if (table->bits == BITS_MAX)
		fatal_out_of_memory();
	g_free(table->slots);
	table->slots = g_new0(u32, 1U << ++table->bits);
	for (u32 id = 0; id < table->by_id->len; id++) {
		u32 hash = table->hash(table_at(table, id));

		fill(table, slot_of(table, NULL, hash), id, hash);
	}
}

u32 table_find(const struct table *table, const void *key)
{
	return id_in(table, *slot_of(table, key, table->hash(key)));
}

/* A @size of 0 adds @key itself. */
u32 table_add_copy(struct table *table, const void *key, size_t size)
{
	u32 hash = table->hash(key), id = table->by_id->len;
	u32 *slot = slot_of(table, key, hash);

	if (*slot)
		return id_in(table, *slot);
	g_ptr_array_add(table->by_id,
			size ? arena_copy(&table->copies, key, size) :
			       (void *)key);
	fill(table, slot, id, hash);
	if (id >= id_mask(table) / 4 * 3)
		grow(table);
	return id;
}

u32 table_add(struct table *table, const void *key)
{
	return table_add_copy(table, key, 0);
}
