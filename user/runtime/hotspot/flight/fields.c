// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "runtime/hotspot/flight/fields.h"

/* To a hidden class's own name, the flight recorder adds a hash. Some events have a class only as text. */
char *flight_class_signature(struct jfr_value class)
{
	g_autofree char *name = jfr_field(class, "name").type ?
					flight_text(class, "name") :
					jfr_text(class);
	char *hash = name + strlen(name);

	while (hash > name && g_ascii_isdigit(hash[-1]))
		hash--;
	if (*hash && hash > name && strchr("./", hash[-1]))
		hash[-1] = '\0';
	return *name && *name != '[' ? g_strconcat("L", name, ";", NULL) :
				       g_steal_pointer(&name);
}

char *flight_method_name(struct jfr_value method)
{
	g_autofree char *class =
		flight_class_signature(jfr_field(method, "type"));
	g_autofree char *name = flight_text(method, "name");
	g_autofree char *descriptor = flight_text(method, "descriptor");

	return *class && *name ? g_strconcat(class, name, descriptor, NULL) :
				 g_strdup("");
}
