/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_EVENTS_H
#define JITPROF_RUNTIME_DOTNET_HELPER_EVENTS_H

#include <glib.h>

#include "format/nettrace/stream.h"
#include "format/portable-pdb/pdb.h"

/* Decodes the runtime's events that tell of its code, into facts. */

#define RUNTIME_PROVIDER "Microsoft-Windows-DotNETRuntime"

#define KEYWORD_LOADER 0x8ULL /* modules and assemblies */
#define KEYWORD_JIT 0x10ULL
/* Without this keyword, the methods of a collectible assembly go without an event. */
#define KEYWORD_UNLOADS 0x80ULL
/* A precompiled method has an event at its first use, and its module follows from its type. */
#define KEYWORD_TYPES 0x80000ULL
#define KEYWORD_ENTRY_POINTS 0x2000000000ULL
#define KEYWORD_METHOD_TYPES 0x4000000000ULL
#define KEYWORD_IL_MAPS 0x20000ULL
/* These are enough for the lines of code that a jitdump announces. */
#define LINE_KEYWORDS (KEYWORD_LOADER | KEYWORD_JIT | KEYWORD_IL_MAPS)
#define CODE_KEYWORDS                                      \
	(LINE_KEYWORDS | KEYWORD_UNLOADS | KEYWORD_TYPES | \
	 KEYWORD_ENTRY_POINTS | KEYWORD_METHOD_TYPES)
/* Without this one, a rundown lists nothing. */
#define KEYWORD_LIST 0x100ULL
#define KEYWORD_LIST_PRECOMPILED 0x20ULL

#define EVENT_METHOD_LOAD 143
#define EVENT_JITTING_STARTED 145

/* The start of a method's load or unload. The method's name follows. */
struct method_event {
	u64 id;
	u64 module;
	u64 start;
	u32 size;
	u32 token;
	u32 flags;
} __attribute__((packed));

/* Returns the word that the runtime's own jitdump has for the tier. */
const char *method_tier(const struct method_event *method);
/*
 * Takes a method's class, name and signature. Returns a name like those that code is announced under, with
 * a question mark for its assembly; or NULL if they are malformed. Free it with g_free().
 */
char *method_take_announced_name(struct cursor *in);

/* A fact is about a method's code, or says what an id of the runtime belongs to. */
enum subject {
	SUBJECT_CODE,
	SUBJECT_IL_MAP, /* of the code that has the same address, size and owner */
	SUBJECT_MODULE,
	SUBJECT_ASSEMBLY
};
enum change {
	CHANGE_LOADED,
	CHANGE_UNLOADED,
	CHANGE_LISTED
};

struct fact {
	enum subject subject;
	enum change change;
	u64 time;
	u32 thread;
	u64 id; /* of a module or an assembly; for code, its address */
	u64 owner; /* the module of code, or the assembly of a module; 0 for a stub */
	/* An assembly's name, or a method's from its class on; or NULL if it is not known */
	char *name;

	/* Only for code */
	char *result; /* what precedes the assembly in the method's name, or NULL */
	u32 size; /* 0 for a precompiled method at its first use */
	u32 overload; /* as in struct journal_report */
	bool is_dynamic; /* its memory is used again as soon as it has been freed */
	GBytes *bytes; /* or NULL */
	u64 read_time;

	/* Only for a module */
	char *path; /* or NULL */
	u8 pdb_guid[PDB_GUID_SIZE];

	/* Only for an IL map */
	u32 row; /* of the method in its module */
	u32 nr_entries;
	u32 *entries; /* all offsets in the IL, and then all those in the code */
};

static inline bool fact_has_address(const struct fact *fact)
{
	return fact->subject == SUBJECT_CODE || fact->subject == SUBJECT_IL_MAP;
}

struct decoder {
	/* Takes over @fact. */
	void (*emit)(void *context, struct fact *fact);
	void *context;
	/* Of the types and methods that were described lately, by id */
	GHashTable *modules;
	GHashTable *tokens; /* only methods have one */
	/* A method's load comes before its IL map, and in a list after. These are each thread's latest. */
	GHashTable *loads; /* of struct method_event */
	GHashTable *listed_maps; /* of GBytes */
};

void decoder_init(struct decoder *decoder,
		  void (*emit)(void *context, struct fact *fact),
		  void *context);
void decoder_exit(struct decoder *decoder);
/* Ignores an event that is not about code. Returns false for one that is malformed. */
bool decoder_take(struct decoder *decoder, const struct nettrace_event *event);

/* Whether the event shows that the runtime has begun to tell of all loads and unloads. */
bool event_is_from_jit(const struct nettrace_event *event);

void fact_destroy(struct fact *fact);

#endif /* JITPROF_RUNTIME_DOTNET_HELPER_EVENTS_H */
