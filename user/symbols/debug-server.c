// SPDX-License-Identifier: GPL-2.0-only
/* libdebuginfod brings some thirty other libraries, so it is loaded only when it is needed. */

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "symbols/debug-server.h"
#include "symbols/elf-file.h"

#define LIBRARY "libdebuginfod.so.1"
#define SECONDS_VARIABLE "DEBUGINFOD_MAXTIME"
#define SECONDS_DEFAULT 60
#define SECONDS_MAX 86400
#define LINE_INTERVAL (2 * NSEC_PER_SEC)

/* These are the types of <elfutils/debuginfod.h>, which a build need not have. */
struct debuginfod_client;
typedef int progress_fn(struct debuginfod_client *client, long done,
			long total);
typedef int find_fn(struct debuginfod_client *client, const u8 *id, int size,
		    char **path);

static struct {
	bool is_allowed;
	struct debuginfod_client *client; /* NULL until the first request */
	find_fn *find[2]; /* by enum server_file */
	GHashTable *missing; /* the set of requests that have failed */
	u64 limit; /* in seconds */
	u64 spent; /* in earlier requests */
	bool has_warned;

	/* Of the current request */
	const char *name;
	u64 start;
	u64 next_line;
	bool is_announced;
} server;

/*
 * The library limits each request by this variable. Stopping a request in any other way would make the
 * library remember for ten minutes that the file does not exist.
 */
static void limit_next_request(u64 seconds)
{
	g_autofree char *text = g_strdup_printf("%llu", seconds);

	setenv(SECONDS_VARIABLE, text, true);
}

/* The variable is added now, before any thread may read the environment. To the library, 0 is no limit. */
void debug_server_allow(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	const char *text = getenv(SECONDS_VARIABLE);
	guint64 seconds = SECONDS_DEFAULT;

	server.is_allowed = urls && urls[strspn(urls, " ")];
	if (!server.is_allowed)
		return;
	if (text && !g_ascii_string_to_unsigned(text, 10, 0, SECONDS_MAX,
						&seconds, NULL))
		warning_print(
			SECONDS_VARIABLE
			" is no whole number from 0 to %d, so debuginfod gets %d s",
			SECONDS_MAX, SECONDS_DEFAULT);
	server.limit = seconds ?: SECONDS_MAX;
	limit_next_request(server.limit);
}

bool debug_server_is_allowed(void)
{
	return server.is_allowed;
}

static u64 seconds_left(u64 spent)
{
	return server.limit - MIN(spent / NSEC_PER_SEC, server.limit);
}

/* @total is 0 until the server has answered. */
static int show_progress(struct debuginfod_client *client, long done,
			 long total)
{
	u64 now = monotonic_ns();
	u64 left = seconds_left(server.spent + now - server.start);

	if (now < server.next_line && (server.is_announced || total <= 0))
		return 0;
	if (total > 0)
		fprintf(stderr,
			"jitprof-read: downloading %s from debuginfod: %.1f of %.1f MB, for at most %llu s more\n",
			server.name, (double)done / 1e6, (double)total / 1e6,
			left);
	else
		fprintf(stderr,
			"jitprof-read: waiting for debuginfod to find %s, for at most %llu s more\n",
			server.name, left);
	server.is_announced |= total > 0;
	server.next_line = now + LINE_INTERVAL;
	return 0;
}

static bool begin(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);
	void (*set_progress)(struct debuginfod_client *, progress_fn *);
	struct debuginfod_client *(*create)(void);

	if (library) {
		create = dlsym(library, "debuginfod_begin");
		server.client = create();
	}
	if (!server.client) {
		warning_print(
			"DEBUGINFOD_URLS is set, but no server is asked, as " LIBRARY
			" cannot be loaded; install libdebuginfod");
		server.is_allowed = false;
		return false;
	}
	set_progress = dlsym(library, "debuginfod_set_progressfn");
	set_progress(server.client, show_progress);
	server.find[SERVER_DEBUG_FILE] =
		dlsym(library, "debuginfod_find_debuginfo");
	server.find[SERVER_BINARY] =
		dlsym(library, "debuginfod_find_executable");
	server.missing =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return true;
}

static void give_up(void)
{
	server.is_allowed = false;
	warning_print(
		"debuginfod has used up its %llu s at %s, so names and lines may be MISSING there and in later files. Convert again to go on, with a higher " SECONDS_VARIABLE
		" for a large file",
		server.limit, server.name);
}

/* No server has most people's own programs, so that answer is no news. */
static void explain_failure(int error)
{
	if (error == ETIME && !seconds_left(server.spent)) {
		give_up();
	} else if (error != ENOENT && !server.has_warned) {
		server.has_warned = true;
		warning_print(
			"debuginfod could not give %s: %s. Names and lines may be MISSING; check DEBUGINFOD_URLS",
			server.name, strerror(error));
	}
}

int debug_server_fetch(enum server_file kind, const struct journal_build_id *id,
		       const char *path)
{
	g_autofree char *base = g_path_get_basename(path);
	g_autofree char *clean = text_clean(base, strlen(base));
	g_autofree char *name =
		g_strconcat(kind == SERVER_BINARY ? "" : "the debug file of ",
			    clean, NULL);
	g_autofree char *text = build_id_text(id);
	g_autofree char *key = g_strdup_printf("%d %s", kind, text);
	int fd;

	if (!server.is_allowed || (!server.client && !begin()) ||
	    g_hash_table_contains(server.missing, key))
		return -1;
	server.name = name;
	if (!seconds_left(server.spent)) {
		give_up();
		return -1;
	}
	limit_next_request(seconds_left(server.spent));
	server.start = monotonic_ns();
	server.next_line = server.start + LINE_INTERVAL;
	server.is_announced = false;
	fd = server.find[kind](server.client, (const u8 *)text, 0, NULL);
	server.spent += monotonic_ns() - server.start;
	if (fd >= 0)
		return fd;
	explain_failure(-fd);
	g_hash_table_add(server.missing, g_steal_pointer(&key));
	return -1;
}
