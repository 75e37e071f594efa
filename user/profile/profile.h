/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_PROFILE_H
#define JITPROF_PROFILE_PROFILE_H

#include <elf.h>
#include <glib.h>

#include "base/code.h"
#include "profile/event.h"
#include "profile/kind.h"
#include "profile/table.h"

/*
 * A profile whose samples have been named, which is all that an output needs. Functions, frames,
 * stacks, traces and strings are interned, so they can be compared by pointer. An object's id is
 * its index in the profile's table. Every string is valid UTF-8 without control characters, and is
 * never NULL.
 */

/* In the order of the keys that JFR's readers expect. */
enum frame_type {
	FRAME_INTERPRETED,
	FRAME_COMPILED,
	FRAME_INLINED,
	FRAME_NATIVE,
	FRAME_CPP,
	FRAME_KERNEL,
	FRAME_BASELINE,
	FRAME_STATE, /* not JFR's: a leaf that is a thread's state or an object's class */
	FRAME_UNKNOWN, /* the input does not tell how the code ran */
	FRAME_TYPES
};

enum role {
	ROLE_NONE,
	/* A function of a language that runs on another's runtime, or one that interprets such */
	ROLE_GUEST,
	ROLE_GLUE, /* a function that such a language calls through */
};

/* Whose code a function is. Each layer runs on those before it. See profile/own.h. */
enum layer {
	/* A state, a class, or an unnamed function that may be of any layer */
	LAYER_NONE,
	LAYER_KERNEL,
	LAYER_NATIVE, /* native code, and the stubs that a runtime is known to generate */
	LAYER_GENERATED, /* JIT code whose name has no known form */
	LAYER_LANGUAGE, /* the functions of a runtime's language, such as Java */
	LAYER_GUEST, /* those with ROLE_GUEST */
};

struct function {
	const char *name;
	const char *module; /* the base name of its library or script, or "" */
	const char *file; /* its source file, or "" */
	u32 line; /* where it is defined, or 0 */
	bool is_local; /* other modules may have functions of its name */
	bool is_member; /* its module is a Java class */
	enum role role : 8;
	/*
	 * Whether another function of the same name has the same module, or the same file and line
	 */
	bool shares_module : 1;
	bool shares_line : 1;
	/* These two are set only near the leaves of stacks; see name/kinds.h. */
	bool is_library : 1; /* it comes with the runtime, so the user cannot change it */
	bool dispatches : 1; /* it is a stub that finds the target of a virtual call */
	enum layer layer : 8;
	u32 column; /* where on @line it is defined, or 0 */
	u32 id;
	/* The text that tells the function from others of its name */
	const char *label;
};

struct source_line {
	const char *file; /* or NULL, for none */
	u32 line;
};

struct frame {
	const struct function *function;
	u32 line; /* or 0 */
	enum frame_type type : 8;
	/* The line is that of a place nearby, and so is the whole frame if it is inlined */
	bool is_approximate;
	/* A function may be entered through frames of its own that only pass the call on. Those have a lower stage. */
	u8 stage;
	const char *tier; /* the compiler that made its code, or "" */
	/* The JVM's signature of the method or class, or "" */
	const char *signature;
	u32 bytecode_index;
	u32 id;
	/* Replaces @line for code that was inlined from another file without a frame of its own */
	struct source_line inlined_from;
};

/* Returns the line to show for @frame, which may be in an inlined file, or 0. */
static inline u32 frame_line(const struct frame *frame)
{
	return frame->line ?: frame->inlined_from.line;
}

/* A frame, and the chain of frames that it is inlined into. */
struct inlined {
	const struct frame *frame;
	const struct inlined *caller;
};

struct stack {
	u32 id;
	u32 hash;
	bool cut; /* its outermost frames are missing */
	u32 depth; /* at least 1 */
	const struct frame *frames[]; /* innermost first */
};

/* Returns the index of the frame that frame @index is inlined into, or @index if it is not inlined. */
static inline u32 stack_skip_inlined(const struct stack *stack, u32 index)
{
	while (index + 1 < stack->depth &&
	       stack->frames[index]->type == FRAME_INLINED)
		index++;
	return index;
}

struct thread {
	u32 id;
	u32 pid;
	u32 tid;
	const char *name;
	/* The thread's Java id, or 0; with an id, @name is the Java name */
	u64 runtime_id;
	const char *process_name;
	/* The process's name, with the script or the class that it runs if that is known */
	const char *process_title;
	const char *container_id; /* of its process, in hexadecimal; or NULL */
	/* The name that its process's environment gives it for OpenTelemetry, or NULL */
	const char *service_name;
	bool has_own_root; /* its process runs a runtime, and has other paths than the reader had */
	bool collector_is_unnamed; /* only the pauses show which samples are the collector's */
	const char *
		runtime; /* the name of its process's runtime, if that has known tiers; or NULL */
	u64 time; /* a time at which the thread had its ids */
	/* The names of the root frames for the thread, its pool and its process; see groups.h */
	const char *label;
	const char *pool_label;
	const char *process_label;
};

struct address_map;
struct jitprof_raw;
struct jitprof_sample_record;

/* Where the program's own code is in a trace. profile/own.h has the rules. */
struct own_part {
	enum layer
		layer : 8; /* the lowest that is the program's; LAYER_NONE if that is unknown */
	u32 place; /* the index of the frame that the sample is charged to, without a @stand_in */
	const char *
		stand_in; /* the name for a stack that has none of the program's frames, or NULL */
	/* One of the runtime's helper threads sleeps, as it does whenever it has no work. */
	bool is_idle_helper;
};

/* The sum of the samples that differ only in time and weight. */
struct trace {
	const struct thread *thread;
	const struct stack *stack;
	const struct event *event;
	enum thread_state state : 8;
	enum code_kind kind : 8;
	u32 id;
	u32 last_model; /* that of its latest sample, plus one; see struct stored_sample */
	u64 count;
	u64 weight;
	struct own_part own;
};

/* Which of a recorded sample's addresses its stack was named from. */
struct used_addresses {
	u16 count : 14; /* from the innermost on; at most SAMPLE_ADDRESSES_MAX */
	/* Whether the used addresses include an arm64 link register that holds no caller */
	u16 skips_kernel_link : 1;
	u16 skips_user_link : 1;
};

/* The lock that a sample has waited for. */
struct lock_wait {
	u64 address; /* or 0 */
	s64 timeout; /* of a park, in nanoseconds; INT64_MIN for none */
	bool is_park; /* the lock is a library's, and no monitor */
	bool goes_on; /* past the profile's end */
};

struct sample {
	u64 time;
	u64 count; /* more than 1 only where the input has added up samples */
	u64 weight; /* in its event's unit; a wait lasts that long from @time */
	const struct trace *trace;

	const struct lock_wait *lock; /* or NULL */
	const struct thread
		*owner; /* of that lock when the wait began, or NULL */

	/* Outputs read the data and the addresses through profile/sample.h. */
	const struct jitprof_raw *raw; /* a tracepoint's data, or NULL */
	/* The rest is set only if the profile has an address map. */
	const struct jitprof_sample_record
		*record; /* has the sample's addresses; or NULL */
	u32 space_id;
	u32 cpu; /* 0 if it is unknown */
	struct used_addresses used;
};

/*
 * Most samples differ from an earlier sample only in their time. So the profile stores the time,
 * and the index of a model that has the rest.
 */
struct stored_sample {
	u64 time;
	u32 model;
} __attribute__((packed, aligned(4)));

/* A load of code at an address, or a move if @moved_from is not 0. */
struct code_event {
	u64 time;
	u32 pid;
	u32 tid;
	u64 addr;
	u64 moved_from;
	/* The id of the address space, which is new after a fork or an exec */
	u32 space_id;
	bool is_32_bit;
	/* The code was first seen at @time, and was loaded at some unknown time before */
	bool is_sighting;
	const struct code *code; /* its names are as the JIT gave them */
	const struct frame *frame; /* the frame that samples in the code get */
	const struct thread *thread;
};

/* How far times can be trusted. Durations are in nanoseconds. */
struct profile_clock {
	bool ordered; /* samples have the module's stamps */
	bool measured;
	u64 skew; /* between the CPUs furthest apart; 0 if none was found */
	u64 error; /* of @skew */
	u64 clamps; /* stamps that the module raised to keep their order */
	u64 largest_clamp;
};

/* A comparison has two threads: the old profile's samples, and the new one's. */
enum comparison {
	COMPARISON_NONE,
	/* The old samples are scaled as if both totals were equal */
	COMPARISON_SCALED,
	COMPARISON_UNSCALED,
};

struct profile {
	u64 start_time; /* CLOCK_MONOTONIC, as are all times */
	u64 end_time;
	u64 wall_time; /* at @start_time */
	u64 skipped; /* how much of the recording lies before @start_time */
	/* The sampling period of clock events; 0 if the input has nothing but stacks and counts */
	u64 period;
	bool lacks_times; /* although it has a period, and so weights and threads */
	bool is_foreign; /* another tool has named its frames, and has told nothing of its clock or its code */
	bool has_only_labels; /* of its functions, and neither their places nor their layers */
	GPtrArray *events; /* never empty; copies of a profile share it */
	const struct event *event; /* for the outputs that show only one */
	const char *trace_page; /* tracefs's events/header_page, or NULL */
	/* NULL if the input has no addresses, or no output needs them; copies share it */
	struct address_map *addresses;
	u64 samples_lost; /* in the whole recording */
	bool whole_machine;
	bool is_in_series;
	bool is_arm64; /* the sampled machine is arm64, and not x86-64 */
	bool has_guest_language; /* some function has ROLE_GUEST */
	bool has_approximate_frames;
	bool splits_tiers; /* each tier of a function is a function of its own */
	enum comparison comparison;
	struct profile_clock clock;

	struct table strings;
	struct table functions;
	struct table frames;
	struct table stacks;
	struct table traces;
	GPtrArray *threads;
	GArray *samples; /* of struct stored_sample */
	GArray *models; /* of struct sample, whose times mean nothing */
	u64 total; /* the sum of the samples' counts */
	GArray *code_events; /* by time */
	GArray *runtime_events; /* by time; see runtime-event.h */
};

#define NAME_UNKNOWN "[unknown]"
#define NAME_CUT "[cut]"
/* What the outputs say of frames that are approximate. */
#define APPROXIMATE_TEXT \
	"the runtime describes only some places in that code, so the line and the inlined frames are those of a place nearby, or are missing; the compiled function and its total are exact"

/* Returns how many samples have a frame that is approximate. */
u64 profile_approximate_samples(const struct profile *profile);
/* The same for some of the profile's traces. */
u64 profile_approximate_among(const struct profile *profile,
			      const GPtrArray *traces);
bool stack_is_approximate(const struct stack *stack);

/* Returns the ELF machine number of the profile's code. */
static inline u32 profile_machine(const struct profile *profile, bool is_32_bit)
{
	if (profile->is_arm64)
		return is_32_bit ? EM_ARM : EM_AARCH64;
	return is_32_bit ? EM_386 : EM_X86_64;
}

struct profile *profile_create(GPtrArray *events);
void profile_destroy(struct profile *profile);

const char *profile_string(struct profile *profile, const char *bytes,
			   size_t size);
/* The same for text that ends in a NUL. */
const char *profile_text(struct profile *profile, const char *text);
bool profile_has_string(const struct profile *profile, const char *text);
const char *profile_label(struct profile *profile,
			  const struct function *function,
			  const char *location);
const struct function *profile_function(struct profile *profile,
					struct function key);
const struct frame *profile_frame(struct profile *profile, struct frame key);
/* Returns a frame of no code, such as a root frame for a process. */
const struct frame *profile_marker(struct profile *profile, const char *name);
const struct thread *profile_add_thread(struct profile *profile,
					struct thread key);
const struct stack *profile_stack(struct profile *profile, struct stack *key);
const struct trace *profile_trace(struct profile *profile, struct trace key);
/* For speed, call this a while before adding a sample to @trace. */
void profile_expect_sample(const struct profile *profile,
			   const struct trace *trace);
void profile_add_sample(struct profile *profile, struct sample sample);
u64 profile_amount(const struct profile *profile, const struct event *event,
		   bool by_weight);
u64 profile_cut_amount(const struct profile *profile, bool by_weight);
bool profile_has_clock(const struct profile *profile);
const char *profile_name(const struct profile *profile);
bool profile_has_several_processes(const struct profile *profile);

/* Puts the samples in order of time. Those of one time keep their order. */
void profile_sort_samples(struct profile *profile);

static inline struct sample profile_sample_at(const struct profile *profile,
					      guint index)
{
	const struct stored_sample *stored =
		&g_array_index(profile->samples, struct stored_sample, index);
	struct sample sample =
		g_array_index(profile->models, struct sample, stored->model);

	sample.time = stored->time;
	return sample;
}

struct sample_walk {
	struct sample current;
	const struct profile *profile;
	guint next;
};

static inline const struct sample *sample_walk_on(struct sample_walk *walk)
{
	if (walk->next == walk->profile->samples->len)
		return NULL;
	walk->current = profile_sample_at(walk->profile, walk->next++);
	return &walk->current;
}

/* @each points to a copy, which lasts for one turn of the loop. */
/* NOLINTBEGIN(bugprone-macro-parentheses): @each is declared here */
#define profile_for_each_sample(of, each)                                      \
	for (const struct sample *each =                                       \
		     sample_walk_on(&(struct sample_walk){ .profile = (of) }); \
	     each; each = sample_walk_on((struct sample_walk *)each))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline u64 trace_amount(const struct trace *trace, bool by_weight)
{
	return by_weight ? trace->weight : trace->count;
}

/* Whether the thread waited: for a CPU, for something that it slept on, or for a lock. */
static inline bool trace_is_wait(const struct trace *trace)
{
	return trace->state != STATE_RUNNING || trace->event->is_contention;
}

static inline u64 profile_skew_bound(const struct profile_clock *clock)
{
	return MAX(clock->skew + clock->error, clock->largest_clamp);
}

static inline size_t stack_size(u32 depth)
{
	return sizeof(struct stack) + depth * sizeof(struct frame *);
}

#endif /* JITPROF_PROFILE_PROFILE_H */
