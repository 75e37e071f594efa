/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_REGION_H
#define _JITPROF_REGION_H

#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/refcount.h>
#include <uapi/linux/jitprof.h>

struct jitprof_quota;

/**
 * struct jitprof_region - one piece of registered code
 * @node: in its owner's tree; guarded, like the next three, by the owner's lock
 * @turn: in one of its owner's lists for snapshots
 * @addr: where it starts
 * @since: the stamp of its load or latest move
 * @ref: one for the owner, and one for each unread event that will copy @data
 * @id: rises from one region to the next while the module is loaded
 * @code_size: bytes of address space
 * @notes_size: bytes of notes in @data
 * @name_size: bytes of name after them
 * @bytes_size: bytes of code after that
 * @data: never changes; zero-padded to a multiple of 8
 */
struct jitprof_region {
	struct rb_node node;
	struct list_head turn;
	u64 addr;
	u64 since;
	refcount_t ref;
	u64 id;
	u32 code_size;
	u32 notes_size;
	u32 name_size;
	u32 bytes_size;
	u8 data[];
};

struct jitprof_region *jitprof_region_create(const struct jitprof_load *req,
					     struct jitprof_quota *quota);
struct jitprof_region *jitprof_region_copy(const struct jitprof_region *region);
void jitprof_region_retire(struct jitprof_region *region,
			   struct jitprof_quota *quota);
void jitprof_region_put(struct jitprof_region *region);
u64 jitprof_region_last_id(void);

static inline size_t jitprof_region_data_size(const struct jitprof_region *r)
{
	return ALIGN((size_t)r->notes_size + r->name_size + r->bytes_size, 8);
}

#endif /* _JITPROF_REGION_H */
