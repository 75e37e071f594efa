// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "runtime/v8/heap/layout.h"

#define PREFIX "v8dbg_"
/* No offset, index or type is larger. */
#define CONSTANT_MAX 4096

static const struct v8_version versions[] = {
	/* Node 20 */
	{
		11,
		3,
		.code_data = 16,
		.code_positions = 24,
		.bytecode_positions = 32,
		.regexp_kind = 3,
		.maglev_counts_untagged_slots = true,
	},
	/* Node 22 */
	{
		12,
		4,
		.code_data = 8,
		.code_positions = 16,
		.bytecode_positions = 24,
		.regexp_kind = 3,
		.module_scope_type = 3,
		.maglev_counts_untagged_slots = true,
	},
	/* Node 24 */
	{
		13,
		6,
		.code_data = 8,
		.code_positions = 16,
		.bytecode_positions = 24,
		.regexp_kind = 3,
		.module_scope_type = 5,
		.scope_has_positions_first = true,
		.safepoints_have_slot_count = true,
		.has_known_translations = true,
	},
	/* Node 26 */
	{
		14,
		6,
		.code_data = 8,
		.code_positions = 16,
		.bytecode_positions = 24,
		.regexp_kind = 4,
		.module_scope_type = 5,
		.scope_has_positions_first = true,
		.positions_have_two_flags = true,
		.safepoints_have_slot_count = true,
		.has_known_translations = true,
	},
};

/* A symbol's name has the C++ type of its field, which changes between versions. */
static const struct {
	const char *names[3];
	u32 in_node_20; /* which lacks the symbol */
} constants[NR_V8_CONSTANTS] = {
	[V8_TAGGED_SIZE] = { { "TaggedSize" } },
	[V8_KIND_BASELINE] = { { "CodeKindBaseline" } },
	[V8_FRAME_WASM] = { { "frametype_WasmFrame" } },
	[V8_MAP_TYPE] = { { "class_Map__instance_type__uint16_t" } },
	[V8_FUNCTION_SHARED] = { { "class_JSFunction__shared__SharedFunctionInfo" } },
	[V8_SHARED_NAME] = { {
		"class_SharedFunctionInfo__name_or_scope_info__Tagged_NameOrScopeInfoT_",
		"class_SharedFunctionInfo__name_or_scope_info__Tagged_Object_",
		"class_SharedFunctionInfo__name_or_scope_info__Object",
	} },
	[V8_SHARED_SCRIPT] = { {
		"class_SharedFunctionInfo__script__Tagged_HeapObject_",
		"class_SharedFunctionInfo__script_or_debug_info__HeapObject",
	} },
	[V8_SHARED_FLAGS] = { { "class_SharedFunctionInfo__flags__int" } },
	[V8_SCRIPT_SOURCE] = { { "class_Script__source__Object" } },
	[V8_SCRIPT_NAME] = { { "class_Script__name__Object" } },
	[V8_SCRIPT_LINE_ENDS] = { { "class_Script__line_ends__Object" } },
	[V8_SCOPE_VARIABLES] = { { "scopeinfo_idx_first_vars" } },
	[V8_BYTECODE_DATA] = { { "class_BytecodeArray__data__uintptr_t" } },
	[V8_STREAM_START] = { { "class_InstructionStream__instruction_start__uintptr_t" } },
	[V8_CODE_START] = { { "class_Code__instruction_start__Address" }, 40 },
	[V8_CODE_FLAGS] = { { "class_Code__flags__uint32_t" }, 48 },
	[V8_CODE_SIZE] = { { "class_Code__instruction_size__int" }, 56 },
	[V8_DEOPT_LITERALS] = { { "DeoptimizationDataLiteralArrayIndex" } },
	[V8_DEOPT_ID] = { { "DeoptimizationDataOptimizationIdIndex" } },
	[V8_DEOPT_SHARED] = { {
		"DeoptimizationDataWrappedSharedFunctionInfoIndex",
		"DeoptimizationDataSharedFunctionInfoIndex",
	} },
	[V8_DEOPT_INLININGS] = { { "DeoptimizationDataInliningPositionsIndex" } },

	[V8_TYPE_BYTECODE] = { { "type_BytecodeArray__BYTECODE_ARRAY_TYPE" } },
	[V8_TYPE_BYTES] = { { "type_ByteArray__BYTE_ARRAY_TYPE" } },
	[V8_TYPE_CODE] = { { "type_Code__CODE_TYPE" } },
	[V8_TYPE_DEBUG_INFO] = { { "type_DebugInfo__DEBUG_INFO_TYPE" } },
	[V8_TYPE_FEEDBACK_VECTOR] = { { "type_FeedbackVector__FEEDBACK_VECTOR_TYPE" } },
	[V8_TYPE_FIXED_ARRAY] = { { "type_FixedArray__FIXED_ARRAY_TYPE" } },
	[V8_TYPE_INTERPRETER_DATA] = { { "type_InterpreterData__INTERPRETER_DATA_TYPE" } },
	[V8_TYPE_MAP] = { { "type_Map__MAP_TYPE" } },
	[V8_TYPE_REGEXP] = { { "type_JSRegExp__JS_REG_EXP_TYPE" } },
	[V8_TYPE_SCOPE] = { { "type_ScopeInfo__SCOPE_INFO_TYPE" } },
	[V8_TYPE_SCRIPT] = { { "type_Script__SCRIPT_TYPE" } },
	[V8_TYPE_SHARED] = { { "type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE" } },
	[V8_TYPE_STREAM] = { { "type_InstructionStream__INSTRUCTION_STREAM_TYPE" } },
	[V8_TYPE_WEAK_ARRAY] = { { "type_WeakFixedArray__WEAK_FIXED_ARRAY_TYPE" } },

	[V8_TYPE_PROTECTED_ARRAY] = { { "type_ProtectedFixedArray__PROTECTED_FIXED_ARRAY_TYPE" } },
	[V8_TYPE_REGEXP_DATA] = { { "type_IrRegExpData__IR_REG_EXP_DATA_TYPE" } },
	[V8_TYPE_SHARED_WRAPPER] = { { "type_SharedFunctionInfoWrapper__SHARED_FUNCTION_INFO_WRAPPER_TYPE" } },
	[V8_TYPE_TRUSTED_ARRAY] = { { "type_TrustedFixedArray__TRUSTED_FIXED_ARRAY_TYPE" } },
	[V8_TYPE_TRUSTED_BYTES] = { { "type_TrustedByteArray__TRUSTED_BYTE_ARRAY_TYPE" } },
	[V8_TYPE_TRUSTED_WEAK_ARRAY] = { { "type_TrustedWeakFixedArray__TRUSTED_WEAK_FIXED_ARRAY_TYPE" } },
};

bool v8_layout_wants(const char *name)
{
	return g_str_has_prefix(name, PREFIX) ||
	       !strcmp(name, V8_VERSION_SYMBOL("major")) ||
	       !strcmp(name, V8_VERSION_SYMBOL("minor"));
}

static bool read_constant(struct v8_layout *layout, enum v8_constant which,
			  v8_symbol_fn *find, void *context)
{
	const char *const *names = constants[which].names;
	s32 value;

	for (size_t i = 0; i < ARRAY_SIZE(constants->names) && names[i]; i++) {
		g_autofree char *name = g_strconcat(PREFIX, names[i], NULL);

		if (find(context, name, &value)) {
			layout->of[which] = value;
			return value >= 0 && value <= CONSTANT_MAX;
		}
	}
	if (which >= V8_TYPE_PROTECTED_ARRAY)
		layout->of[which] = V8_NO_TYPE;
	else if (layout->version == versions)
		layout->of[which] = constants[which].in_node_20;
	return layout->of[which];
}

char *v8_layout_read(struct v8_layout *layout, v8_symbol_fn *find,
		     void *context)
{
	s32 major, minor;

	*layout = (struct v8_layout){ 0 };
	if (!find(context, V8_VERSION_SYMBOL("major"), &major) ||
	    !find(context, V8_VERSION_SYMBOL("minor"), &minor))
		return g_strdup(
			"its file lacks the symbols that give V8's version");
	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		if (versions[i].major == major && versions[i].minor == minor)
			layout->version = &versions[i];
	}
	if (!layout->version)
		return g_strdup_printf(
			"it has V8 %d.%d, and jitprof knows only those of Node 20, 22, 24 and 26",
			major, minor);

	for (int i = 0; i < NR_V8_CONSTANTS; i++) {
		if (!read_constant(layout, i, find, context))
			return g_strconcat(
				"its file lacks V8's layout symbols, such as " PREFIX,
				constants[i].names[0], NULL);
	}
	if (layout->of[V8_TAGGED_SIZE] != sizeof(u64))
		return g_strdup("it was built with pointer compression");
	return NULL;
}
