// SPDX-License-Identifier: GPL-2.0-only

#include "format/source-map/heads.h"

/* How far the braces of a class or a function are followed */
#define BODY_REACH 16384
/* How many other classes may begin between a class and its constructor */
#define CLASSES_MAX 8

#define DECLARATIONS "const let var"

static bool is_one_of(u16 unit, const char *signs)
{
	return unit && unit < 0x80 && strchr(signs, unit);
}

static bool is_arrow_at(const struct script_text *text, u32 offset)
{
	return script_text_at(text, offset) == '=' &&
	       script_text_at(text, offset + 1) == '>';
}

/* Returns the last offset of the string or the comment that begins at @offset, or else @offset. */
static u32 skip_quoted(const struct script_text *text, u32 offset, u32 end)
{
	const u16 *units = text->units;
	u16 first = units[offset], second = script_text_at(text, offset + 1);
	u32 i = offset + 1;

	if (first == '"' || first == '\'' || first == '`') {
		while (i < end && units[i] != first)
			i += 1 + (units[i] == '\\');
	} else if (first == '/' && second == '/') {
		while (i < end && !text_unit_ends_line(units[i]))
			i++;
	} else if (first == '/' && second == '*') {
		i += 2;
		while (i < end && (units[i - 1] != '*' || units[i] != '/'))
			i++;
	} else {
		return offset;
	}
	return i;
}

/* Whether @member is directly within the first braces that follow @start. */
static bool is_member(const struct script_text *text, u32 start, u32 member)
{
	int depth = 0;
	u32 i;

	for (i = start; i < member; i = skip_quoted(text, i, member) + 1) {
		depth += text->units[i] == '{';
		if (text->units[i] == '}' && --depth <= 0)
			return false;
	}
	return i == member && depth == 1;
}

/* Returns the offset of the "class" whose member is at @member, or TEXT_NOWHERE. */
static u32 find_class(const struct script_text *text, u32 member)
{
	int tries = 0;

	for (u32 i = member;
	     i-- && member - i < BODY_REACH && tries < CLASSES_MAX;) {
		if (text->units[i] != 'c' ||
		    unit_is_in_word(script_text_at(text, i - 1)) ||
		    !word_is(word_from(text, i), "class"))
			continue;
		if (is_member(text, i, member))
			return i;
		tries++;
	}
	return TEXT_NOWHERE;
}

static struct word name_after(struct word keyword)
{
	u32 sign = sign_from(keyword.text, keyword.end);
	struct word name =
		word_from(keyword.text,
			  sign + (script_text_at(keyword.text, sign) == '*'));

	if (word_is(name, "extends implements"))
		name.end = name.start;
	return name;
}

static struct head read_class(const struct script_text *script, u32 offset)
{
	return (struct head){ offset, offset,
			      name_after(word_from(script, offset)),
			      .is_class = true };
}

/* Returns the word before @offset, or before the star of a generator that is there. */
static struct word keyword_before(const struct script_text *text, u32 offset)
{
	u32 sign = sign_before(text, offset);

	return word_before(text,
			   script_text_at(text, sign) == '*' ? sign : offset);
}

static bool ends_name(struct word word, const char *name)
{
	g_autofree char *text = word_text(word);

	return *text && g_str_has_suffix(name, text);
}

/* A keyword may stand before an arrow's parameters as a method's name does before the method's. */
static bool is_method_name(struct word word, const char *name)
{
	return ends_name(word, name) &&
	       !word_is(word, "async return yield default");
}

static bool has_parameters_at(const struct script_text *script, u32 offset)
{
	struct word word = word_from(script, offset);
	u32 next = sign_from(script, word.end);

	/* A comment may hide an arrow. */
	return script_text_at(script, offset) == '(' ||
	       script_text_at(script, next) == '/' || word_is(word, "async") ||
	       is_arrow_at(script, next);
}

struct head head_read(const struct script_text *script, u32 offset,
		      const char *name)
{
	struct word last = keyword_before(script, offset);
	struct word keyword = keyword_before(script, last.start);
	struct head head = { offset, .name = { script, offset, offset } };

	if (word_is(word_from(script, offset), "class"))
		return read_class(script, offset);
	if (!has_parameters_at(script, offset))
		return read_class(script,
				  find_class(script,
					     offset + (script_text_at(script,
								      offset) ==
						       '{')));
	if (word_is(last, "function")) {
		head.start = last.start;
	} else if (word_is(keyword, "function")) {
		head.start = keyword.start;
		head.name = last;
	} else if (is_method_name(last, name)) {
		head = (struct head){ last.start, .name = last,
				      .is_method = true };
	} else if (word_is(last, "constructor")) {
		return read_class(script, find_class(script, last.start));
	}
	keyword = word_before(script, head.start);
	head.async = word_is(keyword, "async") ? keyword.start : head.start;
	return head;
}

/* Returns the target of the assignment whose value has @offset in it, as in "t = a || function". */
static struct word assigned_around(const struct script_text *script, u32 offset)
{
	int depth = 0;

	for (u32 i = offset; i-- && offset - i < WORDS_REACH;) {
		u16 unit = script->units[i];

		if (is_one_of(unit, ")]}"))
			depth++;
		else if (depth)
			depth -= is_one_of(unit, "([{");
		else if (is_one_of(unit, "[{;,"))
			break;
		else if (unit == '=' &&
			 !is_one_of(script_text_at(script, i + 1), "=>") &&
			 !word_is_empty(word_before(script, i)))
			return word_before(script, i);
	}
	return (struct word){ script };
}

struct word head_target(const struct script_text *script, struct head head,
			const char *name)
{
	u32 sign = sign_before(script, head.async);

	if (script_text_at(script, sign) == ':' &&
	    ends_name(word_before(script, sign), name))
		return word_before(script, sign);
	return head.async < script->length ?
		       assigned_around(script, head.async) :
		       (struct word){ script };
}

static bool is_declared(struct word variable)
{
	return word_is(word_before(variable.text, variable.start),
		       DECLARATIONS);
}

/* Returns the variable in "const NAME: TYPE", where the type ends before @end; or an empty word. */
static struct word typed_variable(const struct script_text *source, u32 end)
{
	int depth = 0;

	for (u32 i = end; i-- && end - i < WORDS_REACH && depth >= 0;) {
		u16 unit = source->units[i];

		if (is_arrow_at(source, i - 1))
			i--;
		else if (is_one_of(unit, ")]}>"))
			depth++;
		else if (is_one_of(unit, "([{<"))
			depth--;
		else if (!depth && is_one_of(unit, ";,=\r\n"))
			break;
		else if (!depth && unit == ':' &&
			 is_declared(word_before(source, i)))
			return word_before(source, i);
	}
	return (struct word){ source };
}

/* Returns the variable that is declared with the value at @offset, or an empty word. */
static struct word variable_before(const struct script_text *source, u32 offset)
{
	struct word async = word_before(source, offset);
	u32 sign = sign_before(source,
			       word_is(async, "async") ? async.start : offset);

	if (script_text_at(source, sign) != '=')
		return (struct word){ source };
	return is_declared(word_before(source, sign)) ?
		       word_before(source, sign) :
		       typed_variable(source, sign);
}

/* Whether an arrow's parameters begin at @offset. Type parameters may come first, and a type may follow. */
static bool has_arrow_parameters(const struct script_text *source, u32 offset)
{
	u16 first = script_text_at(source, offset);
	int depth = 0;

	if (first != '(' && first != '<')
		return false;
	for (u32 i = offset; i - offset < WORDS_REACH; i++) {
		depth += script_text_at(source, i) == '(';
		if (script_text_at(source, i) != ')' || --depth)
			continue;
		i = sign_from(source, i + 1);
		return is_arrow_at(source, i) ||
		       script_text_at(source, i) == ':';
	}
	return false;
}

/*
 * Returns where the arrow begins that has @first as its first word, or TEXT_NOWHERE. An arrow that has
 * lost its parentheses in the script is mapped to its parameter.
 */
static u32 find_arrow(struct word first)
{
	const struct script_text *source = first.text;
	u32 start = first.start;

	if (!word_is_empty(first)) {
		if (is_arrow_at(source, sign_from(source, first.end)))
			return start;
		start = sign_before(source, start);
	}
	return has_arrow_parameters(source, start) ? start : TEXT_NOWHERE;
}

/* Whether the function or the class at @start is seen to be all of a value, and is not called at once. */
static bool is_whole_value(const struct script_text *source, u32 start)
{
	u32 end = MIN(source->length, start + BODY_REACH);
	int depth = 0;

	for (u32 i = start; i < end; i = skip_quoted(source, i, end) + 1) {
		u16 unit = source->units[i];

		depth += is_one_of(unit, "({") - is_one_of(unit, ")}");
		if (unit == '}' && !depth)
			return !is_one_of(script_text_at(source,
							 sign_from(source,
								   i + 1)),
					  "(.");
	}
	return false;
}

struct word head_declared_name(const struct script_text *source, u32 offset,
			       bool is_class)
{
	struct word word = word_from(source, offset), none = { source },
		    variable;
	u32 start;

	for (int i = 0; i < 3 && word_is(word, "export default abstract async");
	     i++)
		word = word_after(word);
	if (!word_is(word, is_class ? "class" : "function")) {
		start = is_class ? TEXT_NOWHERE : find_arrow(word);
		return start == TEXT_NOWHERE ? none :
					       variable_before(source, start);
	}
	if (!word_is_empty(name_after(word)))
		return name_after(word);
	variable = variable_before(source, word.start);
	return !word_is_empty(variable) && is_whole_value(source, word.start) ?
		       variable :
		       none;
}
