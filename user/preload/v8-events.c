// SPDX-License-Identifier: MIT

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "preload/event-log.h"
#include "preload/v8-events.h"
#include "process/exec/settings.h"
#include "runtime/v8/deopt-line.h"
#include "runtime/v8/flags.h"

/*
 * With --log-deopt, V8 before version 14 also prints each deoptimization, unless its traces are sent to
 * a file. No file has this name.
 */
#define TRACES_PATH "/dev/null/jitprof"
#define V8_QUIET_FROM 14

#define LOGS_MAX 256
#define LINE_MAX_SIZE 16384

/* The values of v8::GCType and v8::GCCallbackFlags */
#define GC_SCAVENGE 1
#define GC_MINOR_MARK 2
#define GC_MARK_COMPACT 4
#define GC_IS_FORCED 4

typedef void gc_callback_fn(void *isolate, int type, int flags, void *data);
typedef void add_callback_fn(void *isolate, gc_callback_fn *callback,
			     void *data, int types);

/* The functions of V8's public interface. These are constant once main() runs. */
static struct {
	const char *(*get_version)(void);
	void (*set_flags)(const char *flags);
	void *(*current_isolate)(void);
	add_callback_fn *add_prologue;
	add_callback_fn *add_epilogue;
} v8;
static u64 topics;
static bool prints_deopts;
static char why_no_deopts[160];

/* V8 holds a lock of the isolate while it writes to that isolate's log. */
struct line {
	size_t size;
	char text[LINE_MAX_SIZE];
};

/* The mutex guards the changes to these. A slot's line is set before its file. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
	FILE *file;
	struct line *line;
} logs[LOGS_MAX];
int v8_events_slots;
static FILE *traces;

static u64 collections;

/* The last one shows that Node has set V8 up. */
static bool find_functions(void)
{
	v8.get_version = dlsym(RTLD_DEFAULT, "_ZN2v82V810GetVersionEv");
	v8.set_flags = dlsym(RTLD_DEFAULT, "_ZN2v82V818SetFlagsFromStringEPKc");
	v8.current_isolate =
		dlsym(RTLD_DEFAULT, "_ZN2v87Isolate13TryGetCurrentEv");
	v8.add_prologue = dlsym(
		RTLD_DEFAULT,
		"_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_");
	v8.add_epilogue = dlsym(
		RTLD_DEFAULT,
		"_ZN2v87Isolate21AddGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_");
	return v8.get_version && v8.set_flags && v8.current_isolate &&
	       v8.add_prologue && v8.add_epilogue &&
	       dlsym(RTLD_DEFAULT, "_ZN4node5StartEiPPc");
}

void v8_events_switch_on(char *const *argv, const char *flags)
{
	long version;

	if (!settings_find(RUNTIME_EVENTS_VARIABLE) || recording_is_over() ||
	    !find_functions())
		return;

	version = strtol(v8.get_version(), NULL, 10);
	if (version < V8_LOG_OLDEST || version > V8_LOG_NEWEST) {
		snprintf(
			why_no_deopts, sizeof(why_no_deopts),
			"its V8 is version %.40s, and jitprof knows only %d to %d; use Node 18 to 26",
			v8.get_version(), V8_LOG_OLDEST, V8_LOG_NEWEST);
		return;
	}

	topics = TOPIC_COLLECTIONS;
	if (v8_log_is_wanted(argv, flags) || v8_flags_may_be_frozen(argv) ||
	    (version < V8_QUIET_FROM && v8_traces_are_wanted(argv, flags))) {
		strcpy(why_no_deopts,
		       "its command line has what looks like a flag for V8's log or traces, which would change, or freezes its flags; leave those flags out");
		return;
	}
	topics |= TOPIC_DEOPTS;
	prints_deopts = version < V8_QUIET_FROM;
}

/* Before main(), V8's flags may not have been set up. Node lets them be changed at any time after. */
static void set_flags(void)
{
	v8.set_flags("--log-deopt");
	if (prints_deopts)
		v8.set_flags(
			"--redirect-code-traces --redirect-code-traces-to=" TRACES_PATH);
}

static struct runtime_event_record event_now(enum runtime_event_kind kind)
{
	return (struct runtime_event_record){ .record.time = monotonic_ns(),
					      .tid = syscall(SYS_gettid),
					      .kind = kind };
}

/* @data is the time at which the isolate's collection began. */
static void on_prologue(void *isolate, int type, int flags, void *data)
{
	*(u64 *)data = monotonic_ns();
}

static void on_epilogue(void *isolate, int type, int flags, void *data)
{
	struct runtime_event_record event = event_now(RUNTIME_COLLECTION);
	const char *texts[NR_RUNTIME_TEXTS] = {
		[RUNTIME_SUBJECT] = type == GC_SCAVENGE	  ? "Scavenge" :
				    type == GC_MINOR_MARK ? "Minor Mark-Sweep" :
							    "Mark-Compact",
		[RUNTIME_REASON] = flags & GC_IS_FORCED ? "forced" : "",
	};

	event.duration = event.record.time - *(u64 *)data;
	event.record.time = *(u64 *)data;
	event.flags = RUNTIME_ONE_THREAD;
	event.id = __atomic_add_fetch(&collections, 1, __ATOMIC_RELAXED);
	event.numbers.collection.paused = event.duration;
	event.numbers.collection.longest_pause = event.duration;
	event_log_add(&event, texts);
	event.kind = RUNTIME_COLLECTION_PAUSE;
	event_log_add(&event, texts);
}

static void begin(void)
{
	struct runtime_event_record event = event_now(RUNTIME_WATCH);

	if (topics & TOPIC_DEOPTS)
		set_flags();
	event.duration = TIME_NEVER;
	event.numbers.topics = topics;
	if (topics)
		event_log_add(&event, (const char *[NR_RUNTIME_TEXTS]){ 0 });

	event = event_now(RUNTIME_REFUSAL);
	event.numbers.topics = (TOPIC_COLLECTIONS | TOPIC_DEOPTS) & ~topics;
	if (*why_no_deopts)
		event_log_add(&event,
			      (const char *[NR_RUNTIME_TEXTS]){
				      [RUNTIME_REASON] = why_no_deopts });
}

static bool add_log(FILE *file)
{
	int slot = 0;
	bool has_room;

	pthread_mutex_lock(&mutex);
	while (slot < v8_events_slots && logs[slot].file)
		slot++;
	if (slot < LOGS_MAX && !logs[slot].line)
		logs[slot].line = malloc(sizeof(struct line));
	has_room = slot < LOGS_MAX && logs[slot].line;
	if (has_room) {
		logs[slot].line->size = 0;
		/* Partner: the load in slot_of(). */
		__atomic_store_n(&logs[slot].file, file, __ATOMIC_RELEASE);
		if (slot == v8_events_slots)
			__atomic_store_n(&v8_events_slots, slot + 1,
					 __ATOMIC_RELAXED);
	}
	pthread_mutex_unlock(&mutex);
	return has_room;
}

/* The eight bytes of each isolate's time are never freed, since nothing tells when the isolate goes. */
void v8_events_add_isolate(FILE *hidden)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int types = GC_SCAVENGE | GC_MINOR_MARK | GC_MARK_COMPACT;
	void *isolate;
	u64 *began;

	if (!topics && !*why_no_deopts)
		return;
	pthread_once(&once, begin);
	if (!topics)
		return;

	isolate = v8.current_isolate();
	began = isolate ? malloc(sizeof(*began)) : NULL;
	if (began) {
		v8.add_prologue(isolate, on_prologue, began, types);
		v8.add_epilogue(isolate, on_epilogue, began, types);
	}
	if (!began || (topics & TOPIC_DEOPTS && !(hidden && add_log(hidden))))
		event_log_lose();
}

/* V8 opens the file for each trace, and aborts if that fails. So one handle serves them all. */
FILE *v8_events_open_traces(fopen_fn *open_file, const char *path)
{
	struct stat st;
	FILE *file;

	if (!topics || !path || strcmp(path, TRACES_PATH) != 0)
		return NULL;

	pthread_mutex_lock(&mutex);
	file = traces;
	if (!file || fstat(fileno(file), &st) || !S_ISREG(st.st_mode))
		file = v8_files_open_unwritable(open_file);
	__atomic_store_n(&traces, file, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&mutex);
	return file;
}

static int slot_of(const FILE *file)
{
	for (int i = __atomic_load_n(&v8_events_slots, __ATOMIC_RELAXED);
	     file && i--;) {
		/* Partner: the store in add_log(). */
		if (__atomic_load_n(&logs[i].file, __ATOMIC_ACQUIRE) == file)
			return i;
	}
	return -1;
}

static void end_line(struct line *line)
{
	struct runtime_event_record event = event_now(RUNTIME_DEOPT);
	struct v8_deopt deopt;

	line->text[line->size] = '\0';
	line->size = 0;
	if (strncmp(line->text, V8_DEOPT_PREFIX, strlen(V8_DEOPT_PREFIX)) != 0)
		return;
	if (v8_deopt_parse(line->text, &event, &deopt))
		event_log_add(&event,
			      (const char *[]){ "", deopt.script, deopt.reason,
						deopt.kind });
	else
		event_log_lose();
}

bool v8_events_take(FILE *file, const void *bytes, size_t size)
{
	int slot = slot_of(file);

	for (size_t i = 0; slot >= 0 && i < size; i++) {
		struct line *line = logs[slot].line;
		char byte = ((const char *)bytes)[i];

		if (byte == '\n')
			end_line(line);
		else if (line->size < sizeof(line->text) - 1)
			line->text[line->size++] = byte;
	}
	return slot >= 0;
}

bool v8_events_closing(FILE *file)
{
	int slot = slot_of(file);

	if (slot >= 0) {
		pthread_mutex_lock(&mutex);
		__atomic_store_n(&logs[slot].file, NULL, __ATOMIC_RELAXED);
		pthread_mutex_unlock(&mutex);
	}
	return file && file == __atomic_load_n(&traces, __ATOMIC_RELAXED);
}
