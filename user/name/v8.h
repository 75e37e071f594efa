/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_V8_H
#define JITPROF_NAME_V8_H

#include "profile/profile.h"

/* What V8 packs into a name such as "JS:*parse /app/main.js:12:7". */
struct v8_name {
	const char *function;
	const char *script;
	u32 line;
	enum frame_type type;
};

bool v8_name_parse(char *name, struct v8_name *ret);

#endif /* JITPROF_NAME_V8_H */
