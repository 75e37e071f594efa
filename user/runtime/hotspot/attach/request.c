// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "process/proc.h"
#include "runtime/hotspot/attach/request.h"
#include "runtime/hotspot/attach/safety.h"

#define START_SECONDS 5
#define LISTEN_SECONDS 10
#define REPLY_SECONDS 60
#define POLL_US 5000
#define REPLY_MAX 4096

int jvm_process_init(struct jvm_process *jvm, pid_t pid)
{
	g_autofree char *root = g_strdup_printf("/proc/%d/root", pid);
	struct proc_identity identity;

	*jvm = (struct jvm_process){ pid };
	view_init(&jvm->view, pid);
	view_read(&jvm->view, pid);
	if (!proc_identify(pid, &identity))
		return fail("it has ended");
	jvm->gid = identity.gid;
	return access(root, F_OK) ? fail("it is another user's; use sudo") : 0;
}

void jvm_process_exit(struct jvm_process *jvm)
{
	view_exit(&jvm->view);
}

void jvm_drop_credentials(void)
{
	if (seteuid(getuid()) || setegid(getgid()))
		g_error("cannot restore the reader's user and group");
}

int jvm_take_credentials(const struct jvm_process *jvm)
{
	if (!setegid(jvm->gid) && !seteuid(jvm->view.uid))
		return 0;
	jvm_drop_credentials();
	return fail("it has another user or group; use sudo");
}

/* Returns a descriptor, or -1 if that very process is not listening. */
static int connect_to(const struct jvm_process *jvm, int tmp)
{
	struct timeval patience = { REPLY_SECONDS };
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (fd < 0)
		return -1;
	snprintf(address.sun_path, sizeof(address.sun_path),
		 "/proc/self/fd/%d/.java_pid%u", tmp, jvm->view.inner_pid);
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (!connect(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	    peer.pid == jvm->pid)
		return fd;
	close(fd);
	return -1;
}

static bool keeps_waiting(const struct jvm_process *jvm, u64 deadline)
{
	g_usleep(POLL_US);
	return monotonic_ns() < deadline && proc_is_running(jvm->pid);
}

/*
 * SIGQUIT makes the JVM listen if the JVM finds the attach file, and otherwise makes the JVM print
 * its threads. So the file stays for as long as the signal may be pending.
 */
static int wake_listener(const struct jvm_process *jvm, int tmp)
{
	g_autofree char *name =
		g_strdup_printf(".attach_pid%u", jvm->view.inner_pid);
	u64 deadline = monotonic_ns() + LISTEN_SECONDS * NSEC_PER_SEC;
	struct stat st;
	int fd = -1;

	if ((mknodat(tmp, name, S_IFREG | 0600, 0) && errno != EEXIST) ||
	    fstatat(tmp, name, &st, AT_SYMLINK_NOFOLLOW) ||
	    st.st_uid != jvm->view.uid)
		return fail(
			"attaching needs to create %s in its /tmp; make that directory writable",
			name);

	if (!kill(jvm->pid, SIGQUIT)) {
		while (fd < 0 && keeps_waiting(jvm, deadline))
			fd = connect_to(jvm, tmp);
	}
	if (fd >= 0 || !proc_is_running(jvm->pid))
		unlinkat(tmp, name, 0);
	return fd < 0 ? fail("it did not answer within %d s", LISTEN_SECONDS) :
			fd;
}

/* A JVM that is starting does not yet catch the signal. */
static int reach(struct jvm_process *jvm, int tmp)
{
	u64 deadline = monotonic_ns() + START_SECONDS * NSEC_PER_SEC;
	int fd;

	if (proc_is_stopped(jvm->pid))
		return fail("it is stopped; let it go on first");
	while ((fd = connect_to(jvm, tmp)) < 0) {
		if (jvm_has_attach_disabled(jvm))
			return fail(
				"it runs with -XX:+DisableAttachMechanism; start it under jitprof-read");
		if (jvm_survives_quit(jvm->pid))
			return wake_listener(jvm, tmp);
		jvm->is_unresponsive = !keeps_waiting(jvm, deadline);
		if (jvm->is_unresponsive)
			return fail(
				"it neither listens nor handles SIGQUIT, as with -Xrs, so no signal was sent; start it under jitprof-read");
	}
	return fd;
}

static int converse(int fd, const char *const words[4], GString *reply)
{
	g_autoptr(GString) request = g_string_new_len("1", 2);
	char buffer[REPLY_MAX];
	ssize_t size;

	for (int i = 0; i < 4; i++)
		g_string_append_len(request, words[i],
				    (gssize)strlen(words[i]) + 1);
	size = send(fd, request->str, request->len, MSG_NOSIGNAL);
	while (size > 0 && reply->len < REPLY_MAX) {
		size = read(fd, buffer, sizeof(buffer));
		g_string_append_len(reply, buffer, MAX(size, 0));
	}
	return reply->len ? 0 : fail("it gave no answer");
}

int jvm_request(struct jvm_process *jvm, const char *const words[4],
		GString *reply)
{
	int tmp = view_find(&jvm->view, "/tmp", O_DIRECTORY), fd, ret;

	if (tmp < 0)
		return fail("attaching needs a /tmp, and it has none");
	fd = reach(jvm, tmp);
	close(tmp);
	if (fd < 0)
		return -1;
	ret = converse(fd, words, reply);
	close(fd);
	return ret;
}
