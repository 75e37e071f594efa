// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes the HTML page, which is page.html with the style, the data and the script inserted at each
 * MARK. The data is gzipped and in base64, so no name can be mistaken for markup.
 */

#include "base/pack.h"
#include "output/page/data.h"

#define MARK "@@"

#define EMBED(name, contents)                                 \
	__asm__(".pushsection .rodata\n" #name ":\n" contents \
		".byte 0\n.popsection");                      \
	extern const char(name)[] __attribute__((visibility("hidden")))
#define CONTENTS(file) ".incbin \"user/output/page/" file "\"\n"

EMBED(page_html, CONTENTS("page.html"));
EMBED(page_style, CONTENTS("page.css"));
/* clang-format off */
EMBED(page_script,
      CONTENTS("script/dom.js")
      CONTENTS("script/numbers.js")
      CONTENTS("script/units.js")
      CONTENTS("script/stacks.js")
      CONTENTS("script/samples.js")
      CONTENTS("script/data.js")
      CONTENTS("script/amounts.js")
      CONTENTS("script/graph.js")
      CONTENTS("script/match.js")
      CONTENTS("script/hits.js")
      CONTENTS("script/heat.js")
      CONTENTS("script/inlining.js")
      CONTENTS("script/survey.js")
      CONTENTS("script/state.js")
      CONTENTS("script/address.js")
      CONTENTS("script/colours.js")
      CONTENTS("script/labels.js")
      CONTENTS("script/tip.js")
      CONTENTS("script/clipboard.js")
      CONTENTS("script/columns.js")
      CONTENTS("script/scrolling.js")
      CONTENTS("script/flame.js")
      CONTENTS("script/tree.js")
      CONTENTS("script/table.js")
      CONTENTS("script/jit.js")
      CONTENTS("script/panel.js")
      CONTENTS("script/bins.js")
      CONTENTS("script/events.js")
      CONTENTS("script/timeline.js")
      CONTENTS("script/range.js")
      CONTENTS("script/trail.js")
      CONTENTS("script/header.js")
      CONTENTS("script/controls.js")
      CONTENTS("script/keys.js")
      CONTENTS("script/page.js"));
/* clang-format on */

static void write_page(FILE *file, const struct profile *profile,
		       const struct output_options *options, const char *view)
{
	g_autoptr(GString) data = page_data(profile, options, view);
	g_autoptr(GString) packed = pack_gzip(data);
	g_autofree char *text =
		g_base64_encode((const guchar *)packed->str, packed->len);
	const char *const fillings[] = { page_style, text, page_script, "" };
	g_auto(GStrv) parts = g_strsplit(page_html, MARK, ARRAY_SIZE(fillings));

	for (size_t i = 0; i < ARRAY_SIZE(fillings); i++) {
		fputs(parts[i], file);
		fputs(fillings[i], file);
	}
}

static void write_flamegraph(FILE *file, const struct profile *profile,
			     const struct output_options *options)
{
	write_page(file, profile, options, "flame");
}

static void write_tree(FILE *file, const struct profile *profile,
		       const struct output_options *options)
{
	write_page(file, profile, options, "tree");
}

const struct output output_flamegraph = {
	.name = "flamegraph",
	.extensions = { ".html", ".htm" },
	.recorded_as = "flamegraph.html",
	.binary = true,
	.needs_addresses = true,
	.needs_loads = true,
	.takes = OUTPUT_TAKES_AMOUNTS | OUTPUT_TAKES_REVERSE |
		 OUTPUT_TAKES_PAGE | OUTPUT_TAKES_FUNCTIONS,
	.write = write_flamegraph,
};

const struct output output_tree = {
	.name = "tree",
	.binary = true,
	.needs_addresses = true,
	.needs_loads = true,
	.takes = OUTPUT_TAKES_AMOUNTS | OUTPUT_TAKES_REVERSE |
		 OUTPUT_TAKES_PAGE | OUTPUT_TAKES_FUNCTIONS,
	.write = write_tree,
};
