/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_AGENT_CALLS_H
#define JITPROF_RUNTIME_HOTSPOT_AGENT_CALLS_H

#include <jni.h>

#include "base/types.h"

/*
 * Calls Java methods by their names. These functions do nothing while an exception is pending, and return 0 or
 * NULL. So a run of calls needs only one check, at its end.
 */

#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"

void begin_calls(JNIEnv *jni);
/* Frees the local references made since begin_calls(), and returns whether all calls have succeeded. */
bool end_calls(JNIEnv *jni);

jclass find_class(JNIEnv *jni, const char *name);
jstring string(JNIEnv *jni, const char *text);
/* For a constructor, or for a static method that returns an object, a boolean, an int, a long or nothing. */
jvalue call_class(JNIEnv *jni, const char *class_name, const char *name,
		  const char *signature, ...);
/* For a method that returns an object, a boolean, an int or nothing. */
jvalue call(JNIEnv *jni, jobject object, const char *name,
	    const char *signature, ...);
/* Returns whether @matches says yes to any element of @array, which may be NULL. */
bool any_of(JNIEnv *jni, jobjectArray array,
	    bool (*matches)(JNIEnv *jni, jobject element));

#endif
