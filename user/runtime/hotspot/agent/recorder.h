/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_AGENT_RECORDER_H
#define JITPROF_RUNTIME_HOTSPOT_AGENT_RECORDER_H

#include <jni.h>

#include "base/types.h"

/* The agent's one recording in the JVM's flight recorder, through the Java classes of jdk.jfr. */

struct recorder_topics {
	bool jit; /* the events of -e jit */
	bool parks;
};

/*
 * The JVM writes the recording to @exit_path if it exits first. Returns NULL, or why there is no recording,
 * with a cure after a semicolon.
 */
const char *recorder_start(JNIEnv *jni, const char *exit_path,
			   struct recorder_topics topics);
/* A new recording takes them. Returns whether the setting was made. */
bool recorder_take_short_parks(JNIEnv *jni, bool takes);
/* Writes the chunks that the recording has, and then lets all but the last one go. */
bool recorder_dump(JNIEnv *jni, const char *path);
void recorder_stop(JNIEnv *jni);

u64 recorder_ticks(JNIEnv *jni);
/*
 * Whether the user has a recording with disk=false. While any other recording is on disk, the JVM moves
 * all events there, and a recording in memory never gets them.
 */
bool recorder_has_one_in_memory(JNIEnv *jni);
/* Whether the program has chosen its IP stack since the start, whose first use of a file has fixed that. */
bool recorder_has_overruled_network(JNIEnv *jni);

#define RECORDER_WHY_NOT_IN_MEMORY \
	"it has a flight recording with disk=false, which loses its events to any other; give that recording disk=true"

#endif
