// SPDX-License-Identifier: GPL-2.0-only

#include <sys/uio.h>

#include "base/search.h"
#include "journal/report.h"
#include "process/timens.h"
#include "runtime/dotnet/stubs.h"

#define STUB_SIZE_MAX 0xc0

/* In a pattern, each byte is two hexadecimal digits, and a dot stands for any digit. */
#define ANY4 "........"
#define ANY8 ANY4 ANY4
/* A delegate to a static method drops the delegate from the arguments. */
#define SHUFFLE "stub Link<DelegateShuffleThunk>"
#define SHUFFLE_WITH(moves) "488bc44989fb" moves "4d8b53204983c320..ffe2"
#define RESOLVE "stub GenerateResolveStub<GenerateResolveStub>"
#define RESOLVE_REST                                                    \
	"488bd048c1e80c4803c24835" ANY4 "4825" ANY4 "4a8b041049ba" ANY8 \
	"483b500075..4c3b500875..488b40105affe0"

/* The names are those of .NET 10's own jitdump. */
static const struct {
	const char *name;
	const char *pattern;
	u32 size; /* if that is not the length of the pattern */
} templates[] = {
	{ "stub Allocate<FixupPrecode>",
	  "ff25fa..00004c8b15fb..0000ff25fd..0000" },
	{ "stub Allocate<StubPrecode>", "4c8b15f9..0000ff25fb..0000" },
	/* These two are .NET 6's. The first is too short to be told without the next stub. */
	{ "stub Allocate<FixupPrecode>", "e9" ANY4 "5f....e." ANY4 "5.", 8 },
	{ "stub Allocate<StubPrecode>", "49ba" ANY8 "f8e9" ANY4 },
	{ "stub Allocate<CallCountingStub>",
	  "488b05f9..000066ff087406ff25f6..0000ff25f8..0000" },
	{ "stub GenerateDispatchStub<GenerateDispatchStub>",
	  "48b8" ANY8 "4839079048b8" ANY8 "0f85" ANY4 "ffe0" },
	{ RESOLVE, "5249ba" ANY8 "488b07" RESOLVE_REST },
	{ RESOLVE, "488b075249ba" ANY8 RESOLVE_REST },
	{ SHUFFLE, SHUFFLE_WITH("") },
	{ SHUFFLE, SHUFFLE_WITH("4889f7") },
	{ SHUFFLE, SHUFFLE_WITH("4889f74889d6") },
	{ SHUFFLE, SHUFFLE_WITH("4889f74889d64889ca") },
	/* The collector swaps versions of the barrier, in room that is enough for the longest. */
	{ "stub InitThreadManagerPerfMapData<JIT_CopiedWriteBarriers>",
	  "4889374989f848b8" ANY8 "48c1ef..803c07007504f3c3", STUB_SIZE_MAX },
};

static bool matches(const char *pattern, const u8 *code, size_t size)
{
	for (size_t i = 0; pattern[i]; i++) {
		if (i / 2 >= size ||
		    (pattern[i] != '.' &&
		     pattern[i] !=
			     "0123456789abcdef"[i % 2 ? code[i / 2] % 16 :
							code[i / 2] / 16]))
			return false;
	}
	return true;
}

const char *stub_find(const u8 *code, size_t size, size_t offset,
		      struct range *ret)
{
	for (size_t i = 0; i < ARRAY_SIZE(templates); i++) {
		const char *pattern = templates[i].pattern;
		size_t length = templates[i].size ?: strlen(pattern) / 2;

		for (size_t at = offset - MIN(offset, length - 1);
		     at <= offset && at + length <= size; at++) {
			if (matches(pattern, code + at, size - at)) {
				*ret = (struct range){ at, at + length };
				return templates[i].name;
			}
		}
	}
	return NULL;
}

/* Returns false if the address has been looked at already. */
static bool remember(struct stubs *stubs, const struct process *process,
		     u64 addr)
{
	u64 *slot = &stubs->seen[hash_bits(addr, STUBS_SEEN_BITS)];

	if (stubs->layout != process->layout)
		*stubs = (struct stubs){ .layout = process->layout };
	if (*slot == addr)
		return false;
	*slot = addr;
	return true;
}

/* A stub is freed only with its whole heap, whose addresses then need a new mapping. */
static void look_around(const struct process *process,
			const struct mapping *map, u64 addr,
			struct journal_writer *journal)
{
	u64 start = addr - MIN(addr - map->start, STUB_SIZE_MAX);
	u8 bytes[2 * STUB_SIZE_MAX];
	struct iovec ours = { bytes, MIN(sizeof(bytes), map->end - start) },
		     theirs = { GSIZE_TO_POINTER(start), ours.iov_len };
	ssize_t got =
		process_vm_readv((pid_t)process->pid, &ours, 1, &theirs, 1, 0);
	g_autofree struct journal_report *report = NULL;
	struct range stub;
	const char *name = stub_find(bytes, MAX(got, 0), addr - start, &stub);

	if (!name)
		return;
	report = report_create(
		&(struct journal_report){ .record.time = kernel_time_ns(),
					  .pid = process->pid,
					  .tid = process->pid,
					  .start = start + stub.start,
					  .size = stub.end - stub.start,
					  .flags = JOURNAL_REPORT_PINNED |
						   JOURNAL_REPORT_EARLIER |
						   JOURNAL_REPORT_UNWATCHED },
		name, bytes + stub.start);
	journal_append(journal, &report->record);
}

void stubs_look_at(struct stubs *stubs, const struct process *process, u64 addr,
		   struct journal_writer *journal)
{
	const struct mapping *map = process_mapping_at(process, addr);

	if (map && map->image == JOURNAL_IMAGE_NONE &&
	    addr < JOURNAL_BYTECODE_BASE && remember(stubs, process, addr))
		look_around(process, map, addr, journal);
}
