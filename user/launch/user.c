// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/error.h"
#include "launch/user.h"

int user_find(struct user *user, const char *text)
{
	const struct passwd *entry = getpwnam(text);
	guint64 uid;

	if (!entry && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1,
						 &uid, NULL))
		entry = getpwuid(uid);
	if (!entry)
		return fail(
			"there is no user '%s'; give --user a name or a number that 'getent passwd' knows",
			text);
	user_exit(user);
	*user = (struct user){ g_strdup(entry->pw_name), entry->pw_uid,
			       entry->pw_gid, g_strdup(entry->pw_dir),
			       g_strdup(entry->pw_shell) };
	return 0;
}

void user_exit(struct user *user)
{
	g_free(user->name);
	g_free(user->home);
	g_free(user->shell);
}

void user_describe(const struct user *user, char ***env)
{
	if (!user->name)
		return;
	*env = g_environ_setenv(*env, "USER", user->name, TRUE);
	*env = g_environ_setenv(*env, "LOGNAME", user->name, TRUE);
	*env = g_environ_setenv(*env, "HOME", user->home, TRUE);
	*env = g_environ_setenv(*env, "SHELL", user->shell, TRUE);
}

int user_become(const struct user *user)
{
	uid_t uid = user->uid;
	gid_t gid = user->gid;

	if (!user->name || (getuid() == uid && geteuid() == uid))
		return 0;
	return initgroups(user->name, gid) || setresgid(gid, gid, gid) ||
			       setresuid(uid, uid, uid) ?
		       errno :
		       0;
}
