// SPDX-License-Identifier: GPL-2.0-only

#include "output/perf/kernel.h"
#include "base/outfile.h"
#include "base/text.h"

static const struct kernel_range *range_at(const GArray *ranges, guint i)
{
	return &g_array_index(ranges, struct kernel_range, i);
}

void perf_map_kernel(struct perf_stream *stream,
		     const struct kernel_layout *kernel)
{
	for (guint i = 0; i < kernel->texts->len; i++) {
		const struct kernel_range *text = range_at(kernel->texts, i);
		g_autofree char *module =
			*text->name ? g_strdup_printf("[%s]", text->name) :
				      NULL;
		GString *out;

		out = perf_stream_begin(stream, PERF_RECORD_MMAP,
					PERF_RECORD_MISC_KERNEL);
		perf_put_u32(out, UINT32_MAX);
		perf_put_u32(out, 0);
		perf_put_u64(out, text->start);
		perf_put_u64(out, text->size);
		perf_put_u64(out, module ? 0 : text->start);
		perf_put_text(out, module ?: PERF_KERNEL_NAME "_text");
		perf_stream_end_for(stream, UINT32_MAX, 0);
	}
}

/* A module's size includes its data, which may lie elsewhere, so the nearest start decides. */
static const char *module_at(const GArray *texts, u64 addr)
{
	const struct kernel_range *best = NULL;

	for (guint i = 0; i < texts->len; i++) {
		const struct kernel_range *text = range_at(texts, i);

		if (addr - text->start < text->size &&
		    (!best || text->start > best->start))
			best = text;
	}
	return best ? best->name : "";
}

static void print_symbol(FILE *file, const GArray *texts, u64 addr, char type,
			 const char *name)
{
	const char *raw = module_at(texts, addr);
	g_autofree char *module = text_clean(raw, strlen(raw));
	g_autofree char *clean = text_clean(name, strlen(name));

	fprintf(file, *module ? "%016llx %c %s\t[%s]\n" : "%016llx %c %s\n",
		addr, type, clean, module);
}

/*
 * perf extends each symbol to the next, so a marker symbol is written at the end of each function.
 * The markers come first, because perf uses the last of two symbols at one address. They are not
 * called "[unknown]", because perf takes a '[' for the start of a module's name.
 */
int perf_write_kallsyms(const struct kernel_layout *kernel,
			const struct folder *folder, const char *name)
{
	const GArray *symbols = kernel->symbols, *texts = kernel->texts;
	struct outfile out;

	if (outfile_open_in(&out, folder, name))
		return -1;

	for (guint i = 0; i < texts->len; i++) {
		const struct kernel_range *text = range_at(texts, i);

		if (!*text->name)
			print_symbol(out.stream, texts, text->start, 't',
				     "_text");
	}
	for (guint i = 0; i < symbols->len; i++) {
		const struct kernel_range *symbol = range_at(symbols, i);

		print_symbol(out.stream, texts, symbol->start + symbol->size,
			     't', "unknown");
	}
	for (guint i = 0; i < symbols->len; i++) {
		const struct kernel_range *symbol = range_at(symbols, i);

		print_symbol(out.stream, texts, symbol->start, 'T',
			     symbol->name);
	}
	return outfile_close(&out);
}
