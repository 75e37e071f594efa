// SPDX-License-Identifier: GPL-2.0-only

#include "capture/family.h"
#include "base/clock.h"
#include "journal/record.h"
#include "process/timens.h"

/* A fork's record is stamped by another clock than its process's age, and may be off by the skew. */
#define BIRTH_SLACK NSEC_PER_SEC

struct family {
	/* For each pid, a time at which the member had it */
	GHashTable *members;
	u64 created;
	bool owns_samples;
};

static void add(struct family *family, u32 pid, u64 time)
{
	g_hash_table_insert(family->members, GUINT_TO_POINTER(pid),
			    GSIZE_TO_POINTER(time));
}

struct family *family_create(const GArray *pids, bool owns_samples)
{
	struct family *family = g_new(struct family, 1);

	*family = (struct family){ g_hash_table_new(NULL, NULL),
				   kernel_time_ns(), owns_samples };
	for (guint i = 0; i < pids->len; i++)
		add(family, g_array_index(pids, pid_t, i), family->created);
	return family;
}

void family_destroy(struct family *family)
{
	g_hash_table_unref(family->members);
	g_free(family);
}

bool family_has(const struct family *family, u32 pid)
{
	return g_hash_table_contains(family->members, GUINT_TO_POINTER(pid));
}

void family_remove(struct family *family, u32 pid)
{
	g_hash_table_remove(family->members, GUINT_TO_POINTER(pid));
}

/* A stranger's child may take the pid of a member that has just ended. */
static bool admits_fork(struct family *family, const struct journal_fork *fork)
{
	if (!family_has(family, fork->parent_pid)) {
		family_remove(family, fork->pid);
		return false;
	}
	if (fork->pid != fork->parent_pid)
		add(family, fork->pid, fork->record.time);
	return true;
}

static bool admits_sample(struct family *family,
			  const struct jitprof_sample_record *sample)
{
	if (family->owns_samples && sample->pid &&
	    !family_has(family, sample->pid))
		add(family, sample->pid, sample->record.time);
	return family->owns_samples || family_has(family, sample->pid);
}

bool family_admits(struct family *family, const struct jitprof_record *record)
{
	const struct jitprof_lost_record *lost = (const void *)record;
	const void *body = record;

	if (record_is_code(record))
		return family_has(
			family,
			((const struct jitprof_code_record *)body)->pid);

	switch (record->type) {
	case JITPROF_RECORD_SAMPLE:
		return admits_sample(family, body);
	case JOURNAL_FORK:
		return admits_fork(family, body);
	case JOURNAL_COMM:
		return family_has(family,
				  ((const struct journal_comm *)body)->pid);
	case JOURNAL_MMAP:
		return family_has(family,
				  ((const struct journal_mmap *)body)->pid);
	case JOURNAL_EXIT:
		return family_has(family,
				  ((const struct journal_task *)body)->pid);
	case JOURNAL_SWITCH:
		return family_has(family,
				  ((const struct journal_switch *)body)->pid);
	case JITPROF_RECORD_CODE_LOST:
		return !lost->pid || family_has(family, lost->pid);
	default:
		/* The other records count losses, and tell of no process. */
		return true;
	}
}

static gboolean has_lost_its_pid(void *pid, void *time, void *unused)
{
	struct proc_identity identity;

	return proc_identify(GPOINTER_TO_INT(pid), &identity) &&
	       GPOINTER_TO_SIZE(time) + BIRTH_SLACK + identity.age <
		       kernel_time_ns();
}

/* Returns whether a child was added, whose own children may be earlier in @pids. */
static bool add_children(struct family *family, const GArray *pids,
			 GArray *added)
{
	guint known = added->len;

	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		struct proc_identity identity;

		if (family_has(family, pid) || !proc_identify(pid, &identity) ||
		    !family_has(family, identity.parent) ||
		    family->created + identity.age > kernel_time_ns())
			continue;
		add(family, pid, kernel_time_ns());
		g_array_append_val(added, pid);
	}
	return added->len > known;
}

void family_rescan(struct family *family, GArray *added)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	g_hash_table_foreach_remove(family->members, has_lost_its_pid, NULL);
	proc_list_processes(pids);
	while (add_children(family, pids, added))
		;
}
