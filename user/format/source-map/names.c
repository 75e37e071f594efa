// SPDX-License-Identifier: GPL-2.0-only
/*
 * The nearest name in a map is seldom the function's: it may be a parameter's, a keyword, or that of
 * the function that is being called with this one. So only a segment that begins exactly at a token of
 * the function's head is used. There are three ways, and the first that gives a name counts.
 *
 * 1. The map has the source's text, and that declares a function where the head is mapped to. Only
 *    this names a function that a minifier has moved to its one use, and has left without a name.
 * 2. The runtime's name is made of tokens in the head, or in the target of the assignment before it.
 *    Each of those is replaced by its name in the map.
 * 3. The map has a name for the parenthesis before the parameters, as ECMA-426 recommends.
 */

#include "format/source-map/heads.h"
#include "format/source-map/names.h"

/* In a source, these words may stand where a function's name would. */
#define KEYWORDS \
	"async await catch constructor default for function if return super switch while yield"

static const struct segment *segment_at(const struct mapped_text *script,
					u32 offset)
{
	const struct segment *segment;
	struct text_place place;

	if (offset >= script->text.length)
		return NULL;
	place = script_text_place(&script->text, offset);
	segment = source_map_find(script->map, place);
	return segment && segment->generated.column == place.column ? segment :
								      NULL;
}

static bool has_same_origin(const struct segment *a, const struct segment *b)
{
	return b && a->source == b->source &&
	       text_place_order(a->original) == text_place_order(b->original);
}

/*
 * Returns the source's text at @segment as the word there, whose text is NULL if that is not known. In a
 * map that was made from a coarser one, many tokens have the same origin, which is right for at most one.
 */
static struct word original_word(const struct mapped_text *script,
				 const struct segment *segment)
{
	const struct script_text *source =
		segment ? source_map_content(script->map, segment) : NULL;
	u32 offset = source ? script_text_offset(source, segment->original) :
			      TEXT_NOWHERE;

	if (offset == TEXT_NOWHERE ||
	    has_same_origin(segment,
			    source_map_step(script->map, segment, -1)) ||
	    has_same_origin(segment, source_map_step(script->map, segment, 1)))
		return (struct word){ NULL };
	return word_from(source, offset);
}

static char *name_from_source(const struct mapped_text *script,
			      struct head head)
{
	struct word word =
		original_word(script, segment_at(script, head.start) ?:
					      segment_at(script, head.async));

	if (!word.text || head.is_method)
		return NULL;
	word = head_declared_name(word.text, word.start, head.is_class);
	return word_is_empty(word) ? NULL : word_text(word);
}

/* Returns the name that the source defines at @segment, or NULL. */
static char *defined_at(const struct mapped_text *script,
			const struct segment *segment)
{
	struct word word = original_word(script, segment);
	u16 next;

	if (word_is_empty(word) || word_is(word, KEYWORDS))
		return NULL;
	next = script_text_at(word.text, sign_from(word.text, word.end));
	return next == '(' || next == '=' || next == ':' || next == '<' ?
		       word_text(word) :
		       NULL;
}

/*
 * Returns the original of @token, whose text is @text. A compiler may map all of "Basket.prototype.add"
 * to the name "add", so the source's text counts only for the last part of a name.
 */
static char *rename_token(const struct mapped_text *script, struct word token,
			  const char *text, bool is_last)
{
	const struct segment *segment = segment_at(script, token.start);
	const struct segment *next =
		segment ? source_map_step(script->map, segment, 1) : NULL;
	const char *name = source_map_name(script->map, segment);

	/* terser gives a private method's name to the parenthesis, which has the method's origin too. */
	if (!name && *text == '#' && has_same_origin(segment, next))
		name = source_map_name(script->map, next);
	if (name)
		return g_strconcat(*text == '#' && *name != '#' ? "#" : "",
				   name, NULL);
	return (is_last ? defined_at(script, segment) : NULL) ?: g_strdup(text);
}

/* Returns the word before the dot that is before @token, or an empty word. */
static struct word owner_of(struct word token)
{
	u32 dot = sign_before(token.text, token.start);

	return script_text_at(token.text, dot) == '.' ?
		       word_before(token.text, dot) :
		       (struct word){ token.text };
}

/* Removes @part from the end of @name, if it is all of the name's last part. */
static bool take_last_part(GString *name, const char *part)
{
	size_t rest = name->len - strlen(part);

	if (!*part || !g_str_has_suffix(name->str, part) ||
	    (rest && name->str[rest - 1] != '.' && name->str[rest - 1] != ' '))
		return false;
	g_string_truncate(name, rest);
	return true;
}

static char *name_from_tokens(const struct mapped_text *script,
			      struct head head, const char *name)
{
	struct word token = word_is_empty(head.name) ?
				    head_target(&script->text, head, name) :
				    head.name;
	g_autoptr(GString) rest = g_string_new(name);
	g_autoptr(GString) renamed = g_string_new(NULL);

	for (;;) {
		g_autofree char *text = word_text(token), *original = NULL;

		if (!take_last_part(rest, text))
			break;
		original = rename_token(script, token, text, !renamed->len);
		g_string_prepend(renamed, original);
		if (!g_str_has_suffix(rest->str, "."))
			break;
		g_string_truncate(rest, rest->len - 1);
		g_string_prepend_c(renamed, '.');
		/* The runtime leaves this word out of a name. */
		token = owner_of(token);
		if (word_is(token, "prototype"))
			token = owner_of(token);
	}
	if (!renamed->len)
		return NULL;
	/*
	 * The runtime may have put the names of other functions in front. If the map renames anything, those
	 * may be a minifier's, which would differ in the next build.
	 */
	if (script->map->names->len && *renamed->str == '.')
		return g_strdup(renamed->str + 1);
	return g_strconcat(rest->str, renamed->str, NULL);
}

/* Some tools give the parenthesis the name of the first parameter, or of the token before. */
static char *name_from_parenthesis(const struct mapped_text *script, u32 offset)
{
	const struct segment *segment = segment_at(script, offset);
	const char *name = source_map_name(script->map, segment);
	struct word parameter = word_from(&script->text, offset + 1);
	g_autofree char *text = word_text(parameter);

	if (!name || script_text_at(&script->text, offset) != '(' ||
	    !strcmp(name, text) || !strcmp(name, "async") ||
	    !strcmp(name, "function") ||
	    !g_strcmp0(name,
		       source_map_name(script->map,
				       segment_at(script, parameter.start))) ||
	    has_same_origin(segment,
			    source_map_step(script->map, segment, -1)) ||
	    !word_is_empty(original_word(script, segment)))
		return NULL;
	return g_strdup(name);
}

char *names_find_original(const struct mapped_text *script,
			  struct text_place place, const char *name)
{
	u32 offset = script_text_offset(&script->text, place);
	struct head head;

	/* Such a name is that of a function which the runtime makes itself, for the fields of a class. */
	if (offset == TEXT_NOWHERE || *name == '<' ||
	    strlen(name) > WORDS_REACH)
		return NULL;
	head = head_read(&script->text, offset, name);
	return name_from_source(script, head)		    ?:
		       name_from_tokens(script, head, name) ?:
		       name_from_parenthesis(script, offset);
}
