/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_HEAP_LAYOUT_H
#define JITPROF_RUNTIME_V8_HEAP_LAYOUT_H

#include "base/types.h"

/*
 * Where the fields of V8's objects are. Node exports most of that as v8dbg_* symbols. The symbols
 * have gaps, which a row for each known version of V8 fills.
 */

/* What the symbols do not say about one version of V8. */
struct v8_version {
	s32 major;
	s32 minor;
	u32 code_data; /* a Code's deoptimization data, or its bytecode if it is Sparkplug's */
	u32 code_positions; /* its table of source positions, or of bytecode offsets */
	u32 bytecode_positions;
	u32 regexp_kind;
	/* The type of a module's scope, if such a scope has one more slot before its variables; or 0 */
	u32 module_scope_type;
	bool scope_has_positions_first; /* and its flags are a plain integer */
	bool positions_have_two_flags;
	bool safepoints_have_slot_count;
	bool maglev_counts_untagged_slots;
	bool has_known_translations; /* see translations.h */
};

/* Numbers that the symbols give. A type is a Map's instance type. */
enum v8_constant {
	V8_TAGGED_SIZE,
	V8_KIND_BASELINE,
	V8_FRAME_WASM,
	V8_MAP_TYPE,
	V8_FUNCTION_SHARED,
	V8_SHARED_NAME,
	V8_SHARED_SCRIPT,
	V8_SHARED_FLAGS,
	V8_SCRIPT_SOURCE,
	V8_SCRIPT_NAME,
	V8_SCRIPT_LINE_ENDS,
	V8_SCOPE_VARIABLES,
	V8_BYTECODE_DATA,
	V8_STREAM_START,
	V8_CODE_START,
	V8_CODE_FLAGS,
	V8_CODE_SIZE,
	V8_DEOPT_LITERALS,
	V8_DEOPT_ID,
	V8_DEOPT_SHARED,
	V8_DEOPT_INLININGS,

	V8_TYPE_BYTECODE,
	V8_TYPE_BYTES,
	V8_TYPE_CODE,
	V8_TYPE_DEBUG_INFO,
	V8_TYPE_FEEDBACK_VECTOR,
	V8_TYPE_FIXED_ARRAY,
	V8_TYPE_INTERPRETER_DATA,
	V8_TYPE_MAP,
	V8_TYPE_REGEXP,
	V8_TYPE_SCOPE,
	V8_TYPE_SCRIPT,
	V8_TYPE_SHARED,
	V8_TYPE_STREAM,
	V8_TYPE_WEAK_ARRAY,

	/* Older versions lack these types, which are then V8_NO_TYPE. */
	V8_TYPE_PROTECTED_ARRAY,
	V8_TYPE_REGEXP_DATA,
	V8_TYPE_SHARED_WRAPPER,
	V8_TYPE_TRUSTED_ARRAY,
	V8_TYPE_TRUSTED_BYTES,
	V8_TYPE_TRUSTED_WEAK_ARRAY,
	NR_V8_CONSTANTS,
};

#define V8_NO_TYPE 0x10000

struct v8_layout {
	const struct v8_version *version;
	u32 of[NR_V8_CONSTANTS];
};

/* Sets *@ret to the integer variable @name, and returns whether there is one. */
typedef bool v8_symbol_fn(void *context, const char *name, s32 *ret);

/* Whether v8_layout_read() may ask for the symbol @name. */
bool v8_layout_wants(const char *name);
/* Returns NULL, or the reason why this V8 cannot be read, to be freed with g_free(). */
char *v8_layout_read(struct v8_layout *layout, v8_symbol_fn *find,
		     void *context);

#define V8_VERSION_SYMBOL(part) "_ZN2v88internal7Version6" part "_E"

#endif /* JITPROF_RUNTIME_V8_HEAP_LAYOUT_H */
