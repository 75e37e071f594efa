/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_EVENTS_H
#define JITPROF_RUNTIME_DOTNET_HELPER_EVENTS_H

#include <glib.h>

#include "format/nettrace/stream.h"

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
#define CODE_KEYWORDS                                                     \
	(KEYWORD_LOADER | KEYWORD_JIT | KEYWORD_UNLOADS | KEYWORD_TYPES | \
	 KEYWORD_ENTRY_POINTS | KEYWORD_METHOD_TYPES)
/* The last two are for precompiled methods, and for listing at all. */
#define RUNDOWN_KEYWORDS (KEYWORD_LOADER | KEYWORD_JIT | 0x20 | 0x100)

/* A fact is about a method's code, or says what an id of the runtime belongs to. */
enum subject {
	SUBJECT_CODE,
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
};

struct decoder {
	/* Takes over @fact. */
	void (*emit)(void *context, struct fact *fact);
	void *context;
	/* Of the types and methods that were described lately, by id */
	GHashTable *modules;
	GHashTable *tokens; /* only methods have one */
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
