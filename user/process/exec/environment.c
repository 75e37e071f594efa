// SPDX-License-Identifier: MIT

#include <string.h>

#include "process/exec/environment.h"

#define SEPARATORS " :,"

/* Returns the index of the variable, or the index of the final NULL. */
static size_t find_entry(char *const *entries, const char *name)
{
	size_t length = strcspn(name, "="), i = 0;

	while (entries[i] && (strncmp(entries[i], name, length) != 0 ||
			      entries[i][length] != '='))
		i++;
	return i;
}

static const char *value_of(const char *entry)
{
	return entry ? strchr(entry, '=') + 1 : NULL;
}

const char *environment_get(char *const *entries, const char *name)
{
	return value_of(entries[find_entry(entries, name)]);
}

static const char *find_part(const char *whole, const char *part)
{
	size_t length = strlen(part);

	if (!whole || !length)
		return whole && !*whole ? whole : NULL;
	for (const char *at = whole; (at = strstr(at, part)); at++) {
		if ((at == whole || strchr(SEPARATORS, at[-1])) &&
		    strchr(SEPARATORS, at[length]))
			return at;
	}
	return NULL;
}

bool environment_has(char *const *entries, const char *setting)
{
	return find_part(environment_get(entries, setting), value_of(setting));
}

/* Makes an entry of the first @size bytes of @head, then @separator and @tail. */
static void rewrite(struct environment *env, size_t index, const char *head,
		    size_t size, const char *separator, const char *tail)
{
	size_t needed = size + strlen(separator) + strlen(tail) + 1;

	if (needed > env->left)
		return;
	stpcpy(stpcpy(mempcpy(env->room, head, size), separator), tail);
	env->entries[index] = env->room;
	env->room += needed;
	env->left -= needed;
}

void environment_add(struct environment *env, const char *setting)
{
	size_t index = find_entry(env->entries, setting);
	const char *theirs = value_of(env->entries[index]);

	if (!theirs)
		env->entries[index + 1] = NULL;
	if (!theirs || !*theirs)
		env->entries[index] = (char *)setting;
	else if (!find_part(theirs, value_of(setting)))
		rewrite(env, index, setting, strlen(setting), ":", theirs);
}

void environment_remove(struct environment *env, const char *setting)
{
	size_t index = find_entry(env->entries, setting);
	const char *entry = env->entries[index];
	const char *start = find_part(value_of(entry), value_of(setting)), *end;

	if (!start)
		return;
	end = start + strlen(value_of(setting));
	if (*end)
		rewrite(env, index, entry, start - entry, "", end + 1);
	else if (start != value_of(entry))
		rewrite(env, index, entry, start - 1 - entry, "", "");
	else
		do {
			env->entries[index] = env->entries[index + 1];
		} while (env->entries[index++]);
}
