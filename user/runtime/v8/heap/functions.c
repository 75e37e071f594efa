// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "runtime/v8/heap/functions.h"

#define SCRIPTS_BYTES_MAX (32UL << 20)

/* These fields are at a fixed distance from fields that have symbols. */
#define SHARED_ID_AFTER_FLAGS 4
#define SCRIPT_LINE_AFTER_NAME 8
#define SCRIPT_COLUMN_AFTER_NAME 16
#define SCRIPT_ID_AFTER_LINE_ENDS 8
#define SCRIPT_URL_AFTER_LINE_ENDS 56
#define SCRIPT_MAP_URL_AFTER_LINE_ENDS 64
#define DEBUG_INFO_SCRIPT 24

/* The slots of a ScopeInfo. Each part after the variables is there only if a flag says so. */
#define SCOPE_FLAGS 0
#define SCOPE_NR_VARIABLES 2
#define SCOPE_START 3 /* if the positions come first */
#define SCOPE_NAMES_INLINE_MAX 74

#define SCOPE_TYPE(flags) ((flags)&15)
#define SCOPE_HAS_CLASS_VARIABLE (1U << 10)
#define SCOPE_HAS_NAME (3U << 12)
#define SCOPE_HAS_INFERRED_NAME (1U << 14)

static void destroy_script(void *data)
{
	struct v8_script *script = data;

	g_free(script->name);
	g_array_unref(script->line_ends);
	g_free(script);
}

void v8_scripts_init(struct v8_scripts *scripts)
{
	*scripts = (struct v8_scripts){ g_hash_table_new_full(NULL, NULL, NULL,
							      destroy_script) };
}

void v8_scripts_exit(struct v8_scripts *scripts)
{
	g_hash_table_unref(scripts->by_id);
}

void v8_scripts_trim(struct v8_scripts *scripts)
{
	if (scripts->bytes <= SCRIPTS_BYTES_MAX)
		return;
	g_hash_table_remove_all(scripts->by_id);
	scripts->bytes = 0;
}

/* Returns the script's id, which is positive; or 0. */
static u32 find_script(struct v8_heap *heap, u64 shared, u64 *ret)
{
	const u32 *of = heap->layout->of;
	u64 script = v8_field(heap, shared, of[V8_SHARED_SCRIPT]), id;
	u32 type = v8_type(heap, script);

	if (type == of[V8_TYPE_DEBUG_INFO]) {
		script = v8_field(heap, script, DEBUG_INFO_SCRIPT);
		type = v8_type(heap, script);
	}
	if (type != of[V8_TYPE_SCRIPT])
		return 0;
	id = v8_field(heap, script,
		      of[V8_SCRIPT_LINE_ENDS] + SCRIPT_ID_AFTER_LINE_ENDS);
	*ret = script;
	return v8_is_smi(id) ? MAX(v8_smi(id), 0) : 0;
}

u64 v8_function_id(struct v8_heap *heap, u64 shared)
{
	u32 script_id, number;
	u64 script;

	if (!v8_is(heap, shared, V8_TYPE_SHARED))
		return 0;
	script_id = find_script(heap, shared, &script);
	if (!script_id ||
	    !v8_read(heap,
		     shared - 1 + heap->layout->of[V8_SHARED_FLAGS] +
			     SHARED_ID_AFTER_FLAGS,
		     &number, sizeof(number)))
		return 0;
	return (u64)script_id << 32 | number;
}

/*
 * A URL's query often holds a time, so that the module is loaded afresh. A data URL holds the
 * whole script.
 */
char *v8_shorten_url(char *script)
{
	if (g_str_has_prefix(script, "data:"))
		script[strcspn(script, ",")] = '\0';
	else if (g_str_has_prefix(script, "file://"))
		script[strcspn(script, "?")] = '\0';
	return script;
}

/* The field of a script that names it, and what the field held. */
struct script_name {
	u32 offset;
	u64 string;
};

/* Returns the name's text, or NULL. Evaluated code has only its sourceURL. */
static char *read_name(struct v8_heap *heap, u64 script,
		       struct script_name *name)
{
	const u32 *of = heap->layout->of;
	char *text;

	name->offset = of[V8_SCRIPT_NAME];
	name->string = v8_field(heap, script, name->offset);
	text = v8_text(heap, name->string);
	if (!text || *text)
		return text;

	g_free(text);
	name->offset = of[V8_SCRIPT_LINE_ENDS] + SCRIPT_URL_AFTER_LINE_ENDS;
	name->string = v8_field(heap, script, name->offset);
	return v8_text(heap, name->string);
}

static struct v8_script *read_script(struct v8_heap *heap, u64 object)
{
	const u32 *of = heap->layout->of;
	struct script_name name;
	g_autofree char *text = read_name(heap, object, &name);
	u64 source = v8_field(heap, object, of[V8_SCRIPT_SOURCE]);
	u64 line = v8_field(heap, object,
			    of[V8_SCRIPT_NAME] + SCRIPT_LINE_AFTER_NAME);
	u64 column = v8_field(heap, object,
			      of[V8_SCRIPT_NAME] + SCRIPT_COLUMN_AFTER_NAME);
	u64 map_url = v8_field(heap, object,
			       of[V8_SCRIPT_LINE_ENDS] +
				       SCRIPT_MAP_URL_AFTER_LINE_ENDS);
	bool names_map = v8_type(heap, map_url) < V8_FIRST_NONSTRING_TYPE;
	struct v8_text_sum sum;
	g_autoptr(GArray) ends = text ? v8_line_ends(heap, source, &sum) : NULL;
	struct v8_script *script;

	/* If a young string has moved, another may have been read in its place. */
	if (!ends || !v8_is_smi(line) || !v8_is_smi(column) ||
	    v8_field(heap, object, name.offset) != name.string ||
	    v8_field(heap, object,
		     of[V8_SCRIPT_LINE_ENDS] +
			     SCRIPT_MAP_URL_AFTER_LINE_ENDS) != map_url ||
	    v8_field(heap, object, of[V8_SCRIPT_SOURCE]) != source)
		return NULL;

	script = g_new(struct v8_script, 1);
	*script = (struct v8_script){ g_steal_pointer(&text),
				      g_steal_pointer(&ends),
				      v8_smi(line),
				      v8_smi(column),
				      sum,
				      names_map };
	return script;
}

static struct v8_script *script_of(struct v8_heap *heap,
				   struct v8_scripts *scripts, u64 shared)
{
	u64 object, again;
	u32 id = find_script(heap, shared, &object);
	struct v8_script *script =
		g_hash_table_lookup(scripts->by_id, GUINT_TO_POINTER(id));

	if (script || !id || scripts->bytes > 2 * SCRIPTS_BYTES_MAX)
		return script;
	script = read_script(heap, object);
	if (script &&
	    (find_script(heap, shared, &again) != id || again != object))
		g_clear_pointer(&script, destroy_script);
	if (!script)
		return NULL;

	scripts->bytes += sizeof(*script) + strlen(script->name) +
			  script->line_ends->len * sizeof(u32);
	g_hash_table_insert(scripts->by_id, GUINT_TO_POINTER(id), script);
	return script;
}

static size_t lines_before(const struct v8_script *script, s32 position)
{
	const GArray *ends = script->line_ends;

	return COUNT_UP_TO(ends->len, i, (s64)g_array_index(ends, u32, i),
			   (s64)position - 1);
}

u32 v8_line_at(const struct v8_script *script, s32 position)
{
	if (!script || position < 0)
		return 0;
	return MAX((s64)lines_before(script, position) + 1 +
			   script->line_offset,
		   0);
}

u32 v8_column_at(const struct v8_script *script, s32 position)
{
	size_t before;

	if (!script || position < 0)
		return 0;
	before = lines_before(script, position);
	if (before)
		return position -
		       g_array_index(script->line_ends, u32, before - 1);
	return MAX((s64)position + 1 + script->column_offset, 0);
}

static u64 slot(struct v8_heap *heap, u64 scope, u64 index)
{
	return v8_field(heap, scope, 8 + 8 * index);
}

/* Returns the function's name, or NULL. Sets *@start to its position. */
static char *read_scope(struct v8_heap *heap, u64 scope, s32 *start)
{
	const struct v8_version *version = heap->layout->version;
	bool is_new = version->scope_has_positions_first;
	u64 word = slot(heap, scope, SCOPE_FLAGS), name = 0, inferred = 0;
	u64 count = slot(heap, scope, SCOPE_NR_VARIABLES);
	u64 at = heap->layout->of[V8_SCOPE_VARIABLES];
	u32 flags = is_new ? (u32)word : (u32)v8_smi(word);
	u32 variables = v8_smi(count);
	g_autofree char *text = NULL;

	if (word == V8_UNREAD || !v8_is_smi(count))
		return NULL;
	at += version->module_scope_type &&
	      SCOPE_TYPE(flags) == version->module_scope_type;
	/* The variables' names, or one table of them, and then the variables' properties */
	at += variables <= SCOPE_NAMES_INLINE_MAX ? variables : 1;
	at += variables;
	at += !!(flags & SCOPE_HAS_CLASS_VARIABLE);
	if (flags & SCOPE_HAS_NAME) {
		name = slot(heap, scope, at);
		at += 2;
	}
	if (flags & SCOPE_HAS_INFERRED_NAME)
		inferred = slot(heap, scope, at++);

	word = slot(heap, scope, is_new ? SCOPE_START : at);
	if (!v8_is_smi(word) || v8_smi(word) < 0)
		return NULL;
	*start = v8_smi(word);

	text = v8_text(heap, name);
	return text && !*text ? v8_text(heap, inferred) :
				g_steal_pointer(&text);
}

bool v8_function_read(struct v8_heap *heap, struct v8_scripts *scripts,
		      u64 shared, struct v8_function *ret)
{
	u64 scope = v8_field(heap, shared, heap->layout->of[V8_SHARED_NAME]);
	g_autofree char *name = NULL;
	s32 start;

	*ret = (struct v8_function){ 0 };
	if (!v8_is(heap, shared, V8_TYPE_SHARED))
		return false;
	/* A WebAssembly function that is inlined into JavaScript has only a name. */
	if (v8_type(heap, scope) < V8_FIRST_NONSTRING_TYPE) {
		ret->text = v8_text(heap, scope);
		return ret->text;
	}

	name = v8_is(heap, scope, V8_TYPE_SCOPE) ?
		       read_scope(heap, scope, &start) :
		       NULL;
	ret->script = name ? script_of(heap, scripts, shared) : NULL;
	if (!ret->script)
		return false;
	ret->text = g_strdup_printf("%s %s:%u:%u", name, ret->script->name,
				    v8_line_at(ret->script, start),
				    v8_column_at(ret->script, start));
	return true;
}
