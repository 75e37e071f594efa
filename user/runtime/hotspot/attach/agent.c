// SPDX-License-Identifier: GPL-2.0-only

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/library.h"
#include "base/lock.h"
#include "protocol/agent-log.h"
#include "runtime/hotspot/attach/agent.h"
#include "runtime/hotspot/attach/request.h"
#include "runtime/hotspot/agent/library.h"

/*
 * The JVM may not see our files, so it gets a directory in its own root, with a copy of the
 * agent. The copy's path is the same each time, so the JVM loads it only once.
 */
struct visit {
	struct jvm_process jvm;
	char *path; /* of the directory, as the JVM sees it */
	int parent;
	int dir;
	int lock;
};

static bool command_is_preloaded;

/* To the JVM, the first '=' ends an agent's path. */
void agent_switch_on(const char *options, struct additions *additions)
{
	g_autofree char *path = library_path(JVM_AGENT_LIBRARY);

	command_is_preloaded = true;
	if (strchr(path, '='))
		return;
	additions_set(additions, JVM_AGENT_VARIABLE, path);
	additions_set(additions, JVM_OPTIONS_VARIABLE, options);
}

bool agent_was_offered(void)
{
	return command_is_preloaded;
}

/* The library and the agent's own files must be mapped executable. */
static bool make_dir_in(struct visit *visit, const char *place)
{
	g_autofree char *name = g_strdup_printf(AGENT_DIR_PREFIX "%u",
						visit->jvm.view.inner_pid);
	int parent = view_find(&visit->jvm.view, place, O_DIRECTORY), dir = -1;
	struct statvfs fs;
	struct stat st;

	if (parent < 0)
		return false;
	if (!fstatvfs(parent, &fs) && !(fs.f_flag & ST_NOEXEC) &&
	    (!mkdirat(parent, name, 0700) || errno == EEXIST))
		dir = openat(parent, name,
			     O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (dir >= 0 && !fstat(dir, &st) && st.st_uid == geteuid() &&
	    !(st.st_mode & 077)) {
		visit->path = g_build_filename(place, name, NULL);
		visit->parent = parent;
		visit->dir = dir;
		return true;
	}
	if (dir >= 0)
		close(dir);
	close(parent);
	return false;
}

static void empty_dir(int dir, const char *kept)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", dir);
	g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		if (g_strcmp0(name, kept))
			unlinkat(dir, name, 0);
	}
}

static int furnish(struct visit *visit, const char *name, const char *library,
		   size_t size)
{
	int fd, err;

	if (!make_dir_in(visit, "/tmp") && !make_dir_in(visit, "/var/tmp") &&
	    !make_dir_in(visit, "/dev/shm"))
		return fail(
			"its /tmp, /var/tmp and /dev/shm are all read-only or noexec");
	visit->lock = lock_take(visit->dir, SPOOL_LOCK_NAME, O_RDWR | O_CREAT);
	if (visit->lock < 0)
		return fail("another jitprof-read is attached to it");
	empty_dir(visit->dir, SPOOL_LOCK_NAME);

	fd = openat(visit->dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		    0500);
	errno = fd < 0 ? errno : ENOSPC;
	err = fd >= 0 && write(fd, library, size) == (ssize_t)size ? 0 : errno;
	if (fd >= 0)
		close(fd);
	return err ? fail("cannot write to its %s: %s", visit->path,
			  strerror(err)) :
		     0;
}

/* Some versions report success, and then say in words that the library did not load. */
static int judge_reply(char *reply)
{
	int code;

	if (sscanf(reply, "0\nreturn code: %d", &code) != 1)
		return fail("it said: %s",
			    g_strstrip(
				    g_strdelimit(reply + strcspn(reply, "\n"),
						 "\n", ' ')));
	if (code == EBUSY)
		return fail("the agent is at work there for someone else");
	return code ? fail("the agent failed there: %s", strerror(code)) : 0;
}

static int load(struct visit *visit, const char *name, const char *options)
{
	g_autofree char *path = g_build_filename(visit->path, name, NULL);
	g_autofree char *whole =
		g_strconcat(options, "own,dir=", visit->path, NULL);
	g_autoptr(GString) reply = g_string_new(NULL);
	int ret = jvm_request(&visit->jvm,
			      (const char *[]){ "load", path, "true", whole },
			      reply);

	unlinkat(visit->dir, name, 0);
	return ret ?: judge_reply(reply->str);
}

/* Without the flag, HotSpot describes all of its code only while an agent listens. */
static bool describes_all_code(struct visit *visit)
{
	static const char *const words[] = { "printflag", "DebugNonSafepoints",
					     "", "" };
	g_autoptr(GString) reply = g_string_new(NULL);

	if (jvm_request(&visit->jvm, words, reply))
		g_free(failure_take());
	return strstr(reply->str, "-XX:+DebugNonSafepoints");
}

static int bring_agent(struct visit *visit, const char *options,
		       struct visit_findings *findings)
{
	g_autofree char *path = library_path(JVM_AGENT_LIBRARY);
	g_autofree char *library = NULL, *name = NULL;
	g_autofree char *version = NULL;
	size_t size;
	int ret;

	if (!g_file_get_contents(path, &library, &size, NULL))
		return fail(
			"%s is missing; build jitprof with a JDK, or install it again",
			path);
	version = g_compute_checksum_for_data(G_CHECKSUM_SHA1,
					      (const u8 *)library, size);
	name = g_strdup_printf("libjitprof-jvm-%.8s.so", version);

	if (jvm_become(&visit->jvm))
		return -1;
	ret = furnish(visit, name, library, size) ?: load(visit, name, options);
	findings->is_coarse = !ret && !describes_all_code(visit);
	findings->is_deaf = visit->jvm.is_deaf;
	jvm_unbecome();
	return ret;
}

struct visit *visit_begin(pid_t pid, const char *options,
			  struct visit_findings *findings)
{
	struct visit *visit = g_new(struct visit, 1);

	*visit = (struct visit){ .parent = -1, .dir = -1, .lock = -1 };
	*findings = (struct visit_findings){ 0 };
	if (!jvm_process_init(&visit->jvm, pid) &&
	    !bring_agent(visit, options, findings))
		return visit;
	visit_end(visit);
	return NULL;
}

void visit_end(struct visit *visit)
{
	if (visit->lock >= 0) {
		empty_dir(visit->dir, NULL);
		unlinkat(visit->parent, strrchr(visit->path, '/') + 1,
			 AT_REMOVEDIR);
		lock_release(&visit->lock);
	}
	if (visit->path) {
		close(visit->dir);
		close(visit->parent);
	}
	jvm_process_exit(&visit->jvm);
	g_free(visit->path);
	g_free(visit);
}
