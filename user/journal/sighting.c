// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "base/fatal.h"
#include "journal/sighting.h"
#include "protocol/notes.h"

static size_t description_size(const struct journal_description *description)
{
	return sizeof(*description) + (size_t)description->notes_size +
	       description->name_size + description->bytes_size;
}

struct journal_sighting *sighting_create(u32 pid, u64 time,
					 const struct code *code)
{
	struct journal_description head = {
		.notes_size = notes_size(code),
		.name_size = code->name_size,
		.bytes_size = code->bytes ? code->size : 0,
	};
	size_t size = sizeof(struct journal_sighting) +
		      (code->name_size ? ALIGN8(description_size(&head)) : 0);
	struct journal_sighting *sighting = g_malloc0(size);

	*sighting = (struct journal_sighting){
		{ JOURNAL_SIGHTING, size, time }, pid, code->size, code->addr
	};
	if (code->name_size) {
		struct journal_description *description =
			(void *)(sighting + 1);
		u8 *name = description->data + head.notes_size;

		*description = head;
		notes_write(code, description->data);
		memcpy(name, code->name, head.name_size);
		if (code->bytes)
			memcpy(name + head.name_size, code->bytes, code->size);
	}
	return sighting;
}

void sighting_write(struct journal_writer *journal, u32 pid, u64 time,
		    const struct code *code)
{
	struct journal_sighting *sighting = sighting_create(pid, time, code);

	journal_append(journal, &sighting->record);
	g_free(sighting);
}

bool sighting_read(const struct journal_sighting *sighting, struct code *ret)
{
	const struct journal_description *description =
		(const void *)(sighting + 1);
	size_t room = sighting->record.size - sizeof(*sighting);
	const u8 *name;

	if (room < sizeof(*description) ||
	    room < description_size(description) || !description->name_size ||
	    !sighting->size || sighting->size > JITPROF_CODE_MAX ||
	    (description->bytes_size &&
	     description->bytes_size != sighting->size))
		return false;

	name = description->data + description->notes_size;
	*ret = (struct code){
		.addr = sighting->start,
		.size = sighting->size,
		.name = (const char *)name,
		.name_size = description->name_size,
		.bytes = description->bytes_size ?
				 name + description->name_size :
				 NULL,
	};
	if (notes_read(ret, description->data, description->notes_size))
		fatal_out_of_memory();
	return true;
}
