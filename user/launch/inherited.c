// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "launch/inherited.h"

void inherited_close_streams(void)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null < 0)
		return;
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	close(null);
}

/*
 * The reader's own descriptors are all closed at an exec, so a descriptor without FD_CLOEXEC was
 * inherited.
 */
void inherited_close_pipes(void)
{
	auto_folder fds = FOLDER_NONE;
	g_autoptr(GPtrArray) names = NULL;

	folder_open(&fds, "/proc/self/fd");
	names = folder_list(fds.fd);
	for (guint i = 0; i < names->len; i++) {
		int fd = (int)strtol(names->pdata[i], NULL, 10);
		struct stat st;

		if (fd > STDERR_FILENO && !fcntl(fd, F_GETFD) &&
		    !fstat(fd, &st) &&
		    (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode)))
			close(fd);
	}
}
