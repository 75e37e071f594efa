// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>
#include <zlib.h>

#include "base/search.h"
#include "unwind/sites.h"

#define SITES_MAX (1U << 15)

struct range {
	u64 addr;
	size_t size;
};

/* Reads code on behalf of a site. */
struct reading {
	read_code_fn *read;
	void *context;
	struct site *site;
};

static void destroy_site(void *site)
{
	g_array_unref(((struct site *)site)->ranges);
	g_free(site);
}

void sites_init(struct sites *sites, is_patchpoint_fn *is_patchpoint)
{
	*sites = (struct sites){ g_hash_table_new_full(NULL, NULL, NULL,
						       destroy_site),
				 is_patchpoint };
}

void sites_exit(struct sites *sites)
{
	g_hash_table_unref(sites->by_address);
}

static u32 add_to_checksum(u32 checksum, const void *bytes, size_t size)
{
	return crc32_z(crc32_z(checksum, (const void *)&size, sizeof(size)),
		       bytes, size);
}

static size_t read_and_note(void *context, u64 addr, void *ret, size_t size)
{
	const struct reading *reading = context;
	struct site *site = reading->site;
	size_t got = reading->read(reading->context, addr, ret, size);

	g_array_append_vals(site->ranges, &(struct range){ addr, size }, 1);
	site->checksum = add_to_checksum(site->checksum, ret, got);
	return got;
}

static bool is_current(const struct site *site, read_code_fn *read,
		       void *context)
{
	u8 bytes[WAY_OUT_READ_MAX];
	u32 checksum = 0;

	for (guint i = 0; i < site->ranges->len; i++) {
		struct range range =
			g_array_index(site->ranges, struct range, i);

		checksum = add_to_checksum(checksum, bytes,
					   read(context, range.addr, bytes,
						range.size));
	}
	return checksum == site->checksum;
}

static struct site *examine(const struct sites *sites, read_code_fn *read,
			    void *context, u64 pc, bool interrupted)
{
	struct site *site = g_new0(struct site, 1);
	struct reading reading = { read, context, site };
	u8 before[PATCHPOINT_SIZE_MAX] = { 0 };

	site->ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
	site->way_out = way_out_find(read_and_note, &reading, pc, interrupted);
	if (!interrupted)
		read_and_note(&reading, pc - sizeof(before), before,
			      sizeof(before));
	site->is_patchpoint = sites->is_patchpoint &&
			      sites->is_patchpoint(before + sizeof(before));
	return site;
}

const struct site *sites_at(struct sites *sites, read_code_fn *read,
			    void *context, u64 pc, bool interrupted)
{
	void *key = hash_key(2 * pc + interrupted);
	struct site *site = g_hash_table_lookup(sites->by_address, key);
	u8 first;

	if (site && ((sites->period && site->checked == sites->period) ||
		     is_current(site, read, context))) {
		site->checked = sites->period;
		return site;
	}
	if (!read(context, pc, &first, 1))
		return NULL;

	site = examine(sites, read, context, pc, interrupted);
	if (g_hash_table_size(sites->by_address) >= SITES_MAX)
		g_hash_table_remove_all(sites->by_address);
	g_hash_table_insert(sites->by_address, key, site);
	return site;
}
