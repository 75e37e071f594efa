// SPDX-License-Identifier: GPL-2.0-only
/*
 * The JVM's tables give the size of a ClassLoaderData, but not its last fields. From JDK 11 on,
 * those fields are the loader's name and, unless the flight recorder is left out, a serial number.
 * If a JVM has other fields there, fewer methods are named, but no method is misnamed.
 */

#include <string.h>

#include "runtime/hotspot/frames/loader.h"
#include "runtime/hotspot/frames/symbol.h"

/* The name of any other loader ends in its hash. */
static bool names_builtin(const struct hotspot *vm, u64 symbol)
{
	g_autofree char *name = symbol_read(vm, symbol);

	return !strcmp(name, "'app'") || !strcmp(name, "'platform'");
}

struct loader loader_of(const struct hotspot *vm, u64 class)
{
	u64 data = hotspot_field(vm, class, HS_CLASS_LOADER_DATA), last[2];

	if (!data || !hotspot_has(vm, HS_LOADER_OBJECT) ||
	    !hotspot_has(vm, HS_LOADER_IS_FOR_ONE_CLASS) ||
	    !hotspot_read(vm,
			  data + hotspot_value(vm, HS_SIZEOF_LOADER_DATA) -
				  sizeof(last),
			  last, sizeof(last)))
		return (struct loader){ 0 };

	/*
	 * The boot loader has no object. A hidden class may have loader data of its own, and be
	 * unloaded alone.
	 */
	return (struct loader){
		last[1], !hotspot_field(vm, data, HS_LOADER_IS_FOR_ONE_CLASS) &&
				 (!hotspot_field(vm, data, HS_LOADER_OBJECT) ||
				  names_builtin(vm, last[0]) ||
				  names_builtin(vm, last[1]))
	};
}
