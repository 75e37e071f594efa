// SPDX-License-Identifier: MIT

#include <stdarg.h>
#include <string.h>

#include "runtime/hotspot/agent/calls.h"

#define LOCAL_REFERENCES 128

jclass find_class(JNIEnv *jni, const char *name)
{
	return (*jni)->ExceptionCheck(jni) ? NULL :
					     (*jni)->FindClass(jni, name);
}

jvalue call_class(JNIEnv *jni, const char *class_name, const char *name,
		  const char *signature, ...)
{
	jclass type = find_class(jni, class_name);
	char returns = strrchr(signature, ')')[1];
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
	else if (method && returns == 'J')
		result.j =
			(*jni)->CallStaticLongMethodV(jni, type, method, args);
	else if (method && returns == 'V')
		(*jni)->CallStaticVoidMethodV(jni, type, method, args);
	else if (method && returns == 'Z')
		result.z = (*jni)->CallStaticBooleanMethodV(jni, type, method,
							    args);
	else if (method && returns == 'I')
		result.i =
			(*jni)->CallStaticIntMethodV(jni, type, method, args);
	else if (method)
		result.l = (*jni)->CallStaticObjectMethodV(jni, type, method,
							   args);
	va_end(args);
	(*jni)->DeleteLocalRef(jni, type);
	return result;
}

jvalue call(JNIEnv *jni, jobject object, const char *name,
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

jstring string(JNIEnv *jni, const char *text)
{
	return (*jni)->ExceptionCheck(jni) ? NULL :
					     (*jni)->NewStringUTF(jni, text);
}

void begin_calls(JNIEnv *jni)
{
	(*jni)->PushLocalFrame(jni, LOCAL_REFERENCES);
}

bool end_calls(JNIEnv *jni)
{
	bool has_failed = (*jni)->ExceptionCheck(jni);

	(*jni)->ExceptionClear(jni);
	(*jni)->PopLocalFrame(jni, NULL);
	return !has_failed;
}

bool any_of(JNIEnv *jni, jobjectArray array,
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
