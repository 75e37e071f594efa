// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "input/perf-script/line.h"
#include "base/clock.h"

/* The least widths of perf's columns, with the space before each */
#define COMM_WIDTH 16
#define TID_WIDTH 6
#define PERIOD_WIDTH 11
#define ADDRESS_WIDTH 17
#define ADDRESS_DIGITS_MAX 16
/* No heading has more words before its event. */
#define WORDS_MAX 24

#define INLINED " (inlined)"

struct word {
	struct cursor text;
	size_t width; /* with the space before it */
};

static bool take_word(struct cursor *line, struct word *ret)
{
	const u8 *start = line->pos;

	while (line->left && g_ascii_isspace(*line->pos))
		cursor_take(line, 1);
	ret->text.pos = line->pos;
	while (line->left && !g_ascii_isspace(*line->pos))
		cursor_take(line, 1);
	ret->text.left = line->pos - ret->text.pos;
	ret->width = line->pos - start;
	return ret->text.left;
}

static struct cursor between(const u8 *start, const u8 *end)
{
	return (struct cursor){ start, end - start };
}

static const u8 *end_of(struct cursor text)
{
	return text.pos + text.left;
}

static bool take_suffix(struct cursor *text, const char *suffix)
{
	size_t length = strlen(suffix);

	if (text->left < length ||
	    memcmp(end_of(*text) - length, suffix, length) != 0)
		return false;
	text->left -= length;
	return true;
}

/* Returns how many digits it has taken. A number that is too large becomes UINT64_MAX. */
static size_t take_digits(struct cursor *text, int base, u64 *ret)
{
	size_t count = 0;

	for (*ret = 0; text->left; count++, cursor_take(text, 1)) {
		int digit = g_ascii_xdigit_value((char)*text->pos);

		if (digit < 0 || digit >= base)
			break;
		if (__builtin_mul_overflow(*ret, base, ret) ||
		    __builtin_add_overflow(*ret, digit, ret))
			*ret = UINT64_MAX;
	}
	return count;
}

static bool is_number(struct cursor text, int base, u64 *ret)
{
	return take_digits(&text, base, ret) && !text.left;
}

static bool is_address(struct cursor text, u64 *ret)
{
	return text.left <= ADDRESS_DIGITS_MAX && is_number(text, 16, ret);
}

/* "12.345678:", with up to nine decimals */
static bool is_time(struct cursor text, u64 *ret)
{
	u64 seconds, fraction;
	size_t decimals;

	if (!take_digits(&text, 10, &seconds) ||
	    !cursor_take_prefix(&text, "."))
		return false;
	decimals = take_digits(&text, 10, &fraction);
	if (!decimals || decimals > 9 || !cursor_take_prefix(&text, ":") ||
	    text.left)
		return false;
	while (decimals++ < 9)
		fraction *= 10;
	*ret = seconds < UINT64_MAX / NSEC_PER_SEC ?
		       seconds * NSEC_PER_SEC + fraction :
		       UINT64_MAX;
	return true;
}

static bool is_event(struct cursor text)
{
	return take_suffix(&text, ":") && text.left;
}

static bool is_record(struct cursor text)
{
	return cursor_take_prefix(&text, "PERF_RECORD_");
}

static bool consists_of(struct cursor text, const char *letters)
{
	while (text.left && *text.pos && strchr(letters, *text.pos))
		cursor_take(&text, 1);
	return !text.left;
}

static bool is_cpu(struct cursor text)
{
	return cursor_take_prefix(&text, "[") && take_suffix(&text, "]") &&
	       consists_of(text, "-" G_CSET_DIGITS);
}

/* perf prints -1 for a task that it does not know, which becomes 0. */
static bool take_id(struct cursor *text, u32 *ret)
{
	u64 id = 0;

	if (!cursor_take_prefix(text, "-1") && !take_digits(text, 10, &id))
		return false;
	*ret = id;
	return true;
}

static bool read_ids(struct script_heading *heading, struct word word,
		     bool is_sure)
{
	u32 pid = 0, tid;

	if (!take_id(&word.text, &tid))
		return false;
	if (cursor_take_prefix(&word.text, "/")) {
		pid = tid;
		if (!take_id(&word.text, &tid))
			return false;
		is_sure = true;
	}
	if (word.text.left || (!is_sure && word.width < TID_WIDTH))
		return false;
	heading->pid = pid;
	heading->tid = tid;
	heading->has_tid = true;
	return true;
}

/* Reads the first @count words from the last one back. What is left over is the comm. */
static void read_task(struct script_heading *heading, const struct word *words,
		      int count)
{
	bool has_cpu;

	/* The time of day is two words, and the flags of "misc" follow a CPU or a tid. */
	if (count > 1 && words[count - 2].text.left == strlen("2000-01-01") &&
	    words[count - 2].text.pos[4] == '-' &&
	    consists_of(words[count - 1].text, ":." G_CSET_DIGITS))
		count -= 2;
	if (count > 1 && consists_of(words[count - 1].text, "KUHGgMESp") &&
	    (is_cpu(words[count - 2].text) ||
	     read_ids(heading, words[count - 2], false)))
		count--;
	has_cpu = count && is_cpu(words[count - 1].text);
	count -= has_cpu;
	if (count && read_ids(heading, words[count - 1],
			      count == 1 && words->width < ADDRESS_DIGITS_MAX))
		count--;
	if (count)
		heading->comm =
			between(words->text.pos, end_of(words[count - 1].text));
}

bool script_is_tracepoint(struct cursor event)
{
	const u8 *colon = event.left ? memchr(event.pos, ':', event.left) :
				       NULL;

	return colon &&
	       !consists_of(between(colon + 1, end_of(event)), "ukhpPGHSDWIeb");
}

/* The last column that is wide enough has the sampled address. An earlier one has that of the data. */
static struct cursor find_frame(struct cursor rest, struct cursor event)
{
	struct cursor frame = { 0 }, line = rest;
	struct script_frame parsed;
	struct word word;
	u64 address;

	while (take_word(&rest, &word)) {
		if (word.width >= ADDRESS_WIDTH &&
		    is_address(word.text, &address))
			frame = between(word.text.pos, end_of(rest));
	}
	if (frame.left && !script_is_tracepoint(event))
		return frame;
	/* A tracepoint's own text may look like an address, and pasted text may have lost its columns. */
	frame = frame.left ? frame : line;
	return script_parse_frame(frame, &parsed) && parsed.file.left ?
		       frame :
		       (struct cursor){ 0 };
}

/* Splits off the words up to a sampled address or a record. Returns their count. */
static int split(struct cursor line, struct word *words)
{
	u64 address;
	int count = 0;

	while (count < WORDS_MAX && take_word(&line, &words[count]) &&
	       !is_record(words[count].text) &&
	       !(words[count].width >= ADDRESS_WIDTH &&
		 is_address(words[count].text, &address)))
		count++;
	return count;
}

/* A comm may have a word that looks like an event or a time. Returns how many words lie before a number that can follow a comm. */
static int count_comm(struct cursor line, const struct word *words, int count)
{
	struct script_heading unused;

	for (int i = 1;
	     i < count && end_of(words[i - 1].text) - line.pos <= COMM_WIDTH;
	     i++) {
		if (read_ids(&unused, words[i], false))
			return i;
	}
	return 0;
}

/* Returns the index of the first time from @first on, or @count. */
static int find_time(const struct word *words, int first, int count, u64 *ret)
{
	while (first < count && !is_time(words[first].text, ret))
		first++;
	return first;
}

struct script_heading script_parse_heading(struct cursor line)
{
	struct script_heading heading = { 0 };
	struct word words[WORDS_MAX], word;
	int count = split(line, words), task, next;
	int after_comm = count_comm(line, words, count);
	struct cursor rest;

	task = find_time(words, after_comm, count, &heading.time);
	if (task == count)
		task = find_time(words, 0, count, &heading.time);
	heading.has_time = task < count;
	if (heading.has_time) {
		next = task + 1;
		heading.has_period =
			next < count &&
			is_number(words[next].text, 10, &heading.period) &&
			(words[next].width >= PERIOD_WIDTH ||
			 (next + 1 < count && is_event(words[next + 1].text)));
		next += heading.has_period;
	} else {
		for (next = after_comm;
		     next < count && !is_event(words[next].text);)
			next++;
		heading.has_period =
			next &&
			words[next - 1].width + (next == 1) >= PERIOD_WIDTH &&
			is_number(words[next - 1].text, 10, &heading.period);
		task = next - heading.has_period;
	}
	if (next < count && is_event(words[next].text)) {
		heading.event = words[next++].text;
		heading.event.left--;
	}
	read_task(&heading, words, task);

	rest = between(next ? end_of(words[next - 1].text) : line.pos,
		       end_of(line));
	line = rest;
	if (take_word(&line, &word) && is_record(word.text))
		heading.record = between(word.text.pos, end_of(line));
	else
		heading.frame = find_frame(rest, heading.event);
	return heading;
}

static void take_offset(struct cursor *text)
{
	const u8 *plus = text->left ? memrchr(text->pos, '+', text->left) :
				      NULL;
	struct cursor offset = plus ? between(plus, end_of(*text)) :
				      (struct cursor){ 0 };
	u64 ignored;

	if (cursor_take_prefix(&offset, "+0x") && is_address(offset, &ignored))
		*text = between(text->pos, plus);
}

/*
 * Returns the parenthesis before a frame's file, or NULL. A symbol may have parentheses too, and so
 * may a path. Registers or branches may follow the file.
 */
static const u8 *find_file(struct cursor text)
{
	const u8 *close = memrchr(text.pos, ')', text.left), *plain = NULL;
	bool is_last = true;

	for (const u8 *open = close; open && open > text.pos + 1;) {
		if (*--open != '(' || open[-1] != ' ')
			continue;
		if (open[1] == '/' || open[1] == '[')
			return open;
		if (is_last && close + 1 == end_of(text) &&
		    consists_of(between(open + 1, close),
				G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS
				"._-+:/"))
			plain = open;
		is_last = false;
	}
	return plain;
}

bool script_parse_frame(struct cursor text, struct script_frame *ret)
{
	struct word word;
	const u8 *open;

	*ret = (struct script_frame){ 0 };
	if (!take_word(&text, &word) || !is_address(word.text, &ret->address))
		return false;
	ret->is_inlined = take_suffix(&text, INLINED);
	open = ret->is_inlined ? NULL : find_file(text);
	if (open) {
		ret->file =
			between(open + 1, memrchr(text.pos, ')', text.left));
		take_offset(&ret->file);
		take_suffix(&ret->file, " (deleted)");
		text = between(text.pos, open - 1);
	}
	while (cursor_take_prefix(&text, " "))
		;
	take_offset(&text);
	ret->symbol = text;
	return true;
}

u32 script_parse_source(struct cursor text, struct cursor *ret_file,
			bool *ret_is_inlined)
{
	const u8 *colon;
	u64 line;

	*ret_is_inlined = take_suffix(&text, INLINED);
	colon = memrchr(text.pos, ':', text.left);
	if (!colon || !is_number(between(colon + 1, end_of(text)), 10, &line) ||
	    line > INT32_MAX)
		return 0;
	*ret_file = between(text.pos, colon);
	return line;
}
