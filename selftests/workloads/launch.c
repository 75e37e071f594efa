// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starts a program in one of the ways that the C library has, and exits with its status.
 * Usage: launch WAY ROOT PROGRAM [ARGUMENT]. Unless ROOT is "/", it changes to that first.
 */

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAY(name) (!strcmp(way, #name))

static void replace(const char *way, char **argv)
{
	if (WAY(execve))
		execve(*argv, argv, environ);
	else if (WAY(execv))
		execv(*argv, argv);
	else if (WAY(execvp))
		execvp(*argv, argv);
	else if (WAY(execvpe))
		execvpe(*argv, argv, environ);
	else if (WAY(execl))
		execl(*argv, *argv, argv[1], NULL);
	else if (WAY(execlp))
		execlp(*argv, *argv, argv[1], NULL);
	else if (WAY(execle))
		execle(*argv, *argv, argv[1], NULL, environ);
	else if (WAY(fexecve))
		fexecve(open(*argv, O_PATH), argv, environ);
	else if (WAY(execveat))
		execveat(open(".", O_PATH), *argv, argv, environ, 0);
	else if (WAY(syscall))
		syscall(SYS_execve, *argv, argv, environ);
}

/* NOLINTBEGIN(cert-env33-c): the shell is what is tested. */
static int start_child(const char *way, char **argv)
{
	int status = -1;
	pid_t child;

	if (WAY(system))
		return system(*argv);
	if (WAY(popen))
		return pclose(popen(*argv, "w"));
	if ((WAY(posix_spawn) &&
	     !posix_spawn(&child, *argv, NULL, NULL, argv, environ)) ||
	    (WAY(posix_spawnp) &&
	     !posix_spawnp(&child, *argv, NULL, NULL, argv, environ)))
		waitpid(child, &status, 0);
	return status;
}
/* NOLINTEND(cert-env33-c) */

int main(int argc, char **argv)
{
	int status;

	if (argc < 4 ||
	    (strcmp(argv[2], "/") != 0 && (chroot(argv[2]) || chdir("/"))))
		return 125;
	replace(argv[1], argv + 3);
	status = start_child(argv[1], argv + 3);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 126;
}
