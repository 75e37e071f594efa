// SPDX-License-Identifier: GPL-2.0-only
/*
 * The socket is $TMPDIR/dotnet-diagnostic-PID-KEY-socket, as the process sees that path and its
 * pid. The key is the process's start time, which namespaces change, so all keys are tried. The
 * directory is another user's to fill. Nothing is sent unless the kernel says that the very
 * process is listening.
 */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "process/proc.h"
#include "runtime/dotnet/diagnostics/socket.h"

int diagnostics_init(struct diagnostics *target, pid_t pid)
{
	g_autofree char *root = g_strdup_printf("/proc/%d/root", pid);

	*target = (struct diagnostics){ pid, .handle = -1 };
	view_init(&target->view, pid);
	view_read(&target->view, pid);
	if (!proc_is_running(pid))
		return fail("it has ended");
	return access(root, F_OK) ? fail("it is another user's; use sudo") : 0;
}

void diagnostics_exit(struct diagnostics *target)
{
	if (target->handle >= 0)
		close(target->handle);
	view_exit(&target->view);
}

/* Returns a descriptor, or -1 with errno set. */
static int connect_to(int handle, pid_t pid)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address = { AF_UNIX };
	struct ucred peer;
	socklen_t size = sizeof(peer);
	int error = ECONNREFUSED;

	if (fd < 0)
		return -1;
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d",
		 handle);
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)))
		error = errno;
	else if (!getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
		 peer.pid == pid)
		return fd;
	close(fd);
	errno = error;
	return -1;
}

int diagnostics_connect(const struct diagnostics *target)
{
	int fd = connect_to(target->handle, target->pid);

	return fd < 0 ? fail("its diagnostics socket takes no connection: %s",
			     strerror(errno)) :
			fd;
}

/* Sets *@is_denied if the socket may be the right one, and we lack the rights to it. */
static void try_name(struct diagnostics *target, int dir, const char *name,
		     bool *is_denied)
{
	int handle = openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat st;
	int fd = -1;

	if (handle < 0)
		return;
	if (!fstat(handle, &st) && S_ISSOCK(st.st_mode) &&
	    st.st_uid == target->view.uid) {
		fd = connect_to(handle, target->pid);
		*is_denied |= fd < 0 && errno == EACCES;
	}
	close(fd < 0 ? handle : fd);
	if (fd >= 0)
		target->handle = handle;
}

static void search(struct diagnostics *target, const char *path,
		   bool *is_denied)
{
	int dir = view_find(&target->view, path, O_DIRECTORY);
	g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", dir);
	g_autofree char *start = g_strdup_printf("dotnet-diagnostic-%u-",
						 target->view.inner_pid);
	g_autoptr(GDir) list = g_dir_open(self, 0, NULL);
	const char *name;

	while (list && target->handle < 0 && (name = g_dir_read_name(list))) {
		if (g_str_has_prefix(name, start) &&
		    g_str_has_suffix(name, "-socket"))
			try_name(target, dir, name, is_denied);
	}
	if (dir >= 0)
		close(dir);
}

/* Returns the variable with which the user has switched the socket off, or NULL. */
static const char *find_disabler(char **env)
{
	static const char *const variables[] = {
		"DOTNET_EnableDiagnostics",
		"DOTNET_EnableDiagnostics_IPC",
		"COMPlus_EnableDiagnostics",
		"COMPlus_EnableDiagnostics_IPC",
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		if (!g_strcmp0(g_environ_getenv(env, variables[i]), "0"))
			return variables[i];
	}
	return NULL;
}

int diagnostics_find_socket(struct diagnostics *target)
{
	g_auto(GStrv) env = proc_strings(target->pid, "environ");
	const char *tmp = g_environ_getenv(env, "TMPDIR");
	bool is_denied = false;

	tmp = tmp && *tmp ? tmp : "/tmp";
	search(target, tmp, &is_denied);
	if (target->handle >= 0)
		return 0;
	if (is_denied)
		return fail(
			"its diagnostics socket is another user's; use sudo");
	if (find_disabler(env))
		return fail(
			"its diagnostics socket is off; start it without %s=0",
			find_disabler(env));
	return fail(
		"it has no diagnostics socket in %.200s; restart it with a TMPDIR that it can write in, and that nothing clears",
		tmp);
}
