// SPDX-License-Identifier: GPL-2.0-only

#include "capture/recorder/recorder.h"
#include "process/mapped-file.h"

void recorder_init(struct recorder *recorder, const struct recorder_ops *ops,
		   void *context)
{
	*recorder =
		(struct recorder){ ops, context, .images = images_create() };
	processes_init(&recorder->processes);
}

void recorder_exit(struct recorder *recorder)
{
	images_destroy(recorder->images);
	processes_exit(&recorder->processes);
}

int recorder_find_file(struct recorder *recorder, struct journal_mmap *map)
{
	struct process *process = processes_get(&recorder->processes, map->pid);
	const struct recorder_ops *ops = recorder->ops;

	if (code_file_format(map->path) != JOURNAL_FORMATS)
		return ops->follow_code_file(recorder->context, process, map);

	map->image = ops->identify(recorder->context, process, map);
	if (map->image != JOURNAL_IMAGE_NONE)
		return images_fd(recorder->images, map->image);

	if (!process->generates_code && !mapping_is_from_kernel(map)) {
		process->generates_code = true;
		ops->watch_for_code(recorder->context, process, map);
	}
	return -1;
}

void recorder_write_event(struct recorder *recorder,
			  const struct jitprof_record *record)
{
	processes_apply(&recorder->processes, record);
	journal_append(recorder->journal, record);
}

void recorder_write_sample(struct recorder *recorder,
			   const struct process *process,
			   const struct jitprof_sample_record *sample)
{
	images_write_symbols(recorder->images, recorder->journal, process,
			     sample);
	journal_append(recorder->journal, &sample->record);
}
