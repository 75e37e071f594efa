// SPDX-License-Identifier: MIT

#include <stdio.h>
#include <stdlib.h>

#include "runtime/hotspot/agent/method.h"
#include "runtime/hotspot/vm/text.h"

/* The class's reference is local, and the JVM frees it when the callback returns. */
bool method_read(struct method *method, jmethodID id)
{
	char *holder = NULL, *name = NULL, *signature = NULL;
	jclass type;

	*method = (struct method){ id };
	if ((*jvmti)->GetMethodDeclaringClass(jvmti, id, &type) ||
	    (*jvmti)->GetClassSignature(jvmti, type, &holder, NULL) ||
	    (*jvmti)->GetMethodName(jvmti, id, &name, &signature, NULL) ||
	    asprintf(&method->name, "%s%s%s", holder, name, signature) < 0)
		method->name = NULL;
	release(holder);
	release(name);
	release(signature);
	if (!method->name)
		return false;

	hotspot_mend_text(method->name);
	if (!(*jvmti)->GetSourceFileName(jvmti, type, &method->file))
		hotspot_mend_text(method->file);
	(*jvmti)->GetLineNumberTable(jvmti, id, &method->nr_lines,
				     &method->lines);
	return true;
}

void method_free(struct method *method)
{
	free(method->name);
	release(method->file);
	release(method->lines);
}

/* Of several entries for one bytecode, the JVM takes the first there, and the last further on. */
u32 method_line_at(const struct method *method, jint bytecode_index)
{
	const jvmtiLineNumberEntry *best = NULL;

	for (jint i = 0; i < method->nr_lines; i++) {
		const jvmtiLineNumberEntry *entry = &method->lines[i];

		if (entry->start_location == bytecode_index)
			return entry->line_number;
		if (entry->start_location < bytecode_index &&
		    (!best || entry->start_location >= best->start_location))
			best = entry;
	}
	return best ? best->line_number : 0;
}
