// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/hotspot/locks/lock-waits.h"
#include "base/search.h"
#include "runtime/hotspot/frames/classes.h"
#include "runtime/hotspot/vm/threads.h"

#define OWNABLE "java/util/concurrent/locks/AbstractOwnableSynchronizer"
#define SIGNATURE_MAX 1024

/* The values of a thread's status, which are JVMTI's states */
#define STATUS_PARKED_FOR_GOOD 0x291
#define STATUS_BLOCKED 0x401

struct reading {
	struct lock_reader *reader;
	GHashTable *waits;
	GHashTable *owners; /* by monitor */
	GHashTable *
		ownables; /* for each class, 1 if it is no OWNABLE, and 2 if it is one */
};

void lock_reader_prepare(struct lock_reader *reader, const struct hotspot *vm)
{
	if (!reader->objects.vm)
		reader->objects = hotspot_objects_of(vm);
}

static void find_fields(struct lock_reader *reader, u64 thread_object)
{
	const struct hotspot_objects *objects = &reader->objects;
	const struct hotspot *vm = objects->vm;
	u64 class = class_ancestor(vm, hotspot_class_of(objects, thread_object),
				   "java/lang/Thread");

	if (!class)
		return;
	reader->blocker = class_field(vm, class, "parkBlocker");
	reader->native_thread = class_field(vm, class, "eetop");
	reader->holder = class_field(vm, class, "holder");
	if (reader->holder)
		class = hotspot_class_of(
			objects,
			hotspot_reference(objects,
					  thread_object + reader->holder));
	reader->status = class_field(vm, class, "threadStatus");
}

/* Returns 0 if it cannot be read. */
static u32 status_of(struct lock_reader *reader, u64 thread_object)
{
	const struct hotspot_objects *objects = &reader->objects;

	if (!reader->status)
		find_fields(reader, thread_object);
	if (!reader->status || !thread_object)
		return 0;
	if (reader->holder)
		thread_object =
			hotspot_reference(objects,
					  thread_object + reader->holder);
	return hotspot_number(objects->vm, thread_object + reader->status,
			      sizeof(u32));
}

static bool is_ownable(struct reading *reading, u64 object)
{
	struct lock_reader *reader = reading->reader;
	const struct hotspot *vm = reader->objects.vm;
	u64 class = hotspot_class_of(&reader->objects, object), ownable;
	void *known = g_hash_table_lookup(reading->ownables, hash_key(class));

	if (known)
		return GPOINTER_TO_INT(known) - 1;
	ownable = class_ancestor(vm, class, OWNABLE);
	if (ownable && !reader->exclusive_owner)
		reader->exclusive_owner =
			class_field(vm, ownable, "exclusiveOwnerThread");
	g_hash_table_insert(reading->ownables, hash_key(class),
			    GINT_TO_POINTER(ownable ? 2 : 1));
	return ownable;
}

static void read_park(struct reading *reading, u64 thread_object,
		      struct lock_wait_seen *wait)
{
	const struct lock_reader *reader = reading->reader;
	const struct hotspot_objects *objects = &reader->objects;
	u64 owner;

	wait->lock =
		hotspot_reference(objects, thread_object + reader->blocker);
	if (!wait->lock || !is_ownable(reading, wait->lock))
		return;
	owner = hotspot_reference(objects,
				  wait->lock + reader->exclusive_owner);
	if (owner)
		wait->owner = hotspot_number(objects->vm,
					     owner + reader->native_thread,
					     sizeof(u64));
}

/* Finding an owner may take a search of all threads, and many threads may wait for one monitor. */
static u64 owner_of(struct reading *reading, u64 monitor, u64 waiter)
{
	const struct hotspot *vm = reading->reader->objects.vm;
	void *owner;

	if (!g_hash_table_lookup_extended(reading->owners, hash_key(monitor),
					  NULL, &owner)) {
		owner = GSIZE_TO_POINTER(hotspot_thread_of_owner(
			vm, hotspot_monitor_owner(vm, monitor, waiter, true)));
		g_hash_table_insert(reading->owners, hash_key(monitor), owner);
	}
	return GPOINTER_TO_SIZE(owner);
}

/* A thread that has been notified needs the monitor of its Object.wait() again. */
static bool read_thread(const struct hotspot *vm, u64 thread, void *context)
{
	struct reading *reading = context;
	struct lock_wait_seen wait = {
		thread, .lock = hotspot_field(vm, thread, HS_THREAD_ENTERS)
	};
	u64 object = reading->reader->objects.are_readable && !wait.lock ?
			     hotspot_root(vm, thread, HS_THREAD_OBJECT) :
			     0;
	u32 status = object ? status_of(reading->reader, object) : 0;

	if (status == STATUS_BLOCKED)
		wait.lock = hotspot_field(vm, thread, HS_THREAD_WAITS_IN);
	wait.is_monitor = wait.lock;
	if (wait.is_monitor)
		wait.owner = owner_of(reading, wait.lock, thread);
	else if (status == STATUS_PARKED_FOR_GOOD)
		read_park(reading, object, &wait);

	/* The thread may have got its lock while it was being read. */
	if (wait.owner && wait.owner != thread)
		g_hash_table_insert(reading->waits, hash_key(thread),
				    g_memdup2(&wait, sizeof(wait)));
	return false;
}

GHashTable *lock_reader_read(struct lock_reader *reader)
{
	g_autoptr(GHashTable) ownables = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
	struct reading reading = {
		reader, g_hash_table_new_full(NULL, NULL, NULL, g_free), owners,
		ownables
	};

	hotspot_find_thread(reader->objects.vm, read_thread, &reading);
	return reading.waits;
}

char *lock_reader_class(const struct lock_reader *reader,
			const struct lock_wait_seen *wait)
{
	const struct hotspot_objects *objects = &reader->objects;
	char signature[SIGNATURE_MAX];

	if (wait->is_monitor)
		hotspot_monitor_class(objects, wait->lock, signature,
				      sizeof(signature));
	else
		hotspot_class_signature(objects->vm,
					hotspot_class_of(objects, wait->lock),
					signature, sizeof(signature));
	return g_strdup(signature);
}
