// SPDX-License-Identifier: GPL-2.0-only
/*
 * Machine code is the body of an InstructionStream, whose header points to a Code. The Code points
 * back to the first instruction. So the code at an address is found by searching backwards for the
 * nearest header that its Code confirms.
 */

#include <linux/jitprof.h>

#include "runtime/v8/heap/code.h"
#include "runtime/v8/heap/functions.h"
#include "runtime/v8/heap/strings.h"

#define SEARCH_STEP 4096
#define SEARCH_MAX (4 << 20)
#define INSTRUCTIONS_ALIGNMENT 32
#define KIND_MASK 15

/* Fields that have no symbol, and are in the same place in all known versions */
#define STREAM_CODE 8
#define CODE_WRAPPER 24
#define SHARED_DATA 8
#define WRAPPER_SHARED 8
#define INTERPRETER_DATA_BYTECODE 8
#define FEEDBACK_VECTOR_SHARED 24
#define BYTECODE_LENGTH 8
#define REGEXP_DATA 24
#define REGEXP_DATA_PATTERN 16
#define REGEXP_ARRAY_PATTERN 24
#define REGEXP_DATA_WORDS 9

#define NR_FUNCTION_CLUES 4

/* A closure's type is not checked, because a closure that has moved leaves its fields behind. */
static u64 follow_clue(struct v8_heap *heap, const struct v8_clues *clues,
		       u32 nth)
{
	u64 closure = clues->closures[nth / 2];
	u64 vector = clues->feedback_vectors[nth / 2];

	if (nth % 2 == 0)
		return v8_field(heap, closure,
				heap->layout->of[V8_FUNCTION_SHARED]);
	return v8_is(heap, vector, V8_TYPE_FEEDBACK_VECTOR) ?
		       v8_field(heap, vector, FEEDBACK_VECTOR_SHARED) :
		       V8_UNREAD;
}

bool v8_clues_lead_to(struct v8_heap *heap, const struct v8_clues *clues,
		      u64 function)
{
	for (u32 i = 0; i < NR_FUNCTION_CLUES; i++) {
		if (v8_function_id(heap, follow_clue(heap, clues, i)) ==
		    function)
			return true;
	}
	return false;
}

/* @data is a BytecodeArray, or Sparkplug's Code or an InterpreterData that holds one. */
static u64 bytecode_in(struct v8_heap *heap, u64 data)
{
	if (v8_is(heap, data, V8_TYPE_CODE))
		data = v8_field(heap, data, heap->layout->version->code_data);
	if (v8_is(heap, data, V8_TYPE_INTERPRETER_DATA))
		data = v8_field(heap, data, INTERPRETER_DATA_BYTECODE);
	return data;
}

static bool find_function(struct v8_heap *heap, const struct v8_clues *clues,
			  struct v8_code *code)
{
	if (!v8_is(heap, code->bytecode, V8_TYPE_BYTECODE))
		return false;
	for (u32 i = 0; i <= NR_FUNCTION_CLUES && !code->id.function; i++) {
		code->shared = i < NR_FUNCTION_CLUES ?
				       follow_clue(heap, clues, i) :
				       clues->shared;
		if (bytecode_in(heap, v8_field(heap, code->shared,
					       SHARED_DATA)) == code->bytecode)
			code->id.function = v8_function_id(heap, code->shared);
	}
	return code->id.function;
}

bool v8_find_bytecode(struct v8_heap *heap, u64 bytecode,
		      const struct v8_clues *clues, struct v8_code *ret)
{
	u64 length = v8_field(heap, bytecode, BYTECODE_LENGTH);

	if (!v8_is_smi(length) || v8_smi(length) <= 0 ||
	    (u32)v8_smi(length) >= JITPROF_CODE_MAX)
		return false;
	*ret = (struct v8_code){
		{ bytecode, v8_smi(length), .tier = V8_IGNITION },
		.object = bytecode,
		.bytecode = bytecode,
	};
	return find_function(heap, clues, ret);
}

static bool identify_optimized(struct v8_heap *heap, struct v8_code *code)
{
	const u32 *of = heap->layout->of;
	g_autoptr(GArray) data = NULL;

	code->deopt_data =
		v8_field(heap, code->object, heap->layout->version->code_data);
	data = v8_words(heap, code->deopt_data,
			MAX(of[V8_DEOPT_SHARED], of[V8_DEOPT_ID]) + 1);
	if (!data || data->len <= MAX(of[V8_DEOPT_SHARED], of[V8_DEOPT_ID]))
		return false;

	code->shared = g_array_index(data, u64, of[V8_DEOPT_SHARED]);
	if (v8_is(heap, code->shared, V8_TYPE_SHARED_WRAPPER))
		code->shared = v8_field(heap, code->shared, WRAPPER_SHARED);
	code->id.serial = g_array_index(data, u64, of[V8_DEOPT_ID]);
	code->id.function = v8_function_id(heap, code->shared);
	return code->id.function;
}

static bool identify_regexp(struct v8_heap *heap, struct v8_code *code)
{
	g_autofree u8 *data = g_malloc(code->id.size);
	g_autoptr(GBytes) bytes = g_bytes_new_static(data, code->id.size);

	if (!v8_read(heap, code->id.start, data, code->id.size))
		return false;
	code->id.serial = g_bytes_hash(bytes);
	return true;
}

static enum v8_tier tier_of(const struct v8_layout *layout, u32 kind)
{
	u32 above_baseline = kind - layout->of[V8_KIND_BASELINE];

	if (above_baseline <= V8_TURBOFAN - V8_SPARKPLUG)
		return V8_SPARKPLUG + above_baseline;
	return kind == layout->version->regexp_kind ? V8_REGEXP : V8_OTHER_CODE;
}

static bool identify(struct v8_heap *heap, u64 addr,
		     const struct v8_clues *clues, struct v8_code *code)
{
	const u32 *of = heap->layout->of;
	u64 flags = v8_field(heap, code->object, of[V8_CODE_FLAGS]);

	code->id.size = (u32)v8_field(heap, code->object, of[V8_CODE_SIZE]);
	code->id.tier = tier_of(heap->layout, flags & KIND_MASK);
	if (flags == V8_UNREAD || code->id.size > JITPROF_CODE_MAX ||
	    addr - code->id.start >= code->id.size)
		return false;

	switch (code->id.tier) {
	case V8_SPARKPLUG:
		code->bytecode = bytecode_in(heap, code->object);
		return find_function(heap, clues, code);
	case V8_REGEXP:
		return identify_regexp(heap, code);
	case V8_OTHER_CODE:
		return true;
	}
	return identify_optimized(heap, code);
}

/* Whether @words, which were read at @addr, are the header of an InstructionStream. */
static bool is_header(struct v8_heap *heap, u64 addr, const u64 *words,
		      struct v8_code *ret)
{
	const u32 *of = heap->layout->of;
	u64 start = addr + of[V8_STREAM_START], code = words[STREAM_CODE / 8];

	if (start % INSTRUCTIONS_ALIGNMENT || !v8_is_pointer(words[0]) ||
	    !v8_is_pointer(code) ||
	    v8_type_of_map(heap, words[0]) != of[V8_TYPE_STREAM] ||
	    v8_field(heap, code, of[V8_CODE_START]) != start ||
	    !v8_is(heap, code, V8_TYPE_CODE))
		return false;
	*ret = (struct v8_code){ { start }, code };
	return true;
}

enum v8_search v8_find_code(struct v8_heap *heap, u64 addr,
			    const struct v8_clues *clues, struct v8_code *ret)
{
	u64 words[SEARCH_STEP / 8], end = addr & ~15ULL;

	while (end && addr - end < SEARCH_MAX) {
		u64 from = (end - 1) & ~(u64)(SEARCH_STEP - 1);

		if (!v8_read(heap, from, words, end - from))
			return end == (addr & ~15ULL) ? V8_NOT_FOUND :
							V8_FOREIGN;
		for (; end > from; end -= 16) {
			if (is_header(heap, end - 16,
				      words + (end - 16 - from) / 8, ret))
				return identify(heap, addr, clues, ret) ?
					       V8_FOUND :
					       V8_NOT_FOUND;
		}
	}
	return V8_FOREIGN;
}

/*
 * The code gets its JSRegExp as an argument, whose data is an array. Later versions pass a
 * RegExpData. Either kind of data points to the Code, or to its wrapper.
 */
static char *pattern_in(struct v8_heap *heap, u64 data, u64 code)
{
	u64 words[REGEXP_DATA_WORDS], pattern = REGEXP_DATA_PATTERN;
	u64 wrapper = v8_field(heap, code, CODE_WRAPPER);

	if (v8_is(heap, data, V8_TYPE_REGEXP))
		data = v8_field(heap, data, REGEXP_DATA);
	if (v8_is(heap, data, V8_TYPE_FIXED_ARRAY))
		pattern = REGEXP_ARRAY_PATTERN;
	else if (!v8_is(heap, data, V8_TYPE_REGEXP_DATA))
		return NULL;
	if (!v8_read(heap, data - 1, words, sizeof(words)))
		return NULL;

	for (u32 i = 0; i < REGEXP_DATA_WORDS; i++) {
		if (words[i] == code ||
		    (words[i] == wrapper && v8_is_pointer(wrapper)))
			return v8_text(heap, words[pattern / 8]);
	}
	return NULL;
}

char *v8_regexp_pattern(struct v8_heap *heap, const struct v8_code *code,
			const struct v8_clues *clues)
{
	char *pattern = NULL;

	for (u32 i = 0; i < ARRAY_SIZE(clues->arguments) && !pattern; i++)
		pattern = pattern_in(heap, clues->arguments[i], code->object);
	return pattern;
}
