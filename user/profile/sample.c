// SPDX-License-Identifier: GPL-2.0-only

#include "journal/record.h"
#include "profile/sample.h"

struct cursor sample_tracepoint_data(const struct sample *sample)
{
	const struct jitprof_raw *raw = sample->raw;

	return raw ? (struct cursor){ raw->data, raw->size } :
		     (struct cursor){ (const u8 *)"", 0 };
}

/* A link register comes second among the kernel's addresses, or among the user's. */
static bool is_stale_link(const struct sample *sample, u32 i)
{
	return (sample->used.skips_kernel_link && i == 1) ||
	       (sample->used.skips_user_link &&
		i == sample->record->nr_kernel + 1U);
}

u32 sample_addresses(const struct sample *sample, struct sample_address *ret)
{
	const struct jitprof_sample_record *record = sample->record;
	bool has_stale_link = sample->used.skips_kernel_link ||
			      sample->used.skips_user_link;
	u32 used = record ? sample->used.count : 0, count = 0;

	for (u32 i = 0; i < used; i++) {
		if (!has_stale_link || !is_stale_link(sample, i))
			ret[count++] = (struct sample_address){
				address_unmarked(record->ips[i]),
				i < record->nr_kernel, i
			};
	}
	return count;
}

/* The record may be that of an earlier sample, whose names this one shares. */
const struct region *sample_region(const struct sample *sample,
				   const struct address_map *map,
				   const struct sample_address *address,
				   u64 *addr)
{
	const struct jitprof_sample_record *record = sample->record;

	*addr = sample_frame_addr(record, address->index);
	return address_map_find(map, sample->space_id,
				sample_marked_addr(record, address->index),
				record->record.time);
}
