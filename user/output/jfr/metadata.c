// SPDX-License-Identifier: GPL-2.0-only
/*
 * async-profiler's reader hard-codes the JDK's types, so their fields must stay exactly as they are
 * here, in this order.
 */

#include "format/jfr/encode.h"
#include "output/jfr/metadata.h"

#define EVENT "jdk.jfr.Event"
#define ANNOTATION "java.lang.annotation.Annotation"

struct member {
	const char *name;
	enum jfr_type type;
	enum {
		INLINE,
		POOLED,
		ARRAY
	} form;
	const char *label;
	enum jfr_type unit_type; /* an annotation, or 0 */
	const char *unit;
};

struct type {
	const char *name;
	const char *super;
	bool simple; /* readers show its only field instead of the type */
	const char *label;
	const char *category;
	struct member fields[10];
};

#define START_TIME                                                          \
	{                                                                   \
		"startTime", JFR_LONG, INLINE, "Start Time", JFR_TIMESTAMP, \
			"TICKS"                                             \
	}

#define NANOSECONDS(name, label)                                           \
	{                                                                  \
		name, JFR_LONG, INLINE, label, JFR_TIMESPAN, "NANOSECONDS" \
	}

/* clang-format off */
static const struct type types[JFR_TYPES] = {
	[JFR_BOOLEAN] = { "boolean" },
	[JFR_INT] = { "int" },
	[JFR_LONG] = { "long" },
	/* No field has these two types, but Grafana's parser refuses a file without them. */
	[JFR_SHORT] = { "short" },
	[JFR_FLOAT] = { "float" },
	[JFR_STRING] = { "java.lang.String" },
	[JFR_THREAD] = { "java.lang.Thread", .fields = {
		{ "osName", JFR_STRING },
		{ "osThreadId", JFR_LONG },
		{ "javaName", JFR_STRING },
		{ "javaThreadId", JFR_LONG },
	} },
	[JFR_CLASS] = { "java.lang.Class", .fields = {
		{ "classLoader", JFR_CLASS_LOADER, POOLED },
		{ "name", JFR_SYMBOL, POOLED },
		{ "package", JFR_PACKAGE, POOLED },
		{ "modifiers", JFR_INT },
	} },
	[JFR_CLASS_LOADER] = { "jdk.types.ClassLoader", .fields = {
		{ "type", JFR_CLASS, POOLED },
		{ "name", JFR_SYMBOL, POOLED },
	} },
	[JFR_PACKAGE] = { "jdk.types.Package", .fields = {
		{ "name", JFR_SYMBOL, POOLED },
	} },
	[JFR_SYMBOL] = { "jdk.types.Symbol", .simple = true, .fields = {
		{ "string", JFR_STRING },
	} },
	[JFR_METHOD] = { "jdk.types.Method", .fields = {
		{ "type", JFR_CLASS, POOLED },
		{ "name", JFR_SYMBOL, POOLED },
		{ "descriptor", JFR_SYMBOL, POOLED },
		{ "modifiers", JFR_INT },
		{ "hidden", JFR_BOOLEAN },
	} },
	[JFR_FRAME_TYPE] = { "jdk.types.FrameType", .simple = true, .fields = {
		{ "description", JFR_STRING },
	} },
	[JFR_THREAD_STATE] = { "jdk.types.ThreadState", .simple = true, .fields = {
		{ "name", JFR_STRING },
	} },
	[JFR_STACK_FRAME] = { "jdk.types.StackFrame", .fields = {
		{ "method", JFR_METHOD, POOLED },
		{ "lineNumber", JFR_INT },
		{ "bytecodeIndex", JFR_INT },
		{ "type", JFR_FRAME_TYPE, POOLED },
	} },
	[JFR_STACK_TRACE] = { "jdk.types.StackTrace", .fields = {
		{ "truncated", JFR_BOOLEAN },
		{ "frames", JFR_STACK_FRAME, ARRAY },
	} },
	[JFR_LABEL] = { "jdk.jfr.Label", ANNOTATION, .fields = {
		{ "value", JFR_STRING },
	} },
	[JFR_TIMESTAMP] = { "jdk.jfr.Timestamp", ANNOTATION, .fields = {
		{ "value", JFR_STRING },
	} },
	[JFR_TIMESPAN] = { "jdk.jfr.Timespan", ANNOTATION, .fields = {
		{ "value", JFR_STRING },
	} },
	[JFR_CATEGORY] = { "jdk.jfr.Category", ANNOTATION, .fields = {
		{ "value", JFR_STRING, ARRAY },
	} },
	[JFR_DATA_AMOUNT] = { "jdk.jfr.DataAmount", ANNOTATION, .fields = {
		{ "value", JFR_STRING },
	} },
	[JFR_MEMORY_ADDRESS] = { "jdk.jfr.MemoryAddress", ANNOTATION },
	[JFR_UNSIGNED] = { "jdk.jfr.Unsigned", ANNOTATION },
	[JFR_EXECUTION_SAMPLE] = { "jdk.ExecutionSample", EVENT,
				   .label = "Method Profiling Sample",
				   .category = "Profiling", .fields = {
		START_TIME,
		{ "sampledThread", JFR_THREAD, POOLED, "Thread" },
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "state", JFR_THREAD_STATE, POOLED, "Thread State" },
	} },
	[JFR_WALL_SAMPLE] = { "profiler.WallClockSample", EVENT,
			      .label = "Wall Clock Sample",
			      .category = "Profiling", .fields = {
		START_TIME,
		{ "sampledThread", JFR_THREAD, POOLED, "Thread" },
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "state", JFR_THREAD_STATE, POOLED, "Thread State" },
		{ "samples", JFR_INT, INLINE, "Sampling Periods" },
		NANOSECONDS("timeSpan", "Time Span"),
	} },
	[JFR_ALLOCATION_SAMPLE] = { "jdk.ObjectAllocationSample", EVENT,
				    .label = "Object Allocation Sample",
				    .category = "Java Application", .fields = {
		START_TIME,
		{ "eventThread", JFR_THREAD, POOLED, "Event Thread" },
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "objectClass", JFR_CLASS, POOLED, "Object Class" },
		{ "weight", JFR_LONG, INLINE, "Sample Weight", JFR_DATA_AMOUNT, "BYTES" },
	} },
	[JFR_MONITOR_ENTER] = { "jdk.JavaMonitorEnter", EVENT, .label = "Java Monitor Blocked",
				.category = "Java Application", .fields = {
		START_TIME,
		{ "duration", JFR_LONG, INLINE, "Duration", JFR_TIMESPAN, "TICKS" },
		{ "eventThread", JFR_THREAD, POOLED, "Event Thread" },
		{ "stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace" },
		{ "monitorClass", JFR_CLASS, POOLED, "Monitor Class" },
		{ "previousOwner", JFR_THREAD, POOLED, "Previous Monitor Owner" },
		{ "address", JFR_LONG, INLINE, "Monitor Address", JFR_MEMORY_ADDRESS },
	} },
	[JFR_CODE_LOAD] = { "jitprof.CodeLoad", EVENT, .label = "Code Load",
			    .category = "Profiling", .fields = {
		START_TIME,
		{ "eventThread", JFR_THREAD, POOLED, "Event Thread" },
		{ "method", JFR_METHOD, POOLED, "Method" },
		{ "tier", JFR_STRING, INLINE, "Tier" },
		{ "type", JFR_FRAME_TYPE, POOLED, "Frame Type" },
		{ "address", JFR_LONG, INLINE, "Address", JFR_MEMORY_ADDRESS },
		{ "size", JFR_LONG, INLINE, "Size", JFR_DATA_AMOUNT, "BYTES" },
		{ "moved", JFR_BOOLEAN, INLINE, "Moved from Another Address" },
	} },
	[JFR_CLOCK] = { "jitprof.Clock", EVENT, .label = "Clock Quality",
			.category = "Profiling", .fields = {
		START_TIME,
		{ "ordered", JFR_BOOLEAN, INLINE, "Samples Ordered by the Module" },
		NANOSECONDS("skew", "Skew Between CPUs"),
		NANOSECONDS("skewError", "Error of the Skew"),
		{ "clamps", JFR_LONG, INLINE, "Timestamps Raised" },
		NANOSECONDS("largestClamp", "Largest Raise"),
	} },
	[JFR_APPROXIMATION] = { "jitprof.Approximation", EVENT,
				.label = "Approximate Lines and Inlined Frames",
				.category = "Profiling", .fields = {
		START_TIME,
		{ "samples", JFR_LONG, INLINE, "Samples Affected" },
		{ "reason", JFR_STRING, INLINE, "Reason" },
	} },
	[JFR_SETTING] = { "jdk.ActiveSetting", EVENT, .label = "Recording Setting",
			  .category = "Flight Recorder", .fields = {
		START_TIME,
		{ "id", JFR_LONG, INLINE, "Event Id" },
		{ "name", JFR_STRING, INLINE, "Setting Name" },
		{ "value", JFR_STRING, INLINE, "Setting Value" },
	} },
};
/* clang-format on */

/* A tree of elements, whose words are indexes into a table before it. */
struct tree {
	GString *elements;
	GPtrArray *words;
	GHashTable *indexes;
};

struct attribute {
	const char *key;
	/* NULL omits the attribute, as its mere presence means true */
	const char *value;
};

static void put_word(struct tree *tree, const char *word)
{
	void *index;

	if (!g_hash_table_lookup_extended(tree->indexes, word, NULL, &index)) {
		char *copy = g_strdup(word);

		index = GUINT_TO_POINTER(tree->words->len);
		g_ptr_array_add(tree->words, copy);
		g_hash_table_insert(tree->indexes, copy, index);
	}
	jfr_put(tree->elements, GPOINTER_TO_UINT(index));
}

/* The caller must write the element's @children next. */
static void put_element(struct tree *tree, const char *name,
			const struct attribute *attributes, size_t count,
			size_t children)
{
	size_t present = 0;

	for (size_t i = 0; i < count; i++)
		present += !!attributes[i].value;

	put_word(tree, name);
	jfr_put(tree->elements, present);
	for (size_t i = 0; i < count; i++) {
		if (attributes[i].value) {
			put_word(tree, attributes[i].key);
			put_word(tree, attributes[i].value);
		}
	}
	jfr_put(tree->elements, children);
}

static void put_annotation(struct tree *tree, enum jfr_type type,
			   const char *value)
{
	g_autofree char *id = g_strdup_printf("%d", type);
	struct attribute attributes[] = {
		{ "class", id },
		{ types[type].fields->form == ARRAY ? "value-0" : "value",
		  value },
	};

	put_element(tree, "annotation", attributes, ARRAY_SIZE(attributes), 0);
}

static void put_field(struct tree *tree, const struct member *field)
{
	g_autofree char *id = g_strdup_printf("%d", field->type);
	struct attribute attributes[] = {
		{ "name", field->name },
		{ "class", id },
		{ "constantPool", field->form == POOLED ? "true" : NULL },
		{ "dimension", field->form == ARRAY ? "1" : NULL },
	};

	put_element(tree, "field", attributes, ARRAY_SIZE(attributes),
		    !!field->label + !!field->unit_type);
	if (field->label)
		put_annotation(tree, JFR_LABEL, field->label);
	if (field->unit_type)
		put_annotation(tree, field->unit_type, field->unit);
}

/* The caller must write @more further fields next. */
static void put_type(struct tree *tree, u32 number, const struct type *type,
		     size_t more)
{
	g_autofree char *id = g_strdup_printf("%u", number);
	struct attribute attributes[] = {
		{ "id", id },
		{ "name", type->name },
		{ "superType", type->super },
		{ "simpleType", type->simple ? "true" : NULL },
	};
	size_t fields = 0;

	while (fields < ARRAY_SIZE(type->fields) && type->fields[fields].name)
		fields++;

	put_element(tree, "class", attributes, ARRAY_SIZE(attributes),
		    !!type->label + !!type->category + fields + more);
	if (type->label)
		put_annotation(tree, JFR_LABEL, type->label);
	if (type->category)
		put_annotation(tree, JFR_CATEGORY, type->category);
	for (size_t i = 0; i < fields; i++)
		put_field(tree, &type->fields[i]);
}

/* Readers give these names a fixed meaning and position. A tracepoint may well have a "duration". */
static char *field_name(const struct field *field)
{
	static const char *const taken[] = { "startTime",    "duration",
					     "eventThread",  "stackTrace",
					     "sampleWeight", NULL };

	return g_strconcat(field->name,
			   g_strv_contains(taken, field->name) ? "_" : "",
			   NULL);
}

static void put_traced_field(struct tree *tree, const struct field *field)
{
	g_autofree char *name = field_name(field);
	struct member member = { name, JFR_LONG, INLINE, field->name };

	if (field->kind == FIELD_TEXT || field->kind == FIELD_BYTES)
		member.type = JFR_STRING;
	else if (field->kind == FIELD_ADDRESS)
		member.unit_type = JFR_MEMORY_ADDRESS;
	else if (field->kind == FIELD_UNSIGNED)
		member.unit_type = JFR_UNSIGNED;
	put_field(tree, &member);
}

/* "syscalls:sys_enter_read" becomes "linux.syscalls.sys_enter_read". */
static char *type_name(const struct event *event)
{
	g_autoptr(GRegex) part =
		g_regex_new("(^|\\.)(?=[^a-zA-Z_]|$)", G_REGEX_RAW, 0, NULL);
	g_autofree char *name = g_strdelimit(g_strdup(event->name), ":", '.');
	g_autofree char *java = NULL;

	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
	java = g_regex_replace(part, name, -1, 0, "\\1_", 0, NULL);
	return g_strconcat("linux.", java, NULL);
}

static void put_event_type(struct tree *tree, const struct event *event)
{
	g_autofree char *name = type_name(event);
	const struct type type = { name, EVENT, .label = event->name,
				   .category = "Linux",
				   .fields = {
					   START_TIME,
					   { "eventThread", JFR_THREAD, POOLED,
					     "Event Thread" },
					   { "stackTrace", JFR_STACK_TRACE,
					     POOLED, "Stack Trace" },
					   { "sampleWeight", JFR_LONG, INLINE,
					     "Occurrences or Nanoseconds" },
				   } };

	put_type(tree, JFR_TYPES + event->id, &type, event->fields->len);
	for (guint i = 0; i < event->fields->len; i++)
		put_traced_field(tree, &g_array_index(event->fields,
						      struct field, i));
}

/*
 * Returns the JFR type for @event's samples. Readers add up all samples of a standard type, so only
 * the first suitable event gets that type.
 */
u32 jfr_type_of(const struct profile *profile, const struct event *event)
{
	if (event->is_allocation)
		return JFR_ALLOCATION_SAMPLE;
	if (event->is_contention)
		return JFR_MONITOR_ENTER;
	for (guint i = 0; i < profile->events->len; i++) {
		const struct event *first = profile->events->pdata[i];

		if (event->has_waits ? first->has_waits :
				       first->is_cpu && !first->has_waits) {
			if (first == event)
				return event->has_waits ? JFR_WALL_SAMPLE :
							  JFR_EXECUTION_SAMPLE;
			break;
		}
	}
	return JFR_TYPES + event->id;
}

static void put_types(struct tree *tree, const struct profile *profile)
{
	g_autoptr(GPtrArray) own = g_ptr_array_new();

	for (guint i = 0; i < profile->events->len; i++) {
		if (jfr_type_of(profile, profile->events->pdata[i]) >=
		    JFR_TYPES)
			g_ptr_array_add(own, profile->events->pdata[i]);
	}
	put_element(tree, "metadata", NULL, 0,
		    JFR_TYPES - JFR_BOOLEAN + own->len);
	for (int type = JFR_BOOLEAN; type < JFR_TYPES; type++)
		put_type(tree, type, &types[type], 0);
	for (guint i = 0; i < own->len; i++)
		put_event_type(tree, own->pdata[i]);
}

void jfr_put_metadata(GString *out, const struct profile *profile)
{
	static const struct attribute region[] = { { "locale", "en_US" },
						   { "gmtOffset", "0" } };
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) elements = g_string_new(NULL);
	g_autoptr(GHashTable) indexes =
		g_hash_table_new(g_str_hash, g_str_equal);
	struct tree tree = { elements, words, indexes };
	size_t event;

	put_element(&tree, "root", NULL, 0, 2);
	put_types(&tree, profile);
	put_element(&tree, "region", region, ARRAY_SIZE(region), 0);

	event = jfr_begin_event(out, JFR_METADATA);
	jfr_put(out, 0); /* start */
	jfr_put(out, 0); /* duration */
	/* This is the metadata's id. The JDK skips metadata that has the previous chunk's id. */
	jfr_put(out, profile->wall_time);
	jfr_put(out, words->len);
	for (guint i = 0; i < words->len; i++)
		jfr_put_string(out, words->pdata[i]);
	g_string_append_len(out, elements->str, (gssize)elements->len);
	jfr_end_event(out, event);
}
