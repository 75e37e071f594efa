// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/hotspot/frames/symbol.h"
#include "runtime/hotspot/vm/text.h"

char *symbol_read(const struct hotspot *vm, u64 symbol)
{
	u16 length = hotspot_field(vm, symbol, HS_SYMBOL_LENGTH);
	char *text = g_malloc(length + 1);

	hotspot_string(vm, symbol + hotspot_value(vm, HS_SYMBOL_BODY), text,
		       length + 1);
	if (strlen(text) != length)
		*text = '\0';
	hotspot_mend_text(text);
	return text;
}

char *symbol_of_pool(const struct hotspot *vm, u64 pool, u64 index)
{
	u64 slot =
		pool + hotspot_value(vm, HS_SIZEOF_POOL) + index * sizeof(u64);

	return symbol_read(vm, index ? hotspot_number(vm, slot, sizeof(u64)) &
					       ~1ULL :
				       0);
}
