// SPDX-License-Identifier: GPL-2.0-only

#include "input/jfr/stacks.h"
#include "runtime/runtime.h"

/* A constant is known by where it lies in its chunk. */
struct key {
	const void *constant;
	uintptr_t details[2];
};

struct jfr_stacks {
	struct builder *builder;
	enum jfr_writer writer;
	GHashTable *known; /* whatever has been worked out for each struct key */
	GHashTable *by_bytes; /* of struct raw_frame, by its type and its bytes */
	GArray *frames; /* of struct raw_frame, for the trace that is being named */
};

struct raw_frame {
	struct jfr_value method;
	u32 line;
	u32 bytecode_index;
	enum frame_type type;
	enum frame_type
		host; /* the type of the frame that it is inlined into, or its own */
};

/* These tell apart the keys of different kinds, which a malformed chunk could make collide. */
enum {
	OF_TYPE,
	OF_CLASS,
	OF_STACK,
	OF_PARK,
	OF_FRAME
};

static const struct {
	const char *description;
	const char *tier;
} frame_types[FRAME_TYPES] = {
	[FRAME_INTERPRETED] = { "Interpreted", "interpreted" },
	[FRAME_COMPILED] = { "JIT compiled", "compiled" },
	[FRAME_INLINED] = { "Inlined" },
	[FRAME_NATIVE] = { "Native" },
	[FRAME_CPP] = { "C++" },
	[FRAME_KERNEL] = { "Kernel" },
	[FRAME_BASELINE] = { "C1 compiled", "baseline" },
};

static guint hash_of_key(const void *key)
{
	return hash_bytes(key, sizeof(struct key));
}

static gboolean same_key(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct key));
}

struct jfr_stacks *jfr_stacks_create(struct builder *builder,
				     enum jfr_writer writer)
{
	struct jfr_stacks stacks = {
		builder, writer,
		g_hash_table_new_full(hash_of_key, same_key, g_free, NULL),
		g_hash_table_new_full(hash_of_key, same_key, g_free, g_free),
		g_array_new(FALSE, FALSE, sizeof(struct raw_frame))
	};

	return g_memdup2(&stacks, sizeof(stacks));
}

void jfr_stacks_destroy(struct jfr_stacks *stacks)
{
	g_array_unref(stacks->frames);
	g_hash_table_unref(stacks->by_bytes);
	g_hash_table_unref(stacks->known);
	g_free(stacks);
}

static const void *remember(struct jfr_stacks *stacks, struct key key,
			    const void *value)
{
	g_hash_table_insert(stacks->known, g_memdup2(&key, sizeof(key)),
			    (void *)value);
	return value;
}

static enum frame_type type_of(struct jfr_stacks *stacks, struct jfr_value type)
{
	struct key key = { type.bytes.pos, { OF_TYPE } };
	typeof(&*frame_types) row = g_hash_table_lookup(stacks->known, &key);
	g_autofree char *description = row ? NULL : jfr_text(type);

	if (!row) {
		row = frame_types;
		while (row < frame_types + FRAME_UNKNOWN &&
		       g_strcmp0(row->description, description))
			row++;
		remember(stacks, key, row);
	}
	return (enum frame_type)(row - frame_types);
}

/* Outside Java, jitprof writes a library or a script as the class, and no parameters. */
static bool is_class(const char *holder, const char *descriptor)
{
	return strcmp(descriptor, "()V") != 0 ||
	       (!strpbrk(holder, ".:<") &&
		(strpbrk(holder, "/$") || g_ascii_isupper(*holder)));
}

/* To the JDK, a native frame is that of a Java method with the modifier "native". */
static enum layer layer_of(const struct jfr_stacks *stacks,
			   enum frame_type host, const char *holder,
			   const char *descriptor)
{
	if (host == FRAME_KERNEL)
		return LAYER_KERNEL;
	if (host == FRAME_CPP || !*holder ||
	    (host == FRAME_NATIVE && stacks->writer != JFR_BY_RECORDER))
		return LAYER_NATIVE;
	if (stacks->writer == JFR_BY_US && !is_class(holder, descriptor))
		return LAYER_GENERATED;
	return LAYER_LANGUAGE;
}

static const struct frame *name_method(struct builder *builder,
				       const char *holder, const char *name,
				       const char *descriptor,
				       struct frame frame)
{
	g_autofree char *class = jfr_signature_of(holder);
	g_autofree char *text = g_strconcat(class, name, descriptor, NULL);
	struct jit_name parts = jit_name_parse(text, "");

	/* A method of an array, or one with a descriptor that is not valid */
	if (parts.layer == LAYER_GENERATED) {
		g_free(text);
		text = runtime_with_agent()->agent.name_type(class);
		parts = (struct jit_name){ name, text, .is_member = true,
					   .layer = LAYER_LANGUAGE };
	}
	builder->has_all_frames = true;
	return builder_jit_frame(builder, parts, "", frame);
}

static const struct frame *name_frame(struct jfr_stacks *stacks,
				      const struct raw_frame *raw)
{
	g_autofree char *holder =
		jfr_text_in(jfr_field(raw->method, "type"), "name");
	g_autofree char *name = jfr_text_in(raw->method, "name");
	g_autofree char *descriptor = jfr_text_in(raw->method, "descriptor");
	struct function function = { name, holder,
				     .layer = layer_of(stacks, raw->host,
						       holder, descriptor) };
	struct frame frame = { .line = raw->line,
			       .type = raw->type,
			       .bytecode_index = raw->bytecode_index };
	bool is_script = function.layer == LAYER_GENERATED &&
			 strpbrk(holder, ".:");

	if (!*name || !strcmp(name, NAME_UNKNOWN)) {
		function.name = NAME_UNKNOWN;
		function.layer = raw->host == FRAME_KERNEL ? LAYER_KERNEL :
							     LAYER_NONE;
	} else if (function.layer == LAYER_LANGUAGE || is_script) {
		frame.tier = frame_types[raw->host].tier;
		if (!is_script)
			return name_method(stacks->builder, holder, name,
					   descriptor, frame);
		function.is_local = true;
		function.layer = LAYER_LANGUAGE;
	}
	/* jitprof writes "[vdso]" as "<vdso>", which no reader takes for an array. */
	if (*holder == '<')
		g_strdelimit(g_strdelimit(holder, "<", '['), ">", ']');
	return builder_frame(stacks->builder, function, frame);
}

static const struct frame *frame_of(struct jfr_stacks *stacks,
				    const struct raw_frame *raw)
{
	struct key key = { raw->method.bytes.pos,
			   { OF_FRAME + raw->type * FRAME_TYPES + raw->host,
			     (uintptr_t)raw->line << 32 |
				     raw->bytecode_index } };

	return g_hash_table_lookup(stacks->known, &key) ?:
		       remember(stacks, key, name_frame(stacks, raw));
}

static struct raw_frame read_frame(struct jfr_stacks *stacks,
				   struct jfr_value frame)
{
	s32 line = (s32)jfr_number_in(frame, "lineNumber");
	s32 index = (s32)jfr_number_in(frame, "bytecodeIndex");

	return (struct raw_frame){ jfr_field(frame, "method"), MAX(line, 0),
				   MAX(index, 0),
				   type_of(stacks, jfr_field(frame, "type")) };
}

/* Most frames have the bytes of an earlier one, and are not read again. @size is 0 if it is not known. */
static struct raw_frame recall_frame(struct jfr_stacks *stacks,
				     struct jfr_value frame, size_t size)
{
	struct key key = { frame.type };
	struct raw_frame *known, raw;

	if (!size || size > sizeof(key.details))
		return read_frame(stacks, frame);
	memcpy(key.details, frame.bytes.pos, size);
	known = g_hash_table_lookup(stacks->by_bytes, &key);
	if (known)
		return *known;
	raw = read_frame(stacks, frame);
	g_hash_table_insert(stacks->by_bytes, g_memdup2(&key, sizeof(key)),
			    g_memdup2(&raw, sizeof(raw)));
	return raw;
}

/* Reads one frame more than a stack may have, so that the builder refuses a deeper stack. */
static void read_frames(struct jfr_stacks *stacks, struct jfr_value trace)
{
	GArray *frames = g_array_set_size(stacks->frames, 0);
	enum frame_type host = FRAME_UNKNOWN;
	struct jfr_element each;
	bool has_more = jfr_first_element(trace, "frames", &each);

	while (has_more && frames->len <= BUILDER_DEPTH_MAX) {
		struct jfr_value frame = each.value;
		struct raw_frame raw;

		has_more = jfr_next_element(&each);
		raw = recall_frame(stacks, frame,
				   each.value.bytes.pos - frame.bytes.pos);
		g_array_append_val(frames, raw);
	}
	for (guint i = frames->len; i--;) {
		struct raw_frame *raw =
			&g_array_index(frames, struct raw_frame, i);

		host = raw->type == FRAME_INLINED ? host : raw->type;
		raw->host = host;
	}
}

const struct stack *jfr_stacks_get(struct jfr_stacks *stacks,
				   struct jfr_value trace,
				   const struct frame *leaf)
{
	struct key key = { trace.bytes.pos, { OF_STACK, (uintptr_t)leaf } };
	const struct stack *stack = g_hash_table_lookup(stacks->known, &key);
	struct builder *builder = stacks->builder;

	if (stack)
		return stack;
	read_frames(stacks, trace);
	if (leaf)
		builder_push(builder, leaf);
	for (guint i = 0; i < stacks->frames->len; i++)
		builder_push(builder,
			     frame_of(stacks,
				      &g_array_index(stacks->frames,
						     struct raw_frame, i)));
	return remember(stacks, key,
			builder_stack(builder,
				      jfr_number_in(trace, "truncated")));
}

const struct frame *jfr_stacks_class(struct jfr_stacks *stacks,
				     struct jfr_value class)
{
	struct key key = { class.bytes.pos, { OF_CLASS } };
	const struct frame *frame = g_hash_table_lookup(stacks->known, &key);
	g_autofree char *raw = NULL, *signature = NULL, *name = NULL;

	if (frame || !class.type)
		return frame;
	raw = jfr_text_in(class, "name");
	signature = jfr_signature_of(raw);
	if (*raw && strcmp(raw, "<unknown>") != 0)
		name = runtime_with_agent()->agent.name_type(signature);
	return remember(stacks, key,
			builder_frame(stacks->builder,
				      (struct function){ name ?: NAME_UNKNOWN },
				      (struct frame){ .type = FRAME_STATE,
						      .signature =
							      name ? signature :
								     NULL }));
}

/* Returns the method's name as the runtime has it. Free it with g_free(). */
static char *full_name(const struct frame *frame)
{
	g_autofree char *class =
		g_strdelimit(g_strdup(frame->function->module), ".", '/');

	/* With NAMING_SPLIT_TIERS, a space and the tier follow the name. */
	return g_strdup_printf("L%s;%.*s%s", class,
			       (int)strcspn(frame->function->name, " "),
			       frame->function->name, frame->signature);
}

bool jfr_stacks_waits_for_lock(struct jfr_stacks *stacks,
			       const struct stack *stack)
{
	static const bool answers[] = { false, true };
	struct key key = { stack, { OF_PARK } };
	const bool *answer = g_hash_table_lookup(stacks->known, &key);
	g_autoptr(GPtrArray) methods = NULL;

	if (answer)
		return *answer;
	if (stack->frames[0]->type != FRAME_STATE)
		return false;
	methods = g_ptr_array_new_with_free_func(g_free);
	for (u32 i = 1; i < stack->depth; i++)
		g_ptr_array_add(methods, full_name(stack->frames[i]));
	answer = &answers[runtime_with_agent()->samples.parks_for_lock(
		stack->frames[0]->signature,
		(const char *const *)methods->pdata, methods->len)];
	remember(stacks, key, answer);
	return *answer;
}
