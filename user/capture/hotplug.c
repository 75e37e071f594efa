// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <unistd.h>

#include "capture/hotplug.h"

static char *list_online(const struct hotplug *hotplug)
{
	char list[4096];
	ssize_t size = pread(hotplug->fd, list, sizeof(list), 0);

	return size > 0 ? g_strchomp(g_strndup(list, size)) : NULL;
}

void hotplug_init(struct hotplug *hotplug)
{
	hotplug->fd =
		open("/sys/devices/system/cpu/online", O_RDONLY | O_CLOEXEC);
	hotplug->online = list_online(hotplug);
}

void hotplug_exit(struct hotplug *hotplug)
{
	if (hotplug->fd >= 0)
		close(hotplug->fd);
	g_free(hotplug->online);
}

void hotplug_check(struct hotplug *hotplug, struct journal_writer *journal,
		   u64 time)
{
	g_autofree char *now = hotplug->online && !hotplug->is_told ?
				       list_online(hotplug) :
				       NULL;

	if (!now || !strcmp(now, hotplug->online))
		return;
	journal_remark(
		journal, time,
		"the CPUs online changed from %s to %s; one that comes online may lack samples and names, so record again",
		hotplug->online, now);
	hotplug->is_told = true;
}
