// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/clock.h"
#include "journal/record.h"
#include "process/proc.h"

/* From the kernel's sched.h; /proc/PID/stat shows these flags. */
#define PF_EXITING 0x4
#define STARTTIME_AFTER_NAME 20

static char *read_task_file(pid_t pid, pid_t tid, const char *name, gsize *size)
{
	g_autofree char *path =
		g_strdup_printf("/proc/%d/task/%d/%s", pid, tid, name);
	char *contents;

	return g_file_get_contents(path, &contents, size, NULL) ? contents :
								  NULL;
}

bool proc_thread_is_running(pid_t pid, pid_t tid)
{
	g_autofree char *stat = read_task_file(pid, tid, "stat", NULL);
	const char *after_name = stat ? strrchr(stat, ')') : NULL;
	unsigned int flags;

	return after_name &&
	       sscanf(after_name, ") %*c %*d %*d %*d %*d %*d %u", &flags) ==
		       1 &&
	       !(flags & PF_EXITING);
}

static void list_numbers(const char *path, GArray *ids)
{
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir))) {
		pid_t id = (pid_t)strtol(name, NULL, 10);

		if (id > 0)
			g_array_append_val(ids, id);
	}
}

void proc_list_processes(GArray *pids)
{
	list_numbers("/proc", pids);
}

/* Appends the threads that still run: a leader stays listed after its exit. */
void proc_list_threads(pid_t pid, GArray *tids)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
	guint first = tids->len;

	list_numbers(path, tids);
	if (tids->len > first && g_array_index(tids, pid_t, first) == pid &&
	    !proc_thread_is_running(pid, pid))
		g_array_remove_index_fast(tids, first);
}

/* Returns 0 if there is no such thread. */
pid_t proc_process_of(pid_t tid)
{
	g_autofree char *status = read_task_file(tid, tid, "status", NULL);
	const char *field = status ? strstr(status, "\nTgid:") : NULL;

	return field ? (pid_t)strtol(field + strlen("\nTgid:"), NULL, 10) : 0;
}

static u32 last_number_of(const char *status, const char *field)
{
	const char *line = strstr(status, field);
	const char *end = line ? strchr(line + 1, '\n') : NULL;

	return end ? strtoul(memrchr(line, '\t', end - line), NULL, 10) : 0;
}

bool proc_identify(pid_t pid, struct proc_identity *ret)
{
	g_autofree char *status = read_task_file(pid, pid, "status", NULL);
	g_autofree char *stat = read_task_file(pid, pid, "stat", NULL);
	const char *field = stat ? strrchr(stat, ')') : NULL;

	for (int i = 0; field && i < STARTTIME_AFTER_NAME; i++)
		field = strchr(field + 1, ' ');
	if (!status || !field)
		return false;

	ret->inner_pid = last_number_of(status, "\nNStgid:\t") ?: (u32)pid;
	ret->parent = (pid_t)last_number_of(status, "\nPPid:\t");
	ret->uid = last_number_of(status, "\nUid:\t");
	ret->gid = last_number_of(status, "\nGid:\t");
	ret->age = clock_ns(CLOCK_BOOTTIME) -
		   strtoull(field, NULL, 10) *
			   (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	return true;
}

bool proc_is_running(pid_t pid)
{
	g_autoptr(GArray) tids = NULL;

	if (proc_thread_is_running(pid, pid))
		return true;

	tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	proc_list_threads(pid, tids);
	for (guint i = 0; i < tids->len; i++) {
		if (proc_thread_is_running(pid, g_array_index(tids, pid_t, i)))
			return true;
	}
	return false;
}

/* Whether the thread's state, as the letter that ps shows, is among @states. */
static bool is_in_state(pid_t pid, pid_t tid, const char *states)
{
	g_autofree char *stat = read_task_file(pid, tid, "stat", NULL);
	const char *name_end = stat ? strrchr(stat, ')') : NULL;

	return name_end && name_end[1] && name_end[2] &&
	       strchr(states, name_end[2]);
}

bool proc_is_asleep(pid_t pid, pid_t tid)
{
	return is_in_state(pid, tid, "SDTt");
}

bool proc_is_stopped(pid_t pid)
{
	return is_in_state(pid, pid, "Tt");
}

bool proc_catches(pid_t pid, int signal)
{
	g_autofree char *status = read_task_file(pid, pid, "status", NULL);
	const char *field = status ? strstr(status, "\nSigCgt:") : NULL;

	return field &&
	       strtoull(field + strlen("\nSigCgt:"), NULL, 16) >> (signal - 1) &
		       1;
}

pid_t proc_find_thread(pid_t pid, const char *name)
{
	g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	proc_list_threads(pid, tids);
	for (guint i = 0; i < tids->len; i++) {
		g_autofree char *comm =
			read_task_file(pid, g_array_index(tids, pid_t, i),
				       "comm", NULL);

		if (comm && !strcmp(g_strchomp(comm), name))
			return g_array_index(tids, pid_t, i);
	}
	return 0;
}

/* Returns the thread's tid in its own pid namespace, or 0. */
u32 proc_inner_tid(pid_t pid, pid_t tid)
{
	g_autofree char *status = read_task_file(pid, tid, "status", NULL);

	return status ? last_number_of(status, "\nNSpid:\t") : 0;
}

/* The path of a mapped file that has @part in it, or NULL. Free it with g_free(). */
char *proc_find_mapping(pid_t pid, const char *part)
{
	g_autofree char *maps = read_task_file(pid, pid, "maps", NULL);

	for (char *rest = maps; rest;) {
		const char *path = strchr(strsep(&rest, "\n"), '/');

		if (path && strstr(path, part))
			return g_strdup(path);
	}
	return NULL;
}

/* Reads a file of NUL-terminated strings, such as cmdline. Free the result with g_strfreev(). */
char **proc_strings(pid_t pid, const char *name)
{
	g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
	gsize size = 0;
	g_autofree char *line = read_task_file(pid, pid, name, &size);

	for (gsize i = 0; line && i < size; i += strlen(line + i) + 1)
		g_strv_builder_add(strings, line + i);
	return g_strv_builder_end(strings);
}

/* Reads a number under /proc/sys/kernel. */
long proc_sysctl(const char *name, long otherwise)
{
	g_autofree char *path = g_strconcat("/proc/sys/kernel/", name, NULL);
	g_autofree char *value = NULL;

	if (!g_file_get_contents(path, &value, NULL, NULL))
		return otherwise;
	return strtol(value, NULL, 10);
}

static void describe_thread(pid_t pid, pid_t tid, u64 time, record_fn *emit,
			    void *context)
{
	g_autofree char *name = read_task_file(pid, tid, "comm", NULL);
	g_autofree struct jitprof_record *record = NULL;
	struct journal_comm comm = {
		.record = RECORD_HEAD(comm, JOURNAL_COMM, time),
		.pid = pid,
		.tid = tid,
	};

	if (!name)
		return;
	record = record_with_text(&comm, sizeof(comm), g_strchomp(name));
	emit(context, record);
}

static void parse_mapping(pid_t pid, const char *line, mapping_fn *visit,
			  void *context)
{
	g_autofree struct journal_mmap *record = NULL;
	struct journal_mmap map = {
		.record = RECORD_HEAD(map, JOURNAL_MMAP, 0),
		.pid = pid,
	};
	unsigned int major, minor;
	char mode[5];
	int path_at;
	u64 end;

	if (sscanf(line, "%llx-%llx %4s %llx %x:%x %llu %n", &map.start, &end,
		   mode, &map.offset, &major, &minor, &map.inode,
		   &path_at) != 7)
		return;

	map.size = end - map.start;
	map.device = makedev(major, minor);
	record = record_with_text(&map, sizeof(map), line + path_at);
	visit(context, record, strchr(mode, 'x'));
}

/* A leader that has exited shows no mappings, so a thread that still runs is asked. */
void proc_for_each_mapping(pid_t pid, mapping_fn *visit, void *context)
{
	g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autofree char *maps = NULL;

	if (proc_thread_is_running(pid, pid))
		g_array_append_val(tids, pid);
	else
		proc_list_threads(pid, tids);
	if (tids->len)
		maps = read_task_file(pid, g_array_index(tids, pid_t, 0),
				      "maps", NULL);
	for (char *rest = maps; rest;)
		parse_mapping(pid, strsep(&rest, "\n"), visit, context);
}

struct description {
	u64 time;
	record_fn *emit;
	void *context;
};

static void describe_mapping(void *context, struct journal_mmap *map,
			     bool is_executable)
{
	const struct description *description = context;

	map->record.time = description->time;
	if (is_executable)
		description->emit(description->context, &map->record);
}

/* Emits the records that a process would have caused so far, all at @time. */
void proc_describe(pid_t pid, u64 time, record_fn *emit, void *context)
{
	g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	proc_list_threads(pid, tids);
	for (guint i = 0; i < tids->len; i++)
		describe_thread(pid, g_array_index(tids, pid_t, i), time, emit,
				context);
	proc_for_each_mapping(pid, describe_mapping,
			      &(struct description){ time, emit, context });
}

/* libperf needs a descriptor for each thread and CPU, and capture needs one for each image. */
void proc_raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}
