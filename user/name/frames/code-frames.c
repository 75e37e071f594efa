// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "name/frames/code-frames.h"
#include "name/source-maps/originals.h"
#include "runtime/runtime.h"

/* Has name_frame() return NULL for a function whose name is new to the profile. */
#define NAMING_ONLY_NAMESAKES (1U << 31)

const char *module_of_path(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* The flags and the tier that the runtime gave override what the code's name implies. */
static void apply_traits(const struct jit_code *jit, struct jit_name *name)
{
	if (jit->code.flags & JITPROF_CODE_BASELINE)
		name->type = FRAME_BASELINE;
	if (jit->code.flags & JITPROF_CODE_INTERPRETER)
		name->type = FRAME_INTERPRETED;
	/*
	 * An agent's log has the methods of a stack, but does not say whether they were compiled.
	 */
	if (jit->origin == ORIGIN_BYTECODE && !jit->code.flags)
		name->type = FRAME_UNKNOWN;
	name->tier = jit->code.tier ?: name->tier ?: "";
}

static void put_line(struct profile *profile, struct frame *frame,
		     struct source_line line)
{
	frame->line = 0;
	if (!line.file || !line.line)
		return;
	if (!*line.file ||
	    profile_text(profile, line.file) == frame->function->file)
		frame->line = line.line;
	else
		frame->inlined_from = line;
}

/* The caller sets @frame's line and bytecode index, and its type if it is inlined. @column may be 0. */
static const struct frame *name_frame(struct profile *profile,
				      struct jit_code *jit, char *text,
				      const char *file, struct frame frame,
				      u32 column, u32 naming)
{
	struct jit_name name = jit_name_parse(text, file);
	g_autofree char *with_tier = NULL, *marked_file = NULL,
			*numbered = NULL;
	struct jitprof_line place = { 0, frame.line, column, name.file };
	bool is_original = original_function(jit, &name);

	if (frame.type != FRAME_INLINED) {
		jit->is_in_script = name.is_in_script;
		jit->is_original = is_original;
		jit->is_root = name.is_root;
		jit->hides_caller = name.hides_caller;
	}
	apply_traits(jit, &name);
	name.file = name.file ?: file;
	if (!is_original && pattern_matches(jit->transpiled_files, name.file)) {
		marked_file = g_strconcat(name.file, " (transpiled)", NULL);
		name.file = marked_file;
	}
	if (name.starts_at_first_line && jit->code.nr_lines)
		name.line = jit->code.lines->line;
	if (!name.module)
		name.module = *name.file ? module_of_path(name.file) : "jit";
	if (jit->shows_overload && frame.type != FRAME_INLINED) {
		numbered =
			g_strdup_printf("%s#%u", name.function, jit->overload);
		name.function = numbered;
	}
	if (naming & NAMING_SPLIT_TIERS && *name.tier)
		with_tier =
			g_strdup_printf("%s [%s]", name.function, name.tier);
	if (naming & NAMING_ONLY_NAMESAKES &&
	    !profile_has_string(profile, with_tier ?: name.function))
		return NULL;

	frame.function = profile_function(
		profile, (struct function){ with_tier ?: name.function,
					    name.module, name.file, name.line,
					    name.is_local, name.is_member,
					    name.role, .layer = name.layer,
					    .column = name.column });
	frame.type = frame.type == FRAME_INLINED ? frame.type : name.type;
	if (jit->scripts && name.is_in_script && !marked_file)
		put_line(profile, &frame,
			 original_line(jit, &place, is_original));
	frame.tier = name.tier;
	frame.signature = name.signature;
	frame.stage = name.stage;
	return profile_frame(profile, frame);
}

static const struct frame *name_class(struct profile *profile,
				      const char *signature, bool is_signature)
{
	g_autofree char *name =
		is_signature ?
			runtime_with_agent()->agent.name_type(signature) :
			g_strdup(signature);

	return profile_frame(
		profile,
		(struct frame){
			profile_function(profile,
					 (struct function){ name, "", "" }),
			.type = FRAME_STATE, .signature = signature });
}

const struct frame *code_frame(struct profile *profile, struct jit_code *jit,
			       u32 naming)
{
	g_autofree char *text = NULL;

	if (jit->frame)
		return jit->frame;
	text = g_strndup(jit->code.name, jit->code.name_size);
	if (jit->origin == ORIGIN_CLASS)
		jit->frame = name_class(profile, text, jit->is_signature);
	else
		jit->frame = name_frame(profile, jit, text, jit->file,
					(struct frame){ 0 }, 0, naming);
	return jit->frame;
}

void code_add_if_namesake(struct profile *profile, struct jit_code *jit,
			  u32 naming)
{
	code_frame(profile, jit, naming | NAMING_ONLY_NAMESAKES);
}

/* Names frame @number of the code's tree, and those of its callers that have no name yet. */
static struct inlined name_inlined(struct profile *profile,
				   struct jit_code *jit, u32 number,
				   bool is_approximate, u32 naming)
{
	const struct jitprof_tree *tree = jit->code.tree;
	struct inlined *named;

	jit->inlined =
		jit->inlined ?:
			       g_new0(struct inlined, 2 * (tree->nr_frames + 1));
	named = jit->inlined + is_approximate * (tree->nr_frames + 1);
	for (u32 i = number; i && !named[i].frame;
	     i = tree->frames[i - 1].caller) {
		const struct jitprof_frame *node = &tree->frames[i - 1];
		const struct jitprof_function *function =
			&tree->functions[node->function];
		g_autofree char *text =
			node->caller ?
				g_strdup(function->name) :
				g_strndup(jit->code.name, jit->code.name_size);
		struct frame frame = { .line = node->line,
				       .type = node->caller ? FRAME_INLINED :
							      FRAME_COMPILED,
				       .bytecode_index = node->bytecode_index,
				       .is_approximate = is_approximate };

		named[i] = (struct inlined){
			name_frame(profile, jit, text, function->file, frame,
				   jit->code.columns ?
					   jit->code.columns[i - 1] :
					   0,
				   naming),
			node->caller ? &named[node->caller] : NULL,
		};
	}
	return named[number];
}

static void set_line(struct profile *profile, struct frame *frame,
		     const struct jit_code *jit,
		     const struct jitprof_line *line)
{
	put_line(profile, frame,
		 jit->is_in_script ?
			 original_line(jit, line, jit->is_original) :
			 (struct source_line){ line->file, line->line });
}

const struct frame *code_frame_on_line(struct profile *profile,
				       struct jit_code *jit,
				       const struct jitprof_line *line,
				       u32 naming)
{
	struct frame frame = *code_frame(profile, jit, naming);

	set_line(profile, &frame, jit, line);
	return profile_frame(profile, frame);
}

const struct frame *code_frame_of_method(struct profile *profile,
					 const char *name, const char *file,
					 struct frame frame)
{
	g_autofree char *text = g_strdup(name);

	return name_frame(profile, &(struct jit_code){ 0 }, text, file, frame,
			  0, 0);
}

/* A caller's address is the last byte of its call. */
static bool is_at_call(const struct jitprof_tree *tree, size_t next_range,
		       u64 offset)
{
	return next_range < tree->nr_ranges &&
	       tree->ranges[next_range].offset == offset + 1;
}

struct inlined code_frame_at(struct profile *profile, struct jit_code *jit,
			     u64 offset, u32 naming)
{
	const struct jitprof_tree *tree = jit->code.tree;
	size_t n = tree ? COUNT_UP_TO(tree->nr_ranges, i,
				      tree->ranges[i].offset, offset) :
			  0;
	struct frame frame = *code_frame(profile, jit, naming);

	if (n && tree->ranges[n - 1].frame)
		return name_inlined(profile, jit, tree->ranges[n - 1].frame,
				    jit->code.flags &
						    JITPROF_CODE_APPROXIMATE &&
					    !is_at_call(tree, n, offset),
				    naming);
	frame.is_approximate = jit->code.flags & JITPROF_CODE_APPROXIMATE;
	n = COUNT_UP_TO(jit->code.nr_lines, i, jit->code.lines[i].offset,
			offset);
	if (n)
		set_line(profile, &frame, jit, &jit->code.lines[n - 1]);
	if (jit->origin == ORIGIN_BYTECODE)
		frame.bytecode_index = offset;
	return (struct inlined){ profile_frame(profile, frame) };
}
