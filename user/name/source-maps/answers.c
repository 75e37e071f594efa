// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "format/source-map/names.h"
#include "journal/record.h"
#include "name/source-maps/answers.h"
#include "runtime/jit-name.h"

struct answer {
	u32 line;
	u32 column;
	const char *function;
	struct original original;
	bool is_saved;
};

static guint hash_answer(const void *key)
{
	const struct answer *answer = key;

	return hash_mix(hash_mix(answer->line, answer->column),
			g_str_hash(answer->function));
}

static gboolean same_answer(const void *left, const void *right)
{
	const struct answer *a = left, *b = right;

	return a->line == b->line && a->column == b->column &&
	       !strcmp(a->function, b->function);
}

static struct answer *add(struct script_map *map, const struct answer *answer)
{
	struct answer *copy = g_memdup2(answer, sizeof(*answer));

	if (!map->answers)
		map->answers = g_hash_table_new_full(hash_answer, same_answer,
						     g_free, NULL);
	g_hash_table_add(map->answers, copy);
	return copy;
}

void answers_add_saved(struct script_map *map,
		       const struct journal_mapped_place *place)
{
	const char *file = record_next_text(place->texts);

	add(map, &(struct answer){ place->line,
				   place->column,
				   place->texts,
				   { file, place->original_line,
				     place->original_column,
				     record_next_text(file) } });
}

/* A map does not count a byte order mark. A runtime does, unless the script is a module. */
struct text_place answers_place(const struct script_text *text,
				const char *script, u32 line, u32 column)
{
	bool counts_bom = text->had_bom && *script == '/';

	return (struct text_place){
		line - 1, column - 1 - (counts_bom && line == 1 && column > 1)
	};
}

static struct original original_of(const struct mapped_text *mapped,
				   const struct segment *segment)
{
	if (!segment)
		return (struct original){ NULL };
	return (struct original){ source_map_file(mapped->map, segment),
				  segment->original.line + 1,
				  segment->original.column + 1, "" };
}

/* The top level of a bundle belongs to none of its sources. */
static struct original find_top_level(const struct mapped_text *mapped)
{
	struct segment first = { .source = 0 };

	if (mapped->map->sources->len != 1)
		return (struct original){ NULL };
	return original_of(mapped, &first);
}

static struct original find_function(const struct mapped_text *mapped,
				     GStringChunk *texts,
				     const struct answer *question,
				     struct text_place place)
{
	bool is_anonymous = !strcmp(question->function, NAME_ANONYMOUS);
	g_autofree char *name = NULL;
	struct original original;

	if (is_anonymous && question->line == 1 && question->column == 1) {
		original = find_top_level(mapped);
	} else if (!question->column) {
		original =
			original_of(mapped, places_of_line(mapped, place.line));
	} else {
		original =
			original_of(mapped, places_of_function(mapped, place));
		name = names_find_original(mapped, place,
					   is_anonymous ? "" :
							  question->function);
	}
	original.function = name ? g_string_chunk_insert_const(texts, name) :
				   question->function;
	return original;
}

static struct answer *look_up(struct script_map *map, GStringChunk *texts,
			      const char *script, struct answer answer)
{
	const struct mapped_text *mapped = map->mapped;
	struct text_place place = answers_place(&mapped->text, script,
						answer.line, answer.column);

	answer.function = g_string_chunk_insert_const(texts, answer.function);
	if (*answer.function)
		answer.original = find_function(mapped, texts, &answer, place);
	else
		answer.original =
			original_of(mapped,
				    answer.column ?
					    places_of_code(mapped, place) :
					    places_of_line(mapped, place.line));
	return add(map, &answer);
}

struct original answers_ask(struct space_scripts *home, const char *script,
			    const char *function, u32 line, u32 column)
{
	struct script_map *map = source_maps_find(home, script);
	struct answer question = { line, column, function }, *answer = NULL;

	if (!map || !line)
		return (struct original){ NULL };
	if (map->answers)
		answer = g_hash_table_lookup(map->answers, &question);
	if (!answer && map->mapped)
		answer = look_up(map, home->all->texts, script, question);
	if (!answer)
		return (struct original){ NULL };
	answer->is_saved |= home->all->saves_answers;
	return answer->original;
}

static int compare_answers(const void *left, const void *right)
{
	const struct answer *a = left, *b = right;

	return COMPARE(a->line, b->line) ?: COMPARE(a->column, b->column);
}

/* In the order of the script, the records compress best. */
static void save_map(const struct script_map *map, GPtrArray *records)
{
	g_autoptr(GList) answers =
		g_list_sort(g_hash_table_get_keys(map->answers),
			    compare_answers);

	for (const GList *each = answers; each; each = each->next) {
		const struct answer *answer = each->data;
		const struct original *original = &answer->original;
		const char *texts[] = { answer->function, original->file,
					original->function, NULL };
		struct journal_mapped_place head = {
			RECORD_HEAD(head, JOURNAL_MAPPED_PLACE, 0),
			map->id,
			answer->line,
			answer->column,
			original->line,
			original->column,
		};

		if (answer->is_saved && original->file)
			g_ptr_array_add(records,
					record_with_texts(&head, sizeof(head),
							  texts));
	}
}

void answers_save(const struct source_maps *all, GPtrArray *records)
{
	const struct script_map *map;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, all->maps);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&map)) {
		if (map->answers)
			save_map(map, records);
	}
}
