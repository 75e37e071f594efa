// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "runtime/hotspot/flight/fields.h"
#include "format/jfr/read-samples.h"

/* Some events have a class only as text. */
char *flight_class_signature(struct jfr_value class)
{
	g_autofree char *name = jfr_field(class, "name").type ?
					jfr_text_in(class, "name") :
					jfr_text(class);

	return jfr_signature_of(name);
}

char *flight_method_name(struct jfr_value method)
{
	g_autofree char *class =
		flight_class_signature(jfr_field(method, "type"));
	g_autofree char *name = jfr_text_in(method, "name");
	g_autofree char *descriptor = jfr_text_in(method, "descriptor");

	return *class && *name ? g_strconcat(class, name, descriptor, NULL) :
				 g_strdup("");
}
