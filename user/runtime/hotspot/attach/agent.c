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
 * The JVM may not see our files, so a directory is made under the JVM's root, with a copy of the
 * agent. The copy's path is the same each time, so the JVM loads the agent only once.
 */
struct attachment {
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
static bool make_dir_in(struct attachment *attachment, const char *parent_path)
{
	g_autofree char *name = g_strdup_printf(AGENT_DIR_PREFIX "%u",
						attachment->jvm.view.inner_pid);
	int parent = view_find(&attachment->jvm.view, parent_path, O_DIRECTORY),
	    dir = -1;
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
		attachment->path = g_build_filename(parent_path, name, NULL);
		attachment->parent = parent;
		attachment->dir = dir;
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

static int install_library(struct attachment *attachment, const char *name,
			   const char *library, size_t size)
{
	int fd, err;

	if (!make_dir_in(attachment, "/tmp") &&
	    !make_dir_in(attachment, "/var/tmp") &&
	    !make_dir_in(attachment, "/dev/shm"))
		return fail(
			"its /tmp, /var/tmp and /dev/shm are all read-only or noexec");
	attachment->lock =
		lock_take(attachment->dir, SPOOL_LOCK_NAME, O_RDWR | O_CREAT);
	if (attachment->lock < 0)
		return fail("another jitprof-read is attached to it");
	empty_dir(attachment->dir, SPOOL_LOCK_NAME);

	fd = openat(attachment->dir, name,
		    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
	errno = fd < 0 ? errno : ENOSPC;
	err = fd >= 0 && write(fd, library, size) == (ssize_t)size ? 0 : errno;
	if (fd >= 0)
		close(fd);
	return err ? fail("cannot write to its %s: %s", attachment->path,
			  strerror(err)) :
		     0;
}

/*
 * Some JVM versions report success, and then say in words that the library did not load. JDK 8
 * gives the agent's result as a bare number.
 */
static int judge_reply(char *reply)
{
	int code;

	if (sscanf(reply, "0\nreturn code: %d", &code) != 1 &&
	    sscanf(reply, "0\n%d", &code) != 1)
		return fail("it said: %s",
			    g_strstrip(
				    g_strdelimit(reply + strcspn(reply, "\n"),
						 "\n", ' ')));
	if (code == EBUSY)
		return fail("its agent is in use by someone else");
	return code ? fail("the agent failed to start: %s", strerror(code)) : 0;
}

static int load(struct attachment *attachment, const char *name,
		const char *options)
{
	g_autofree char *path = g_build_filename(attachment->path, name, NULL);
	g_autofree char *whole =
		g_strconcat(options, "own,dir=", attachment->path, NULL);
	g_autoptr(GString) reply = g_string_new(NULL);
	int ret = jvm_request(&attachment->jvm,
			      (const char *[]){ "load", path, "true", whole },
			      reply);

	unlinkat(attachment->dir, name, 0);
	return ret ?: judge_reply(reply->str);
}

static int bring_agent(struct attachment *attachment, const char *options,
		       bool *is_unresponsive)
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

	if (jvm_take_credentials(&attachment->jvm))
		return -1;
	ret = install_library(attachment, name, library, size) ?:
		      load(attachment, name, options);
	*is_unresponsive = attachment->jvm.is_unresponsive;
	jvm_drop_credentials();
	return ret;
}

struct attachment *attachment_begin(pid_t pid, const char *options,
				    bool *is_unresponsive)
{
	struct attachment *attachment = g_new(struct attachment, 1);

	*attachment =
		(struct attachment){ .parent = -1, .dir = -1, .lock = -1 };
	*is_unresponsive = false;
	if (!jvm_process_init(&attachment->jvm, pid) &&
	    !bring_agent(attachment, options, is_unresponsive))
		return attachment;
	attachment_end(attachment);
	return NULL;
}

void attachment_end(struct attachment *attachment)
{
	if (attachment->lock >= 0) {
		empty_dir(attachment->dir, NULL);
		unlinkat(attachment->parent, strrchr(attachment->path, '/') + 1,
			 AT_REMOVEDIR);
		lock_release(&attachment->lock);
	}
	if (attachment->path) {
		close(attachment->dir);
		close(attachment->parent);
	}
	jvm_process_exit(&attachment->jvm);
	g_free(attachment->path);
	g_free(attachment);
}
