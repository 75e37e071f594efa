// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "process/proc.h"
#include "process/timens.h"
#include "process/view.h"
#include "runtime/hotspot/frames/counters.h"

#define COUNTERS_SIZE_MAX (2U << 20)
#define COUNTERS_FILE_MAX (1U << 16)

/* In the memory that jstat reads, a counter's name follows this header. */
struct counter_entry {
	u32 size;
	u32 name_offset;
	u32 length;
	u8 traits[4];
	u32 value_offset;
};

/* @copy is of the JVM's memory from @start. Returns the address of the value, or 0. */
static u64 find_counter(u64 start, const GByteArray *copy, const char *wanted)
{
	const u8 *name =
		memmem(copy->data, copy->len, wanted, strlen(wanted) + 1);
	struct counter_entry entry;
	size_t offset;

	if (!name || (size_t)(name - copy->data) < sizeof(entry))
		return 0;
	offset = name - copy->data - sizeof(entry);
	memcpy(&entry, copy->data + offset, sizeof(entry));
	return entry.name_offset == sizeof(entry) ?
		       start + offset + entry.value_offset :
		       0;
}

static struct jvm_counters find_counters(u64 start, const GByteArray *copy)
{
	return (struct jvm_counters){
		find_counter(start, copy, "java.cls.unloadedClasses"),
		find_counter(start, copy, "sun.rt.safepoints"),
		{ find_counter(start, copy, "sun.gc.collector.1.invocations"),
		  find_counter(start, copy, "sun.gc.collector.2.invocations") },
		{ find_counter(start, copy, "sun.gc.collector.1.lastExitTime"),
		  find_counter(start, copy,
			       "sun.gc.collector.2.lastExitTime") },
	};
}

struct jvm_counters jvm_counters_find(const struct hotspot *vm)
{
	u64 start = hotspot_field(vm, 0, HS_COUNTERS_START);
	size_t size = MIN(hotspot_field(vm, 0, HS_COUNTERS_TOP) - start,
			  COUNTERS_SIZE_MAX);
	g_autoptr(GByteArray) copy =
		g_byte_array_set_size(g_byte_array_new(), size);

	if (!start || !size || !hotspot_read(vm, start, copy->data, size))
		return (struct jvm_counters){ 0 };
	return find_counters(start, copy);
}

/* Shenandoah does not count its collections there. */
u64 jvm_count_of_collections(const struct hotspot *vm)
{
	u64 heap = hotspot_field(vm, 0, HS_HEAP);

	return heap && hotspot_has(vm, HS_HEAP_COLLECTIONS) &&
			       !hotspot_flag(vm, "UseShenandoahGC") ?
		       heap + hotspot_value(vm, HS_HEAP_COLLECTIONS) :
		       0;
}

int jvm_sweeper_open(u32 pid)
{
	pid_t tid = proc_find_thread((pid_t)pid, "Sweeper thread");
	g_autofree char *path =
		g_strdup_printf("/proc/%u/task/%d/schedstat", pid, tid);

	return tid ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* The file has the thread's time on a CPU, its time in a queue, and how often it has run. */
u64 jvm_sweeper_activity(int fd)
{
	char text[80] = "";
	u64 time, runs;

	if (pread(fd, text, sizeof(text) - 1, 0) <= 0 ||
	    sscanf(text, "%llu %*u %llu", &time, &runs) != 2)
		return 0;
	return time + runs;
}

GByteArray *jvm_counters_copy(pid_t pid)
{
	g_autofree char *path = proc_find_mapping(pid, "/hsperfdata_");
	GByteArray *copy =
		g_byte_array_set_size(g_byte_array_new(), COUNTERS_FILE_MAX);
	struct view view;
	struct stat st;
	ssize_t size;
	int fd;

	view_init(&view, pid);
	view_read(&view, pid);
	fd = path ? view_open_found(view_find(&view, path, 0), &st) : -1;
	view_exit(&view);
	size = read(fd, copy->data, copy->len);
	if (fd >= 0)
		close(fd);
	return g_byte_array_set_size(copy, MAX(size, 0));
}

static u64 value_in(const GByteArray *copy, u64 offset)
{
	u64 value = 0;

	if (offset && offset + sizeof(value) <= copy->len)
		memcpy(&value, copy->data + offset, sizeof(value));
	return value;
}

struct jvm_history jvm_history_read(u32 pid)
{
	g_autoptr(GByteArray) copy = jvm_counters_copy((pid_t)pid);
	struct jvm_counters offsets = find_counters(0, copy);
	int sweeper = jvm_sweeper_open(pid);
	struct jvm_history history = {
		.unloaded_classes = value_in(copy, offsets.unloaded_classes),
		.safepoints = value_in(copy, offsets.safepoints),
		.major_pauses = value_in(copy, offsets.major_pauses[0]) +
				value_in(copy, offsets.major_pauses[1]),
		.sweeper_activity = jvm_sweeper_activity(sweeper),
	};

	if (sweeper >= 0)
		close(sweeper);
	history.time = kernel_time_ns();
	return history;
}
