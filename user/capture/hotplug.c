// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "capture/hotplug.h"

static char *list_online(void)
{
	char *list = NULL;

	g_file_get_contents("/sys/devices/system/cpu/online", &list, NULL,
			    NULL);
	return list ? g_strchomp(list) : NULL;
}

void hotplug_init(struct hotplug *hotplug)
{
	hotplug->online = list_online();
}

void hotplug_exit(struct hotplug *hotplug)
{
	g_clear_pointer(&hotplug->online, g_free);
}

void hotplug_check(struct hotplug *hotplug, struct journal_writer *journal,
		   u64 time)
{
	g_autofree char *now = hotplug->online ? list_online() : NULL;
	g_autofree char *text = NULL;

	if (!now || !strcmp(now, hotplug->online))
		return;
	text = g_strdup_printf(
		"the CPUs online changed from %s to %s; one that comes online may lack samples and names, so record again",
		hotplug->online, now);
	journal_remark(journal, time, text);
	hotplug_exit(hotplug);
}
