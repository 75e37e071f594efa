// SPDX-License-Identifier: MIT
/*
 * The data is an .eh_frame and its .eh_frame_hdr, with addresses as if the data followed the
 * code.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/frames.h"

#define PC_RELATIVE 0x1b
#define DATA_RELATIVE 0x3b
#define UNSIGNED 0x03

/*
 * The body of the common information entry (CIE). After the id, version and augmentation come
 * the alignment factors, 1 for code and -8 for the stack. The initial instructions describe the
 * state just after a call.
 */
#ifdef __aarch64__
/* x30 is the return address; the CFA is sp. */
#define COMMON_BODY "\0\0\0\0\1zR\0\1\x78\x1e\1\x1b\x0c\x1f\0\0\0\0"
#else
/* The CFA is rsp + 8. Register 16 is the return address, which is saved just below the CFA. */
#define COMMON_BODY "\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0"
#endif

struct head {
	u32 common_size;
	char common[sizeof(COMMON_BODY)];
	u32 size;
	u32 to_common;
	s32 start;
	u32 length;
	u8 augmentation_size;
	u8 instructions[];
};

struct tail {
	u32 end_of_frames;
	u8 version;
	u8 encodings[3];
	s32 frames;
	u32 count;
	s32 start;
	s32 entry;
};

int frames_describe(struct code *code, const void *cfi, size_t size)
{
	s32 end = (s32)ALIGN8(offsetof(struct head, instructions) + size);
	s32 index = end + (s32)offsetof(struct tail, version);
	s32 entry = offsetof(struct head, size), text = (s32)ALIGN8(code->size);
	struct head *head = calloc(1, end + sizeof(struct tail));

	if (!head)
		return -ENOMEM;
	*head = (struct head){
		.common_size = sizeof(head->common),
		.common = COMMON_BODY,
		.size = end - offsetof(struct head, to_common),
		.to_common = offsetof(struct head, to_common),
		.start = -text - (s32)offsetof(struct head, start),
		.length = code->size,
	};
	memcpy(head->instructions, cfi, size);
	*(struct tail *)((u8 *)head + end) = (struct tail){
		.version = 1,
		.encodings = { PC_RELATIVE, UNSIGNED, DATA_RELATIVE },
		.frames = -index - 4,
		.count = 1,
		.start = -text - index,
		.entry = entry - index,
	};
	code->unwind =
		(struct code_unwind){ (u8 *)head, end + sizeof(struct tail),
				      end + sizeof(struct tail) - index };
	return 0;
}
