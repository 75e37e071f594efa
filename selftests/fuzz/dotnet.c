// SPDX-License-Identifier: GPL-2.0-only
/* Gives the input to each parser of what a running .NET process sends, maps or has in its memory. */

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "journal/record.h"
#include "journal/table.h"
#include "lib/harness.h"
#include "runtime/dotnet/diagnostics/request.h"
#include "runtime/dotnet/helper/history.h"
#include "runtime/dotnet/helper/watch.h"
#include "runtime/dotnet/names/as-written.h"
#include "runtime/dotnet/names/names.h"
#include "runtime/dotnet/names/signature.h"
#include "runtime/dotnet/stubs.h"

static void parse_name(const void *text, size_t size)
{
	g_autofree char *name = g_strndup(text, size);
	struct jit_name parts;

	g_free(signature_translate(name));
	signature_shorten(name);
	state_machine_number(text, size, &(u32){ 0 });
	if (dotnet_parse_name(name, "", &parts))
		g_assert(strlen(parts.function) + strlen(parts.module) +
				 strlen(parts.tier) <
			 size);
}

/* The reader stops copying at a record that is not sound. */
static void check_records(const GByteArray *records)
{
	struct cursor rest = { records->data, records->len };
	const struct journal_report *report;

	while ((report = (const void *)record_take(&rest))) {
		g_assert(record_is_sound(&report->record));
		if (report->record.type == JOURNAL_REPORT)
			parse_name(report->data, report->name_size);
	}
	g_assert(!rest.left);
}

/* No process has pid 0, so no memory is read. */
static void read_events(const u8 *data, size_t size)
{
	g_autoptr(GByteArray) records = g_byte_array_new();
	size_t piece = 1 + size % 509;
	struct diagnostics target = { 0 };
	struct outbox outbox = { &target, records };
	struct code_history history;
	struct nettrace *trace;

	code_history_init(&history, &outbox, false);
	history.asked = 0;
	trace = nettrace_create(&code_history_changes, &history);
	for (size_t at = 0; at < size; at += piece) {
		if (nettrace_feed(trace, data + at, MIN(piece, size - at)))
			break;
		history.has_list |= history.listed->len > 2;
		code_history_advance(&history);
	}
	code_history_end(&history);
	check_records(records);
	nettrace_destroy(trace);
	code_history_exit(&history);
}

static void feed(const struct nettrace_ops *ops, void *context, const u8 *data,
		 size_t size)
{
	struct nettrace *trace = nettrace_create(ops, context);

	nettrace_feed(trace, data, size);
	nettrace_destroy(trace);
}

static void read_runtime_events(const u8 *data, size_t size)
{
	g_autoptr(GByteArray) records = g_byte_array_new();
	struct outbox outbox = { &(struct diagnostics){ 0 }, records };
	struct watch watch;

	watch_init(&watch, &outbox, DOTNET_SAMPLES);
	feed(&dotnet_pauses_ops, &watch.pauses, data, size);
	feed(&dotnet_compiler_ops, &watch.compiler, data, size);
	watch.samples.version = size % 2 ? 8 : 10;
	feed(&dotnet_samples_ops, &watch.samples, data, size);
	watch_end(&watch, NULL);
	check_records(records);
	watch_exit(&watch);
}

static void read_as_file(const u8 *data, size_t size)
{
	struct request request = { memfd_create("input", 0),
				   g_byte_array_new() };
	u32 rva;

	g_assert(pwrite(request.fd, data, size, 0) == (ssize_t)size);
	g_bytes_unref(precompiled_read_table(request.fd, size / 2, &rva));
	request_read(&request);
	request_close(&request);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct range stub;

	read_events(data, size);
	read_runtime_events(data, size);
	read_as_file(data, size);
	request_version(&(struct request){ .answer = { data, size } });
	parse_name(data, size);
	if (stub_find(data, size, size / 2, &stub))
		g_assert(stub.start <= size / 2 && stub.end <= size);
	g_free(failure_take());
	return 0;
}
