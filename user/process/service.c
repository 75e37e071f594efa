// SPDX-License-Identifier: GPL-2.0-only

#include "journal/record.h"
#include "process/service.h"
#include "process/proc.h"

#define CONTAINER_ID_SIZE 64

/*
 * Docker, containerd, CRI-O and Podman all put the id into the cgroup's name, as in "/docker/ID" or
 * "cri-containerd-ID.scope". The last id is the innermost container's. CRI-O and Podman also name a
 * cgroup after the container for its monitor, conmon, which runs outside.
 */
static char *container_in(const char *cgroups)
{
	const char *id = "";

	for (const char *at = cgroups; *at; at += !!*at) {
		size_t size = strspn(at, "0123456789abcdef");

		if (size == CONTAINER_ID_SIZE &&
		    !(at - cgroups > 7 && g_str_has_prefix(at - 7, "conmon-")))
			id = at;
		at += size;
	}
	return g_strndup(id, CONTAINER_ID_SIZE);
}

/* OpenTelemetry's variables; the second is a list of KEY=VALUE, with %-escapes. */
static char *service_in(char **environment)
{
	const char *name = g_environ_getenv(environment, "OTEL_SERVICE_NAME");
	g_auto(GStrv) attributes = g_strsplit(
		g_environ_getenv(environment, "OTEL_RESOURCE_ATTRIBUTES") ?: "",
		",", 0);

	if (name && *name)
		return g_strdup(name);
	for (guint i = g_strv_length(attributes); i--;) {
		g_auto(GStrv) pair = g_strsplit(attributes[i], "=", 2);

		if (*pair && pair[1] &&
		    !strcmp(g_strstrip(pair[0]), "service.name"))
			return g_uri_unescape_string(g_strstrip(pair[1]), NULL);
	}
	return NULL;
}

struct jitprof_record *service_read(u32 pid, u64 time)
{
	struct journal_service head = {
		RECORD_HEAD(head, JOURNAL_SERVICE, time), pid
	};
	g_auto(GStrv) environment = proc_strings((pid_t)pid, "environ");
	g_auto(GStrv) cgroups = proc_strings((pid_t)pid, "cgroup");
	g_autofree char *container = container_in(*cgroups ?: "");
	g_autofree char *service = service_in(environment);

	if (!*cgroups || !proc_is_running((pid_t)pid))
		return NULL;
	return record_with_texts(&head, sizeof(head),
				 (const char *[]){ container, service ?: "",
						   NULL });
}
