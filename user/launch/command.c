// SPDX-License-Identifier: GPL-2.0-only

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/lock.h"
#include "launch/command.h"
#include "launch/handover.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

bool command_is_32_bit(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	char ident[EI_NIDENT] = "";

	if (fd < 0)
		return false;
	if (read(fd, ident, sizeof(ident)) < 0)
		ident[0] = '\0';
	close(fd);
	return !memcmp(ident, ELFMAG, SELFMAG) && ident[EI_CLASS] == ELFCLASS32;
}

static int fail_to_run(struct command *command, int err)
{
	command->refusal = err == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	if (err == ENOENT)
		return fail(
			"cannot run '%s': not found; check its name, PATH, and a script's first line",
			command->name);
	return fail("cannot run '%s': %s; name a file that its user may execute",
		    command->name, strerror(err));
}

/* What the child reports to the reader before it waits at the gate. */
struct child_report {
	int err; /* of the change of user */
	struct hazards hazards;
	bool has_library;
};

static int execute(void *argv, char *const *env)
{
	return execvpe(*(char **)argv, argv, env);
}

/*
 * The child decides which of our settings the command gets, as only the child has the command's
 * rights.
 */
static void run_when_told(int gate, char *const *argv,
			  const struct additions *additions,
			  const struct user *user, unsigned int flags)
{
	struct child_report report = { user_become(user) };
	struct handover plan;
	char room[PATH_MAX];
	char go;

	handover_init(additions_list(additions));
	handover_plan(&plan, program_find(*argv, room, sizeof(room)), argv,
		      additions->env, flags);
	report.hazards = plan.hazards;
	report.has_library = plan.library;
	send(gate, &report, sizeof(report), MSG_NOSIGNAL);
	if (!report.err && read(gate, &go, 1) == 1) {
		handover_run(&plan, execute, (void *)argv);
		send(gate, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(STATUS_NOT_FOUND);
}

static int take_report(struct command *command, const struct user *user)
{
	struct child_report report = { 0 };

	TEMP_FAILURE_RETRY(read(command->gate, &report, sizeof(report)));
	command->hazards = report.hazards;
	command->has_library = report.has_library;
	return report.err ?
		       fail("cannot run the command as %s: %s; use sudo, or leave --user out",
			    user->name, strerror(report.err)) :
		       0;
}

/* Call this function before changing signals or limits, because the command inherits them. */
int command_fork(struct command *command, char *const *argv,
		 const struct additions *additions, const struct user *user,
		 unsigned int flags)
{
	g_autofree char *found = g_find_program_in_path(argv[0]);
	int ends[2];

	*command = (struct command){ .name = argv[0], .gate = -1 };
	if (!found) {
		bool exists = strchr(argv[0], '/') && !access(argv[0], F_OK);

		return fail_to_run(command, exists ? EACCES : ENOENT);
	}

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail("cannot start '%s': %s; raise 'ulimit -n'", argv[0],
			    strerror(errno));
	command->gate = ends[0];
	command->pid = fork();
	if (!command->pid) {
		close(ends[0]);
		locks_close_in_child();
		run_when_told(ends[1], argv, additions, user, flags);
	}
	close(ends[1]);
	if (command->pid > 0)
		return take_report(command, user);

	command->pid = 0;
	return fail("cannot start '%s': %s; raise 'ulimit -u'", argv[0],
		    strerror(errno));
}

int command_release(struct command *command)
{
	int err;

	command->released = true;
	send(command->gate, "", 1, MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(read(command->gate, &err, sizeof(err))) !=
	    sizeof(err))
		return 0;
	command_wait(command);
	return fail_to_run(command, err);
}

static void reap(struct command *command, int flags)
{
	int status;

	if (!command->pid ||
	    TEMP_FAILURE_RETRY(waitpid(command->pid, &status, flags)) <= 0)
		return;
	command->pid = 0;
	command->status = WIFEXITED(status) ?
				  WEXITSTATUS(status) :
				  STATUS_SIGNAL_BASE + WTERMSIG(status);
}

bool command_has_ended(struct command *command)
{
	reap(command, WNOHANG);
	return !command->pid;
}

/* A command that was never released ends without running. */
void command_wait(struct command *command)
{
	if (command->gate >= 0)
		close(command->gate);
	command->gate = -1;
	reap(command, 0);
}
