// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/jit-name.h"
#include "profile/serials.h"
#include "runtime/runtime.h"

/* May cut @name into pieces. A name of no known form is the function's. */
struct jit_name jit_name_parse(char *name, const char *file)
{
	struct jit_name parts;

	for_each_runtime(runtime) {
		if (runtime->naming.parse &&
		    runtime->naming.parse(name, file, &parts))
			return parts;
	}

	serials_remove(name);
	return (struct jit_name){ *name ? name : "(anonymous)",
				  .type = FRAME_COMPILED };
}
