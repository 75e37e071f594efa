// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame has only the address of its Method, and we read that a moment after the sample. By
 * then its class may have been unloaded, and another of the same shape loaded in its place. So
 * a method's name counts for a sample only if one of these holds:
 *
 *   - The JVM has unloaded nothing between the sample and our reading, whichever came first.
 *   - We have read the same method, of the same loader, both before and after the sample.
 *   - We have read it before the sample, and its loader lives as long as the JVM.
 *
 * Redefining a class frees methods too, but only at a safepoint. So a reading from before the
 * sample holds only until the next safepoint. A redefined class also has a new cache of its
 * constant pool, to which each frame points. And every safepoint counts as an unloading in a JVM
 * that has a Java agent or a debugger, or has replaced a method without any unloading.
 */

#include "base/clock.h"
#include "process/timens.h"
#include "runtime/hotspot/frames/description.h"
#include "runtime/hotspot/frames/methods.h"

/* Keeps a method's @read recent, also in a JVM without safepoints. */
#define REREAD_INTERVAL (NSEC_PER_SEC / 4)
#define METHODS_MAX (1U << 17)
/* A new journal keeps what is known of the methods that were in use this recently. */
#define FORGET_AFTER NSEC_PER_SEC

static const struct method gone = { JOURNAL_BYTECODE_GONE };

static void destroy_method(void *method)
{
	g_free(((struct method *)method)->name);
	g_free(method);
}

void methods_init(struct methods *methods, struct unloading *unloading, u32 pid,
		  struct journal_writer *journal)
{
	*methods = (struct methods){
		unloading, journal, pid,
		.by_pointer =
			g_hash_table_new_full(NULL, NULL, NULL, destroy_method)
	};
}

void methods_exit(struct methods *methods)
{
	g_hash_table_unref(methods->by_pointer);
}

void methods_begin_journal(struct methods *methods)
{
	GHashTableIter iter;
	struct method *method;

	g_hash_table_iter_init(&iter, methods->by_pointer);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&method)) {
		if (method->read + FORGET_AFTER < methods->time)
			g_hash_table_iter_remove(&iter);
		else
			method->addr = 0;
	}
}

static bool is_same(const struct method *method, const struct description *now,
		    struct loader loader)
{
	return method && method->bytecode == now->bytecode &&
	       method->pool_cache == now->pool_cache &&
	       method->loader.serial == loader.serial &&
	       !strcmp(method->name, now->name);
}

static struct method *add(struct methods *methods, u64 pointer,
			  const struct description *now, struct loader loader)
{
	struct method *method = g_new(struct method, 1);

	*method = (struct method){
		.bytecode = now->bytecode,
		.size = now->bytecode_size,
		.name = g_strdup(now->name),
		.pool_cache = now->pool_cache,
		.loader = loader,
		.since = TIME_NEVER,
	};
	if (g_hash_table_size(methods->by_pointer) >= METHODS_MAX)
		g_hash_table_remove_all(methods->by_pointer);
	g_hash_table_insert(methods->by_pointer, GSIZE_TO_POINTER(pointer),
			    method);
	return method;
}

static void write_method(struct methods *methods, struct method *method,
			 const struct description *now)
{
	method->addr = JOURNAL_BYTECODE_BASE +
		       ++methods->count * JOURNAL_BYTECODE_STEP;
	description_write(methods->unloading->vm, now,
			  &(struct journal_method){
				  { JOURNAL_METHOD, .time = methods->time },
				  methods->pid,
				  .addr = method->addr },
			  methods->journal);
}

static void note_replacement(struct unloading *unloading,
			     const struct method *old)
{
	unloading_look(unloading);
	unloading->redefines |= old->was_alive &&
				unloading->quiet_since <= old->read;
}

/*
 * Returns the method that is at @pointer now. If there is none, returns @known, the method that was
 * there before.
 */
static struct method *read_again(struct methods *methods, u64 pointer,
				 struct method *known, bool is_in_frame)
{
	struct unloading *unloading = methods->unloading;
	u64 before = kernel_time_ns();
	struct description now;
	struct method *method;
	struct loader loader;

	if (methods->has_given_up && (known || *methods->has_given_up)) {
		*methods->has_given_up = true;
		return NULL;
	}
	if (!description_read(unloading->vm, pointer, &now))
		return known;
	if (methods->has_given_up) {
		*methods->has_given_up = true;
		g_free(now.name);
		return NULL;
	}
	loader = loader_of(unloading->vm, now.class);
	if (known && !is_same(known, &now, loader))
		note_replacement(unloading, known);
	method = is_same(known, &now, loader) ?
			 known :
			 add(methods, pointer, &now, loader);
	if (!method->addr)
		write_method(methods, method, &now);
	g_free(now.name);

	unloading_look(unloading);
	method->entry = now.entry;
	method->read = before;
	method->since =
		MIN(method->since, unloading->quiet_since <= methods->time ?
					   methods->time :
					   kernel_time_ns());
	method->was_alive = is_in_frame &&
			    unloading->quiet_since <= methods->time;
	if (method->since > methods->time)
		methods->last_late = before;
	return method;
}

/*
 * Whether @method is certain to be the sample's method. The count of unloaded classes has been read
 * since the sample.
 */
static bool is_vouched_for(const struct methods *methods,
			   const struct method *method)
{
	const struct unloading *unloading = methods->unloading;

	if (methods->time < method->since || !method->addr)
		return false;
	if (methods->time <= method->read)
		return true;
	if (unloading->running_since > method->read)
		return false;
	return method->loader.is_permanent ||
	       (method->was_alive && unloading->counts_classes &&
		unloading->quiet_since <= method->read);
}

static bool has_cache(const struct method *method, u64 pool_cache)
{
	return !pool_cache || !method->pool_cache ||
	       pool_cache == method->pool_cache;
}

const struct method *methods_at(struct methods *methods, u64 pointer,
				u64 pool_cache)
{
	struct method *method = g_hash_table_lookup(methods->by_pointer,
						    GSIZE_TO_POINTER(pointer));

	if (!pointer || pointer % 8)
		return NULL;
	if (!method ||
	    (methods->time > method->read &&
	     (!is_vouched_for(methods, method) ||
	      !has_cache(method, pool_cache) ||
	      methods->time > method->read + REREAD_INTERVAL)) ||
	    !method->addr)
		method = read_again(methods, pointer, method, pool_cache);
	if (!method)
		return NULL;
	return is_vouched_for(methods, method) &&
			       has_cache(method, pool_cache) ?
		       method :
		       &gone;
}
