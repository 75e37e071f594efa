// SPDX-License-Identifier: MIT

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "protocol/flight.h"
#include "runtime/hotspot/agent/recorder.h"

#define LOCAL_REFERENCES 128
#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"
#define PATH "Ljava/nio/file/Path;"
#define ZONE_PROPERTY "user.timezone"
#define NETWORK_PROPERTY "java.net.preferIPv4Stack"

/*
 * flight/events.c reads these types. The JVM joins the settings of all recordings, and one that only we
 * give would replace the default for the user's recording too. So nothing is switched off, not even stacks.
 */
static const char *const types[] = {
	"CompilerInlining", "Compilation",	  "CompilationFailure",
	"Deoptimization",   "GarbageCollection",  "GCHeapSummary",
	"GCPhasePause",	    "GCConfiguration",	  "SafepointBegin",
	"SafepointEnd",	    "ExecuteVMOperation", "DataLoss",
	"ActiveRecording",
};

static jobject recording;
static jint network_at_start;

/*
 * The next three do nothing while an exception is pending, and return 0 or NULL. So a run of calls
 * needs only one check, at its end.
 */
static jclass find_class(JNIEnv *jni, const char *name)
{
	return (*jni)->ExceptionCheck(jni) ? NULL :
					     (*jni)->FindClass(jni, name);
}

/* For a constructor, or for a static method that returns an object or a long. */
static jvalue call_class(JNIEnv *jni, const char *class_name, const char *name,
			 const char *signature, ...)
{
	jclass type = find_class(jni, class_name);
	bool is_new = !strcmp(name, "<init>");
	jvalue result = { .j = 0 };
	jmethodID method = NULL;
	va_list args;

	if (type)
		method = (is_new ? (*jni)->GetMethodID :
				   (*jni)->GetStaticMethodID)(jni, type, name,
							      signature);
	va_start(args, signature);
	if (method && is_new)
		result.l = (*jni)->NewObjectV(jni, type, method, args);
	else if (method && strrchr(signature, ')')[1] == 'J')
		result.j =
			(*jni)->CallStaticLongMethodV(jni, type, method, args);
	else if (method)
		result.l = (*jni)->CallStaticObjectMethodV(jni, type, method,
							   args);
	va_end(args);
	(*jni)->DeleteLocalRef(jni, type);
	return result;
}

/* For a method that returns an object, a boolean, an int or nothing. */
static jvalue call(JNIEnv *jni, jobject object, const char *name,
		   const char *signature, ...)
{
	char returns = strrchr(signature, ')')[1];
	jvalue result = { .j = 0 };
	jmethodID method;
	va_list args;
	jclass type;

	if (!object || (*jni)->ExceptionCheck(jni))
		return result;
	type = (*jni)->GetObjectClass(jni, object);
	method = (*jni)->GetMethodID(jni, type, name, signature);
	(*jni)->DeleteLocalRef(jni, type);
	va_start(args, signature);
	if (method && returns == 'V')
		(*jni)->CallVoidMethodV(jni, object, method, args);
	else if (method && returns == 'Z')
		result.z =
			(*jni)->CallBooleanMethodV(jni, object, method, args);
	else if (method && returns == 'I')
		result.i = (*jni)->CallIntMethodV(jni, object, method, args);
	else if (method)
		result.l = (*jni)->CallObjectMethodV(jni, object, method, args);
	va_end(args);
	return result;
}

static jstring string(JNIEnv *jni, const char *text)
{
	return (*jni)->ExceptionCheck(jni) ? NULL :
					     (*jni)->NewStringUTF(jni, text);
}

static void begin_calls(JNIEnv *jni)
{
	(*jni)->PushLocalFrame(jni, LOCAL_REFERENCES);
}

/* Returns whether all calls since begin_calls() have succeeded. */
static bool end_calls(JNIEnv *jni)
{
	bool has_failed = (*jni)->ExceptionCheck(jni);

	(*jni)->ExceptionClear(jni);
	(*jni)->PopLocalFrame(jni, NULL);
	return !has_failed;
}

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

static jobject make_settings(JNIEnv *jni)
{
	jobject map = call_class(jni, "java/util/HashMap", "<init>", "()V").l;

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		put_setting(jni, map, types[i], "enabled", "true");
		put_setting(jni, map, types[i], "threshold", "0 ns");
	}
	return map;
}

/* Returns whether @matches says yes to any element of @array, which may be NULL. */
static bool any_of(JNIEnv *jni, jobjectArray array,
		   bool (*matches)(JNIEnv *jni, jobject element))
{
	bool has_any = false;

	for (jsize i = 0; !has_any && array && !(*jni)->ExceptionCheck(jni) &&
			  i < (*jni)->GetArrayLength(jni, array);
	     i++) {
		begin_calls(jni);
		has_any = matches(jni,
				  (*jni)->GetObjectArrayElement(jni, array, i));
		has_any &= end_calls(jni);
	}
	return has_any;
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

static bool asks_for_memory(JNIEnv *jni, jobject option)
{
	return call(jni, option, "matches", "(" STRING ")Z",
		    string(jni, "(?i)-XX:StartFlightRecording.*disk=false.*"))
		.z;
}

/* The recordings of the JVM's command line start only after the agent. */
static bool will_have_one_in_memory(JNIEnv *jni)
{
	bool will;

	begin_calls(jni);
	will = any_of(jni,
		      call_class(jni, "jdk/internal/misc/VM",
				 "getRuntimeArguments", "()[" STRING)
			      .l,
		      asks_for_memory);
	return end_calls(jni) && will;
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

static const char *start(JNIEnv *jni, const char *exit_path)
{
	jobject made;

	if (!has_class(jni, "java/lang/Module"))
		return "its flight recorder is too old, or missing; use JDK 11 or later";
	if (!has_class(jni, "jdk/jfr/Recording"))
		return "it has not loaded its flight recorder; start it with --add-modules jdk.jfr";
	if (will_have_one_in_memory(jni) || recorder_has_one_in_memory(jni))
		return RECORDER_WHY_NOT_IN_MEMORY;

	begin_calls(jni);
	made = call_class(jni, "jdk/jfr/Recording", "<init>", "()V").l;
	recording = (*jni)->ExceptionCheck(jni) ?
			    NULL :
			    (*jni)->NewGlobalRef(jni, made);
	call(jni, made, "setName", "(" STRING ")V",
	     string(jni, FLIGHT_RECORDING_NAME));
	call(jni, made, "setSettings", "(Ljava/util/Map;)V",
	     make_settings(jni));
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
const char *recorder_start(JNIEnv *jni, const char *exit_path)
{
	bool had_no_zone = has_no_time_zone(jni);
	bool had_no_property = !hash_of_property(jni, ZONE_PROPERTY);
	const char *why_not;

	network_at_start = hash_of_property(jni, NETWORK_PROPERTY);
	why_not = start(jni, exit_path);
	if (had_no_zone && !has_no_time_zone(jni))
		forget_time_zone(jni, had_no_property);
	return why_not;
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
