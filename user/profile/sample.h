/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_SAMPLE_H
#define JITPROF_PROFILE_SAMPLE_H

#include "base/cursor.h"
#include "profile/address-map.h"
#include "profile/profile.h"

/*
 * The details of a sample that few outputs need: its addresses and a tracepoint's
 * data. The profile keeps them as they were recorded, and these functions read them there.
 */

#define SAMPLE_ADDRESSES_MAX 4096

struct sample_address {
	u64 ip; /* as it was sampled; for a caller, the return address */
	bool is_kernel;
	u32 index; /* in the sample's record */
};

/* Returns the raw data that holds a tracepoint's fields. It is empty for other events. */
struct cursor sample_tracepoint_data(const struct sample *sample);
/*
 * Stores the addresses from which the sample's stack was named, innermost first, and
 * returns their count. @ret has room for SAMPLE_ADDRESSES_MAX.
 */
u32 sample_addresses(const struct sample *sample, struct sample_address *ret);
/*
 * For one of those addresses outside the kernel. Sets *@addr to an address inside the instruction
 * that the frame is at, and returns the region there, or NULL if none is known.
 */
const struct region *sample_region(const struct sample *sample,
				   const struct address_map *map,
				   const struct sample_address *address,
				   u64 *addr);

#endif
