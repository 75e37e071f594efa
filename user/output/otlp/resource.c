// SPDX-License-Identifier: GPL-2.0-only

#include "base/error.h"
#include "base/text.h"
#include "output/otlp/resource.h"
#include "output/otlp/value.h"

#define RESOURCE_ATTRIBUTES 1
#define KEY_SERVICE "service.name"
#define KEY_PID "process.pid"

static int compare_keys(const void *a, const void *b, void *unused)
{
	return strcmp(a, b);
}

static GTree *attributes_create(void)
{
	return g_tree_new_full(compare_keys, NULL, g_free, g_free);
}

/* An attribute without a value counts as not given. */
static void set(GTree *attributes, const char *key, const char *text)
{
	if (text && *text)
		g_tree_replace(attributes, text_clean(key, strlen(key)),
			       text_clean(text, strlen(text)));
}

/* Takes apart @pair, which is KEY=VALUE with %XX for any byte. Returns whether it has that form. */
static bool set_pair(GTree *attributes, char *pair)
{
	char *equals = strchr(pair, '=');
	g_autofree char *key = NULL;
	g_autofree char *text = NULL;

	if (!equals)
		return !*g_strstrip(pair);
	*equals = '\0';
	key = g_uri_unescape_string(g_strstrip(pair), NULL);
	text = g_uri_unescape_string(g_strstrip(equals + 1), NULL);
	if (!key || !*key || !text)
		return false;
	set(attributes, key, text);
	return true;
}

/* OpenTelemetry's specification has the whole list ignored if any of it is malformed. */
GTree *resource_defaults(bool warns)
{
	g_auto(GStrv) pairs =
		g_strsplit(g_getenv("OTEL_RESOURCE_ATTRIBUTES") ?: "", ",", 0);
	GTree *defaults = attributes_create();

	for (u32 i = 0; pairs[i]; i++) {
		if (set_pair(defaults, pairs[i]))
			continue;
		if (warns)
			warning_print(
				"OTEL_RESOURCE_ATTRIBUTES is ignored, as an item in it is malformed; write KEY=VALUE,KEY=VALUE, with %%2C for a comma and %%25 for a percent sign");
		g_tree_remove_all(defaults);
		break;
	}
	set(defaults, KEY_SERVICE, g_getenv("OTEL_SERVICE_NAME"));
	return defaults;
}

static GTree *text_attributes(const struct thread *thread, GTree *defaults)
{
	g_autofree char *unknown = g_strconcat("unknown_service",
					       *thread->process_name ? ":" : "",
					       thread->process_name, NULL);
	GTree *attributes = attributes_create();

	set(attributes, KEY_SERVICE, unknown);
	for (GTreeNode *node = g_tree_node_first(defaults); node;
	     node = g_tree_node_next(node))
		set(attributes, g_tree_node_key(node), g_tree_node_value(node));
	set(attributes, KEY_SERVICE, thread->service_name);
	set(attributes, "container.id", thread->container_id);
	set(attributes, "process.executable.name", thread->process_name);
	set(attributes, "process.title", thread->process_title);
	return attributes;
}

GBytes *resource_encode(const struct part *part, const struct thread *thread,
			GTree *defaults)
{
	g_autoptr(GTree) attributes = text_attributes(thread, defaults);
	g_autoptr(GString) attribute = g_string_new(NULL);
	GString *resource = g_string_new(NULL);

	if (thread->pid) {
		g_tree_remove(attributes, KEY_PID);
		protobuf_put_text(attribute, ATTRIBUTE_KEY, KEY_PID);
		value_put_number(attribute, thread->pid);
		protobuf_put_encoded(resource, RESOURCE_ATTRIBUTES, attribute);
	}
	for (GTreeNode *node = g_tree_node_first(attributes); node;
	     node = g_tree_node_next(node)) {
		g_autofree char *text =
			part_label(part, g_tree_node_value(node));

		g_string_truncate(attribute, 0);
		protobuf_put_text(attribute, ATTRIBUTE_KEY,
				  g_tree_node_key(node));
		value_put_text(attribute, text);
		protobuf_put_encoded(resource, RESOURCE_ATTRIBUTES, attribute);
	}
	return g_string_free_to_bytes(resource);
}
