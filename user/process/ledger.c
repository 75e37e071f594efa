// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "process/ledger.h"
#include "process/proc.h"

/* An inode's number is soon used again, but not with the same time of birth. */
static char *identity_of(int dir, const char *name)
{
	struct statx st = { 0 };

	if (statx(dir, name, AT_SYMLINK_NOFOLLOW,
		  STATX_TYPE | STATX_INO | STATX_BTIME, &st) ||
	    !S_ISREG(st.stx_mode))
		return NULL;
	return g_strdup_printf("%x:%x:%llx:%llx.%x:", st.stx_dev_major,
			       st.stx_dev_minor, st.stx_ino,
			       st.stx_btime.tv_sec, st.stx_btime.tv_nsec);
}

void ledger_add(int ledger, u32 pid, int dir, const char *name)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", dir);
	g_autofree char *parent = g_file_read_link(link, NULL);
	g_autofree char *identity = identity_of(dir, name);
	g_autofree char *entry = NULL, *text = NULL;

	if (ledger < 0 || !parent || !identity)
		return;
	entry = g_strdup_printf("%u:%s", pid, identity);
	text = g_strconcat(identity, parent, "/", name, NULL);
	/* This call fails harmlessly for a file that is already listed. */
	(void)!symlinkat(text, ledger, entry);
}

void ledger_remove_process(int ledger, u32 pid)
{
	g_autoptr(GPtrArray) entries = folder_list(ledger);

	for (guint i = 0; i < entries->len; i++) {
		if (strtoul(entries->pdata[i], NULL, 10) == pid)
			unlinkat(ledger, entries->pdata[i], 0);
	}
}

static void remove_listed(int ledger, const char *entry)
{
	char text[PATH_MAX] = "";
	const char *path = readlinkat(ledger, entry, text, sizeof(text) - 1) >
					   0 ?
				   strchr(text, '/') :
				   NULL;
	g_autofree char *parent = g_path_get_dirname(path ?: "/");
	g_autofree char *name = g_path_get_basename(path ?: "/");
	g_autofree char *identity = NULL;
	auto_folder dir = FOLDER_NONE;

	folder_open(&dir, parent);
	identity = identity_of(dir.fd, name);
	if (identity && g_str_has_prefix(text, identity))
		unlinkat(dir.fd, name, 0);
	unlinkat(ledger, entry, 0);
}

bool ledger_remove_ended(int ledger)
{
	g_autoptr(GPtrArray) entries = folder_list(ledger);
	bool is_settled = true;

	for (guint i = 0; i < entries->len; i++) {
		if (proc_is_running((pid_t)strtol(entries->pdata[i], NULL, 10)))
			is_settled = false;
		else
			remove_listed(ledger, entries->pdata[i]);
	}
	return is_settled;
}
