// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the unwinder on a made-up x86-64 process. A test calls the process's functions, each of
 * which pushes the frame that its real code would push. The test then samples the process, and
 * compares the frames that walk_sample() finds with the calls that were made.
 */

#include "journal/record.h"
#include "lib/frames.h"
#include "protocol/notes.h"
#include "unit.h"
#include "unwind/cfi.h"
#include "unwind/walk.h"

#ifdef __x86_64__

#define CODE_START 0x400000
#define FUNCTION_SIZE 0x100
/* Each function has one call, which returns to this offset. Samples are taken there too. */
#define RETURN_OFFSET 0x20
#define CALL "\xe8\x00\x00\x10\x00"
#define STACK_TOP 0x7ff000000000
#define STACK_WORDS (2 * JITPROF_FRAMES_MAX + 16)
#define NOT_A_POINTER 0x1234

enum function {
	ROOT,
	FRAMED,
	CFI,
	JIT_FRAMED,
	JIT_CFI,
	JIT_FRAMELESS,
	JIT_LEAF,
	SIGNAL_RETURN,
	/* No call precedes the addresses in these two. */
	CFI_NO_CALL,
	JIT_NO_CALL,
	/* A file's code without unwind data. A call ends one byte after its address. */
	CONTINUATION,
	NR_FUNCTIONS,
};

static const struct {
	const char *name;
	const char *epilogue; /* the instructions from RETURN_OFFSET on */
	bool is_generated;
	bool has_frame_pointer;
	bool has_cfi; /* the function saves rbp, and uses rbp for data */
	bool has_no_call;
	u32 nr_locals;
} functions[NR_FUNCTIONS] = {
	[ROOT] = { .name = "root" },
	/* leave; ret */
	[FRAMED] = { .name = "framed",
		     .epilogue = "\xc9\xc3",
		     .has_frame_pointer = true },
	[CFI] = { .name = "cfi", .has_cfi = true, .nr_locals = 2 },
	[JIT_FRAMED] = { .name = "jit-framed",
			 .epilogue = "\xc9\xc3",
			 .is_generated = true,
			 .has_frame_pointer = true },
	[JIT_CFI] = { .name = "jit-cfi",
		      .is_generated = true,
		      .has_cfi = true,
		      .nr_locals = 4 },
	/* add rsp, 24; ret */
	[JIT_FRAMELESS] = { .name = "jit-frameless",
			    .epilogue = "\x48\x83\xc4\x18\xc3",
			    .is_generated = true,
			    .nr_locals = 3 },
	/* 1: dec ecx; jnz 1b; ret */
	[JIT_LEAF] = { .name = "jit-leaf",
		       .epilogue = "\xff\xc9\x75\xfc\xc3",
		       .is_generated = true },
	[SIGNAL_RETURN] = { .name = "signal-return" },
	[CFI_NO_CALL] = { .name = "cfi-no-call",
			  .has_cfi = true,
			  .has_no_call = true },
	[JIT_NO_CALL] = { .name = "jit-no-call",
			  .is_generated = true,
			  .has_no_call = true },
	[CONTINUATION] = { .name = "continuation",
			   .has_frame_pointer = true,
			   .has_no_call = true },
};

struct fake_process {
	u8 code[NR_FUNCTIONS][FUNCTION_SIZE];
	struct rule *rules[NR_FUNCTIONS]; /* of the functions in a file */
	u64 regs[JITPROF_STACK_REGS];
	u64 stack[STACK_WORDS];
	u64 copy_end; /* a sample copies the stack up to this address */
	u64 kernel_frames
		[8]; /* what the kernel's walk of the frame pointers found */
	u32 nr_kernel_frames;
	struct sites sites;
	struct generated *generated;
	struct walk_space space;
};

static u64 start_of(enum function function)
{
	return CODE_START + (u64)function * FUNCTION_SIZE;
}

static u64 address_in(enum function function)
{
	return start_of(function) + RETURN_OFFSET;
}

static enum function function_at(u64 addr)
{
	return MIN((addr - CODE_START) / FUNCTION_SIZE, NR_FUNCTIONS);
}

static bool is_code(void *context, u64 addr)
{
	return function_at(addr) < NR_FUNCTIONS;
}

static enum memory find(void *context, u64 addr, const struct rule **rule)
{
	const struct fake_process *process = context;

	if (!is_code(context, addr))
		return MEMORY_NONE;
	if (functions[function_at(addr)].is_generated)
		return MEMORY_ANONYMOUS;
	*rule = process->rules[function_at(addr)];
	return MEMORY_FILE;
}

static size_t read_code(void *context, u64 addr, void *ret, size_t size)
{
	const struct fake_process *process = context;
	u64 offset = addr - CODE_START;

	if (!is_code(context, addr))
		return 0;
	size = MIN(size, sizeof(process->code) - offset);
	memcpy(ret, (const u8 *)process->code + offset, size);
	return size;
}

static void announce(struct generated *generated, const struct code *code)
{
	size_t size = notes_size(code);
	g_autofree struct jitprof_code_record *record =
		g_malloc0(sizeof(*record) + size);

	record->record.type = JITPROF_RECORD_LOAD;
	record->addr = code->addr;
	record->code_size = code->size;
	record->notes_size = size;
	notes_write(code, record->data);
	generated_apply(generated, record);
}

static void load(struct fake_process *process, enum function function)
{
	const typeof(functions[0]) *about = &functions[function];
	/* DW_CFA_def_cfa_offset, and DW_CFA_offset for rbp at 16 bytes below the CFA */
	const u8 cfi[] = { 0x0e, 16 + 8 * about->nr_locals, 0x86, 2 };
	struct code code = { .addr = start_of(function),
			     .size = FUNCTION_SIZE };
	u8 *after_call = process->code[function] + RETURN_OFFSET;

	/* int3 tells the unwinder nothing about a frame. */
	memset(process->code[function], 0xcc, FUNCTION_SIZE);
	if (!about->has_no_call)
		memcpy(after_call - (sizeof(CALL) - 1), CALL, sizeof(CALL) - 1);
	if (function == CONTINUATION)
		memcpy(after_call - (sizeof(CALL) - 2), CALL, sizeof(CALL) - 1);
	if (about->epilogue)
		g_strlcpy((char *)after_call, about->epilogue, RETURN_OFFSET);
	if (about->has_cfi)
		ck_assert(!frames_describe(&code, cfi, sizeof(cfi)));

	if (about->is_generated) {
		announce(process->generated, &code);
	} else if (function == SIGNAL_RETURN) {
		process->rules[function] = rule_from_signal_frame();
	} else {
		struct rule *rule =
			about->has_cfi ?
				cfi_rule_in_code(&code, RETURN_OFFSET) :
				rule_from_frame_pointer();

		if (function == ROOT)
			*rule = (struct rule){ .is_root = true };
		rule->may_be_call = !about->has_no_call;
		process->rules[function] = rule;
	}
	free((void *)code.unwind.data);
}

/* The new process is in its root function. */
static struct fake_process *start(void)
{
	struct fake_process *process = g_new0(struct fake_process, 1);

	process->regs[UNWIND_PC] = address_in(ROOT);
	process->regs[UNWIND_SP] = STACK_TOP;
	process->copy_end = STACK_TOP;
	sites_init(&process->sites, NULL);
	process->generated = generated_create();
	process->space = (struct walk_space){
		.find = find,
		.is_code = is_code,
		.read_code = read_code,
		.context = process,
		.generated = process->generated,
		.frame_pointer = rule_from_frame_pointer(),
		.sites = &process->sites,
	};
	for (enum function each = ROOT; each < NR_FUNCTIONS; each++)
		load(process, each);
	return process;
}

static void destroy(struct fake_process **process)
{
	for (enum function each = ROOT; each < NR_FUNCTIONS; each++)
		g_free((*process)->rules[each]);
	g_free((void *)(*process)->space.frame_pointer);
	generated_destroy((*process)->generated);
	sites_exit(&(*process)->sites);
	g_free(*process);
}

#define auto_process __attribute__((cleanup(destroy))) struct fake_process

static u64 *word_at(struct fake_process *process, u64 addr)
{
	return &process->stack[STACK_WORDS - (STACK_TOP - addr) / sizeof(u64)];
}

static void push(struct fake_process *process, u64 word)
{
	process->regs[UNWIND_SP] -= sizeof(word);
	*word_at(process, process->regs[UNWIND_SP]) = word;
}

/* The locals hold stale return addresses, which would mislead a search of the stack. */
static void call(struct fake_process *process, enum function function)
{
	u64 *regs = process->regs;

	push(process, regs[UNWIND_PC]);
	regs[UNWIND_PC] = address_in(function);
	if (functions[function].has_frame_pointer) {
		push(process, regs[UNWIND_BP]);
		regs[UNWIND_BP] = regs[UNWIND_SP];
	} else if (functions[function].has_cfi) {
		push(process, regs[UNWIND_BP]);
		regs[UNWIND_BP] = NOT_A_POINTER;
	}
	for (u32 i = 0; i < functions[function].nr_locals; i++)
		push(process, address_in(JIT_LEAF));
}

/* Free the result with g_free(). */
static struct jitprof_sample_record *unwind(struct fake_process *process)
{
	u64 sp = process->regs[UNWIND_SP], size = process->copy_end - sp;
	u32 nr_frames = process->nr_kernel_frames;
	g_autofree struct jitprof_sample_record *sample =
		g_malloc0(sizeof(*sample) + nr_frames * sizeof(u64) +
			  sizeof(struct jitprof_stack) + size);
	struct jitprof_stack *copy = (void *)(sample->ips + nr_frames);
	struct jitprof_sample_record *unwound = g_malloc(SAMPLE_SIZE_MAX);

	sample->flags = JITPROF_SAMPLE_STACK;
	sample->nr_user = nr_frames;
	memcpy(sample->ips, process->kernel_frames, nr_frames * sizeof(u64));
	copy->size = size;
	memcpy(copy->regs, process->regs, sizeof(copy->regs));
	memcpy(copy->data, word_at(process, sp), size);
	walk_sample(&process->space, sample, unwound);
	return unwound;
}

/* @names lists the functions from the leaf on. */
static void expect(struct fake_process *process, const char *names, u32 flags)
{
	g_autofree struct jitprof_sample_record *sample = unwind(process);
	g_autoptr(GString) found = g_string_new(NULL);

	for (u32 i = 0; i < sample->nr_user; i++) {
		enum function function = function_at(sample->ips[i]);
		bool is_exact = function < NR_FUNCTIONS &&
				sample->ips[i] == address_in(function);

		g_string_append_printf(found, "%s%s", i ? " " : "",
				       is_exact ? functions[function].name :
						  "?");
	}
	ck_assert_str_eq(found->str, names);
	ck_assert_uint_eq(sample->flags, JOURNAL_SAMPLE_UNWOUND | flags);
}

UNIT_TEST(frame_pointers_lead_to_the_root)
{
	auto_process *process = start();

	call(process, FRAMED);
	call(process, FRAMED);
	call(process, FRAMED);
	expect(process, "framed framed framed root", JOURNAL_SAMPLE_WHOLE);
}

UNIT_TEST(call_frame_information_restores_the_frame_pointer)
{
	auto_process *process = start();

	call(process, FRAMED);
	call(process, CFI);
	call(process, CFI);
	expect(process, "cfi cfi framed root", JOURNAL_SAMPLE_WHOLE);
}

UNIT_TEST(generated_code_is_unwound_by_its_unwind_data)
{
	auto_process *process = start();

	call(process, FRAMED);
	call(process, JIT_CFI);
	call(process, CFI);
	call(process, JIT_CFI);
	expect(process, "jit-cfi cfi jit-cfi framed root",
	       JOURNAL_SAMPLE_WHOLE);
}

UNIT_TEST(generated_code_without_unwind_data_is_unwound_by_its_instructions)
{
	auto_process *process = start();

	call(process, JIT_FRAMED);
	call(process, JIT_FRAMELESS);
	call(process, JIT_FRAMED);
	expect(process, "jit-framed jit-frameless jit-framed root",
	       JOURNAL_SAMPLE_WHOLE);
}

UNIT_TEST(a_leaf_without_a_frame_does_not_hide_its_caller)
{
	auto_process *process = start();

	call(process, FRAMED);
	call(process, JIT_FRAMED);
	call(process, JIT_LEAF);
	expect(process, "jit-leaf jit-framed framed root",
	       JOURNAL_SAMPLE_WHOLE);
}

UNIT_TEST(a_copy_that_runs_out_is_flagged)
{
	auto_process *process = start();

	call(process, CFI);
	call(process, CFI);
	expect(process, "cfi cfi root", JOURNAL_SAMPLE_WHOLE);
	/* The last return address now lacks a byte. */
	process->copy_end--;
	expect(process, "cfi cfi", JOURNAL_SAMPLE_RAN_OUT);
}

UNIT_TEST(the_kernels_frames_go_on_where_the_copy_runs_out)
{
	static const enum function chain[] = { FRAMED, JIT_FRAMED, FRAMED,
					       ROOT };
	auto_process *process = start();

	call(process, FRAMED);
	call(process, JIT_FRAMED);
	process->copy_end = process->regs[UNWIND_SP];
	call(process, FRAMED);
	expect(process, "framed jit-framed", JOURNAL_SAMPLE_RAN_OUT);

	for (u32 i = 0; i < ARRAY_SIZE(chain); i++)
		process->kernel_frames[i] = address_in(chain[i]);
	process->nr_kernel_frames = ARRAY_SIZE(chain);
	expect(process, "framed jit-framed framed root",
	       JOURNAL_SAMPLE_RAN_OUT);
}

UNIT_TEST(a_return_address_that_follows_no_call_is_no_frame)
{
	const u64 addresses[] = { address_in(CFI_NO_CALL),
				  address_in(JIT_NO_CALL), NOT_A_POINTER };

	for (u32 i = 0; i < ARRAY_SIZE(addresses); i++) {
		auto_process *process = start();

		call(process, CFI);
		process->regs[UNWIND_PC] = addresses[i];
		call(process, JIT_FRAMED);
		call(process, FRAMED);
		expect(process, "framed jit-framed", 0);
	}
}

UNIT_TEST(a_made_up_return_address_counts_only_if_the_walk_goes_on)
{
	auto_process *process = start();
	g_autofree struct jitprof_sample_record *whole = NULL;
	u64 its_frame;

	call(process, CONTINUATION);
	its_frame = process->regs[UNWIND_BP];
	call(process, FRAMED);
	whole = unwind(process);
	ck_assert_uint_eq(whole->nr_user, 3);
	ck_assert_uint_eq(function_at(whole->ips[1]), CONTINUATION);

	*word_at(process, its_frame + 8) = NOT_A_POINTER;
	expect(process, "framed", 0);
}

UNIT_TEST(a_files_data_is_no_frame_even_if_the_walk_would_go_on)
{
	auto_process *process = start();

	process->rules[CONTINUATION]->is_in_data = true;
	call(process, CONTINUATION);
	call(process, FRAMED);
	expect(process, "framed", 0);
}

UNIT_TEST(a_loop_in_the_chain_ends_the_walk)
{
	auto_process *process = start();

	call(process, JIT_FRAMED);
	call(process, FRAMED);
	/* The saved frame pointer points to itself. */
	*word_at(process, process->regs[UNWIND_BP]) = process->regs[UNWIND_BP];
	expect(process, "framed jit-framed", 0);
}

UNIT_TEST(a_signal_frame_that_leads_to_itself_ends_the_walk)
{
	g_autofree struct jitprof_sample_record *sample = NULL;
	auto_process *process = start();
	u64 *regs = process->regs;

	regs[UNWIND_PC] = address_in(SIGNAL_RETURN);
	regs[UNWIND_SP] -= UNWIND_SIGNAL_REGS + sizeof(process->regs);
	for (u32 nth = 0; nth < JITPROF_STACK_REGS; nth++)
		*word_at(process,
			 regs[UNWIND_SP] + UNWIND_SIGNAL_REGS + 8ULL * nth) =
			regs[unwind_signal_register(nth)];
	call(process, FRAMED);
	sample = unwind(process);
	ck_assert_uint_eq(sample->nr_user, 2);
	ck_assert_uint_eq(function_at(sample->ips[1]), SIGNAL_RETURN);
	ck_assert_uint_eq(sample->flags, JOURNAL_SAMPLE_UNWOUND);
}

static void expect_full(struct fake_process *process, enum function last,
			u32 flags)
{
	g_autofree struct jitprof_sample_record *sample = unwind(process);

	ck_assert_uint_eq(sample->nr_user, JITPROF_FRAMES_MAX);
	ck_assert_uint_eq(sample->ips[sample->nr_user - 1], address_in(last));
	ck_assert_uint_eq(sample->flags, JOURNAL_SAMPLE_UNWOUND | flags);
}

UNIT_TEST(a_stack_is_truncated_only_past_the_frame_limit)
{
	auto_process *process = start();

	for (u32 depth = 1; depth < JITPROF_FRAMES_MAX; depth++)
		call(process, FRAMED);
	expect_full(process, ROOT, JOURNAL_SAMPLE_WHOLE);
	call(process, FRAMED);
	expect_full(process, FRAMED, JITPROF_SAMPLE_TRUNCATED);
}

#endif
