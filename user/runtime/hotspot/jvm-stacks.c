// SPDX-License-Identifier: GPL-2.0-only

#include "journal/record.h"
#include "runtime/hotspot/frames/options.h"
#include "runtime/hotspot/jvm-stacks.h"
#include "unwind/frame.h"

/* On arm64 the preloaded library adds the option, which /proc does not show. */
void jvm_stacks_meet(struct process *process)
{
	process->drops_frame_pointers =
		!UNWIND_HAS_LINK &&
		jvm_flag_of(process->pid, "PreserveFramePointer") !=
			JVM_FLAG_ON;
}

void jvm_stacks_cut(const struct process *process,
		    struct jitprof_sample_record *sample)
{
	const struct jitprof_raw *raw = sample_raw(sample);

	for (u32 i = 0; process->drops_frame_pointers && i < sample->nr_user;
	     i++) {
		const struct mapping *map = process_mapping_at(
			process,
			sample_frame_addr(sample, sample->nr_kernel + i));

		if (!map || map->image != JOURNAL_IMAGE_NONE)
			continue;
		sample->nr_user = i + 1;
		if (raw)
			memmove(sample->ips + sample->nr_kernel +
					sample->nr_user,
				raw, ALIGN8(sizeof(*raw) + raw->size));
		sample->flags &= ~JOURNAL_SAMPLE_WHOLE;
		sample->flags |= JOURNAL_SAMPLE_RUNTIME_UNREAD;
		sample->record.size = sample_size_without_stack(sample);
	}
}
