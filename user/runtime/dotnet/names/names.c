// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "base/code.h"
#include "runtime/dotnet/names/as-written.h"
#include "runtime/dotnet/names/names.h"

static enum frame_type type_of_tier(const char *tier)
{
	static const char *const quick[] = { "QuickJitted", "MinOptJitted",
					     "Tier0", "InstrumentedTier",
					     NULL };

	return g_strv_contains(quick, tier) ? FRAME_BASELINE : FRAME_COMPILED;
}

/* "instance void [Assembly] Name.Space.Class::Method(int32)[OptimizedTier1]" */
bool dotnet_parse_name(char *name, const char *file, struct jit_name *ret)
{
	char *colons = strstr(name, "::"), *open, *close, *end, *tier;
	g_autofree char *as_written = NULL;

	close = colons ? g_strrstr_len(name, colons - name, "] ") : NULL;
	open = close ? memrchr(name, '[', close - name) : NULL;
	end = open ? strrchr(colons, ')') : NULL;
	if (!end || open == name || open[-1] != ' ' || open + 1 == close)
		return false;

	tier = end + 1;
	if (*tier && (*tier++ != '[' || !g_str_has_suffix(tier, "]")))
		return false;

	tier[strcspn(tier, "]")] = '\0';
	end[1] = '\0';
	*close = '\0';
	jit_name_remove_serials(close + 2);

	/* The name as it was written is always the shorter one. */
	as_written = name_as_written(close + 2);
	if (as_written)
		g_strlcpy(close + 2, as_written, strlen(close + 2) + 1);
	*ret = (struct jit_name){ close + 2, open + 1,
				  .type = type_of_tier(tier), .tier = tier,
				  .hides_caller =
					  !strcmp(tier, "OptimizedTier1OSR") };
	if (strstr(ret->function, "::IL_STUB_"))
		ret->layer = LAYER_NATIVE;
	return true;
}

/* The runtime maps only the starts of statements, and its optimizer merges and moves those. */
void dotnet_mark_rough_lines(const GPtrArray *codes, GStringChunk *strings)
{
	for (guint i = 0; i < codes->len; i++) {
		struct code *code = codes->pdata[i];
		g_autofree char *text = NULL;
		struct jit_name name;

		if (!code->nr_lines || code->is_settled)
			continue;
		text = g_strndup(code->name, code->name_size);
		if (dotnet_parse_name(text, "", &name) &&
		    name.type == FRAME_COMPILED)
			code->flags |= JITPROF_CODE_APPROXIMATE;
	}
}
