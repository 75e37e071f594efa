// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/hotspot/locks/waits.h"

#define CONCURRENT "Ljava/util/concurrent/"
#define SYNCHRONIZER CONCURRENT "locks/AbstractQueued"

static bool is_jdks_lock(const char *class)
{
	return (g_str_has_prefix(class, CONCURRENT "locks/") &&
		!strstr(class, "$ConditionObject")) ||
	       g_str_has_prefix(class, CONCURRENT "Semaphore");
}

bool java_may_be_lock(const char *class)
{
	return is_jdks_lock(class) ||
	       (*class && !g_str_has_prefix(class, CONCURRENT));
}

/* A library's own lock is built on the JDK's synchronizer, and acquires it for one thread alone. */
static bool acquires_exclusively(const char *method)
{
	const char *name = strchr(method, ';');

	return name && g_str_has_prefix(method, SYNCHRONIZER) &&
	       (g_str_has_prefix(name, ";acquire(I)") ||
		g_str_has_prefix(name, ";acquire(J)") ||
		g_str_has_prefix(name, ";acquireInterruptibly(") ||
		g_str_has_prefix(name, ";tryAcquireNanos("));
}

/* An idle worker can also wait for the lock of its queue, but no task waits for that. Tomcat has a copy of the class. */
static bool waits_for_work(const char *method)
{
	return strstr(method, "/ThreadPoolExecutor;getTask(");
}

bool java_parks_for_lock(const char *class, const char *const *methods,
			 u32 depth)
{
	bool is_lock = is_jdks_lock(class);

	if (!java_may_be_lock(class))
		return false;
	for (u32 i = 0; i < depth; i++) {
		if (waits_for_work(methods[i]))
			return false;
		is_lock |= acquires_exclusively(methods[i]);
	}
	return is_lock;
}

char *java_lock_in_stack(const char *const *methods, u32 depth)
{
	while (depth--) {
		const char *method = methods[depth];

		if (g_str_has_prefix(method, CONCURRENT "locks/Reentrant") ||
		    g_str_has_prefix(method, CONCURRENT "locks/StampedLock") ||
		    g_str_has_prefix(method, CONCURRENT "Semaphore;"))
			return g_strndup(method, strcspn(method, ";") + 1);
	}
	return g_strdup("");
}

static bool is_method(const struct function *function, const char *class,
		      const char *name)
{
	return function->is_member && !strcmp(function->name, name) &&
	       !strcmp(function->module, class);
}

/* Before JDK 24, a virtual thread also keeps its carrier while it waits for a monitor, or in one. */
bool java_is_pinned(const struct stack *stack)
{
	bool is_at_monitor = false;

	for (u32 i = 0; i < stack->depth; i++) {
		const struct function *function = stack->frames[i]->function;

		if (is_method(function, "java.lang.VirtualThread",
			      "parkOnCarrierThread") ||
		    (is_at_monitor &&
		     is_method(function, "jdk.internal.vm.Continuation",
			       "enterSpecial")))
			return true;
		is_at_monitor |=
			is_method(function, "java.lang.Object", "wait0") ||
			(*function->name == 'O' &&
			 g_str_has_prefix(function->name,
					  "ObjectMonitor::enter"));
	}
	return false;
}
