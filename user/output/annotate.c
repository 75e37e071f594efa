// SPDX-License-Identifier: GPL-2.0-only
/* Source lines and machine code, with the samples of each instruction. */

#include "output/annotate.h"
#include "diagnosis/words.h"
#include "output/output.h"

/* A brief listing of more instructions than this keeps only so many around each that has samples. */
#define BRIEF_MAX 1000
#define CONTEXT 6
#define INDENT 26

char *annotate_heading(const struct listing *listing,
		       const struct profile *profile)
{
	const struct frame *frame = listing->frame;
	GString *text = g_string_new(frame->function->label);
	u64 all = profile_amount(profile, profile->event, false);

	if (listing->file)
		g_string_append_printf(text, ", in %s", listing->file);
	if (listing->pid)
		g_string_append_printf(text, ", %s%sin process %u", frame->tier,
				       *frame->tier ? " " : "", listing->pid);
	if (listing->load_time >= profile->start_time - profile->skipped)
		g_string_append_printf(text, ", loaded at %s",
				       TIME_IN(profile, listing->load_time));
	if (listing->size && frame->type != FRAME_INTERPRETED)
		g_string_append_printf(text, ", %s bytes",
				       COUNT(listing->size));
	g_string_append_printf(text, ": %s sample%s (%s), and %s more below it",
			       COUNT(listing->self), PLURAL(listing->self),
			       SHARE(listing->self, all),
			       COUNT(listing->below));
	return g_string_free(text, FALSE);
}

static bool same_place(struct inlined a, struct inlined b)
{
	while (a.frame && b.frame && a.frame->function == b.frame->function &&
	       frame_line(a.frame) == frame_line(b.frame)) {
		if (!a.caller || !b.caller)
			return a.caller == b.caller;
		a = *a.caller;
		b = *b.caller;
	}
	return !a.frame && !b.frame;
}

static void put_place(GString *text, struct inlined place,
		      struct sources *sources)
{
	const char *source = sources ? sources_line(sources, place.frame) :
				       NULL;

	g_string_append_printf(text, "%*s; %s", INDENT, "",
			       place.frame->is_approximate ? "~ " : "");
	for (;; place = *place.caller) {
		const struct function *function = place.frame->function;
		g_autofree char *where = words_of_frames_place(place.frame);

		g_string_append_printf(text, "%s  %s",
				       function->is_member ? function->label :
							     function->name,
				       frame_line(place.frame) ? where :
								 "(no line)");
		if (!place.caller)
			break;
		g_string_append_printf(text, "\n%*s;   inlined into ", INDENT,
				       "");
	}
	g_string_append_c(text, '\n');
	if (source && *source)
		g_string_append_printf(text, "%*s; | %s\n", INDENT, "",
				       source + strspn(source, " "));
}

static void put_instruction(GString *text, const struct listing *listing,
			    const struct listed_instruction *instruction)
{
	g_string_append_printf(
		text, "%6s %8s %8s  %llx:  %s",
		instruction->self ? SHARE(instruction->self, listing->self) :
				    "",
		instruction->self ? COUNT(instruction->self) : "",
		instruction->below ? COUNT(instruction->below) : "",
		instruction->addr, instruction->text);
	if (instruction->target)
		g_string_append_printf(text, "  <%s>", instruction->target);
	g_string_append_c(text, '\n');
}

static bool is_near_samples(const GArray *all, guint index)
{
	for (guint i = index - MIN(index, CONTEXT);
	     i < MIN(index + CONTEXT + 1, all->len); i++) {
		const struct listed_instruction *each =
			&g_array_index(all, struct listed_instruction, i);

		if (each->self || each->below)
			return true;
	}
	return false;
}

static void put_caveats(GString *text, const struct listing *listing,
			struct sources *sources)
{
	const char *why_no_source = NULL;
	bool is_approximate = false;

	for (guint i = 0; i < listing->instructions->len; i++) {
		const struct frame *frame =
			g_array_index(listing->instructions,
				      struct listed_instruction, i)
				.place.frame;

		is_approximate |= frame && frame->is_approximate;
		if (frame && sources &&
		    frame->function == listing->frame->function)
			why_no_source =
				why_no_source ?:
					sources_why_missing(sources, frame);
	}
	if (is_approximate)
		g_string_append(text, "~ approximate: " APPROXIMATE_TEXT "\n");
	if (why_no_source)
		g_string_append_printf(text, "Source text is missing: %s.\n",
				       why_no_source);
}

char *annotate_body(const struct listing *listing, struct sources *sources,
		    bool is_brief)
{
	const GArray *all = listing->instructions;
	struct inlined last = { 0 };
	bool has_left_out = false;
	GString *text;

	if (listing->why_empty)
		return g_strdup_printf("It is not listed, as %s.\n",
				       listing->why_empty);

	text = g_string_new(NULL);
	g_string_printf(text, "%15s %8s  instruction\n", "self", "below");
	for (guint i = 0; i < all->len; i++) {
		const struct listed_instruction *each =
			&g_array_index(all, struct listed_instruction, i);
		bool is_left_out = is_brief && all->len > BRIEF_MAX &&
				   !is_near_samples(all, i);

		if (is_left_out && !has_left_out)
			g_string_append_printf(text, "%*s...\n", INDENT, "");
		has_left_out = is_left_out;
		if (is_left_out)
			continue;
		if (each->place.frame && !same_place(last, each->place) &&
		    (last.frame || each->place.caller ||
		     frame_line(each->place.frame))) {
			put_place(text, each->place, sources);
			last = each->place;
		}
		put_instruction(text, listing, each);
	}
	put_caveats(text, listing, sources);
	return g_string_free(text, FALSE);
}

static void write_annotate(FILE *file, const struct profile *profile,
			   const struct output_options *options)
{
	const GPtrArray *listings = options->listings;
	struct sources *sources = sources_create(profile, listings);

	for (guint i = 0; i < listings->len; i++) {
		const struct listing *listing = listings->pdata[i];
		g_autofree char *heading = annotate_heading(listing, profile);
		g_autofree char *body = annotate_body(listing, sources, false);

		fprintf(file, "%s%s\n%s%s", i ? "\n" : "", heading,
			listing->only_inlines ?
				"It inlines a function that --function names.\n" :
				"",
			listing->self || listing->below ? body : "");
	}
	sources_destroy(sources);
}

const struct output output_annotate = {
	.name = "annotate",
	.needs_addresses = true,
	.needs_loads = true,
	.is_about_code = true,
	.takes = OUTPUT_TAKES_FUNCTIONS,
	.write = write_annotate,
};
