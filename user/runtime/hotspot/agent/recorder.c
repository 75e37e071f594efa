// SPDX-License-Identifier: MIT

#include <stdio.h>
#include <string.h>

#include "protocol/flight.h"
#include "protocol/runtime-sample.h"
#include "runtime/hotspot/agent/calls.h"
#include "runtime/hotspot/agent/recorder.h"

#define PATH "Ljava/nio/file/Path;"
#define RECORDER_OPTIONS "jdk/jfr/internal/Options"
#define USUAL_DEPTH 64
#define ZONE_PROPERTY "user.timezone"
#define NETWORK_PROPERTY "java.net.preferIPv4Stack"

/*
 * flight/events.c reads these types. The JVM joins the settings of all recordings, and one that only we
 * give would replace the default for the user's recording too. So nothing is switched off, not even stacks.
 */
static const char *const jit_types[] = {
	"CompilerInlining", "Compilation",	  "CompilationFailure",
	"Deoptimization",   "GarbageCollection",  "GCHeapSummary",
	"GCPhasePause",	    "GCConfiguration",	  "SafepointBegin",
	"SafepointEnd",	    "ExecuteVMOperation",
};

static jobject recording;
static jint network_at_start;

static jobject path_of(JNIEnv *jni, const char *path)
{
	return call(jni,
		    call_class(jni, "java/io/File", "<init>", "(" STRING ")V",
			       string(jni, path))
			    .l,
		    "toPath", "()" PATH)
		.l;
}

static void put_setting(JNIEnv *jni, jobject map, const char *type,
			const char *name, const char *value)
{
	char key[64];

	snprintf(key, sizeof(key), "jdk.%s#%s", type, name);
	call(jni, map, "put", "(" OBJECT OBJECT ")" OBJECT, string(jni, key),
	     string(jni, value));
}

static void enable(JNIEnv *jni, jobject map, const char *type)
{
	put_setting(jni, map, type, "enabled", "true");
	put_setting(jni, map, type, "threshold", "0 ns");
}

static jobject make_settings(JNIEnv *jni, struct recorder_topics topics)
{
	jobject map = call_class(jni, "java/util/HashMap", "<init>", "()V").l;

	enable(jni, map, "DataLoss");
	enable(jni, map, "ActiveRecording");
	for (size_t i = 0; topics.jit && i < ARRAY_SIZE(jit_types); i++)
		enable(jni, map, jit_types[i]);
	if (topics.parks) {
		enable(jni, map, "ThreadPark");
		put_setting(jni, map, "ThreadPark", "stackTrace", "true");
	}
	return map;
}

static bool is_in_memory(JNIEnv *jni, jobject other)
{
	return !call(jni, other, "isToDisk", "()Z").z;
}

bool recorder_has_one_in_memory(JNIEnv *jni)
{
	jobject recorder, all;
	bool has_one;

	begin_calls(jni);
	recorder = call_class(jni, "jdk/jfr/FlightRecorder",
			      "getFlightRecorder", "()Ljdk/jfr/FlightRecorder;")
			   .l;
	all = call(jni, recorder, "getRecordings", "()Ljava/util/List;").l;
	has_one = any_of(jni, call(jni, all, "toArray", "()[" OBJECT).l,
			 is_in_memory);
	return end_calls(jni) && has_one;
}

static bool matches(JNIEnv *jni, jobject text, const char *pattern)
{
	return call(jni, text, "matches", "(" STRING ")Z", string(jni, pattern))
		.z;
}

static bool asks_for_memory(JNIEnv *jni, jobject option)
{
	return matches(jni, option,
		       "(?i)-XX:StartFlightRecording.*disk=false.*");
}

static bool configures_recorder(JNIEnv *jni, jobject option)
{
	return matches(
		jni, option,
		"-XX:(StartFlightRecording|FlightRecorderOptions.*stackdepth).*");
}

/* The recordings of the JVM's command line start only after the agent. */
static bool has_option(JNIEnv *jni, bool (*is_it)(JNIEnv *jni, jobject option))
{
	bool has_it;

	begin_calls(jni);
	has_it = any_of(jni,
			call_class(jni, "jdk/internal/misc/VM",
				   "getRuntimeArguments", "()[" STRING)
				.l,
			is_it);
	return end_calls(jni) && has_it;
}

/*
 * The usual 64 frames would cut most stacks of a server. The limit is for all recordings, and can be set only
 * before the first, so a flight recorder that the user has set up is left alone.
 */
static void deepen_stacks(JNIEnv *jni)
{
	if (has_option(jni, configures_recorder))
		return;
	begin_calls(jni);
	if (!call_class(jni, "jdk/jfr/FlightRecorder", "isInitialized", "()Z")
		     .z &&
	    call_class(jni, RECORDER_OPTIONS, "getStackDepth", "()I").i ==
		    USUAL_DEPTH)
		call_class(jni, RECORDER_OPTIONS, "setStackDepth",
			   "(Ljava/lang/Integer;)V",
			   call_class(jni, "java/lang/Integer", "<init>",
				      "(I)V", SAMPLE_FRAMES_MAX)
				   .l);
	end_calls(jni);
}

static bool has_class(JNIEnv *jni, const char *name)
{
	begin_calls(jni);
	find_class(jni, name);
	return end_calls(jni);
}

/* Returns the value's hash, or 0 if the property is not set. */
static jint hash_of_property(JNIEnv *jni, const char *name)
{
	jobject value;
	jint hash;

	begin_calls(jni);
	value = call_class(jni, "java/lang/System", "getProperty",
			   "(" STRING ")" STRING, string(jni, name))
			.l;
	hash = call(jni, value, "hashCode", "()I").i;
	return end_calls(jni) ? hash : 0;
}

bool recorder_has_overruled_network(JNIEnv *jni)
{
	return hash_of_property(jni, NETWORK_PROPERTY) != network_at_start;
}

static jfieldID field_of_time_zone(JNIEnv *jni, jclass type)
{
	return type ? (*jni)->GetStaticFieldID(jni, type, "defaultTimeZone",
					       "Ljava/util/TimeZone;") :
		      NULL;
}

static bool has_no_time_zone(JNIEnv *jni)
{
	jfieldID field;
	bool has_none;
	jclass type;

	begin_calls(jni);
	type = find_class(jni, "java/util/TimeZone");
	field = field_of_time_zone(jni, type);
	has_none = field && !(*jni)->GetStaticObjectField(jni, type, field);
	return end_calls(jni) && has_none;
}

static void forget_time_zone(JNIEnv *jni, bool with_property)
{
	jfieldID field;
	jclass type;

	begin_calls(jni);
	type = find_class(jni, "java/util/TimeZone");
	field = field_of_time_zone(jni, type);
	if (field)
		(*jni)->SetStaticObjectField(jni, type, field, NULL);
	if (with_property)
		call_class(jni, "java/lang/System", "clearProperty",
			   "(" STRING ")" STRING, string(jni, ZONE_PROPERTY));
	end_calls(jni);
}

static const char *start(JNIEnv *jni, const char *exit_path,
			 struct recorder_topics topics)
{
	jobject made;

	if (!has_class(jni, "java/lang/Module"))
		return "its flight recorder is too old, or missing; use JDK 11 or later";
	if (!has_class(jni, "jdk/jfr/Recording"))
		return "it has not loaded its flight recorder; start it with --add-modules jdk.jfr";
	if (topics.parks)
		deepen_stacks(jni);
	if (has_option(jni, asks_for_memory) || recorder_has_one_in_memory(jni))
		return RECORDER_WHY_NOT_IN_MEMORY;

	begin_calls(jni);
	made = call_class(jni, "jdk/jfr/Recording", "<init>", "()V").l;
	recording = (*jni)->ExceptionCheck(jni) ?
			    NULL :
			    (*jni)->NewGlobalRef(jni, made);
	call(jni, made, "setName", "(" STRING ")V",
	     string(jni, FLIGHT_RECORDING_NAME));
	call(jni, made, "setSettings", "(Ljava/util/Map;)V",
	     make_settings(jni, topics));
	call(jni, made, "setDestination", "(" PATH ")V",
	     path_of(jni, exit_path));
	call(jni, made, "setDumpOnExit", "(Z)V", JNI_TRUE);
	call(jni, made, "start", "()V");
	if (end_calls(jni) && recording)
		return NULL;
	recorder_stop(jni);
	return "its flight recorder did not start; see that it is not disabled, and can write in java.io.tmpdir and in the recording";
}

/* The flight recorder asks for the time zone, which would fix the zone before main() can set its property. */
const char *recorder_start(JNIEnv *jni, const char *exit_path,
			   struct recorder_topics topics)
{
	bool had_no_zone = has_no_time_zone(jni);
	bool had_no_property = !hash_of_property(jni, ZONE_PROPERTY);
	const char *why_not;

	network_at_start = hash_of_property(jni, NETWORK_PROPERTY);
	why_not = start(jni, exit_path, topics);
	if (had_no_zone && !has_no_time_zone(jni))
		forget_time_zone(jni, had_no_property);
	return why_not;
}

bool recorder_take_short_parks(JNIEnv *jni, bool takes)
{
	char threshold[32];
	jobject map;

	snprintf(threshold, sizeof(threshold), "%d ns",
		 takes ? 0 : SAMPLE_SHORT_PARK);
	begin_calls(jni);
	map = call(jni, recording, "getSettings", "()Ljava/util/Map;").l;
	put_setting(jni, map, "ThreadPark", "threshold", threshold);
	call(jni, recording, "setSettings", "(Ljava/util/Map;)V", map);
	return end_calls(jni);
}

bool recorder_dump(JNIEnv *jni, const char *path)
{
	begin_calls(jni);
	call(jni, recording, "dump", "(" PATH ")V", path_of(jni, path));
	call(jni, recording, "setMaxSize", "(J)V", (jlong)1);
	call(jni, recording, "setMaxSize", "(J)V", (jlong)0);
	return end_calls(jni);
}

void recorder_stop(JNIEnv *jni)
{
	begin_calls(jni);
	call(jni, recording, "setDestination", "(" PATH ")V", NULL);
	(*jni)->ExceptionClear(jni);
	call(jni, recording, "close", "()V");
	end_calls(jni);
	(*jni)->DeleteGlobalRef(jni, recording);
	recording = NULL;
}

u64 recorder_ticks(JNIEnv *jni)
{
	u64 ticks;

	begin_calls(jni);
	ticks = call_class(jni, "jdk/jfr/internal/JVM", "counterTime", "()J").j;
	return end_calls(jni) ? ticks : 0;
}
